"""Jet finding."""
