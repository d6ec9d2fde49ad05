"""From track collections to the arrays that kernels take."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.kernels import inline_kernel, kernel, kernel_array
from billfish.store.jagged import keep_items
from billfish.store.types import GEV_PER_TESLA_MM
from billfish_processors.tracks.helix import HELIX

BAD_TRACKS = "tracks left out for a NaN, no curvature or a covariance not positive definite"


class TrackGroups(NamedTuple):
    """The usable tracks of each event or jet: group i is helices[offsets[i]:offsets[i + 1]]."""

    helices: np.ndarray
    offsets: np.ndarray
    #: Each helix's row in the track collection.
    rows: np.ndarray


def pack_helices(
    parameters: np.ndarray,
    covariance: np.ndarray,
    reference: np.ndarray,
    field: float,
    *,
    straight: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """HELIX records from rows of (d0, phi, omega, z0, tan_lambda), and which are usable.

    Tracks of omega = 0 are usable only with `straight`, since their momentum is NaN.
    """
    helices, usable = np.zeros(len(parameters), HELIX), np.empty(len(parameters), bool)
    parameters, covariance, reference = map(kernel_array, (parameters, covariance, reference))
    _pack(parameters, covariance, reference, float(field), straight, helices, usable)
    return helices, usable


def tracks_by_event(tracks: bf.Collection, batch: bf.Batch, counts: Counter[str]) -> TrackGroups:
    """Each event's usable tracks. The others are tallied in `counts`."""
    packed, places = _packed(tracks, batch, counts)
    rows = (places >= 0).nonzero()[0]
    return TrackGroups(packed.take(places[rows]), rows.searchsorted(tracks.offsets), rows)


def tracks_by_jet(
    jets: bf.Collection, tracks: bf.Collection, batch: bf.Batch, counts: Counter[str]
) -> TrackGroups:
    """For each jet, the usable ones among `tracks` that belong to its particles."""
    packed, places = _packed(tracks, batch, counts)
    offsets, rows, momenta = jets.remembered(_jet_tracks, tracks)
    groups = TrackGroups(np.empty(len(rows), HELIX), offsets.copy(), rows.copy())
    size = _gather(packed, places, momenta, groups)
    return TrackGroups(groups.helices[:size], groups.offsets, groups.rows[:size])


def _packed(
    tracks: bf.Collection, batch: bf.Batch, counts: Counter[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The helices of the tracks' owners, and each track's place there, or -1 if it is unusable."""
    # A file without a single track has no field to find, and needs none.
    field = batch.file.magnetic_field if len(tracks) else 1.0
    if field == 0.0:
        raise bf.BillfishError(f"{batch.file.name}: tracks have no momentum in a field of 0 T")
    owners, _, rows = tracks.ownership
    is_shared = len(owners) == 1 and len(tracks) > 0
    source, rows = (owners[0], rows) if is_shared else (tracks, np.arange(len(tracks)))
    helices, places = source.remembered(_helices_of, field)
    places = places[rows]
    if bad := np.count_nonzero(places < 0):
        counts[BAD_TRACKS] += int(bad)
    return helices, places


def _helices_of(tracks: bf.Collection, field: float) -> tuple[np.ndarray, np.ndarray]:
    parameters = tracks.stack("d0", "phi", "omega", "z0", "tan_lambda")
    helices, usable = pack_helices(
        parameters, tracks["covariance"], tracks["reference_point"], field
    )
    helices["vertex_hits"] = tracks["vertex_hits"]
    return helices, np.where(usable, np.arange(len(tracks)), -1)


def _jet_tracks(jets: bf.Collection, tracks: bf.Collection) -> tuple[np.ndarray, ...]:
    """Offsets and rows of each jet's tracks, and (px, py, pz, charge) of their particles."""
    daughters = jets.link("daughters")
    owned = daughters.target.link("tracks").take(daughters.rows)
    assert daughters.offsets is not None
    assert owned.offsets is not None
    rows = tracks.rows_of(owned.target)[owned.rows]
    own = (rows >= 0).nonzero()[0]
    particles = daughters.rows[owned.sources[own]]
    momenta = np.array(
        [daughters.target[n][particles] for n in ("px", "py", "pz", "charge")], float
    )
    return own.searchsorted(owned.offsets[daughters.offsets]), rows[own], momenta


@kernel
def _gather(
    packed: np.ndarray, places: np.ndarray, momenta: np.ndarray, groups: TrackGroups
) -> int:
    """Fill the helices, close the gaps of those left out, and return how many there are."""
    helices, offsets, rows = groups
    # A track that two particles share counts once, for the first.
    free, size, start = places >= 0, 0, 0
    for jet in range(len(offsets) - 1):
        for item in range(start, offsets[jet + 1]):
            row = rows[item]
            if not free[row]:
                continue
            free[row], rows[size], helices[size] = False, row, packed[places[row]]
            px, py, pz = momenta[0, item], momenta[1, item], momenta[2, item]
            pt = math.sqrt(px * px + py * py)
            # Particle flow knows the momentum better where a track is short or has a kink.
            if momenta[3, item] != 0.0 and pt > 0.0 and pt + abs(pz) < 1e30:
                helix = helices[size]
                helix.px, helix.py, helix.pz, helix.pt = px, py, pz, pt
            size += 1
        start, offsets[jet + 1] = offsets[jet + 1], size
    return size


def hardest_tracks(groups: TrackGroups, limit: int, counts: Counter[str]) -> TrackGroups:
    """At most `limit` tracks of each group, those of highest pT, for finders of cubic cost."""
    crowded = np.flatnonzero(np.diff(groups.offsets) > limit)
    if not len(crowded):
        return groups
    keep = np.ones(len(groups.rows), bool)
    for start, stop in zip(groups.offsets[crowded], groups.offsets[crowded + 1], strict=True):
        keep[start + np.argsort(-groups.helices["pt"][start:stop], kind="stable")[limit:]] = False
    counts["soft tracks left out of crowded jets"] += int(np.sum(~keep))
    return TrackGroups(groups.helices[keep], keep_items(groups.offsets, keep), groups.rows[keep])


@kernel
def _pack(
    parameters: np.ndarray,
    covariance: np.ndarray,
    reference: np.ndarray,
    field: float,
    straight: bool,
    helices: np.ndarray,
    usable: np.ndarray,
) -> None:
    scratch = np.empty((5, 5))
    for row in range(len(helices)):
        helix, d0, phi = helices[row], parameters[row, 0], parameters[row, 1]
        helix.d0, helix.cos_phi, helix.sin_phi = d0, math.cos(phi), math.sin(phi)
        helix.x = reference[row, 0] - d0 * helix.sin_phi
        helix.y = reference[row, 1] + d0 * helix.cos_phi
        helix.z = reference[row, 2] + parameters[row, 3]
        helix.omega, helix.tan_lambda = parameters[row, 2], parameters[row, 4]
        neutral = straight and helix.omega == 0.0
        helix.pt = math.nan if neutral else GEV_PER_TESLA_MM * abs(field / helix.omega)
        helix.px, helix.py = helix.pt * helix.cos_phi, helix.pt * helix.sin_phi
        helix.pz = helix.pt * helix.tan_lambda
        helix.charge = 0.0 if neutral else math.copysign(1.0, helix.omega * field)
        helix.propagate_errors = True
        for element in range(15):
            helix.covariance[element] = covariance[row, element]
        total = helix.x + helix.y + helix.z + helix.omega
        total += helix.tan_lambda if neutral else helix.pz
        # Far above any real value, and low enough that its powers stay finite.
        usable[row] = abs(total) < 1e30 and _positive_definite(covariance, row, neutral, scratch)


@inline_kernel
def _positive_definite(
    covariance: np.ndarray, row: int, neutral: bool, factors: np.ndarray
) -> bool:
    """Whether every pivot of the decomposition L D Lᵀ is positive and finite."""
    for i in range(5):
        for j in range(i + 1):
            rest = covariance[row, i * (i + 1) // 2 + j]
            for k in range(j):
                rest -= factors[i, k] * factors[j, k] * factors[k, k]
            factors[i, j] = rest if i == j else rest / factors[j, j]
        # A straight track need have no error on its curvature.
        if neutral and i == 2 and factors[i, i] == 0.0:
            factors[i, i] = 1.0
        if not 0.0 < factors[i, i] < math.inf:
            return False
    return True
