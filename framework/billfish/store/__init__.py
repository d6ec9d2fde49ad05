"""The columnar event store and its per-event view."""
