"""The processor that passes generated events through a detector."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish.io.mdst import content
from billfish.store.batch import InputFile
from billfish_processors.simulation import layout
from billfish_processors.simulation.blocks import OPEN_SPOT, TRUE_IP
from billfish_processors.simulation.card import ShippedCard, load_card
from billfish_processors.simulation.clusters.readout import Readout
from billfish_processors.simulation.geometry import kernel_geometry, misalign
from billfish_processors.simulation.recorded import constraint, record_of
from billfish_processors.simulation.records import (
    generated_records,
    particle_collection,
    round_to_single,
    track_collection,
    truth_collection,
)


class DetectorSimulation(bf.KernelProcessor):
    """Turn generated particles into tracks and reconstructed particles, as a card describes."""

    generated: bf.Reads = bf.reads("GeneratorParticles", bf.MCParticle, "The generated event.")
    truth: bf.Writes = bf.writes(
        "MCParticles", bf.MCParticle, "The event as it happened, with the detector's secondaries."
    )
    tracks: bf.Writes = bf.writes("Tracks", bf.Track, "Tracks, at their perigee to the origin.")
    clusters: bf.Writes = bf.writes(
        "Clusters", bf.Cluster, "Clusters, if the card has them.", sets=content.CLUSTER_KEYS
    )
    particles: bf.Writes = bf.writes("Particles", bf.Particle, "Charged and neutral particles.")
    truth_links: bf.Writes = bf.writes(
        "TruthLinks", bf.Relation, "From each particle to its true particle."
    )
    card: ShippedCard | Path = bf.parameter("ild", "A shipped card's name, or a YAML file's path.")
    field: float | None = bf.parameter(
        None, "Bz in tesla, in place of the card's.", ge=-100, le=100
    )
    resolution_scale: float = bf.parameter(
        1.0, "Multiplies the errors of all hits.", ge=0.01, le=100
    )
    material_scale: float = bf.parameter(1.0, "Multiplies all material.", ge=0, le=20)
    scattering_scale: float = bf.parameter(
        1.0, "Multiplies true scattering angles, unknown to the track fit.", ge=0, le=10
    )
    misalignment: float = bf.parameter(
        0.0, "Gaussian width of each module's shifts, unknown to the track fit, mm.", ge=0, le=10
    )
    misalignment_seed: int = bf.parameter(0, "Fixes those shifts, whatever the job's seed.", ge=0)
    single_precision: bool = bf.parameter(
        False, "Round true particles and tracks to 32 bits, which makes files much smaller."
    )

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        card = load_card(self.card)
        field = card.field if self.field is None else self.field
        if field == 0:
            raise bf.BillfishError(f"{self.name}: without a field, tracks have no momentum.")
        self._surfaces, self._detector = kernel_geometry(
            card, field, self.resolution_scale, self.material_scale, self.scattering_scale
        )
        misalign(self._surfaces, self.misalignment, self.misalignment_seed)
        self._record, self._spot = record_of(card, self.card), card.beam_spot
        self._readout = None
        if card.clusters and card.particle_id:
            self._readout = Readout(card.clusters, card.particle_id, self._detector)

    def ports(self) -> list[tuple[str, str, Port]]:
        """Only a card with clusters and particle_id gives those."""
        if self._readout is None:
            return [each for each in super().ports() if each[0] != "clusters"]
        return [
            (key, name, replace(port, sets=content.TRACK_KEYS) if key == "tracks" else port)
            for key, name, port in super().ports()
        ]

    def process_batch(self, batch: bf.Batch) -> None:
        generated = batch[self.generated]
        seeds = self.seeds(batch.experiment, batch.run, batch.event)
        records, offsets = self._simulate(generated, seeds, self._move_to_beam_spot(batch))
        if self.single_precision:
            round_to_single(records[0])
            round_to_single(records[1])
        truth, rows = truth_collection(records[0], offsets[0], generated)
        tracks = track_collection(records[1], offsets[1])
        of_track = rows[records[1]["truth"]]
        if self._readout is None:
            particles = particle_collection(records[2], offsets[2], tracks)
            links = {
                "source": bf.Link(particles, np.arange(len(particles))),
                "target": bf.Link(truth, rows[records[2]["truth"]]),
            }
            relations = bf.Collection(
                bf.Relation, offsets[2], {"weight": np.ones(len(particles))}, links
            )
        else:
            showers, ends, likelihoods = self._readout.showers(
                records[0], offsets[0], records[1], seeds
            )
            round_to_single(showers)
            content.identify(tracks, likelihoods)
            clusters = batch[self.clusters] = self._readout.collection(showers, ends)
            usable = records[2]["track"][records[2]["track"] >= 0]
            particles = content.final_particles(
                tracks, usable, clusters, showers["track"], self._detector.field
            )
            of_cluster = np.append(rows, -1)[showers["truth"]]
            relations = content.truth_links(particles, truth, of_track, of_cluster)
        batch[self.truth], batch[self.tracks], batch[self.particles] = truth, tracks, particles
        batch[self.truth_links] = relations
        self._describe(batch.file)

    def _move_to_beam_spot(self, batch: bf.Batch) -> np.ndarray | None:
        """Each event's shift into the card's beam spot, if the generator has left that open."""
        if self._spot is None or batch.file.sample.get("beam_spot") != "open":
            return None
        generated = batch[self.generated]
        drawn = generated["vertex"][generated.offsets[:-1]]
        moved = drawn * np.divide(self._spot.size, OPEN_SPOT) + self._spot.position
        for key, values in zip(TRUE_IP, moved.T, strict=True):
            batch.extra_info[key] = values
        return moved - drawn

    def _describe(self, file: InputFile) -> None:
        """Record the field and the card, with the beam spot that these collisions really have."""
        record, spot, chosen = self._record, self._spot, file.sample.get("beam_spot")
        if spot and spot.constrains_fit and chosen:
            position, size = (spot.position, spot.size) if chosen == "open" else ((0, 0, 0), chosen)
            record = record | {"beam_spot": constraint(position, size)}
        file.field_source, file.sample["detector"] = self._detector.field, record

    def _simulate(
        self, generated: bf.Collection, seeds: np.ndarray, shifts: np.ndarray | None = None
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """The records of true particles, tracks and particles, and the offsets of each."""
        from billfish.kernels import kernel_array
        from billfish_processors.simulation.crossings import TRACKER_POINTS
        from billfish_processors.simulation.track_fit import WORK_SHAPE
        from billfish_processors.simulation.transport import simulate

        records = generated_records(generated, self.name)
        if shifts is not None and shifts.any():
            for axis, shift in zip("xyz", shifts[generated.event_index].T, strict=True):
                records[axis] += shift
        inputs = (
            records,
            kernel_array(generated.offsets, np.int64),
            seeds.astype(np.uint32),
            self._surfaces,
            self._detector,
            np.zeros(2 * len(self._surfaces) + TRACKER_POINTS, layout.CROSSING),
            np.zeros(WORK_SHAPE),
        )
        ends = np.zeros((len(seeds) + 1, 3), np.int64)
        room = 2 * len(generated) + 1000
        while True:
            truth, tracks, particles = (
                np.empty(room, record) for record in (layout.TRUTH, layout.TRACK, layout.PARTICLE)
            )
            if simulate(*inputs, truth, tracks, particles, ends):
                n_truth, n_tracks, n_particles = ends[-1]
                return [truth[:n_truth], tracks[:n_tracks], particles[:n_particles]], ends.T
            room *= 2
