"""The track model and track selection."""
