"""Pictures of single events: tracks, vertices with their errors, and the truth."""

from billfish.display.draw import draw_event

__all__ = ["draw_event"]
