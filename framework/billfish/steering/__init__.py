"""Steering: YAML or code, resolved into settings and configured processors."""
