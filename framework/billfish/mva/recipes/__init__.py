"""Recipes: what `billfish train` reads, and how it runs them."""
