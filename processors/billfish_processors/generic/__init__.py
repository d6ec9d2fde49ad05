"""Processors that do what their variables and cuts say, for objects of any type."""
