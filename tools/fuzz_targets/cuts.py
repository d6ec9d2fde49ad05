"""Cut strings: parsed, then evaluated for events and for each kind of object."""

from contextlib import suppress
from pathlib import Path

from support.small_batch import small_batch

import billfish as bf
from billfish.variables.expression import Expression
from billfish.variables.functions import FUNCTIONS

TOKENS = [
    *b"( ) [ ] , . < <= == != ! ' \" - + * / % ** ^ && || and or not nan true 0 1 -1 1e999".split(),
    *b"p pdg tracks daughters jet covariance[3] Jets Particles Tracks BTag near loop event".split(),
    *(f"{name}(".encode() for name in FUNCTIONS),
    *(character.encode() for character in " \n\0\u00a0²٣−"),
]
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


def run(path: Path) -> None:
    # Text reaches a cut through YAML, which has refused what is not UTF-8.
    expression = Expression(path.read_text(errors="replace"), _ALIASES)
    batch = small_batch()
    for collection in (None, "Jets", "Tracks", "Vertices", "Particles"):
        with suppress(bf.BillfishError):
            expression.check(batch[collection].type if collection else None)
            expression.evaluate(batch, collection)
