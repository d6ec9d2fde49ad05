"""Three events small enough to work out every variable by hand. The second is empty."""

import numpy as np

import billfish as bf
from billfish.store.batch import InputFile


def small_batch(truth=True):
    tracks = bf.Collection(
        bf.Track,
        [0, 2, 2, 3],
        {
            "d0": np.array([0.1, -0.2, 0.3]),
            "phi": np.array([0, np.pi / 2, 0]),
            "omega": np.array([1e-3, -2e-3, 5e-4]),
            "tan_lambda": np.array([0.75, 0, -1]),
            "covariance": np.arange(45.0).reshape(3, 15),
        },
    )
    particles = bf.Collection(
        bf.Particle,
        [0, 3, 3, 4],
        {
            "pdg": np.array([211, -211, 22, 11]),
            "px": np.array([3.0, 0, 1, 2]),
            "py": np.array([4.0, 1, 0, 0]),
            "pz": np.array([0.0, 0, 0, 0]),
            "energy": np.array([13.0, 2, 1, 2]),
            "charge": np.array([1.0, -1, 0, -1]),
        },
        {"tracks": bf.Link(tracks, [0, 1, 2], [0, 1, 2, 2, 3])},
    )
    jets = bf.Collection(
        bf.Particle,
        [0, 2, 2, 4],
        {"energy": np.array([15.0, 1, 0, 2])},
        {"daughters": bf.Link(particles, [0, 1, 2, 3], [0, 2, 3, 3, 4])},
    )
    jets.extra_info.set("BTag", [0.9, 0.2, 0.85], np.array([0, 1, 3]))
    vertices = bf.Collection(
        bf.Vertex,
        [0, 2, 2, 3],
        {"x": np.array([0.0, 3, 1]), "y": np.array([0.0, 4, 0])},
        {"jet": bf.Link(jets, [-1, 0, 3]), "tracks": bf.Link(tracks, [0, 1, 2], [0, 0, 2, 3])},
    )
    collections = {"Tracks": tracks, "Particles": particles, "Jets": jets, "Vertices": vertices}
    if truth:
        true = bf.Collection(bf.MCParticle, [0, 2, 2, 3], {"pdg": np.array([321, 13, -11])})
        links = {"source": bf.Link(particles, [0, 0, 1, 3]), "target": bf.Link(true, [0, 1, 0, 2])}
        weights = {"weight": np.array([0.3, 0.7, 1, 1])}
        collections["MCParticles"] = true
        collections["TruthLinks"] = bf.Collection(bf.Relation, [0, 3, 3, 4], weights, links)
    batch = bf.Batch(
        [10, 11, 12],
        collections,
        experiment=4,
        run=7,
        entry=[100, 101, 102],
        weight=[0.5, 1, 2],
        file=InputFile(index=3, field_source=-2.0),
    )
    batch.extra_info.set("thrust", [0.9, 0.7], np.array([0, 2]))
    return batch
