"""The processor that passes generated events through a tracker and the layered calorimeter."""

from pathlib import Path

import numpy as np

import billfish as bf
from billfish.store.jagged import keep_items
from billfish.store.types import GEV_PER_TESLA_MM
from billfish_processors.leptons.types import TRACK_HITS, CaloTower, EMCluster, Origin
from billfish_processors.simulation import layout
from billfish_processors.simulation.card import ShippedCard
from billfish_processors.simulation.detector import DetectorSimulation
from billfish_processors.simulation.event_record import HARD_PROCESS, STABLE
from billfish_processors.simulation.layered.shortcuts import with_ancestors
from billfish_processors.simulation.layered.truth import count_jets, origins, prompt_electrons
from billfish_processors.simulation.particle_data import MUON
from billfish_processors.simulation.records import (
    particle_collection,
    round_to_single,
    track_collection,
    truth_collection,
)

_ORIGINS = ", ".join(f"{each.value} {each.name.lower()}" for each in list(Origin)[:-1])
#: Softer true particles are kept only as the ancestors of others, GeV.
_TRUTH_PT = 2.0


class LayeredDetector(DetectorSimulation):
    """Simulate a detector like ATLAS, with bremsstrahlung, transition radiation and cells."""

    sets_on_event = {"TrueJets": "True jets above 10 GeV within |η| < 2.5."}

    tracks: bf.Writes = bf.writes(
        "Tracks",
        bf.Track,
        "Tracks, at their perigee to the origin.",
        sets=TRACK_HITS | {"TrueOrigin": f"{_ORIGINS}."},
    )
    em_clusters: bf.Writes = bf.writes(
        "EMClusters",
        EMCluster,
        "Clusters with their cells.",
        sets={"TrueEMEnergy": "Of the electrons and photons that hit its window, GeV."},
    )
    towers: bf.Writes = bf.writes("CaloTowers", CaloTower, "Towers above 0.25 GeV.")
    muons: bf.Writes = bf.writes("Muons", bf.Particle, "Copies of the identified muons.")
    true_electrons: bf.Writes = bf.writes(
        "TrueElectrons", bf.MCParticle, "Electrons from W and Z bosons."
    )
    card: ShippedCard | Path = bf.parameter("atlas", "The tracker's card, shipped or a path.")
    min_cluster_et: float = bf.parameter(3.0, "The lowest ET of a cluster, GeV.", ge=1)

    def process_batch(self, batch: bf.Batch) -> None:
        generated = batch[self.generated]
        seeds = self.seeds(batch.experiment, batch.run, batch.event)
        (truth, tracks, particles), offsets = self._simulate(generated, seeds)
        high_threshold_hits = self._calorimeter(batch, seeds, truth, offsets[0], tracks)
        self._follow_tracks(particles, tracks)
        if self.single_precision:
            for records in (truth, tracks, particles):
                round_to_single(records)
        origin = origins(truth)
        batch[self.true_electrons] = prompt_electrons(truth, offsets[0], origin)
        batch.extra_info["TrueJets"] = count_jets(truth, offsets[0], origin)

        found = batch[self.tracks] = track_collection(tracks, offsets[1])
        extras = self._hits(tracks) | {"TRTHighThresholdHits": high_threshold_hits}
        for key, values in (extras | {"TrueOrigin": origin[tracks["truth"]]}).items():
            found.extra_info[key] = values
        batch[self.particles] = particle_collection(particles, offsets[2], found)
        # A subset would make the veto read all particles.
        is_muon = abs(particles["pdg"]) == MUON
        muon_offsets = keep_items(offsets[2], is_muon)
        batch[self.muons] = particle_collection(particles[is_muon], muon_offsets, found)
        self._store_truth(batch, truth, offsets[0], particles["truth"])
        self._describe(batch.file)

    def _calorimeter(
        self,
        batch: bf.Batch,
        seeds: np.ndarray,
        truth: np.ndarray,
        offsets: np.ndarray,
        tracks: np.ndarray,
    ) -> np.ndarray:
        """Write clusters and towers, correct `tracks`, and return their high-threshold hits."""
        from billfish_processors.simulation.layered.event import simulate_events

        # The tracker has used the seeds' lower halves.
        own_seeds = (seeds >> np.uint64(32)).astype(np.int64)
        hits, clusters, towers = simulate_events(
            own_seeds, truth, offsets, tracks, self._surfaces, self._detector, self.min_cluster_et
        )
        batch[self.em_clusters], batch[self.towers] = clusters, towers
        return hits

    def _hits(self, tracks: np.ndarray) -> dict[str, np.ndarray]:
        layers = (tracks["ndf"] + 5) // 2 - tracks["tracker_hits"]
        pixels = self._surfaces["position"][self._surfaces["system"] == layout.VERTEX]
        return {
            "BLayerHits": tracks["innermost_radius"] == min(pixels, default=np.nan),
            "PixelHits": tracks["vertex_hits"],
            "SiliconHits": 2 * layers - tracks["vertex_hits"],
            "TRTHits": tracks["tracker_hits"],
        }

    def _follow_tracks(self, particles: np.ndarray, tracks: np.ndarray) -> None:
        """Give the charged particles the momenta that their tracks have after bremsstrahlung."""
        rows = np.flatnonzero(particles["track"] >= 0)
        _, phi, omega, _, tan_lambda = tracks["parameters"][particles["track"][rows]].T
        pt = GEV_PER_TESLA_MM * abs(self._detector.field / omega)
        energy = np.hypot(pt * np.hypot(1, tan_lambda), particles["mass"][rows])
        momentum = (pt * np.cos(phi), pt * np.sin(phi), pt * tan_lambda, energy)
        for name, values in zip(("px", "py", "pz", "energy"), momentum, strict=True):
            particles[name][rows] = values

    def _store_truth(
        self, batch: bf.Batch, records: np.ndarray, offsets: np.ndarray, matches: np.ndarray
    ) -> None:
        """Thinned to a tenth, or it would be most of the file."""
        is_hard = (np.hypot(records["px"], records["py"]) > _TRUTH_PT) & (
            records["status"] <= STABLE
        )
        keep = with_ancestors(is_hard | (records["status"] == HARD_PROCESS), records["parent"])
        records["fate"][~keep] = layout.UNBORN
        truth, rows = truth_collection(records, offsets, batch[self.generated])
        particles, linked = batch[self.particles], keep[matches]
        links = {
            "source": bf.Link(particles, np.flatnonzero(linked)),
            "target": bf.Link(truth, rows[matches[linked]]),
        }
        batch[self.truth] = truth
        batch[self.truth_links] = bf.Collection(
            bf.Relation,
            keep_items(particles.offsets, linked),
            {"weight": np.ones(np.sum(linked))},
            links,
        )
