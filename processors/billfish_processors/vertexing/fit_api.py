"""Vertex fits of numpy or awkward arrays, without the event loop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args

import numpy as np
import pydantic

from billfish.errors import BillfishError, suggestion
from billfish.store.jagged import offsets_from_counts
from billfish_processors.maths.masses import PION
from billfish_processors.vertexing.adaptive import AdaptiveVertexReconstructor
from billfish_processors.vertexing.array_input import (
    TrackInput,
    grouped_rows,
    per_group,
    per_track,
    track_input,
)
from billfish_processors.vertexing.fit import FitStatus
from billfish_processors.vertexing.fitters.groups import fit_groups
from billfish_processors.vertexing.fitters.momenta import Momenta, momenta_at_vertices
from billfish_processors.vertexing.fitters.multi_vertex import fit_competing
from billfish_processors.vertexing.fitters.options import BeamSpot, Fitter, FitterOptions
from billfish_processors.vertexing.fitters.outcome import Fitted, positions
from billfish_processors.vertexing.fitters.scheme import (
    beam_priors,
    full_matrices,
    prior_rows,
    refits_momenta,
    scheme_of,
)
from billfish_processors.vertexing.fitters.start import crossing_starts


@dataclass(frozen=True)
class VertexFits:
    """Arrays with a row for each vertex or for each track given. A failed fit is NaN."""

    #: x, y and z in mm, and their 3×3 covariance.
    position: np.ndarray
    covariance: np.ndarray
    chi2: np.ndarray
    ndf: np.ndarray
    probability: np.ndarray
    #: A `FitStatus` for each vertex.
    status: np.ndarray
    #: Group i has the vertices offsets[i]:offsets[i + 1], and the tracks of `track_offsets`.
    offsets: np.ndarray
    track_offsets: np.ndarray
    #: For each track, the row of its vertex or -1, and its weight there.
    track_vertex: np.ndarray
    weights: np.ndarray
    _momenta: Callable[[], Momenta] = field(repr=False)

    @property
    def ok(self) -> np.ndarray:
        return self.status == FitStatus.OK

    @cached_property
    def momenta(self) -> Momenta:
        """The tracks' momenta at their vertices, refitted on first use. They need a field."""
        return self._momenta()

    @property
    def mass(self) -> np.ndarray:
        return self.momenta.mass

    @property
    def mass_error(self) -> np.ndarray:
        return self.momenta.mass_error


def fit_vertices(
    tracks: Any,
    covariance: Any = None,
    *,
    fitter: Fitter = "adaptive",
    offsets: Any = None,
    reference_points: Any = None,
    magnetic_field: float | None = None,
    masses: Any = PION,
    beam_spot: Any = None,
    starts: Any = None,
    **options: Any,
) -> VertexFits:
    """Fit a vertex to each group of tracks.

    `tracks` has rows of (d0, phi, omega, z0, tan_lambda): one group, a regular or jagged array of
    groups, or all groups end to end with `offsets`. `covariance` has 15 numbers or a 5×5 matrix
    for each track. `reference_points` and `masses` are given once or for each track. `beam_spot`
    has a `position`, and a `size` or a `covariance`. `starts` are first guesses, one for each
    group; multi_vertex needs a list of them for each. `options` are those of `FitterOptions`.
    """
    if fitter not in get_args(Fitter):
        raise BillfishError(f"no fitter {fitter!r}. {suggestion(str(fitter), get_args(Fitter))}")
    scheme = scheme_of(fitter, checked_options(FitterOptions, options, "fit_vertices"))
    given = _input(tracks, covariance, offsets, reference_points, magnetic_field)
    helices, bounds, _ = given.usable
    priors = priors_from(beam_spot, len(bounds) - 1)
    if fitter == "multi_vertex":
        points, rows = _many_starts(starts, len(priors))
        fitted = fit_competing(helices, bounds, points, rows, priors, scheme)
    else:
        if starts is None:
            points = crossing_starts(helices, bounds, priors)
        else:
            points = per_group(starts, "starts", len(priors), (3,))
        fitted, rows = fit_groups(helices, bounds, points, priors, scheme), np.arange(len(bounds))
    return vertex_fits(fitted, rows, given, masses, bool(magnetic_field), refits_momenta(fitter))


def reconstruct_vertices(
    tracks: Any,
    covariance: Any = None,
    *,
    offsets: Any = None,
    reference_points: Any = None,
    magnetic_field: float | None = None,
    masses: Any = PION,
    beam_spot: Any = None,
    **options: Any,
) -> VertexFits:
    """Find all the vertices in each group, such as an event with pile-up, by falling sum of pT².

    The arrays are those of `fit_vertices`; `options` are `chi2_cut` and `start_temperature`.
    """
    checked_options(AdaptiveVertexReconstructor.parameter_model(), options, "reconstruct_vertices")
    given = _input(tracks, covariance, offsets, reference_points, magnetic_field)
    priors = priors_from(beam_spot, len(given.offsets) - 1)
    fitted, rows = AdaptiveVertexReconstructor(**options).search(given.usable, priors)
    return vertex_fits(fitted, rows, given, masses, bool(magnetic_field), True)


def _input(tracks: Any, covariance: Any, offsets: Any, points: Any, tesla: Any) -> TrackInput:
    return track_input(
        tracks,
        covariance,
        offsets=offsets,
        reference_points=points,
        magnetic_field=tesla,
        straight=True,
    )


def checked_options(model: Any, values: Mapping[str, Any], owner: str) -> Any:
    for name in values:
        if name not in model.model_fields:
            hint = suggestion(str(name), model.model_fields)
            raise BillfishError(f"{owner}: no option {name!r}. {hint}")
    try:
        return model(**values)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        raise BillfishError(f"{owner}: {problem['loc'][0]}: {problem['msg']}") from None


def priors_from(beam_spot: Any, groups: int) -> np.ndarray:
    if beam_spot is None or isinstance(beam_spot, BeamSpot):
        return beam_priors(beam_spot, groups)
    if not isinstance(beam_spot, Mapping):
        raise BillfishError("beam_spot: is a mapping with a position, and a size or a covariance")
    if set(beam_spot) != {"position", "covariance"}:
        return beam_priors(checked_options(BeamSpot, beam_spot, "beam_spot"), groups)
    covariance = per_group(beam_spot["covariance"], "beam_spot.covariance", groups, (3, 3))
    if (
        not np.allclose(covariance, covariance.mT, 1e-4, 0)
        or (np.linalg.eigvalsh(covariance) <= 0).any()
    ):
        raise BillfishError("beam_spot.covariance: is not symmetric and positive definite")
    return prior_rows(
        per_group(beam_spot["position"], "beam_spot.position", groups, (3,)), covariance
    )


def _many_starts(starts: Any, groups: int) -> tuple[np.ndarray, np.ndarray]:
    if starts is None:
        raise BillfishError("starts: multi_vertex needs them; reconstruct_vertices finds its own")
    points, counts = grouped_rows(starts, "starts", 3)
    offsets = offsets_from_counts([len(points)] if counts is None else counts)
    if len(offsets) != groups + 1:
        raise BillfishError(f"starts: needs a list of points for each of the {groups} groups")
    return per_group(points, "starts", len(points), (3,)), offsets


def vertex_fits(
    fitted: Fitted,
    offsets: np.ndarray,
    given: TrackInput,
    masses: Any,
    in_field: bool,
    refit: bool | np.ndarray,
) -> VertexFits:
    vertices, usable = fitted.vertices, given.usable
    own_masses = per_track(masses, "masses", given.counts, given.offsets[-1], ())
    if not np.all(own_masses >= 0):
        raise BillfishError("masses: must be 0 or more")

    def momenta() -> Momenta:
        if not in_field:
            raise BillfishError("momenta and masses need a magnetic_field, in tesla and not 0")
        refitted, own = np.full(len(vertices), refit), own_masses[usable.rows]
        at = momenta_at_vertices(usable.helices, *fitted[2:], vertices, refitted, own)
        spread = (at.momentum, at.covariance, at.covariance_with_position)
        momentum, errors, mixed = (given.for_each_track(values, np.nan) for values in spread)
        return Momenta(momentum, errors, mixed, at.mass, at.mass_error)

    return VertexFits(
        positions(vertices),
        full_matrices(vertices["covariance"]),
        vertices["chi2"].copy(),
        vertices["ndf"].copy(),
        vertices["probability"].copy(),
        fitted.status,
        offsets,
        given.offsets,
        given.for_each_track(fitted.owner, -1),
        given.for_each_track(fitted.weights, 0.0),
        momenta,
    )
