"""The jet vertex finders on numpy or awkward arrays, without the event loop."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from billfish.errors import BillfishError, suggestion
from billfish.store.jagged import keep_items, list_indices
from billfish_processors.maths.masses import PION
from billfish_processors.tracks.packing import TrackGroups, hardest_tracks
from billfish_processors.vertexing.adaptive import AdaptiveVertexFinder
from billfish_processors.vertexing.array_input import per_group, track_input
from billfish_processors.vertexing.decay_chain.finder import DecayChainFinder
from billfish_processors.vertexing.finder import VertexFinder
from billfish_processors.vertexing.fit import FitStatus
from billfish_processors.vertexing.fit_api import (
    VertexFits,
    checked_options,
    priors_from,
    vertex_fits,
)
from billfish_processors.vertexing.fitters.outcome import Fitted, positions
from billfish_processors.vertexing.fitters.scheme import full_matrices
from billfish_processors.vertexing.ip_fit import IPFit
from billfish_processors.vertexing.primary import fit_primaries
from billfish_processors.vertexing.search import Jets
from billfish_processors.vertexing.table import VERTEX
from billfish_processors.vertexing.zvkin import ZVKIN
from billfish_processors.vertexing.zvmst import ZVMST
from billfish_processors.vertexing.zvtop import ZVTOP

FINDERS: dict[str, type[VertexFinder]] = {
    "zvres": ZVTOP,
    "zvmst": ZVMST,
    "zvkin": ZVKIN,
    "avr": AdaptiveVertexFinder,
    "chain": DecayChainFinder,
}


@dataclass(frozen=True)
class JetVertices(VertexFits):
    """Each jet's secondary vertices, nearest first, and what the search started from."""

    #: For each jet, its collision point; NaN if none was given and its tracks fix none.
    primary_position: np.ndarray
    primary_covariance: np.ndarray
    #: For each track, False if it was left out as straight, invalid or beyond `max_tracks`.
    track_used: np.ndarray


def find_vertices(
    tracks: Any,
    covariance: Any = None,
    *,
    magnetic_field: float,
    finder: str | VertexFinder = "zvres",
    offsets: Any = None,
    reference_points: Any = None,
    primary_vertex: Any = None,
    jet_momenta: Any = None,
    masses: Any = PION,
    **parameters: Any,
) -> JetVertices:
    """Find the secondary vertices of each jet. The arrays are those of `fit_vertices`.

    `finder` is one of FINDERS, with its `parameters`, or an instance. `primary_vertex` has a
    `position`, and a `size` or a `covariance`, once or for each jet; by default each jet's own
    tracks are fitted. `jet_momenta` are rows of (px, py, pz, energy); by default the tracks' sum.
    """
    finder = _finder(finder, parameters)
    if magnetic_field is None:
        raise BillfishError("magnetic_field: is needed, in tesla")
    given = track_input(
        tracks,
        covariance,
        offsets=offsets,
        reference_points=reference_points,
        magnetic_field=magnetic_field,
    )
    primaries = _primaries(primary_vertex, given.usable)
    momenta = _jet_momenta(jet_momenta, given.usable)
    searched = _only_jets(given.usable, np.isfinite(positions(primaries)).all(axis=1))
    searched = hardest_tracks(searched, finder.max_tracks, Counter())
    found, refitted = finder.search(Jets(searched.helices, searched.offsets, momenta, primaries))
    total, given = found.offsets[-1], given._replace(usable=searched)
    weights = np.where(found.owner >= 0, found.weights, 0.0)
    fitted = Fitted(found.vertices[:total], np.full(total, FitStatus.OK), found.owner, weights)
    fits = vertex_fits(fitted, found.offsets, given, masses, True, refitted)
    return JetVertices(
        **vars(fits),
        primary_position=positions(primaries),
        primary_covariance=full_matrices(primaries["covariance"]),
        track_used=given.for_each_track(np.ones(len(searched.rows), bool), False),
    )


def _finder(finder: str | VertexFinder, parameters: Mapping[str, Any]) -> VertexFinder:
    if isinstance(finder, VertexFinder):
        if parameters:
            raise BillfishError(f"find_vertices: give {', '.join(parameters)} to the finder itself")
        return finder
    if (name := str(finder).lower()) not in FINDERS:
        raise BillfishError(f"no finder {finder!r}. {suggestion(name, FINDERS)}")
    checked_options(FINDERS[name].parameter_model(), parameters, "find_vertices")
    return FINDERS[name](**parameters)


def _primaries(primary_vertex: Any, tracks: TrackGroups) -> np.ndarray:
    if primary_vertex is None:
        defaults = IPFit()
        fitted = fit_primaries(tracks, defaults.fitter, defaults, None)
        for column in ("x", "y", "z", "covariance"):
            fitted.vertices[column][fitted.status != FitStatus.OK] = np.nan
        return fitted.vertices
    try:
        priors = priors_from(primary_vertex, len(tracks.offsets) - 1)
    except BillfishError as error:
        raise BillfishError(str(error).replace("beam_spot", "primary_vertex")) from None
    primaries = np.zeros(len(priors), VERTEX)
    primaries["x"], primaries["y"], primaries["z"] = priors[:, :3].T
    primaries["covariance"] = np.linalg.inv(full_matrices(priors[:, 3:]))[:, *np.tril_indices(3)]
    return primaries


def _jet_momenta(jet_momenta: Any, tracks: TrackGroups) -> np.ndarray:
    jets = len(tracks.offsets) - 1
    if jet_momenta is not None:
        momenta = per_group(jet_momenta, "jet_momenta", jets, (4,))
        if (momenta[:, 3] <= 0).any() or not momenta[:, :3].any(axis=1).all():
            raise BillfishError("jet_momenta: each jet needs a direction and an energy above 0")
        return momenta
    px, py, pz = (tracks.helices[name] for name in ("px", "py", "pz"))
    energy, jet = np.sqrt(px * px + py * py + pz * pz + PION**2), list_indices(tracks.offsets)
    return np.column_stack([np.bincount(jet, part, jets) for part in (px, py, pz, energy)]).astype(
        float
    )


def _only_jets(tracks: TrackGroups, wanted: np.ndarray) -> TrackGroups:
    keep = wanted[list_indices(tracks.offsets)]
    return TrackGroups(tracks.helices[keep], keep_items(tracks.offsets, keep), tracks.rows[keep])
