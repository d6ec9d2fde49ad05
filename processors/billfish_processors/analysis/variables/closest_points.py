"""Where tracks pass closest to given points in xy."""

import numpy as np

import billfish as bf
from billfish.kernels import kernel, kernel_array
from billfish_processors.tracks.helix import closest_point
from billfish_processors.tracks.packing import pack_helices


def closest_points(tracks: bf.Collection, rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each of the `rows` and its point, mm."""
    parameters = tracks.stack("d0", "phi", "omega", "z0", "tan_lambda")[rows]
    # A track's path does not depend on the field, which a file need not state.
    helices, _ = pack_helices(
        parameters, tracks["covariance"][rows], tracks["reference_point"][rows], field=1.0
    )
    found = np.empty((len(rows), 3))
    _fill(helices, kernel_array(points), found)
    return found


@kernel
def _fill(helices: np.ndarray, points: np.ndarray, found: np.ndarray) -> None:
    for row in range(len(helices)):
        point = points[row, 0], points[row, 1], points[row, 2]
        found[row, 0], found[row, 1], found[row, 2] = closest_point(helices[row], point)[0]
