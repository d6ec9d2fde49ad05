"""Hand-built events to draw, and what a figure shows of them."""

import math

import numpy as np

import billfish as bf

COVARIANCE = [4e-4, 1e-4, 2e-4, -5e-5, 3e-5, 9e-4]


def track_through(point, azimuth, omega, tan_lambda=0.0, reference=(0.0, 0.0, 0.0)):
    """The helix that leaves a point in this direction, worked out from its circle's centre."""
    x, y, z = np.subtract(point, reference)
    if omega == 0:
        phi, d0 = azimuth, y * math.cos(azimuth) - x * math.sin(azimuth)
        arc = x * math.cos(azimuth) + y * math.sin(azimuth)
    else:
        centre_x, centre_y = x + math.sin(azimuth) / omega, y - math.cos(azimuth) / omega
        phi = math.atan2(omega * centre_x, -omega * centre_y)
        d0 = 1 / omega - math.copysign(math.hypot(centre_x, centre_y), omega)
        arc = math.remainder(phi - azimuth, math.tau) / omega
    return bf.Track.new(
        d0=d0,
        phi=phi,
        omega=omega,
        z0=z - arc * tan_lambda,
        tan_lambda=tan_lambda,
        reference_point=list(reference),
    )


def vertex_at(point, covariance=COVARIANCE, **fields):
    x, y, z = map(float, point)
    return bf.Vertex.new(x=x, y=y, z=z, covariance=list(covariance), **fields)


def event_of(**collections):
    return next(bf.testing.make_batch([collections]).events())


def lines(axes, kind):
    """The lines of one kind: track, vertex, flight or jet."""
    return [line for line in axes.lines if line.get_label() == f"_{kind}"]


def in_space(figure, kind):
    """The points of each line of one kind, put together from the two views."""
    pairs = zip(*(lines(axes, kind) for axes in figure.axes), strict=True)
    return [np.column_stack([xy.get_xydata(), z.get_xdata()]) for xy, z in pairs]


def words(figure):
    """The headings and the legend."""
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    return "\n".join(text.get_text() for text in texts)
