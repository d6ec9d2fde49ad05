"""Clusters and likelihoods, for cards that give them in place of particle flow."""
