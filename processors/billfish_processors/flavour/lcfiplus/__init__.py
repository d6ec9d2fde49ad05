"""LCFIPlus's variables and vertex categories, with boosted trees of our own training."""
