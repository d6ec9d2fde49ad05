"""What a training leaves: a report, and a payload under a new globaltag."""

from collections.abc import Iterator

from billfish.conditions.database import Database
from billfish.conditions.interval import ALWAYS
from billfish.conditions.listing import table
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
    database.add_all(name, {payload: {ALWAYS: data}}, new_tag=description)
