"""The event loop: checks, steps, inputs, provenance and the summary."""
