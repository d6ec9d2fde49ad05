"""Measures of performance against truth."""
