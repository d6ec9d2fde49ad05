"""ExtraInfo that basf2 users know as variables."""

import numpy as np

import billfish as bf
from billfish.variables.functions import add_functions
from billfish.variables.installed import Compute, install
from billfish.variables.scope import Scope
from billfish_processors.analysis.shapes import continuum, event_shape
from billfish_processors.upsilon.beams import SPOT_KEYS, TOTAL_KEYS

_ON_CANDIDATES = (
    "decayModeID",
    "isSignal",
    "isSignalAcceptMissingNeutrino",
    "mcErrors",
    "mostcommonBTagIndex",
    "mostcommonBTagPDG",
    "mostcommonBTagDeltaP",
    *continuum.KEYS,
)


def stored(key: str) -> Compute:
    return lambda scope: scope.needed(key)


def _ksfw(scope: Scope, name: str) -> np.ndarray:
    if name not in continuum.KSFW_NAMES:
        raise bf.BillfishError(f"KSFWVariables takes one of {', '.join(continuum.KSFW_NAMES)}.")
    return scope.needed(f"KSFW_{name}")


def _cleo_cone(scope: Scope, i: int) -> np.ndarray:
    if f"CleoConeCS{i}" not in continuum.MOMENT_KEYS:
        raise bf.BillfishError("CleoConeCS takes a cone's number, from 1 to 9.")
    return scope.needed(f"CleoConeCS{i}")


install(**{key: stored(key) for key in (*TOTAL_KEYS, *SPOT_KEYS, *event_shape.KEYS)})
install(
    bf.Particle, **{key: stored(key) for key in _ON_CANDIDATES}, sigProb=stored("SignalProbability")
)
add_functions("objects", KSFWVariables=_ksfw, CleoConeCS=_cleo_cone)
