"""Cut strings: parsed, then evaluated for events and for each kind of object."""

import random
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from support.small_batch import small_batch

import billfish as bf
from billfish.variables.expression import Expression
from billfish.variables.functions import FUNCTIONS
from billfish.variables.installed import load_packages
from billfish.variables.named import variables_of

load_packages()
TOKENS = [
    *b"( ) [ ] , . < <= == != ! ' \" - + * / % ** ^ && || and or not nan true 0 1 -1 1e999".split(),
    *b"p pdg tracks daughters jet covariance[3] Jets Particles Tracks BTag near loop event".split(),
    *(f"{name}(".encode() for name in FUNCTIONS),
    *(character.encode() for character in " \n\0\u00a0²٣−"),
]
_ARGUMENTS = ["0", "1", "2", "-1", "1e30", "nan", "Jets", "TruthLinks", "BTag", "tracks", "jet"]
_VARIABLES = [n for kind in (None, bf.Particle, bf.Track, bf.Vertex) for n in variables_of(kind)]
_ALIASES = {"near": "abs(d0) < 1", "loop": "loop + 1"}


def seeds() -> list[bytes]:
    return [
        b"-0.15 < pt - 2 ** -1 < 10 and not [abs(pdg) == 211 or charge % 2 != 0]",
        b"extraInfo(BTag) > 0.8 && daughter(0, p) / max(energy, 1e-3) >= .5",
        b"countInList(Jets, extraInfo(BTag) > 0.5) + eventExtraInfo(thrust)",
        b"near || sqrt(covariance[0]) < 3",
        b"jet.energy * count(tracks, d0 > 0)",
        b"conditionalVariableSelector(isNAN(matchedMC(pdg)), 1, useRestFrame(daughter(1, px)))",
        b"run == 7 and event != 11",
    ]


def mutate(data: bytes, rng: random.Random, damage: Callable[[bytes], bytes]) -> bytes:
    """Half of the inputs are well-formed calls, which get past the parser."""
    return damage(data) if rng.random() < 0.5 else _call(rng, depth=3).encode()


def _call(rng: random.Random, depth: int) -> str:
    if not depth or rng.random() < 0.3:
        return rng.choice(rng.choice([_ARGUMENTS, _VARIABLES]))
    name = rng.choice(list(FUNCTIONS))
    return f"{name}({', '.join(_call(rng, depth - 1) for _ in FUNCTIONS[name].parameters)})"


def run(path: Path) -> None:
    # Text reaches a cut through YAML, which has refused what is not UTF-8.
    expression = Expression(path.read_text(errors="replace"), _ALIASES)
    batch = small_batch()
    for collection in (None, "Jets", "Tracks", "Vertices", "Particles"):
        with suppress(bf.BillfishError):
            expression.check(batch[collection].type if collection else None)
            expression.evaluate(batch, collection)
