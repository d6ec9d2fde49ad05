"""The chosen fitter, applied to the vertices that a finder has found."""

import numpy as np

from billfish.kernels import kernel
from billfish.store.jagged import keep_items, list_indices
from billfish_processors.tracks.helix import track_chi2
from billfish_processors.vertexing.fit import FitStatus
from billfish_processors.vertexing.fitters.groups import fit_groups
from billfish_processors.vertexing.fitters.momenta import momenta_at_vertices
from billfish_processors.vertexing.fitters.multi_vertex import fit_competing
from billfish_processors.vertexing.fitters.options import FitterParameters
from billfish_processors.vertexing.fitters.outcome import positions
from billfish_processors.vertexing.fitters.scheme import Scheme, refits_momenta, scheme_of
from billfish_processors.vertexing.search import Found, Jets
from billfish_processors.vertexing.table import position_of, tracks_by_owner


def refit_found(
    jets: Jets, found: Found, fitter: str, options: FitterParameters
) -> tuple[np.ndarray, int]:
    """Refit in place. Gives which vertices now have refitted momenta, and how many fits failed.

    A vertex of one track, or one whose fit fails, stays as it was found.
    """
    vertices, scheme = found.vertices[: found.offsets[-1]], scheme_of(fitter, options)
    wanted = np.bincount(found.owner + 1, minlength=len(vertices) + 1)[1:] > 1
    if fitter == "multi_vertex":
        done = _refit_together(jets, found, wanted, scheme)
    else:
        done = _refit_each(jets, found, wanted, scheme)
    refit = done & refits_momenta(fitter)
    mass = momenta_at_vertices(jets.helices, found.owner, found.weights, vertices, refit).mass
    vertices["mass"][done] = mass[done]
    return refit[sort_by_flight(jets, found)], int(np.sum(wanted & ~done))


def sort_by_flight(jets: Jets, found: Found) -> np.ndarray:
    """Put each jet's vertices nearest the IP first, and give the rows that they had."""
    jet = list_indices(found.offsets)
    vertices = found.vertices[: len(jet)]
    flight = np.linalg.norm(positions(vertices) - positions(jets.primaries)[jet], axis=1)
    order = np.lexsort((flight, jet))
    vertices[:] = vertices[order]
    found.owner[:] = np.append(np.argsort(order), -1)[found.owner]
    return order


def chi2_at_primaries(jets: Jets) -> np.ndarray:
    """How far each track misses its jet's collision point."""
    chi2 = np.empty(len(jets.helices))
    _chi2_at_primaries(jets, chi2)
    return chi2


def _refit_each(jets: Jets, found: Found, wanted: np.ndarray, scheme: Scheme) -> np.ndarray:
    order, offsets = tracks_by_owner(found.owner, len(wanted))
    vertices, priors = found.vertices[: len(wanted)], np.zeros((len(wanted), 9))
    fitted = fit_groups(jets.helices[order], offsets, positions(vertices), priors, scheme)
    done = wanted & (fitted.status == FitStatus.OK)
    vertices[done] = fitted.vertices[done]
    changed = done[found.owner[order]]
    found.weights[order[changed]] = fitted.weights[changed]
    return done


def _refit_together(jets: Jets, found: Found, wanted: np.ndarray, scheme: Scheme) -> np.ndarray:
    """A jet's vertices and its IP compete for all its tracks. One failure undoes that jet's fit."""
    rows, jet_of_vertex = np.flatnonzero(wanted), list_indices(found.offsets)
    free = np.append(wanted, True)[found.owner]
    fitted = fit_competing(
        jets.helices[free],
        keep_items(jets.offsets, free),
        positions(found.vertices[rows]),
        keep_items(found.offsets, wanted),
        np.zeros((len(jets.primaries), 9)),
        scheme,
        chi2_at_primaries(jets)[free],
    )
    good_jet = np.ones(len(jets.primaries), bool)
    good_jet[jet_of_vertex[rows[fitted.status != FitStatus.OK]]] = False
    done = wanted & good_jet[jet_of_vertex]
    found.vertices[rows[done[rows]]] = fitted.vertices[done[rows]]
    changed = good_jet[list_indices(jets.offsets)[free]]
    tracks = np.flatnonzero(free)[changed]
    found.owner[tracks] = np.append(rows, -1)[fitted.members()[changed]]
    found.weights[tracks] = fitted.weights[changed]
    return done


@kernel
def _chi2_at_primaries(jets: Jets, chi2: np.ndarray) -> None:
    for jet in range(len(jets.primaries)):
        for track in range(jets.offsets[jet], jets.offsets[jet + 1]):
            chi2[track] = track_chi2(jets.helices[track], position_of(jets.primaries[jet]))
