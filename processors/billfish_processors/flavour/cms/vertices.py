"""Each jet's most significant secondary vertex, ahead of the IP or behind it."""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.flavour.chains import JetVertices
from billfish_processors.flavour.cms.geometry import delta_r, vector_of
from billfish_processors.maths.vectors import (
    difference,
    dot,
    plus_matrix,
    quadratic_form,
    scaled,
)
from billfish_processors.vertexing.table import covariance_of, position_of

NO_VERTEX = -1.0
#: A jet's best vertex of two tracks or more. Its `row` is -1 if there is none.
BEST_VERTEX = np.dtype(
    [
        ("row", np.int64),
        # From the IP, mm. It is turned round for a vertex behind the IP.
        ("flight", np.float64, 3),
        ("significance_rphi", np.float64),
        ("SimpleSecondaryVertex", np.float64),
        ("SimpleSecondaryVertexHighPur", np.float64),
    ]
)


@kernel
def choose_vertices(
    vertices: JetVertices,
    axes: np.ndarray,
    primaries: np.ndarray,
    max_delta_r: float,
    side: float,
    chosen: np.ndarray,
) -> None:
    """Fill BEST_VERTEX records, in a cone about the jet if `side` is 1, or its opposite if -1."""
    for jet in range(len(axes)):
        best, ip, of_two, of_three = chosen[jet], primaries[jet], -1.0, -1.0
        best.row = -1
        for row in range(vertices.offsets[jet], vertices.offsets[jet + 1]):
            vertex = vertices.table[row]
            flight = scaled(difference(position_of(vertex), position_of(ip)), side)
            flat = (flight[0], flight[1], 0.0)
            spread = plus_matrix(covariance_of(vertex), covariance_of(ip), 1.0)
            in_space = dot(flight, flight) / math.sqrt(quadratic_form(spread, flight))
            in_plane = dot(flat, flat) / math.sqrt(quadratic_form(spread, flat))
            inside = delta_r(flight, vector_of(axes[jet])) < max_delta_r
            if not (inside and math.isfinite(in_space + in_plane)):
                continue
            size = vertices.track_offsets[row + 1] - vertices.track_offsets[row]
            if size >= 3:
                of_three = max(of_three, in_space)
            if size >= 2 and in_space > of_two:
                of_two, best.row, best.significance_rphi = in_space, row, in_plane
                best.flight[0], best.flight[1], best.flight[2] = flight
        best.SimpleSecondaryVertex = math.log1p(of_two) if of_two >= 0.0 else NO_VERTEX
        best.SimpleSecondaryVertexHighPur = math.log1p(of_three) if of_three >= 0.0 else NO_VERTEX
