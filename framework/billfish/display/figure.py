"""The page: a heading, the two views and the legend."""

import io
import math
import textwrap

from matplotlib.figure import Figure

from billfish.display.frame import frame_of, magnification
from billfish.display.legend import legend_entries
from billfish.display.scene import Scene
from billfish.display.style import looks_of
from billfish.display.view import Ellipses, View

# The layout, in inches. It is fixed so that both views keep one scale, whatever the legend holds.
_WIDTH, _SIDE, _LEFTS, _HEADING, _AXIS_LABELS, _ROW = 12.0, 5.0, (0.85, 6.8), 0.95, 0.6, 0.2
_LEGEND_COLUMNS = 3
_LONGEST_NOTES = 150


class EventFigure(Figure):
    """Shows itself in a notebook, whether or not pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def figure_of(
    scene: Scene, title: str, half_width: float | None, sigmas: float, magnify: float | None
) -> EventFigure:
    frame, looks = frame_of(scene, half_width), looks_of(scene.points)
    factors = {}
    for is_primary in (True, False):
        alike = [point for point in scene.points if point.vertex.is_primary == is_primary]
        factors[is_primary] = magnify or magnification(alike, frame, sigmas)
    ellipses = Ellipses(sigmas, factors)
    entries = legend_entries(scene, frame, looks, ellipses)
    legend_height = _ROW * (math.ceil(len(entries) / _LEGEND_COLUMNS) + 1)
    height = legend_height + _AXIS_LABELS + _SIDE + _HEADING
    figure = EventFigure(figsize=(_WIDTH, height), dpi=110)
    figure.suptitle(title, y=1 - 0.12 / height, fontsize=12, parse_math=False)
    notes = textwrap.shorten("; ".join(scene.notes), _LONGEST_NOTES)
    figure.text(0.5, 1 - 0.52 / height, notes, ha="center", color="0.35", parse_math=False)
    bottom = (legend_height + _AXIS_LABELS) / height
    for left, plane, name in zip(_LEFTS, frame.planes, ("Transverse", "Longitudinal"), strict=True):
        axes = figure.add_axes((left / _WIDTH, bottom, _SIDE / _WIDTH, _SIDE / height))
        axes.set_title(name, fontsize=11)
        View(axes, frame, plane).draw(scene, looks, ellipses)
    if entries:
        handles, labels = zip(*entries, strict=True)
        legend = figure.legend(
            handles, labels, loc="lower center", ncols=_LEGEND_COLUMNS, fontsize=9, frameon=False
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure
