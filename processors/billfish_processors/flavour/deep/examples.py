"""Simulated jets as the deep tagger learns from them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.mva.preprocessing import Preprocessing, input_matrix
from billfish.store.jagged import Jagged
from billfish.variables.matching import best_matches
from billfish_processors.flavour.deep.constituents import Constituents, gather
from billfish_processors.flavour.deep.features import describe
from billfish_processors.flavour.deep.names import FEATURES, FLAVOURS, IDENTITIES
from billfish_processors.flavour.deep.origins import TrackOriginFinder
from billfish_processors.flavour.parton import GLUON, TrueParton, parton_charge_sign

#: The share of events that lose their neutral particles before jets are found.
_WITHOUT_NEUTRALS = 0.1
#: The simulation identifies no hadrons, so the truth stands in with this efficiency and fake rate.
_HADRON_EFFICIENCY, _HADRON_FAKES = 0.85, 0.02
_CLASSES = {5: "b", 4: "c", 3: "s", 2: "light", 1: "light", GLUON: "gluon"}

TRUTH = np.dtype(
    [
        ("event", np.int64),
        ("energy", np.float32),
        # The place in FLAVOURS. Both charges are signs, turned as the jet's features are.
        *((name, np.int8) for name in ("flavour", "quark_charge", "hadron_charge")),
    ]
)


class Examples(NamedTuple):
    """For each group of FEATURES a list of rows for each jet, not yet standardised."""

    inputs: dict[str, Jagged]
    truth: np.ndarray

    def take(self, rows: np.ndarray) -> "Examples":
        return Examples({n: lists.take(rows) for n, lists in self.inputs.items()}, self.truth[rows])

    @staticmethod
    def concatenate(parts: "Iterable[Examples]") -> "Examples":
        inputs, truths = zip(*parts, strict=True)
        joined = {group: Jagged.concatenate([each[group] for each in inputs]) for group in FEATURES}
        return Examples(joined, np.concatenate(truths))


def compression(group: str) -> dict[str, Preprocessing]:
    return {name: Preprocessing(transform="log", width=w) for name, w in FEATURES[group].items()}


class _NeutralRemoval(bf.Processor):
    """Pass on the particles, in some events only the charged ones."""

    particles: bf.Reads = bf.reads("Particles", bf.Particle)
    remaining: bf.Writes = bf.writes("RemainingParticles", bf.Particle)

    def process_batch(self, batch: bf.Batch) -> None:
        particles = batch[self.particles]
        whole = batch.event % round(1 / _WITHOUT_NEUTRALS) > 0
        keep = whole[particles.event_index] | (particles["charge"] != 0)
        batch[self.remaining] = particles.select(keep)


class _Collector(bf.Processor):
    """Keep the features of the jets whose label is beyond doubt."""

    jets: bf.Reads = bf.reads("Jets", bf.Particle, needs=("TrueJetFlavour", "TrueParton"))
    tracks: bf.Reads = bf.reads("Tracks", bf.Track)
    vertices: bf.Reads = bf.reads("Vertices", bf.Vertex)
    primary_vertex: bf.Reads = bf.reads("PrimaryVertex", bf.Vertex)
    truth_links: bf.Reads = bf.reads("TruthLinks", bf.Relation)
    seed: int = bf.parameter(0, "Fixes the hadron identification.")

    def begin(self) -> None:
        self.examples: list[Examples] = []
        self._random = np.random.default_rng(self.seed)

    def process_batch(self, batch: bf.Batch) -> None:
        jets = batch[self.jets]
        found = gather(batch, self.jets, self.tracks, self.vertices, self.primary_vertex)
        features, jet_of, sign = describe(self._with_hadron_id(batch, found))
        inputs = {}
        for group, columns in features.items():
            jet = jet_of.get(group, np.arange(len(jets)))
            # Half precision is ample, and halves the gigabytes.
            matrix = input_matrix(columns, compression(group), "Training").astype(np.float16)
            inputs[group] = Jagged(np.searchsorted(jet, np.arange(len(jets) + 1)), matrix)
        truth = _truth(jets, sign)
        truth["event"] = batch.event[jets.event_index]
        self.examples.append(Examples(inputs, truth).take(np.flatnonzero(truth["flavour"] >= 0)))

    def _with_hadron_id(self, batch: bf.Batch, found: Constituents) -> Constituents:
        match = best_matches(batch[self.tracks], batch[self.truth_links])
        true = np.append(abs(match.target["pdg"]), 0)[match.rows[found.tracks.rows]]
        pdg, draws = found.tracks.pdg.copy(), self._random.random((len(true), 2))
        for draw, code in zip(draws.T, (IDENTITIES["kaon"], IDENTITIES["proton"]), strict=True):
            chance = np.where(true == code, _HADRON_EFFICIENCY, _HADRON_FAKES)
            pdg[(abs(pdg) == 211) & (draw < chance)] = code
        return found._replace(tracks=found.tracks._replace(pdg=pdg))


def _truth(jets: bf.Collection, sign: np.ndarray) -> np.ndarray:
    """A quark jet whose heavy hadrons belie its parton gets the flavour -1, as does one of none."""
    parton, hadron, hadron_charge = (
        np.nan_to_num(jets.extra_info.masked(key)[0]).astype(np.int64)
        for key in ("TrueParton", "TrueJetFlavour", "TrueHadronCharge")
    )
    truth, code = np.zeros(len(jets), TRUTH), abs(parton)
    agrees = (code == GLUON) | (hadron == np.where(code >= 4, code, 1))
    places = [list(FLAVOURS).index(name) for name in _CLASSES.values()]
    truth["flavour"] = np.select([agrees & (code == each) for each in _CLASSES], places, -1)
    truth["quark_charge"] = parton_charge_sign(parton) * sign
    truth["hadron_charge"] = np.sign(hadron_charge) * sign
    truth["energy"] = jets["energy"]
    return truth


def read_examples(events: Path, njets: int, seed: int) -> Examples:
    collector = _Collector(seed=seed)
    steering = bf.Steering(log_level="error", globaltags=["ild"]).add(_NeutralRemoval())
    steering.include("prepare-jets").add(TrackOriginFinder()).add(TrueParton()).add(collector)
    settings = {"Jets.njets": njets, "Jets.particles": "RemainingParticles"}
    bf.run(steering, events, set=settings, progress=False)
    return Examples.concatenate(collector.examples)
