"""The jets that the forests learn from, measured by the code that measures them in use."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish_processors.flavour.lcfiplus.tag import JetMeasurer
from billfish_processors.flavour.lcfiplus.tracks import Impacts


class Jets(NamedTuple):
    #: What `Measurement` has, and TrueJetFlavour, entry and weight.
    columns: dict[str, np.ndarray]
    impacts: Impacts


class _Gatherer(JetMeasurer):
    def begin(self) -> None:
        self.batches: list[Jets] = []

    def process_batch(self, batch: bf.Batch) -> None:
        jets, (variables, impacts) = batch[self.jets], self.measure(batch)
        variables["TrueJetFlavour"] = jets.extra_info.masked("TrueJetFlavour")[0]
        variables["entry"] = batch.entry[jets.event_index]
        variables["weight"] = batch.weight[jets.event_index]
        self.batches.append(Jets(variables, impacts))


def gather_jets(events: Path, njets: int, finder: str) -> Jets:
    """Run the steering `finder` on a file, and measure the jets."""
    gatherer = _Gatherer()
    # The job needs no output, and would warn of that.
    steering = bf.Steering(log_level="error").include(finder).add(gatherer)
    bf.run(steering, events, set={"Jets.njets": njets})
    return joined(gatherer.batches)


def joined(parts: Sequence[Jets]) -> Jets:
    columns = {key: np.concatenate([p.columns[key] for p in parts]) for key in parts[0].columns}
    starts = np.cumsum([0, *(len(part.columns["entry"]) for part in parts[:-1])])
    shifted = (
        part.impacts._replace(jet=part.impacts.jet + start)
        for part, start in zip(parts, starts, strict=True)
    )
    return Jets(columns, Impacts(*map(np.concatenate, zip(*shifted, strict=True))))
