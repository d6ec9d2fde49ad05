"""Candidates: how they are stored, their descendants, and the records that kernels see."""

MOST_DAUGHTERS = 10
MOST_GENERATIONS = 20
