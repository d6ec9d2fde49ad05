"""Event generation with Pythia 8, and a parametrised detector set by a card."""
