"""Which columns are tags, and which jets each is meant to tell from which."""

from collections.abc import Iterable
from typing import NamedTuple

from billfish.errors import BillfishError, suggestion

FLAVOUR, PARTON = "TrueJetFlavour", "TrueParton"
FLAVOURS = {"b": (5,), "c": (4,), "light": (1,)}


class Target(NamedTuple):
    """Classes by the sizes of their codes in a truth column. The first is the signal.

    Working points fix the mistag rate of the second.
    """

    name: str
    title: str
    truth: str
    classes: dict[str, tuple[int, ...]]

    @property
    def signal(self) -> str:
        return next(iter(self.classes))

    @property
    def backgrounds(self) -> list[str]:
        return list(self.classes)[1:]


def _flavours(*names: str) -> dict[str, tuple[int, ...]]:
    return {name: FLAVOURS[name] for name in names}


TARGETS = {
    target.name: target
    for target in (
        Target("b", "b tags", FLAVOUR, _flavours("b", "light", "c")),
        Target("c", "c tags", FLAVOUR, _flavours("c", "light", "b")),
        Target("bc", "c against b", FLAVOUR, _flavours("c", "b")),
        Target("s", "s tags", PARTON, {"s": (3,), "ud": (1, 2), "g": (21,), "heavy": (4, 5)}),
        Target("g", "Gluon tags", PARTON, {"g": (21,), "uds": (1, 2, 3), "heavy": (4, 5)}),
    )
}

_CMS_TAGGERS = (
    *("TrackCountingHighEff", "TrackCountingHighPur", "JetProbability", "JetBProbability"),
    *("SimpleSecondaryVertex", "SoftMuon", "SoftElectron", "CombinedSecondaryVertex"),
    *("CombinedMVA", "CombinedSecondaryVertexNet", "SimpleSecondaryVertexHighPur"),
    *("SoftMuonPtRel", "SoftElectronPtRel"),
)
_KNOWN = {"BTag": "b", "CTag": "c", "BCTag": "bc", "STag": "s", "GTag": "g"}
_KNOWN |= dict.fromkeys(_CMS_TAGGERS, "b")


def find_tags(columns: Iterable[str], requested: Iterable[str]) -> dict[str, Target]:
    """The columns of known names, also after a prefix and _, and those given as COLUMN=TARGET."""
    columns = list(columns)
    known = ((column, _KNOWN.get(column.rpartition("_")[2])) for column in columns)
    tags = {column: TARGETS[name] for column, name in known if name}
    for text in requested:
        column, equals, name = text.rpartition("=")
        if not equals or name not in TARGETS:
            raise BillfishError(
                f"--tag {text}: write COLUMN=TARGET, with a target among {', '.join(TARGETS)}."
            )
        if column not in columns:
            raise BillfishError(f"--tag {text}: no such column. {suggestion(column, columns)}")
        tags[column] = TARGETS[name]
    return tags
