"""Readers and writers, one for each format."""
