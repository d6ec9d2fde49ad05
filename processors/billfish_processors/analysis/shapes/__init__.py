"""The shapes of events, and of a candidate against the rest of its event."""
