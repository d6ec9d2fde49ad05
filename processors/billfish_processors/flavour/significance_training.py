"""The payload of the significance fit, from event files."""

import numpy as np

import billfish as bf
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.cms.samples import Files, gather
from billfish_processors.flavour.cms.tracks import measure_tracks
from billfish_processors.flavour.parameters import JointProbability
from billfish_processors.flavour.significance_fit import fit_resolution
from billfish_processors.flavour.tag import FlavourTagInputs
from billfish_processors.vertexing.table import primary_vertices


def train_significance_fit(files: Files, seed: int, steering: str = "flavour-tag") -> Weightfile:
    """Fit the negative tracks that the steering's flavour tag would use.

    It needs no truth, and draws no random numbers.
    """
    rphi, z, limits = zip(*gather(steering, files, FlavourTagInputs, _negative), strict=True)
    sizes = {"resolution_rphi": np.concatenate(rphi), "resolution_z": np.concatenate(z)}
    fitted = {name: fit_resolution(s, limits[0].max_significance) for name, s in sizes.items()}
    record = {"negative_tracks": [len(each) for each in sizes.values()]}
    return Weightfile(tables=dict(limits[0]) | fitted, training=record)


def _negative(
    batch: bf.Batch, tagger: FlavourTagInputs
) -> tuple[np.ndarray, np.ndarray, JointProbability]:
    jets, limits = batch[tagger.jets], tagger.joint_probability
    primaries = primary_vertices(batch, tagger.primary_vertex, jets.event_index)
    tracks = measure_tracks(jets, batch[tagger.tracks], primaries, batch, tagger.counts).table
    tracks = tracks[tracks["extent"] < limits.max_impact]
    rphi, z = tracks["significance_rphi"], tracks["significance_z"]
    return -rphi[rphi < 0], -z[z < 0], limits
