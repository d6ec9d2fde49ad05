"""Columns that a map may give in place of a type's own, such as pt and eta for a momentum."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.store.record import Record
from billfish.store.types import GEV_PER_TESLA_MM, Helix, Moving

Makers = dict[str, Callable[[], Any]]

_ANGLES = ("eta", "theta", "cos_theta")
_LOWER, _BELOW = np.tril_indices(5), np.tril_indices(5, -1)


def substitutes(kind: type[Record]) -> dict[str, tuple[int, ...]]:
    """The further names that a map may use, with the shape of each."""
    if issubclass(kind, Moving):
        return dict.fromkeys(("pt", "p", "phi", *_ANGLES), ())
    if issubclass(kind, Helix):
        return {"q_over_p": (), "theta": (), "errors": (5,), "correlations": (10,)}
    return {}


def own_columns(kind: type[Record], given: Makers, field: Callable[[], float]) -> Makers:
    """The type's columns from those that the map gives. Raises if these do not go together."""
    given = {name: cache(make) for name, make in given.items()}
    if issubclass(kind, Moving):
        made = _moving(given)
    elif issubclass(kind, Helix):
        made = _helix(given, field)
    else:
        return given
    own = {name: make for name, make in given.items() if name not in substitutes(kind)}
    return own | {name: partial(_quietly, make) for name, make in made.items()}


def _quietly(make: Callable[[], Any]) -> Any:
    with np.errstate(all="ignore"):
        return make()


def _moving(given: Makers) -> Makers:
    made: Makers = {}
    if polar := {"pt", "p", "phi", *_ANGLES} & given.keys():
        complete = len(polar) == 3 and "phi" in polar and len(polar & {"pt", "p"}) == 1
        if not complete or {"px", "py", "pz"} & given.keys():
            raise BillfishError(
                "a momentum is px, py and pz, or else phi, one of pt and p, and one of eta, theta "
                "and cos_theta. Anything less belongs under extra_info."
            )
        pt_and_pz = cache(partial(_pt_and_pz, given))
        made = {
            "px": lambda: pt_and_pz()[0] * np.cos(given["phi"]()),
            "py": lambda: pt_and_pz()[0] * np.sin(given["phi"]()),
            "pz": lambda: pt_and_pz()[1],
        }
    known = given | made
    if {"px", "py", "pz"} <= known.keys():

        def p2() -> np.ndarray:
            return known["px"]() ** 2 + known["py"]() ** 2 + known["pz"]() ** 2

        if "mass" in given and "energy" not in given:
            made["energy"] = lambda: np.sqrt(p2() + given["mass"]() ** 2)
        if "energy" in given and "mass" not in given:
            made["mass"] = lambda: np.sqrt(np.maximum(given["energy"]() ** 2 - p2(), 0))
    return made


def _pt_and_pz(given: Makers) -> tuple[np.ndarray, np.ndarray]:
    if "eta" in given:
        sine, cosine = 1 / np.cosh(given["eta"]()), np.tanh(given["eta"]())
    else:
        theta = given["theta"]() if "theta" in given else np.arccos(given["cos_theta"]())
        sine, cosine = np.sin(theta), np.cos(theta)
    if "pt" in given:
        return given["pt"](), given["pt"]() * cosine / sine
    return given["p"]() * sine, given["p"]() * cosine


def _helix(given: Makers, field: Callable[[], float]) -> Makers:
    if ("errors" in given and "covariance" in given) or (
        "correlations" in given and "errors" not in given
    ):
        raise BillfishError("give either covariance, or errors with or without correlations.")
    made: Makers = {}
    if "errors" in given:
        made["covariance"] = partial(_from_errors, given)
    if "d0" in given and "reference_point" not in given:
        made["reference_point"] = lambda: np.zeros((len(given["d0"]()), 3))
    if not (perigee := {"q_over_p", "theta"} & given.keys()):
        return made
    if len(perigee) == 1 or {"omega", "tan_lambda"} & given.keys():
        raise BillfishError("a helix has omega and tan_lambda, or else q_over_p and theta.")
    made["omega"] = lambda: _per_q_over_p(given, field()) * given["q_over_p"]()
    made["tan_lambda"] = lambda: 1 / np.tan(given["theta"]())
    if covariance := (given | made).get("covariance"):
        made["covariance"] = lambda: _from_perigee(covariance(), given, field())
    return made


def _per_q_over_p(given: Mapping[str, Any], field: float) -> np.ndarray:
    return GEV_PER_TESLA_MM * field / np.sin(given["theta"]())


def _from_errors(given: Makers) -> np.ndarray:
    errors = given["errors"]()
    matrix = np.tile(np.eye(5), (len(errors), 1, 1))
    if "correlations" in given:
        matrix[:, *_BELOW] = given["correlations"]()
    return matrix[:, *_LOWER] * errors[:, _LOWER[0]] * errors[:, _LOWER[1]]


def _from_perigee(lower: np.ndarray, given: Makers, field: float) -> np.ndarray:
    """From (d0, z0, phi, theta, q/p) to (d0, phi, omega, z0, tan_lambda)."""
    theta, scale = given["theta"](), _per_q_over_p(given, field)
    matrix, jacobian = np.zeros((2, len(theta), 5, 5))
    matrix[:, *_LOWER] = matrix[:, *_LOWER[::-1]] = lower
    jacobian[:, [0, 1, 3], [0, 2, 1]] = 1
    jacobian[:, 2, 3] = -scale * given["q_over_p"]() / np.tan(theta)
    jacobian[:, 2, 4] = scale
    jacobian[:, 4, 3] = -1 / np.sin(theta) ** 2
    return (jacobian @ matrix @ jacobian.transpose(0, 2, 1))[:, *_LOWER]
