"""VertexCharge and ChargeDipole."""

import numpy as np

import billfish as bf
from billfish_processors.flavour.parameters import Attachment
from billfish_processors.settings import kernel_settings

_BOTTOM = Attachment(
    all_vertex_tracks=True, min_fraction=0.06, max_fraction=2.0, max_miss=0.4, min_ip_chi2=5.0
)


class ChainReader(bf.KernelProcessor):
    """What the charges of a jet's decay chain are worked out from."""

    tracks: bf.Reads = bf.reads("V0FreeTracks", bf.Track, "A jet's tracks are taken from these.")
    vertices: bf.Reads = bf.reads("Vertices", bf.Vertex, "The jets' secondary vertices.")
    primary_vertex: bf.Reads = bf.reads("PrimaryVertex", bf.Vertex, "Where the axis starts.")


class VertexCharge(ChainReader):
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
    bottom: Attachment = bf.parameter(_BOTTOM, "The tracks that BCharge sums.")
    charm: Attachment = bf.parameter(
        Attachment(min_fraction=0.5, max_fraction=8.0, max_miss=0.25),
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


class ChargeDipole(ChainReader):
    """Compare the charges at a jet's B and D vertices, where their sum is 0 and tells nothing."""

    jets: bf.Reads = bf.reads(
        "Jets",
        bf.Particle,
        "The jets.",
        sets={
            "ChargeDipole": "The distance from B to D in mm, with the sign of D's charge less B's; "
            "positive means a b quark, and 0 no dipole."
        },
    )
    attachment: Attachment = bf.parameter(_BOTTOM, "The tracks that count.")
    min_separation: float = bf.parameter(0.25, "Least distance from B to D, mm.", ge=0)
    max_separation: float = bf.parameter(30.0, "Largest distance from B to D, mm.", gt=0)
    max_d_mass: float = bf.parameter(2.0, "Largest mass of the D vertex, GeV.", gt=0)

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.flavour.chains import decay_chains
        from billfish_processors.flavour.dipole import DipoleSettings, charge_dipoles
        from billfish_processors.vertexing.table import primary_vertices

        jets = batch[self.jets]
        dipoles = np.zeros(len(jets))
        charge_dipoles(
            decay_chains(batch, self.jets, self.tracks, self.vertices, self.counts),
            primary_vertices(batch, self.primary_vertex, jets.event_index),
            kernel_settings(DipoleSettings, self),
            dipoles,
        )
        jets.extra_info["ChargeDipole"] = dipoles
