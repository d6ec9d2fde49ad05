"""What a training leaves: a report, and a payload under a new globaltag."""

from collections.abc import Iterator

from billfish.conditions.database import Database
from billfish.conditions.files import checksum
from billfish.conditions.interval import ALWAYS
from billfish.conditions.listing import table
from billfish.conditions.source import Source
from billfish.conditions.tag import Entry, Tag
from billfish.mva.weightfile import Weightfile


def summary(weightfile: Weightfile) -> Iterator[str]:
    """Each output's AUC, and the verdict of its overtraining check."""
    rows = [
        [
            name,
            check["output"],
            f"{model.training['training_rows']:,}",
            f"{check['training_auc']:.4f}",
            f"{check['held_out_auc']:.4f}",
            f"{min(test['p'] for test in check['kolmogorov'].values()):.2g}",
            "OVERTRAINED" if check["overtrained"] else "ok",
        ]
        for name, model in weightfile.items()
        for check in model.training.get("overtraining", ())
    ]
    if rows:
        yield from table(["model", "output", "rows", "AUC", "held out", "least p", "check"], rows)


def create_tag(database: Database, name: str, payload: str, data: bytes, description: str) -> None:
    """One transaction, so that an interruption cannot leave an empty tag."""
    entries = [entry for tag in database.names() for entry in database.tag(tag).entries]
    known = {entry.checksum: entry.revision for entry in entries if entry.payload == payload}
    revision = known.get(checksum(data), max(known.values(), default=0) + 1)
    tag = Tag(name, (Entry(payload, ALWAYS, revision, checksum(data)),))
    database.create(name, description, [(tag, _Trained(tag, data))])


class _Trained(Source):
    location = "the training"

    def __init__(self, tag: Tag, data: bytes) -> None:
        self._tag, self._data = tag, data

    def names(self) -> list[str]:
        return [self._tag.name]

    def tag(self, name: str) -> Tag:
        return self._tag

    def _stored(self, entry: Entry) -> bytes:
        return self._data
