"""Working points as a payload: a weightfile with a table of cuts for each tag."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from billfish.conditions.run import Payload
from billfish.errors import BillfishError
from billfish.mva.weightfile import Weightfile
from billfish.report.taggers import MISTAG_RATES, Tagger

#: A cut is stored only if this many effective jets of the background should pass it.
_MIN_PASSING = 10


class StoredPoints(NamedTuple):
    #: For each tag, a cut for each of MISTAG_RATES.
    cuts: dict[str, np.ndarray]
    #: The checksums that each payload had in the jobs which the cuts come from.
    made_with: dict[str, list[str]]


def working_points(taggers: Sequence[Tagger]) -> Weightfile:
    """Those of the tags of one sample."""
    if not taggers:
        raise BillfishError("working points need a tag, and jets with truth of several flavours.")
    sample, made_with = taggers[0].sample, dict[str, list[str]]()
    for tagger in taggers:
        background = tagger.target.backgrounds[0]
        jets = tagger.scores[background].total.effective
        if jets < (needed := _MIN_PASSING / min(MISTAG_RATES.values())):
            raise BillfishError(
                f"{sample.label} has {jets:,.0f} effective {background} jets, and the tight point "
                f"of {tagger.column} needs {needed:,.0f}. Give more events; --merge joins files."
            )
    for name, checksum in sorted(sample.payloads):
        made_with.setdefault(name, []).append(checksum)
    record = {
        "mistag_rates": MISTAG_RATES,
        "backgrounds": {each.column: each.target.backgrounds[0] for each in taggers},
        "jets": len(sample.weights),
        "made_with": made_with,
    }
    cuts = {each.column: [each.cut(point) for point in MISTAG_RATES] for each in taggers}
    # The cut just above missing scores is the lowest finite number; none lies above infinite ones.
    return Weightfile(
        tables={tag: np.nan_to_num(each) for tag, each in cuts.items()}, training=record
    )


def load_working_points(payload: Payload) -> StoredPoints:
    stored = Weightfile.load(payload)
    shapes = {cuts.shape for cuts in stored.tables.values()}
    if shapes != {(len(MISTAG_RATES),)} or not isinstance(stored.training.get("made_with"), dict):
        raise BillfishError(
            f"The {payload} holds no working points. `billfish report --globaltag` writes those."
        )
    return StoredPoints(dict(stored.tables), stored.training["made_with"])
