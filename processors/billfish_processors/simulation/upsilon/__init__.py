"""Collisions at the Υ(4S)."""
