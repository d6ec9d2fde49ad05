"""Vertex and mass fits of candidates."""
