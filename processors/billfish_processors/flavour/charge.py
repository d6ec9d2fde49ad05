"""VertexCharge."""

import numpy as np

import billfish as bf
from billfish_processors.flavour.parameters import Attachment
from billfish_processors.settings import kernel_settings


class VertexCharge(bf.KernelProcessor):
    """Sum the charge of the tracks along each jet's decay chain; 0 without a secondary vertex."""

    jets: bf.Reads = bf.reads(
        "Jets",
        bf.Particle,
        "The jets.",
        sets={
            "BCharge": "The hadron's charge if this is a b jet; negative means a b quark.",
            "CCharge": "The hadron's charge if this is a c jet; positive means a c quark.",
        },
    )
    tracks: bf.Reads = bf.reads("V0FreeTracks", bf.Track, "A jet's tracks are taken from these.")
    vertices: bf.Reads = bf.reads("Vertices", bf.Vertex, "The jets' secondary vertices.")
    primary_vertex: bf.Reads = bf.reads("PrimaryVertex", bf.Vertex, "Where the axis starts.")
    bottom: Attachment = bf.parameter(
        Attachment(
            all_vertex_tracks=True,
            min_fraction=0.1,
            max_fraction=4.0,
            max_miss=0.5,
            min_ip_chi2=3.0,
        ),
        "The tracks that BCharge sums.",
    )
    charm: Attachment = bf.parameter(
        Attachment(all_vertex_tracks=True, min_fraction=0.5, max_miss=0.3),
        "The tracks that CCharge sums.",
    )

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.flavour.attachment import AttachmentSettings, attached_charges
        from billfish_processors.flavour.chains import decay_chains
        from billfish_processors.vertexing.table import primary_vertices

        jets = batch[self.jets]
        chains = decay_chains(batch, self.jets, self.tracks, self.vertices, self.counts)
        origins = primary_vertices(batch, self.primary_vertex, jets.event_index)
        for key, attachment in (("BCharge", self.bottom), ("CCharge", self.charm)):
            charges = np.zeros(len(jets))
            attached_charges(
                chains, origins, kernel_settings(AttachmentSettings, attachment), charges
            )
            jets.extra_info[key] = charges
