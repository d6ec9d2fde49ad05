"""One tag of one sample, with the jets that it is judged on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from billfish.report.samples import Sample
from billfish.report.statistics import Scores, Sums, share
from billfish.report.tags import Target

#: The mistag rate of each working point, in a target's first background.
MISTAG_RATES = {"loose": 0.1, "medium": 0.01, "tight": 0.001}


@dataclass(frozen=True)
class Tagger:
    label: str
    sample: Sample
    column: str
    target: Target

    @cached_property
    def classes(self) -> dict[str, np.ndarray]:
        truth, classes = self.target.truth, self.target.classes
        return {name: self.sample.among(truth, codes) for name, codes in classes.items()}

    @cached_property
    def scores(self) -> dict[str, Scores]:
        return {name: self.scores_of(jets) for name, jets in self.classes.items()}

    @property
    def identity(self) -> dict[str, str]:
        """The first cells of its rows in a CSV file."""
        return {"sample": self.sample.label, "tag": self.column, "signal": self.target.signal}

    def scores_of(self, jets: np.ndarray) -> Scores:
        return Scores(self.sample.columns[self.column][jets], self.sample.weights[jets])

    def has(self, name: str) -> bool:
        return bool(self.scores[name].total.weight > 0)

    def cut(self, point: str) -> float:
        """NaN without jets of the background that defines it."""
        return self.scores[self.target.backgrounds[0]].cut_rejecting(MISTAG_RATES[point])


def rates_at(cuts: np.ndarray, scores: Mapping[str, Scores]) -> dict[str, np.ndarray]:
    """Columns of efficiency, purity and mistag rates. The first of `scores` is the signal."""
    passing = [each.passing(cuts) for each in scores.values()]
    tagged = Sums(*np.sum(passing, axis=0))
    columns = {"cut": cuts}
    columns["purity"], columns["purity_error"] = share(passing[0], tagged)
    for place, (name, each) in enumerate(scores.items()):
        key = f"{name}_mistag" if place else "efficiency"
        columns[key], columns[f"{key}_error"] = each.rates(cuts)
        columns[f"{key}_jets"] = passing[place].rows
    return columns


def taggers_of(
    samples: Sequence[Sample], tags: Mapping[str, Target]
) -> tuple[list[Tagger], list[str]]:
    """Those that can be judged, and a sentence on each reason why others cannot."""
    taggers, gaps = [], []
    for sample in samples:
        unjudged: dict[str, list[str]] = {}
        for column in filter(sample.columns.__contains__, tags):
            label = column if len(samples) == 1 else f"{sample.label}: {column}"
            tagger = Tagger(label, sample, column, tags[column])
            if obstacle := _obstacle(tagger):
                unjudged.setdefault(obstacle, []).append(column)
            else:
                taggers.append(tagger)
        gaps += [
            f"{sample.label} has {obstacle}, so there is no efficiency, purity, mistag rate or "
            f"working point for {', '.join(columns)}."
            for obstacle, columns in unjudged.items()
        ]
        if not tags.keys() & sample.columns.keys():
            gaps.append(f"{sample.label} has no tag of a known name. Name yours with --tag.")
    return taggers, gaps


def _obstacle(tagger: Tagger) -> str | None:
    target = tagger.target
    if not any(map(tagger.has, target.classes)):
        return f"no truth in a column {target.truth}"
    if not tagger.has(target.signal):
        return f"no {target.signal} jets"
    if not any(map(tagger.has, target.backgrounds)):
        return f"no {' or '.join(target.backgrounds)} jets"
    if not np.isfinite(tagger.sample.columns[tagger.column]).any():
        return "only missing scores"
    return None
