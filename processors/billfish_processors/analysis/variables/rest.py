"""Sums over the rest of a candidate's event. Without a mask they take all of Particles."""

from collections.abc import Callable
from functools import partial

import numpy as np

import billfish as bf
from billfish.variables.evaluation import numbers, truth
from billfish.variables.frames import FOUR_MOMENTUM, as_seen_with
from billfish.variables.functions import add_functions
from billfish.variables.installed import Compute, install
from billfish.variables.scope import Scope
from billfish_processors.analysis.rest_of_event import rest_of
from billfish_processors.analysis.variables.detector import own
from billfish_processors.analysis.variables.four_vectors import (
    beam_constrained_mass,
    beam_energy,
    mass,
    objects_of,
    size,
    to_cms,
)


def _rest(scope: Scope, mask: str | None) -> bf.Link:
    if mask is None and not len(scope):
        return rest_of(objects_of(scope), bf.Collection.absent(bf.Particle, len(scope.batch)))
    return rest_of(objects_of(scope), scope.batch[mask or "Particles"])


def _summed(scope: Scope, rest: bf.Link, values: np.ndarray) -> np.ndarray:
    """NaN in an event for which the mask was not made."""
    sums = np.bincount(rest.sources, values[rest.rows], len(scope))
    return np.where(scope.spread(rest.target.present), sums, np.nan)


def _sum(each: Compute, scope: Scope, mask: str | None = None) -> np.ndarray:
    rest = _rest(scope, mask)
    return _summed(scope, rest, each(scope.on(rest.target)))


def _of_total(
    derive: Callable[[Scope, np.ndarray], np.ndarray], scope: Scope, mask: str | None = None
) -> np.ndarray:
    """`derive` takes the summed four-momentum in the laboratory."""
    rest = _rest(scope, mask)
    sums = [_summed(scope, rest, rest.target[name]) for name in FOUR_MOMENTUM]
    return derive(scope, np.column_stack(sums))


def _seen(derive: Callable[[np.ndarray], np.ndarray]) -> Callable[..., np.ndarray]:
    return partial(_of_total, lambda scope, total: derive(as_seen_with(objects_of(scope), total)))


def _has(link: str, scope: Scope) -> np.ndarray:
    return objects_of(scope).link(link).counts > 0


def _cluster_energy(scope: Scope) -> np.ndarray:
    cluster = own(objects_of(scope), "clusters")
    return np.append(cluster.target["energy"], 0)[cluster.rows]


_VARIABLES: dict[str, Callable[..., np.ndarray]] = {
    "nROE_Tracks": partial(_sum, partial(_has, "tracks")),
    "nROE_Charged": partial(_sum, lambda scope: objects_of(scope)["charge"] != 0),
    "nROE_Photons": partial(_sum, lambda scope: objects_of(scope)["pdg"] == 22),
    "nROE_ECLClusters": partial(_sum, partial(_has, "clusters")),
    "roeCharge": partial(_sum, lambda scope: objects_of(scope)["charge"]),
    "roeEextra": partial(_sum, _cluster_energy),
    "roeNeextra": partial(_sum, lambda scope: _cluster_energy(scope) * ~_has("tracks", scope)),
    "roePx": _seen(lambda total: total[:, 0]),
    "roePy": _seen(lambda total: total[:, 1]),
    "roePz": _seen(lambda total: total[:, 2]),
    "roeE": _seen(lambda total: total[:, 3]),
    "roeP": _seen(size),
    "roePt": _seen(lambda total: size(total[:, :2])),
    "roeM": _seen(mass),
    "roeMbc": partial(_of_total, lambda s, total: beam_constrained_mass(s, to_cms(s, total))),
    "roeDeltae": partial(_of_total, lambda s, total: to_cms(s, total)[:, 3] - beam_energy(s)),
}

install(bf.Particle, **_VARIABLES)
add_functions(
    "linked",
    **_VARIABLES,
    roeSumOf=lambda scope, mask, x: _sum(lambda rest: numbers(rest, x), scope, mask),
    roeCount=lambda scope, mask, cut: _sum(lambda rest: truth(rest, cut), scope, mask),
)
