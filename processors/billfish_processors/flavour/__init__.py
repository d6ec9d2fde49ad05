"""Flavour tags, vertex charge and true flavour."""
