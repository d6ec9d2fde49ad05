"""Multivariate analysis: weightfiles, their evaluation and their training."""
