"""One projection of a scene."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse
from matplotlib.patheffects import withStroke

from billfish.display import style
from billfish.display.frame import Frame
from billfish.display.geometry import error_ellipse
from billfish.display.scene import Point, Scene, jet_axis
from billfish.store.types import Particle

#: Where a label may stand from its point, in widths of the view, the nearest first.
_LABEL_OFFSETS = np.array(
    [
        (distance * math.cos(angle), distance * math.sin(angle))
        for distance in (0.04, 0.07)
        for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ]
)
#: The same for a jet's label, from where its axis leaves the view.
_JET_OFFSETS = np.array(
    sorted(
        itertools.product(np.linspace(-0.15, 0.15, 7), np.linspace(-0.18, 0.18, 13)),
        key=lambda offset: math.hypot(*offset),
    )
)
_LABEL_ROOM = 0.038
_HALO = [withStroke(linewidth=2.5, foreground="white")]
_TEXT: style.Style = {"ha": "center", "va": "center", "zorder": 7, "path_effects": _HALO}


class Ellipses(NamedTuple):
    sigmas: float
    #: The magnification, by whether a vertex is primary.
    factors: dict[bool, float]


class View:
    def __init__(self, axes: Axes, frame: Frame, plane: list[int]) -> None:
        self._axes, self._frame, self._plane = axes, frame, plane
        self._low, self._width = frame.centre[plane] - frame.half_width, 2 * frame.half_width
        #: What labels keep clear of, in widths of the view from its lower left corner.
        self._taken: list[np.ndarray] = []
        (left, bottom), (right, top) = self._low, self._low + self._width
        across, up = (f"{'xyz'[axis]} [mm]" for axis in plane)
        axes.set(xlim=(left, right), ylim=(bottom, top), xlabel=across, ylabel=up, aspect="equal")
        axes.tick_params(direction="in", top=True, right=True, labelsize=9)

    def draw(self, scene: Scene, looks: dict[Point, style.Look], ellipses: Ellipses) -> None:
        for trace in scene.traces:
            look = looks[trace.owner].track if trace.owner else style.OTHER_TRACK
            self._line(trace.path, "track", look)
            if trace.owner and not trace.owner.vertex.is_primary:
                self._avoid(trace.path)
        for flight in scene.flights:
            look = style.FLIGHTS[flight.quark] | {"markevery": [1]}
            self._line(np.array([flight.start, flight.end]), "flight", look)
            self._avoid(np.linspace(flight.start, flight.end, 20))
        for point in scene.points:
            self._vertex(point, looks[point], ellipses)
        for point in scene.points:
            if number := looks[point].number:
                self._label(point.position, str(number), looks[point].marker["color"], "bold")
        for flight in scene.flights:
            self._label(flight.end, flight.name, "black", "normal")
        for index, jet in scene.jets.items():
            self._jet(scene.collision, jet_axis(jet), _jet_label(index, jet))

    def _line(self, points: np.ndarray, kind: str, look: style.Style) -> None:
        self._axes.plot(*points[:, self._plane].T, label=f"_{kind}", **look)

    def _vertex(self, point: Point, look: style.Look, ellipses: Ellipses) -> None:
        self._line(point.position[None], "vertex", look.marker | {"zorder": 6})
        self._avoid(point.position[None])
        # The magnification suits the vertices in view; another's ellipse might cover them.
        if point.covariance is not None and self._frame.holds(point.position):
            major, minor, angle = error_ellipse(point.covariance, self._plane)
            scale = 2 * ellipses.sigmas * ellipses.factors[point.vertex.is_primary]
            centre, turn = tuple(point.position[self._plane]), math.degrees(angle)
            patch = Ellipse(centre, scale * major, scale * minor, angle=turn, **look.ellipse)
            self._axes.add_patch(patch)

    def _jet(self, collision: np.ndarray, axis: np.ndarray, text: str) -> None:
        """A band from the collision point to the edge, where the label is."""
        direction, start = axis[self._plane], self._place(collision)
        if not direction.any():
            return
        moving = direction != 0
        to_edge = np.min(((direction > 0) - start)[moving] / direction[moving])
        ends = np.array([collision, collision + axis * to_edge * self._width])
        self._line(ends, "jet", style.JET_AXIS | {"solid_capstyle": "butt"})
        spots = np.clip(start + direction * to_edge + _JET_OFFSETS, (0.11, 0.04), (0.89, 0.96))
        breadth = np.linspace((-0.08, 0), (0.08, 0), 5)
        room = np.min([self._room(spots + step) for step in breadth], axis=0)
        spot = spots[np.argmax(room)]
        self._taken += [*(spot + breadth + (0, 0.012)), *(spot + breadth - (0, 0.012))]
        self._text(text, spot, spot, {"color": style.JET_LABEL, "fontsize": 8.5})

    def _label(self, position: np.ndarray, text: str, colour: str, weight: str) -> None:
        """At the nearest spot that is clear of decays, their tracks and other labels."""
        place = self._place(position)
        if (abs(place - 0.5) <= 0.5).all():
            spots = np.clip(place + _LABEL_OFFSETS, 0.025, 0.975)
            spot = spots[np.argmax(self._room(spots))]
            self._taken.append(spot)
            leader = {
                "arrowstyle": "-",
                "color": colour,
                "linewidth": 0.4,
                "shrinkA": 0,
                "shrinkB": 4,
            }
            look = {"color": colour, "fontsize": 10, "fontweight": weight, "arrowprops": leader}
            self._text(text, spot, place, look)

    def _avoid(self, points: np.ndarray) -> None:
        places = self._place(points)
        self._taken += list(places[(abs(places - 0.5) <= 0.5).all(axis=1)])

    def _room(self, spots: np.ndarray) -> np.ndarray:
        """Each spot's distance from all that is taken, up to what a label needs."""
        distances = np.linalg.norm(spots[:, None] - np.reshape(self._taken, (-1, 2)), axis=2)
        return distances.min(axis=1, initial=_LABEL_ROOM)

    def _text(self, text: str, spot: np.ndarray, target: np.ndarray, look: style.Style) -> None:
        at, to = (tuple(self._low + place * self._width) for place in (spot, target))
        self._axes.annotate(text, to, at, **_TEXT, **look)

    def _place(self, position: np.ndarray) -> np.ndarray:
        return (position[..., self._plane] - self._low) / self._width


def _jet_label(index: int, jet: Particle) -> str:
    tags = {"b": jet.extra_info.get("BTag"), "c": jet.extra_info.get("CTag")}
    scores = ", ".join(f"{name} {tag:.2f}" for name, tag in tags.items() if tag is not None)
    return f"jet {index}, {jet.energy:.0f} GeV\n{scores}".strip()
