"""The part of space that a picture shows, and how much its error ellipses are magnified."""

import math
from dataclasses import dataclass

import numpy as np

from billfish.display.geometry import error_ellipse
from billfish.display.scene import Point, Scene

X, Y, Z = range(3)
#: Vertices beyond this and the true decays are mostly V0s, and would shrink all the rest, mm.
_REACH = 20.0
_SMALLEST_HALF_WIDTH = 0.25
_HALF_WIDTH_WITHOUT_DECAYS = 1.0
_MARGIN = 1.3
#: In half-widths: the minor semi-axis that shows beside a marker, and the longest major one.
_VISIBLE, _LONGEST = 0.02, 0.2
_FACTORS = np.outer(10.0 ** np.arange(7), [1, 2, 3, 5]).ravel()


@dataclass
class Frame:
    """A cube, in mm."""

    centre: np.ndarray
    half_width: float
    #: The horizontal and vertical axis of the transverse view, and of the longitudinal one.
    planes: tuple[list[int], list[int]]

    def holds(self, position: np.ndarray) -> bool:
        return bool((abs(position - self.centre) <= self.half_width).all())


def frame_of(scene: Scene, half_width: float | None) -> Frame:
    """So far to each side of the collision point; by default, just around it and the decays."""
    true_ends = [flight.end for flight in scene.flights]
    reach = max([_REACH, *(1.5 * math.dist(end, scene.collision) for end in true_ends)])
    found = [p.position for p in scene.points if math.dist(p.position, scene.collision) <= reach]
    framed = np.array([scene.collision, *true_ends, *found])
    extent = np.ptp(framed, axis=0)
    planes = [X, Y], [Z, X if extent[X] > extent[Y] else Y]
    if half_width is not None:
        return Frame(scene.collision, half_width, planes)
    has_decays = true_ends or not all(point.vertex.is_primary for point in scene.points)
    least = _SMALLEST_HALF_WIDTH if has_decays else _HALF_WIDTH_WITHOUT_DECAYS
    return Frame(framed.min(axis=0) + extent / 2, max(least, _MARGIN * extent.max() / 2), planes)


def magnification(points: list[Point], frame: Frame, sigmas: float) -> float:
    """A round factor that makes the typical ellipse in view visible, but leaves all short."""
    ellipses = [
        error_ellipse(point.covariance, plane)
        for point in points
        if point.covariance is not None and frame.holds(point.position)
        for plane in frame.planes
    ]
    if not ellipses:
        return 1.0
    major, minor, _ = np.transpose(ellipses) * sigmas / frame.half_width
    largest = 1 / max(np.median(minor) / _VISIBLE, major.max() / _LONGEST)
    return float(_FACTORS.max(initial=1, where=largest >= _FACTORS))
