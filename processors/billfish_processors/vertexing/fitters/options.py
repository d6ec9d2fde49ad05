"""The parameters that choose a fitter and tune it."""

from typing import Annotated, Literal

import pydantic

import billfish as bf

Fitter = Literal[
    "linear",
    "kalman",
    "simplified_kalman",
    "adaptive",
    "annealed",
    "huber",
    "tukey",
    "l1",
    "lts",
    "mcd",
    "pclms",
    "multi_vertex",
]
FitterOrNone = Literal[Fitter, "none"]

Width = Annotated[float, pydantic.Field(ge=1e-6, le=1e4)]
Coordinate = pydantic.FiniteFloat


class BeamSpot(bf.Parameters):
    """Where collisions happen."""

    position: tuple[Coordinate, Coordinate, Coordinate] = bf.parameter(
        (0.0, 0.0, 0.0), "Its centre in x, y and z, mm."
    )
    size: tuple[Width, Width, Width] = bf.parameter(..., "Its Gaussian widths in x, y and z, mm.")


class FitterParameters:
    """A processor that inherits these has them as its own; `FitterOptions` nests them."""

    min_probability: float = bf.parameter(
        0.0, "kalman: the worst track is dropped while the fit is less probable.", ge=0, lt=1
    )
    chi2_cut: float = bf.parameter(
        9.0, "adaptive, annealed, multi_vertex: the track χ² whose weight is 1/2.", gt=0, le=1e6
    )
    start_temperature: float | None = bf.parameter(
        None,
        "Where annealing starts: by default 256 for annealed, 4 for multi_vertex.",
        ge=1,
        le=1e6,
    )
    cooling: float = bf.parameter(
        0.25, "Each step of annealing multiplies T - 1 by this.", ge=0, le=0.95
    )
    trim: float = bf.parameter(0.2, "lts, mcd: the share of tracks left out.", ge=0, le=0.5)


class FitterOptions(FitterParameters, bf.Parameters):
    """How a fitter weighs tracks."""
