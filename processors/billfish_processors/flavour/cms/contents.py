"""All that the CMS taggers see of a batch's jets, and the tags that need no training."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish_processors.flavour.cms.calibration import Calibration
from billfish_processors.flavour.cms.combined_inputs import Features, combined_inputs
from billfish_processors.flavour.cms.leptons import Leptons, soft_leptons
from billfish_processors.flavour.cms.lifetime import (
    jet_b_probability,
    jet_probability,
    track_counting,
)
from billfish_processors.flavour.cms.tracks import JetTracks, measure_tracks
from billfish_processors.flavour.cms.vertices import measure_vertices, simple_secondary_vertex
from billfish_processors.vertexing.table import primary_vertices

if TYPE_CHECKING:
    from billfish_processors.flavour.cms.taggers import CmsUntrainedTaggers


@dataclass(frozen=True)
class JetContents:
    #: Those that need no payload.
    tags: dict[str, np.ndarray]
    #: The tracks of jet probability.
    core_tracks: JetTracks
    #: The inputs of the combined secondary vertex tag, and those of its negative tag.
    combined: Features
    combined_negative: Features
    leptons: dict[str, Leptons]

    def probability_tags(self, calibration: Calibration) -> dict[str, np.ndarray]:
        tracks, mirrored = self.core_tracks, self.core_tracks.mirrored()
        chance = calibration.probabilities(tracks)
        mirrored_chance = chance[tracks.backwards]
        return {
            "JetProbability": jet_probability(tracks, chance),
            "JetBProbability": jet_b_probability(tracks, chance, np.ones(len(chance), bool)),
            "NegativeJetProbability": jet_probability(mirrored, mirrored_chance),
            # With both signs, a b jet's real lifetime would pass for a negative tag.
            "NegativeJetBProbability": jet_b_probability(
                mirrored, mirrored_chance, mirrored.significance > 0
            ),
        }


def jet_contents(batch: bf.Batch, job: "CmsUntrainedTaggers", counts: Counter[str]) -> JetContents:
    jets, tracks, cones = batch[job.jets], batch[job.tracks], job.cones
    axes = jets.stack("px", "py", "pz")
    primaries = primary_vertices(batch, job.primary_vertex, jets.event_index)
    every = measure_tracks(jets, tracks, primaries, batch, counts)
    selected = every.passing(job.track_cuts, cones.tracks)
    tags, combined = {}, []
    for prefix, side, seen in (("", 1, selected), ("Negative", -1, selected.mirrored())):
        vertices = measure_vertices(jets, batch[job.vertices], primaries, cones.vertices, side)
        rows = tracks.rows_of(vertices.tracks.target)[vertices.tracks.rows]
        combined.append(combined_inputs(axes, every, seen, vertices, rows))
        tags[f"{prefix}TrackCountingHighEff"] = track_counting(seen, 2)
        tags[f"{prefix}TrackCountingHighPur"] = track_counting(seen, 3)
        tags[f"{prefix}SimpleSecondaryVertex"] = simple_secondary_vertex(vertices, 2)
        tags[f"{prefix}SimpleSecondaryVertexHighPur"] = simple_secondary_vertex(vertices, 3)
    electrons = None if job.electrons is None else batch[job.electrons]
    leptons = soft_leptons(jets, tracks, every, cones.leptons, electrons)
    for tagger, found in leptons.items():
        tags[f"{tagger}PtRel"] = found.best(found.features["PtRel"])
    tags["VertexCategory"] = np.asarray(combined[0]["VertexCategory"])
    core = selected.where(selected.delta_r < cones.probability)
    return JetContents(tags, core, combined[0], combined[1], leptons)
