"""All that the CMS taggers see of a batch's jets, and the tags that need no training."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

import numpy as np

import billfish as bf
from billfish_processors.flavour.chains import vertices_by_jet
from billfish_processors.flavour.cms.calibration import Calibration
from billfish_processors.flavour.cms.combined_inputs import Features, combined_inputs
from billfish_processors.flavour.cms.leptons import Leptons, soft_leptons
from billfish_processors.flavour.cms.lifetime import probability_tags, track_counting
from billfish_processors.flavour.cms.tracks import JetTracks, measure_tracks, passing
from billfish_processors.flavour.cms.vertices import BEST_VERTEX, choose_vertices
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
        return probability_tags(self.core_tracks, calibration.probabilities(self.core_tracks.table))


def jet_contents(batch: bf.Batch, job: "CmsUntrainedTaggers", counts: Counter[str]) -> JetContents:
    jets, tracks, cones = batch[job.jets], batch[job.tracks], job.cones
    axes = jets.stack("px", "py", "pz")
    primaries = primary_vertices(batch, job.primary_vertex, jets.event_index)
    every = measure_tracks(jets, tracks, primaries, batch, counts)
    selected = passing(every.table, job.track_cuts, cones.tracks)
    vertices = vertices_by_jet(jets, batch[job.vertices], tracks)
    tags, combined = {}, []
    for prefix, side in (("", 1.0), ("Negative", -1.0)):
        best = np.empty(len(jets), BEST_VERTEX)
        choose_vertices(vertices, axes, primaries, float(cones.vertices), side, best)
        combined.append(combined_inputs(axes, every, selected, vertices, best, side))
        significances = cast(bf.Jagged, combined[-1]["TrackSignificance"])
        tags[f"{prefix}TrackCountingHighEff"] = track_counting(significances, 2)
        tags[f"{prefix}TrackCountingHighPur"] = track_counting(significances, 3)
        for name in ("SimpleSecondaryVertex", "SimpleSecondaryVertexHighPur"):
            tags[prefix + name] = best[name]
    electrons = None if job.electrons is None else batch[job.electrons]
    leptons = soft_leptons(jets, tracks, every.table, cones.leptons, electrons)
    for tagger, found in leptons.items():
        tags[f"{tagger}PtRel"] = found.best(found.features["PtRel"])
    tags["VertexCategory"] = np.asarray(combined[0]["VertexCategory"])
    core = every.where(selected & (every.table["delta_r"] < cones.probability))
    return JetContents(tags, core, combined[0], combined[1], leptons)
