"""How each part of a scene looks, in the views and in the legend alike."""

from typing import Any, NamedTuple

from billfish.display.scene import Point

Style = dict[str, Any]

OTHER_TRACK: Style = {"color": "0.82", "linewidth": 0.6, "zorder": 1}
PRIMARY_TRACK: Style = {"color": "#94a7bb", "linewidth": 0.6, "zorder": 2}
JET_AXIS: Style = {"color": "#e0c060", "linewidth": 5, "alpha": 0.35, "zorder": 0.5}
JET_LABEL = "#7a6000"
_TRUE: Style = {"color": "black", "linewidth": 1.0, "markersize": 7, "zorder": 5}
FLIGHTS = {
    "b": _TRUE | {"linestyle": "--", "marker": "x"},
    "c": _TRUE | {"linestyle": ":", "marker": "+", "markersize": 9},
}

_PRIMARY = "#34495e"
_COMPARED = "0.25"
_COLOURS = (
    *("#d62728", "#0072b2", "#009e73", "#e67e00", "#9440c8"),
    *("#00b0c8", "#e048a8", "#8c564b", "#7f9a00", "#1a2a9c"),
)
_MARKERS = "o^vph"
_COMPARED_MARKERS = "Ds<>"


class Look(NamedTuple):
    """A secondary vertex's number, and the styles of a vertex's marker, ellipse and tracks."""

    number: int | None
    marker: Style
    ellipse: Style
    track: Style


def looks_of(points: list[Point]) -> dict[Point, Look]:
    """A colour for each secondary vertex, and a shape for each collection of them."""
    secondary = [p for p in points if not p.compared and not p.vertex.is_primary]
    shapes = _shapes(secondary, _MARKERS)
    compared_shapes = _shapes([p for p in points if p.compared], _COMPARED_MARKERS)
    looks = {}
    for point in points:
        if point.compared:
            marker = _marker(_COMPARED, compared_shapes[point.collection], 7, "none")
            outline = {"edgecolor": _COMPARED, "fill": False, "linewidth": 0.7, "zorder": 4}
            looks[point] = Look(None, marker, outline, {})
        elif point.vertex.is_primary:
            marker = _marker(_PRIMARY, "o", 3, _PRIMARY)
            looks[point] = Look(None, marker, _filled(_PRIMARY), PRIMARY_TRACK)
    for index, point in enumerate(secondary):
        colour = _COLOURS[index % len(_COLOURS)]
        marker = _marker(colour, shapes[point.collection], 3.5, colour)
        track = {"color": colour, "linewidth": 0.9, "zorder": 3}
        looks[point] = Look(index + 1, marker, _filled(colour), track)
    return looks


def _shapes(points: list[Point], markers: str) -> dict[str, str]:
    names = dict.fromkeys(point.collection for point in points)
    return {name: markers[index % len(markers)] for index, name in enumerate(names)}


def _marker(colour: str, shape: str, size: float, fill: str) -> Style:
    return {"color": colour, "marker": shape, "markersize": size, "markerfacecolor": fill}


def _filled(colour: str) -> Style:
    return {"edgecolor": colour, "facecolor": (colour, 0.3), "linewidth": 1.0, "zorder": 4}
