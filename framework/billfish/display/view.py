"""One projection of a scene."""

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

#: Where a label may stand from its point, in widths of the view, the nearest first.
_LABEL_OFFSETS = np.array(
    [
        (distance * math.cos(angle), distance * math.sin(angle))
        for distance in (0.04, 0.07)
        for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False)
    ]
)
_LABEL_ROOM = 0.038
_HALO = [withStroke(linewidth=2.5, foreground="white")]


class Ellipses(NamedTuple):
    sigmas: float
    #: The magnification, by whether a vertex is primary.
    factors: dict[bool, float]


class View:
    def __init__(self, axes: Axes, frame: Frame, plane: list[int]) -> None:
        self._axes, self._plane = axes, plane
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
        for flight in scene.flights:
            look = style.FLIGHTS[flight.quark] | {"markevery": [1]}
            self._line(np.array([flight.start, flight.end]), "flight", look)
            self._taken += map(self._place, np.linspace(flight.start, flight.end, 20))
        for point in scene.points:
            self._vertex(point, looks[point], ellipses)
        for index, jet in scene.jets.items():
            tags = [(key[0].lower(), jet.extra_info.get(key)) for key in ("BTag", "CTag")]
            scores = ", ".join(f"{name} {tag:.2f}" for name, tag in tags if tag is not None)
            text = f"jet {index}, {jet.energy:.0f} GeV\n{scores}".strip()
            self._jet(scene.collision, jet_axis(jet), text)
        for point in scene.points:
            if number := looks[point].number:
                self._label(point.position, str(number), looks[point].marker["color"], "bold")
        for flight in scene.flights:
            self._label(flight.end, flight.name, "black", "normal")

    def _line(self, points: np.ndarray, kind: str, look: style.Style) -> None:
        self._axes.plot(*points[:, self._plane].T, label=f"_{kind}", **look)

    def _vertex(self, point: Point, look: style.Look, ellipses: Ellipses) -> None:
        self._line(point.position[None], "vertex", look.marker | {"zorder": 6})
        self._taken.append(self._place(point.position))
        if point.covariance is not None:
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
        spot = np.clip(start + direction * to_edge, (0.11, 0.05), (0.89, 0.95))
        inwards = np.array([0, 0.03 if spot[1] < 0.5 else -0.03])
        spots = spot + np.arange(6)[:, None] * inwards
        breadth = np.linspace((-0.08, 0), (0.08, 0), 5)
        room = np.min([self._room(spots + step) for step in breadth], axis=0)
        spot = spots[np.argmax(room)]
        self._taken += [*(spot + breadth + (0, 0.012)), *(spot + breadth - (0, 0.012))]
        self._text(spot, text, {"color": style.JET_LABEL, "fontsize": 8.5})

    def _label(self, position: np.ndarray, text: str, colour: str, weight: str) -> None:
        """At the nearest spot that is clear of points, flight lines and other labels."""
        place = self._place(position)
        if (abs(place - 0.5) <= 0.5).all():
            spots = np.clip(place + _LABEL_OFFSETS, 0.025, 0.975)
            spot = spots[np.argmax(self._room(spots))]
            self._taken.append(spot)
            self._text(spot, text, {"color": colour, "fontsize": 10, "fontweight": weight})

    def _room(self, spots: np.ndarray) -> np.ndarray:
        """Each spot's distance from all that is taken, up to what a label needs."""
        distances = np.linalg.norm(spots[:, None] - np.reshape(self._taken, (-1, 2)), axis=2)
        return distances.min(axis=1, initial=_LABEL_ROOM)

    def _text(self, spot: np.ndarray, text: str, look: style.Style) -> None:
        x, y = self._low + spot * self._width
        self._axes.text(x, y, text, ha="center", va="center", zorder=7, path_effects=_HALO, **look)

    def _place(self, position: np.ndarray) -> np.ndarray:
        return (position[self._plane] - self._low) / self._width
