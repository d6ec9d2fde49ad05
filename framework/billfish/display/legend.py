"""The legend, which doubles as the list of an event's vertices."""

import math
from collections.abc import Iterator

from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from billfish.display import style
from billfish.display.frame import Frame
from billfish.display.scene import Point, Scene
from billfish.display.view import Ellipses

Entry = tuple[Artist, str]
_MOST_VERTICES = 24


def legend_entries(
    scene: Scene, frame: Frame, looks: dict[Point, style.Look], ellipses: Ellipses
) -> list[Entry]:
    own = [point for point in scene.points if not point.compared]
    entries: list[Entry] = [
        (_line(looks[p].track | looks[p].marker), _described(p, looks[p].number, scene, frame))
        for p in own[:_MOST_VERTICES]
    ]
    if len(own) > _MOST_VERTICES:
        entries.append((_line({"linestyle": ""}), f"and {len(own) - _MOST_VERTICES} more vertices"))
    entries += _compared(scene, frame, looks)
    if loose := sum(trace.owner is None for trace in scene.traces):
        entries.append((_line(style.OTHER_TRACK), f"{_counted(loose, 'track')} of no vertex"))
    if scene.jets:
        entries.append((_line(style.JET_AXIS), "jet axis"))
    for quark in sorted({flight.quark for flight in scene.flights}):
        entries.append((_line(style.FLIGHTS[quark]), f"true {quark} hadron: flight and decay"))
    return [*entries, *_ellipse_entries(scene, ellipses)]


def _described(point: Point, number: int | None, scene: Scene, frame: Frame) -> str:
    vertex = point.vertex
    facts = [f"jet {index}" for index, jet in scene.jets.items() if jet == vertex.jet]
    if point.tracks:
        facts.append(_counted(len(point.tracks), "track"))
    if not vertex.is_primary:
        facts.append(f"{math.dist(point.position, scene.collision):.2f} mm")
        if vertex.mass > 0:
            facts.append(f"{vertex.mass:.2f} GeV")
    if not frame.holds(point.position):
        facts.append("out of view")
    if point.covariance is None:
        facts.append("no ellipse*")
    name = "primary vertex" if vertex.is_primary else f"vertex {number}"
    alike = {p.collection for p in scene.points if p.vertex.is_primary == vertex.is_primary}
    if len(alike - {p.collection for p in scene.points if p.compared}) > 1:
        name = f"{point.collection} {number or 'primary'}"
    return f"{name}: {', '.join(facts)}" if facts else name


def _compared(scene: Scene, frame: Frame, looks: dict[Point, style.Look]) -> Iterator[Entry]:
    for name in dict.fromkeys(point.collection for point in scene.points if point.compared):
        points = [point for point in scene.points if point.compared and point.collection == name]
        text = f"stored {name}: {len(points)}"
        if outside := sum(not frame.holds(point.position) for point in points):
            text += f", {outside} out of view"
        if bad := sum(point.covariance is None for point in points):
            text += f", {bad} with no ellipse*"
        yield _line(looks[points[0]].marker | {"linestyle": ""}), text


def _ellipse_entries(scene: Scene, ellipses: Ellipses) -> Iterator[Entry]:
    for is_primary, kind in ((True, "primary"), (False, "secondary")):
        points = [p for p in scene.points if p.vertex.is_primary == is_primary]
        if any(point.covariance is not None for point in points):
            factor = ellipses.factors[is_primary]
            size = "true size" if factor == 1 else f"magnified ×{factor:g}"
            handle = Patch(edgecolor="0.3", facecolor="0.85")
            yield handle, f"{kind} ellipses: {ellipses.sigmas:g}σ, {size}"
    if any(point.covariance is None for point in scene.points):
        yield _line({"linestyle": ""}), "* covariance not positive definite"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _line(look: style.Style) -> Line2D:
    return Line2D([], [], **look)
