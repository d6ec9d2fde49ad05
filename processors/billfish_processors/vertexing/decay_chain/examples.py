"""Simulated jets as graphs, with the truth that the assignment network learns."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices
from billfish_processors.diagnostics.origins import Origin, track_origins
from billfish_processors.tracks.packing import tracks_by_jet
from billfish_processors.vertexing.decay_chain.names import CHAINS, ORIGINS
from billfish_processors.vertexing.search import Jets
from billfish_processors.vertexing.table import primary_vertices


class Example(NamedTuple):
    """A batch of jets and its truth."""

    jets: Jets
    #: For each track: its place in ORIGINS, and a number for its heavy decay, or -1.
    origin: np.ndarray
    decay: np.ndarray
    #: For each jet: its place in CHAINS.
    chain: np.ndarray


class _Collector(bf.Processor):
    """Keep what a vertex finder would get after prepare-jets, with its truth."""

    jets: bf.Reads = bf.reads("Jets", bf.Particle, needs=("TrueJetFlavour",))
    tracks: bf.Reads = bf.reads("V0FreeTracks", bf.Track)
    primary_vertex: bf.Reads = bf.reads("PrimaryVertex", bf.Vertex)
    truth_links: bf.Reads = bf.reads("TruthLinks", bf.Relation)

    def begin(self) -> None:
        self.examples: list[Example] = []

    def process_batch(self, batch: bf.Batch) -> None:
        jets, tracks = batch[self.jets], batch[self.tracks]
        helices, offsets, rows = tracks_by_jet(jets, tracks, batch, Counter())
        primaries = primary_vertices(batch, self.primary_vertex, jets.event_index)
        searched = Jets(helices, offsets, jets.stack("px", "py", "pz", "energy"), primaries)
        truth, jet = track_origins(tracks, batch[self.truth_links]), list_indices(offsets)
        kind, bottom = truth.kind[rows], jets.extra_info["TrueJetFlavour"] == 5
        # The conditions follow ORIGINS, and the first that holds wins.
        is_d = kind == Origin.D
        cases = [kind == Origin.PRIMARY, kind == Origin.B, is_d & bottom[jet], is_d]
        origin = np.select(cases, range(len(cases)), ORIGINS.index("other"))
        heavy = is_d | (kind == Origin.B)
        chain = np.where(bottom, CHAINS.index("bottom"), CHAINS.index("charm"))
        chain[np.bincount(jet[heavy], minlength=len(jets)) == 0] = CHAINS.index("none")
        decay = np.where(heavy, truth.parent[rows], -1)
        self.examples.append(Example(searched, origin, decay, chain))


def read_examples(events: Path, njets: int) -> list[Example]:
    collector = _Collector()
    steering = bf.Steering(log_level="error").include("prepare-jets").add(collector)
    bf.run(steering, events, set={"Jets.njets": njets}, progress=False)
    return collector.examples
