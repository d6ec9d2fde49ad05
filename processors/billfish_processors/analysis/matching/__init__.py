"""Matching candidates to true particles."""
