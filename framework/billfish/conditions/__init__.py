"""Conditions: globaltags, which map payload names and runs to immutable files."""
