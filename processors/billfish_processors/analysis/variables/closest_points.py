"""Where tracks pass closest to given points in xy."""

import numpy as np

import billfish as bf
from billfish.kernels import kernel, kernel_array
from billfish_processors.tracks.helix import closest_point
from billfish_processors.tracks.packing import pack_helices


def helices_of(tracks: bf.Collection, rows: np.ndarray) -> np.ndarray:
    """A track's path does not depend on the field, which a file need not state."""
    parameters = [tracks[name][rows] for name in ("d0", "phi", "omega", "z0", "tan_lambda")]
    covariance = tracks["covariance"].take(rows, axis=0)
    reference = tracks["reference_point"].take(rows, axis=0)
    return pack_helices(np.column_stack(parameters), covariance, reference, field=1.0)[0]


def closest_points(helices: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each helix and its point, mm."""
    found = np.empty((len(helices), 3))
    _fill(helices, kernel_array(points), found)
    return found


def rehearse() -> None:
    """Load the kernels of `dr` and `dz`, which a batch of no events does not reach."""
    tracks = bf.Collection.absent(bf.Track, 0)
    closest_points(helices_of(tracks, np.empty(0, np.int64)), np.empty((0, 3)))


@kernel
def _fill(helices: np.ndarray, points: np.ndarray, found: np.ndarray) -> None:
    for row in range(len(helices)):
        point = points[row, 0], points[row, 1], points[row, 2]
        found[row, 0], found[row, 1], found[row, 2] = closest_point(helices[row], point)[0]
