"""Vertex fitters and finders."""
