"""Named variables beyond the columns of a type: the standard ones, and those that users add."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from billfish.errors import BillfishError
from billfish.store.batch import Batch
from billfish.store.collection import Collection
from billfish.store.record import Record
from billfish.store.types import (
    GEV_PER_TESLA_MM,
    Cluster,
    MCParticle,
    Moving,
    Particle,
    Track,
    Vertex,
)

Compute = TypeVar("Compute", bound=Callable[..., ArrayLike])


@dataclass(frozen=True)
class Variable:
    #: Takes (objects, batch), or the batch alone for a variable of events.
    compute: Callable[..., ArrayLike]
    dtype: DTypeLike = np.float64


#: The variables of each object type, which its subclasses inherit. None stands for events.
#: By name, since a type that a file describes is not the class that a processor defines.
_VARIABLES: dict[str | None, dict[str, Variable]] = {}


def variables_of(of: type[Record] | None) -> dict[str, Variable]:
    owners = [None] if of is None else [base.__name__ for base in reversed(of.__mro__)]
    return {name: found for owner in owners for name, found in _VARIABLES.get(owner, {}).items()}


def variable(
    of: type[Record] | None = None, *, name: str | None = None, dtype: DTypeLike = np.float64
) -> Callable[[Compute], Compute]:
    """Make a function a variable, under its own name, for all cuts and tables.

    For an object type it takes (objects, batch) and returns a value for each object. Without a
    type it takes the batch and returns a value for each event.
    """
    if of is not None and not (isinstance(of, type) and issubclass(of, Record)):
        raise TypeError("write @bf.variable(bf.Particle) for objects, @bf.variable() for events")

    def register(compute: Compute) -> Compute:
        key = name or compute.__name__
        known = variables_of(of).get(key) or variables_of(None).get(key)
        if (known and _home(known.compute) == __file__) or (of and key in of.fields):
            raise BillfishError(f"{key!r} is a standard variable; give yours another name")
        # Loading a file again, or running a notebook cell again, replaces its own definitions.
        if known and _home(known.compute) != _home(compute):
            raise BillfishError(f"the variable {key!r} is also defined in {_home(known.compute)}")
        _define(of, dtype, **{key: compute})
        return compute

    return register


def all_variables() -> list[tuple[str | None, str, Variable]]:
    """The name of each variable's type, its own name and itself."""
    return [(of, name, each) for of, known in _VARIABLES.items() for name, each in known.items()]


def replace_variable(of: str | None, name: str, defined: Variable | None) -> None:
    """For a worker, which serves one job after another. None removes it."""
    known = _VARIABLES.setdefault(of, {})
    if defined is None:
        known.pop(name, None)
    else:
        known[name] = defined


def _home(compute: Callable[..., ArrayLike]) -> str:
    return getattr(compute, "__globals__", {}).get("__file__", "this program")


def _define(of: type | None, dtype: DTypeLike, **computes: Callable[..., ArrayLike]) -> None:
    known = _VARIABLES.setdefault(None if of is None else of.__name__, {})
    known.update({k: Variable(f, dtype) for k, f in computes.items()})


def _synonyms(of: type[Record], **columns: str) -> None:
    def reader(column: str) -> Callable[[Collection, Batch], Any]:
        return lambda objects, _: objects[column]

    for name, column in columns.items():
        _define(of, getattr(of.fields[column], "dtype", np.float64), **{name: reader(column)})


def _track_pt(tracks: Collection, batch: Batch) -> np.ndarray:
    return GEV_PER_TESLA_MM * np.abs(batch.file.magnetic_field / tracks["omega"])


def _track_error(element: int) -> Callable[[Collection, Batch], np.ndarray]:
    return lambda tracks, _: np.sqrt(tracks["covariance"][:, element])


def _invariant_mass(particles: Collection, _: Batch) -> np.ndarray:
    return np.sqrt(np.maximum(particles["energy"] ** 2 - particles["p"] ** 2, 0))


_define(
    None,
    np.int64,
    **dict.fromkeys(["experiment", "expNum"], lambda b: np.full(len(b), b.experiment)),
    **dict.fromkeys(["run", "runNum"], lambda b: np.full(len(b), b.run)),
    **dict.fromkeys(["event", "evtNum"], lambda b: b.event),
    file=lambda b: np.full(len(b), b.file.index),
    entry=lambda b: b.entry,
)
_define(
    None,
    np.float64,
    **dict.fromkeys(["weight", "eventWeight"], lambda b: b.weight),
    magnetic_field=lambda b: np.full(len(b), b.file.magnetic_field),
)
_define(
    Record,
    np.int64,
    index=lambda c, _: c.index_in_event,
    nCandidates=lambda c, _: c.counts[c.event_index],
)

_synonyms(Moving, E="energy", M="mass", PDG="pdg", cosTheta="cos_theta")
_define(
    Moving,
    np.float64,
    InvM=_invariant_mass,
    eta=lambda c, _: np.arcsinh(c["pz"] / c["pt"]),
    et=lambda c, _: c["energy"] * c["pt"] / c["p"],
)
for _type in (Particle, MCParticle):
    _define(_type, np.int64, nDaughters=lambda c, _: c.link("daughters").counts)

_synonyms(Track, phi0="phi", tanLambda="tan_lambda")
_define(
    Track,
    np.float64,
    pt=_track_pt,
    px=lambda c, b: _track_pt(c, b) * np.cos(c["phi"]),
    py=lambda c, b: _track_pt(c, b) * np.sin(c["phi"]),
    pz=lambda c, b: _track_pt(c, b) * c["tan_lambda"],
    p=lambda c, b: _track_pt(c, b) * np.hypot(1, c["tan_lambda"]),
    charge=lambda c, b: np.sign(c["omega"] * b.file.magnetic_field),
    theta=lambda c, _: np.arctan2(1, c["tan_lambda"]),
    eta=lambda c, _: np.arcsinh(c["tan_lambda"]),
    **dict.fromkeys(
        ["cos_theta", "cosTheta"], lambda c, _: c["tan_lambda"] / np.hypot(1, c["tan_lambda"])
    ),
    d0Err=_track_error(0),
    phi0Err=_track_error(2),
    omegaErr=_track_error(5),
    z0Err=_track_error(9),
    tanLambdaErr=_track_error(14),
)

_synonyms(Cluster, E="energy")
_synonyms(Vertex, M="mass", chiProb="probability")
for _located in (Cluster, Vertex):
    _define(
        _located,
        np.float64,
        dr=lambda c, _: np.hypot(c["x"], c["y"]),
        distance=lambda c, _: np.hypot(np.hypot(c["x"], c["y"]), c["z"]),
    )
