"""Sums and shifts of linearised χ² terms, which make a trial fit cost next to nothing."""

from billfish.kernels import inline_kernel
from billfish_processors.maths.vectors import (
    Vector,
    dot,
    moved,
    plus_matrix,
    product,
)
from billfish_processors.vertexing.fit import Parabola


@inline_kernel
def plus_parabola(first: Parabola, second: Parabola) -> Parabola:
    """The sum of two that are given about the same point."""
    return Parabola(
        first.chi2 + second.chi2,
        moved(first.slope, second.slope, 1.0),
        plus_matrix(first.weight, second.weight, 1.0),
    )


@inline_kernel
def shifted(bowl: Parabola, step: Vector) -> Parabola:
    """The same function, given about a point that is `step` further."""
    slope = moved(bowl.slope, product(bowl.weight, step), 1.0)
    return Parabola(bowl.chi2 + dot(step, bowl.slope) + dot(step, slope), slope, bowl.weight)
