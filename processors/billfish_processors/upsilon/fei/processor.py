"""FEI."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish_processors.analysis.candidates.model import Candidate
from billfish_processors.analysis.decays.reconstruct import CAPPED_MEANING, flag_capped
from billfish_processors.upsilon.beams import TOTAL_KEYS
from billfish_processors.upsilon.fei.channels import load_channels
from billfish_processors.upsilon.fei.names import (
    CLUSTER_KEYS,
    CONTRACT,
    ID_KEYS,
    KEYS,
    PAYLOAD,
    TAG_KEYS,
)

if TYPE_CHECKING:
    from billfish.conditions.run import Run

_REMEDY = "The FEI takes Belle II mdst files, or the events of simulate-upsilon."


class FeiInputs(bf.Processor):
    """What the FEI and its training read."""

    channels: Path | None = bf.parameter(None, "A channel list in place of the shipped one.")
    particles: bf.Reads = bf.reads("Particles", bf.Particle, "The event's tracks and photons.")
    tracks: bf.Reads = bf.reads("Tracks", bf.Track, "Their tracks.", needs=ID_KEYS, remedy=_REMEDY)
    clusters: bf.Reads = bf.reads(
        "Clusters", bf.Cluster, "Their clusters.", needs=CLUSTER_KEYS, remedy=_REMEDY
    )
    maximumNumberOfTrials: int = bf.parameter(
        1_000_000, "The cap on the combinations tried for one particle in an event.", ge=1, le=10**9
    )

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        self._channels = load_channels(self.channels)

    def expressions(self) -> list[tuple[str, str, str | None]]:
        """The beams, so that their absence stops the job before the first event."""
        return [("particles", f"eventExtraInfo({key})", None) for key in TOTAL_KEYS[::-1]]

    def begin(self) -> None:
        from billfish_processors.upsilon.fei.stages import Stages

        self._stages = Stages(self._channels, self.maximumNumberOfTrials)
        super().begin()

    def _start(self, batch: bf.Batch) -> None:
        lacking = np.isnan([batch.extra_info.masked(key)[0] for key in TOTAL_KEYS]).any(axis=0)
        if lacking.any():
            raise bf.BillfishError(
                f"{batch.file.name}: event {batch.event[lacking][0]} has no beams. "
                f"Run BeamParameters on every event before {self.name}."
            )
        self._stages.start(batch, batch[self.particles], self.counts)


class FEI(FeiInputs, bf.KernelProcessor):
    """Reconstruct hadronic B tags stage by stage, and return how many each event has."""

    sets_on_event = CAPPED_MEANING

    weights: str = bf.payload(PAYLOAD, "The classifiers, trained for the channel list.")
    label: str = bf.parameter(
        "feiHadronic", "Of the lists B+:label and B0:label.", pattern=r"^\w+$"
    )
    daughters: bf.Writes = bf.writes(
        "FEIDaughters", Candidate, "All descendants of the tags.", sets=KEYS
    )

    def ports(self) -> list[tuple[str, str, Port]]:
        written = Port("writes", Candidate, sets=TAG_KEYS)
        tags = [("label", f"{name}:{self.label}", written) for name in self._channels.outputs]
        return [*super().ports(), *tags]

    def begin(self) -> None:
        from billfish_processors.upsilon.fei.classifiers import Classifiers

        # The rehearsal on no events calls every kernel, and no classifier.
        nothing = Classifiers({}, None, [], np.empty((0, 3)))
        self._classifiers = dict.fromkeys(self._channels.particles, nothing)
        super().begin()

    def begin_run(self, run: "Run") -> None:
        from billfish.mva.weightfile import Weightfile
        from billfish_processors.upsilon.fei.classifiers import from_weightfile

        payload = run.payload(self.weights)
        self._classifiers = from_weightfile(
            Weightfile.load(payload, (CONTRACT,)), self._channels, f"the {payload}"
        )
        for name, classifiers in self._classifiers.items():
            self._stages.use(name, classifiers)

    def process_batch(self, batch: bf.Batch) -> np.ndarray:
        from billfish_processors.upsilon.fei.output import collections_of
        from billfish_processors.upsilon.fei.rivals import rival_sums

        self._start(batch)
        for name, classifiers in self._classifiers.items():
            self._stages.add(name, classifiers)
        names = self._channels.outputs
        lists, batch[self.daughters] = collections_of(
            self._stages.pool, names, batch[self.particles]
        )
        for name, tags in zip(names, lists, strict=True):
            batch[f"{name}:{self.label}"] = tags
            for key, sums in rival_sums(self._stages.pool, name).items():
                tags.extra_info[key] = sums
            self.counts[f"{name} candidates"] += len(tags)
        flag_capped(self, batch, self._stages.capped)
        return np.sum([tags.counts for tags in lists], axis=0)
