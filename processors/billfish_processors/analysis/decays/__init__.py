"""Decay strings, and the candidates that are combined from them."""
