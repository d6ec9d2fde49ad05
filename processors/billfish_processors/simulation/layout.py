"""The records that the detector's kernels work on. Importing them does not import numba."""

from typing import NamedTuple

import numpy as np

#: Which of a track's hit counts a surface adds to.
PASSIVE, VERTEX, FORWARD, OUTER, MAIN_TRACKER = range(5)


def _record(floats: str, integers: str = "", **arrays: int) -> np.dtype:
    return np.dtype(
        [(name, np.float64) for name in floats.split()]
        + [(name, np.int64) for name in integers.split()]
        + [(name, np.float64, (size,)) for name, size in arrays.items()],
        align=True,
    )


#: A layer's modules: so many in azimuth, times so many along z or across both of its discs.
SECTORS, RINGS = 18, 8

#: A barrel at radius `position` with |z| up to `high`, or two discs at z = ±`position` with
#: radii from `low` to `high`. u is along rφ; v is along z on a barrel and along r on a disc.
#: The hits of each module are off by its shifts.
SURFACE = _record(
    "position low high material nuclear_ratio sigma_u sigma_v efficiency",
    "is_disc system is_misaligned",
    shift_u=SECTORS * RINGS,
    shift_v=SECTORS * RINGS,
)

#: Where a helix meets a surface, or a stretch of the main tracker that stands for many rows.
#: `arc` is measured in xy from the perigee, psi is the angle in xy from the radial direction,
#: `material` is along the path and spread over `rows`, and a weight is an inverse variance.
CROSSING = _record(
    "arc radius cos_psi sin_psi material rows nuclear_ratio weight_u weight_v efficiency "
    "shift_u shift_v",
    "is_disc system",
)

#: A true particle. `flight` is the length of its path to its decay, NaN if the generator left it
#: stable. The field turns it about z by `turn`, and had turned its ancestors by `inherited_turn`.
#: `source` is its row in the generator's collection, or -1; `parent` is its first parent's row.
TRUTH = _record(
    "px py pz energy mass charge x y z time end_x end_y end_z end_time flight turn inherited_turn",
    "pdg status source parent fate is_measured",
)
#: Values of `fate`. A particle is unborn if its parent was stopped before it could decay.
ESCAPES, DECAYS, INTERACTS, ABSORBED, UNBORN = range(5)

#: A track, with the row of its true particle.
TRACK = _record(
    "chi2 innermost_radius",
    "ndf vertex_hits forward_hits tracker_hits truth",
    parameters=5,
    covariance=15,
)

#: A reconstructed particle, with the rows of its track (or -1) and of its true particle.
PARTICLE = _record("px py pz energy mass charge", "pdg track truth")


class MainTracker(NamedTuple):
    """The card's main tracker; without one, `rows` is 0."""

    inner_radius: float = 0.0
    outer_radius: float = 0.0
    half_length: float = 0.0
    rows: int = 0
    material: float = 0.0
    resolution: tuple[float, float] = (0.0, 0.0)
    diffusion: tuple[float, float] = (0.0, 0.0)
    pad_angle_resolution: float = 0.0
    efficiency: float = 0.0


class Tracking(NamedTuple):
    min_layer_hits: int
    min_tracker_hits: int
    half_efficiency_pt: float
    efficiency: float
    max_chi2_per_hit: float
    wrong_hit_rate: float
    search_window: float
    min_length_if_stopped: float
    hard_scatters: float
    unmatched_rate: float
    polar_range: tuple[float, float]
    scattering_scale: float


class Response(NamedTuple):
    stochastic: float
    constant: float
    noise: float
    position: float
    position_stochastic: float
    threshold: float


class Calorimeters(NamedTuple):
    radius: float
    half_length: float
    inner_radius: float
    photons: Response
    hadrons: Response


class Identification(NamedTuple):
    efficiency: float
    fake_rate: float
    half_efficiency_momentum: float


class Detector(NamedTuple):
    """All of a card but its surfaces. The card's model describes each value."""

    field: float
    main_tracker: MainTracker
    tracking: Tracking
    calorimeters: Calorimeters
    electrons: Identification
    muons: Identification
