"""The path of a true particle: a helix, or for a neutral one a helix too wide to bend."""

import math
from typing import NamedTuple

from billfish.kernels import kernel
from billfish.store.types import GEV_PER_TESLA_MM

#: Bends a path by less than a nanometre across a detector, 1/mm.
STRAIGHT = 1e-14


class Path(NamedTuple):
    """LCIO helix parameters about the origin, and the arc from the perigee to the birth."""

    d0: float
    phi: float
    omega: float
    z0: float
    tan_lambda: float
    birth: float


@kernel
def path_of(
    x: float, y: float, z: float, px: float, py: float, pz: float, charge_times_field: float
) -> Path:
    """The path of a particle that leaves (x, y, z) with this momentum."""
    # The floor gives a particle along the beam a direction in xy.
    pt = max(math.sqrt(px * px + py * py), 1e-9)
    omega = GEV_PER_TESLA_MM * charge_times_field / pt if charge_times_field else STRAIGHT
    phi = math.atan2(py, px)
    cos, sin = math.cos(phi), math.sin(phi)
    along, across = x * cos + y * sin, y * cos - x * sin
    a, b = omega * along, 1 - omega * across
    turned = math.atan2(a, b)
    d0 = (2 * across - omega * (x * x + y * y)) / (1 + math.sqrt(a * a + b * b))
    birth = turned / omega
    return Path(d0, phi + turned, omega, z - birth * pz / pt, pz / pt, birth)


@kernel
def point_at(path: Path, arc: float) -> tuple[float, float, float]:
    half_turn = path.omega * arc / 2
    chord = 2 * math.sin(half_turn) / path.omega
    return (
        chord * math.cos(path.phi - half_turn) - path.d0 * math.sin(path.phi),
        chord * math.sin(path.phi - half_turn) + path.d0 * math.cos(path.phi),
        path.z0 + arc * path.tan_lambda,
    )


@kernel
def radius_at(path: Path, arc: float) -> float:
    chord = 2 * math.sin(path.omega * arc / 2) / path.omega
    return math.sqrt(path.d0**2 + (1 - path.omega * path.d0) * chord**2)


@kernel
def arc_at_radius(path: Path, radius: float) -> float:
    """The arc at which the path passes `radius` on its way out, or infinity if it never does."""
    chord_squared = (radius**2 - path.d0**2) / (1 - path.omega * path.d0)
    if chord_squared < 0 or chord_squared * path.omega**2 >= 4:
        return math.inf
    return 2 * math.asin(math.sqrt(chord_squared) * path.omega / 2) / path.omega


@kernel
def arc_at_end(path: Path, half_length: float) -> float:
    """The arc at which the path leaves |z| < half_length."""
    if path.tan_lambda == 0:
        return math.inf
    return (math.copysign(half_length, path.tan_lambda) - path.z0) / path.tan_lambda


@kernel
def turn_terms(omega: float, arc: float) -> tuple[float, float, float]:
    """cos α, sin α / Ω and (1 - cos α) / Ω² for the turn α = Ω arc, exact for small turns too."""
    half_turn = omega * arc / 2
    half_chord = math.sin(half_turn) / omega
    sagitta = 2 * half_chord**2
    return 1 - omega**2 * sagitta, 2 * half_chord * math.cos(half_turn), sagitta


@kernel
def incidence(path: Path, arc: float, radius: float) -> tuple[float, float]:
    """Cosine and sine of the angle in xy from the radial direction to the path."""
    cos, sine, sagitta = turn_terms(path.omega, arc)
    outwards = (1 - path.omega * path.d0) * sine
    return outwards / radius, -(path.omega * sagitta + path.d0 * cos) / radius
