"""Jet taggers over particles that were trained elsewhere, with weaver."""
