"""The hadronic Full Event Interpretation."""
