"""Flat and jagged tables, and the column maps that turn them into events."""
