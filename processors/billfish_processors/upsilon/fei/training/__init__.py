"""Training the FEI, stage after stage."""
