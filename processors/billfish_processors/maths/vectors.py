"""Three-vectors and symmetric 3×3 matrices as tuples, which kernels keep in registers."""

import math

from billfish.kernels import inline_kernel, kernel

Vector = tuple[float, float, float]
#: The lower triangle by rows: xx, yx, yy, zx, zy, zz.
Symmetric = tuple[float, float, float, float, float, float]

ZERO_VECTOR = (0.0, 0.0, 0.0)
ZERO_MATRIX = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
IDENTITY = (1.0, 0.0, 1.0, 0.0, 0.0, 1.0)


@inline_kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline_kernel
def length(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@inline_kernel
def scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline_kernel
def moved(a: Vector, b: Vector, factor: float) -> Vector:
    """a + factor b."""
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@inline_kernel
def difference(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def unit(a: Vector) -> Vector:
    """The direction of a; the zero vector stays as it is."""
    size = length(a)
    return scaled(a, 1.0 / size) if size > 0.0 else a


@inline_kernel
def product(m: Symmetric, a: Vector) -> Vector:
    return dot((m[0], m[1], m[3]), a), dot((m[1], m[2], m[4]), a), dot((m[3], m[4], m[5]), a)


@inline_kernel
def quadratic_form(m: Symmetric, a: Vector) -> float:
    return dot(a, product(m, a))


@inline_kernel
def length_over_error(a: Vector, covariance: Symmetric) -> float:
    """The significance of a distance; 0 if the covariance gives it no error."""
    spread = quadratic_form(covariance, a)
    return dot(a, a) / math.sqrt(spread) if spread > 0.0 else 0.0


@inline_kernel
def plus_matrix(m: Symmetric, other: Symmetric, factor: float) -> Symmetric:
    """m + factor other."""
    return (
        m[0] + factor * other[0],
        m[1] + factor * other[1],
        m[2] + factor * other[2],
        m[3] + factor * other[3],
        m[4] + factor * other[4],
        m[5] + factor * other[5],
    )


@inline_kernel
def outer(a: Vector) -> Symmetric:
    return a[0] * a[0], a[1] * a[0], a[1] * a[1], a[2] * a[0], a[2] * a[1], a[2] * a[2]


@kernel
def inverse(m: Symmetric) -> tuple[Symmetric, bool]:
    """The inverse, and whether m is positive definite by a margin above rounding."""
    margin = 1e-12
    # m = L D Lᵀ with unit diagonal in L.
    over_x = 1.0 / m[0]
    l_yx, l_zx = m[1] * over_x, m[3] * over_x
    pivot_y = m[2] - l_yx * m[1]
    over_y = 1.0 / pivot_y
    l_zy = (m[4] - l_zx * m[1]) * over_y
    pivot_z = m[5] - l_zx * m[3] - l_zy * l_zy * pivot_y
    result = plus_matrix((over_x, 0.0, 0.0, 0.0, 0.0, 0.0), outer((-l_yx, 1.0, 0.0)), over_y)
    result = plus_matrix(result, outer((l_yx * l_zy - l_zx, -l_zy, 1.0)), 1.0 / pivot_z)
    floor = margin * (m[0] + m[2] + m[5])
    return result, min(m[0], pivot_y, pivot_z) > floor > 0.0


@inline_kernel
def invariant_mass(momentum: Vector, energy: float) -> float:
    return math.sqrt(max(energy * energy - dot(momentum, momentum), 0.0))


@inline_kernel
def energy_of(momentum: Vector, mass: float) -> float:
    return math.sqrt(dot(momentum, momentum) + mass * mass)
