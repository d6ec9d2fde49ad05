"""The adaptive reconstructor in jets, and the filters that its vertices must pass."""

from typing import TYPE_CHECKING

import numpy as np

from billfish.kernels import kernel
from billfish.store.jagged import keep_items, list_indices
from billfish_processors.maths.masses import KAON_SHORT, PION
from billfish_processors.maths.vectors import energy_of, inverse
from billfish_processors.tracks.helix import closest_point
from billfish_processors.vertexing.fitters.final_fit import chi2_at_primaries, sort_by_flight
from billfish_processors.vertexing.fitters.outcome import Fitted, positions
from billfish_processors.vertexing.fitters.scheme import ADAPTIVE, Scheme, full_matrices
from billfish_processors.vertexing.reconstructor import Rounds, chosen_vertices, reconstruct
from billfish_processors.vertexing.search import Found, Jets
from billfish_processors.vertexing.secondaries import MAX_ERROR
from billfish_processors.vertexing.table import covariance_of, position_of

if TYPE_CHECKING:
    from billfish_processors.vertexing.adaptive import AdaptiveVertexFinder, QualityFilters

#: A track within this χ² of the collision point counts as one of its own too.
_SHARED_CHI2 = 9.0


def find_in_jets(jets: Jets, finder: "AdaptiveVertexFinder", found: Found) -> None:
    priors = np.zeros((len(jets.primaries), 9))
    _primary_priors(jets.primaries, priors)
    primary, later = (
        Scheme(ADAPTIVE, float(cut), float(finder.start_temperature))
        for cut in (finder.primary_chi2_cut, finder.secondary_chi2_cut)
    )
    rounds = Rounds(later, np.zeros_like(priors))
    fitted, offsets = reconstruct(jets.helices, jets.offsets, rounds, Rounds(primary, priors))
    total = np.zeros((len(fitted.vertices), 4))
    _four_momenta(jets.helices, fitted.owner, fitted.vertices, total)
    squared = total[:, 3] ** 2 - np.sum(total[:, :3] ** 2, axis=1)
    fitted.vertices["mass"] = np.sqrt(np.maximum(squared, 0.0))
    good = _passes(jets, fitted, list_indices(offsets), finder.filters)
    fitted = chosen_vertices(fitted, np.flatnonzero(good))
    found.vertices[: len(fitted.vertices)] = fitted.vertices
    found.offsets[:] = keep_items(offsets, good)
    found.owner[:], found.weights[:] = fitted.owner, fitted.weights
    sort_by_flight(jets, found)


def _passes(jets: Jets, fitted: Fitted, jet: np.ndarray, cuts: "QualityFilters") -> np.ndarray:
    vertices, primaries, axis = fitted.vertices, jets.primaries[jet], jets.momenta[jet, :3]
    flight = positions(vertices) - positions(primaries)
    across, spread = flight[:, :2], full_matrices(vertices["covariance"] + primaries["covariance"])
    radius = np.hypot(*across.T)
    variance = np.einsum("ni,nij,nj->n", across, spread[:, :2, :2], across)
    sizes, shared = (
        np.bincount(fitted.owner + 1, counted, len(jet) + 1)[1:]
        for counted in (None, chi2_at_primaries(jets) < _SHARED_CHI2)
    )
    with np.errstate(all="ignore"):
        turn = np.angle((flight[:, 0] + 1j * flight[:, 1]) * (axis[:, 0] - 1j * axis[:, 1]))
        rise = np.arcsinh(flight[:, 2] / radius) - np.arcsinh(axis[:, 2] / np.hypot(*axis.T[:2]))
        return (
            (radius >= cuts.min_flight)
            & (radius <= cuts.max_flight)
            & (radius**2 >= cuts.min_significance * np.sqrt(variance))
            & (np.trace(spread, axis1=1, axis2=2) < MAX_ERROR**2)
            & (shared <= cuts.max_shared * sizes)
            & (vertices["mass"] <= cuts.max_mass)
            & ((sizes > 2) | (np.abs(vertices["mass"] - KAON_SHORT) >= cuts.kaon_window))
            & (np.hypot(turn, rise) <= cuts.max_delta_r)
        )


@kernel
def _primary_priors(primaries: np.ndarray, priors: np.ndarray) -> None:
    """A primary whose covariance is not positive definite constrains nothing."""
    for jet in range(len(primaries)):
        priors[jet, 0], priors[jet, 1], priors[jet, 2] = position_of(primaries[jet])
        weight, regular = inverse(covariance_of(primaries[jet]))
        for element in range(6 if regular else 0):
            priors[jet, 3 + element] = weight[element]


@kernel
def _four_momenta(
    helices: np.ndarray, owner: np.ndarray, vertices: np.ndarray, total: np.ndarray
) -> None:
    for track in range(len(helices)):
        row = owner[track]
        if row >= 0:
            momentum = closest_point(helices[track], position_of(vertices[row]))[1]
            total[row, 3] += energy_of(momentum, PION)
            for axis in range(3):
                total[row, axis] += momentum[axis]
