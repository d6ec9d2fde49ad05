"""FlavourTagInputs and FlavourTag."""

from types import SimpleNamespace
from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish_processors.flavour.input_names import TAG_INPUTS
from billfish_processors.flavour.parameters import (
    Attachment,
    CorrectedMass,
    JointProbability,
    LeadingTracks,
    VertexProbability,
)
from billfish_processors.settings import kernel_settings
from billfish_processors.simulation.recorded import hit_cuts

if TYPE_CHECKING:
    from billfish.conditions.run import Run

_TAGS = {
    "BTag": "From 0 to 1: a b jet, against c and light jets.",
    "CTag": "From 0 to 1: a c jet, against b and light jets.",
    "BCTag": "From 0 to 1: a c jet, against b jets alone.",
}


class FlavourTagInputs(bf.KernelProcessor):
    """Compute the flavour tag's inputs without applying any net, as training needs them."""

    jets: bf.Reads = bf.reads("Jets", bf.Particle, "The jets to describe.", sets=TAG_INPUTS)
    tracks: bf.Reads = bf.reads("V0FreeTracks", bf.Track, "A jet's tracks are taken from these.")
    vertices: bf.Reads = bf.reads("Vertices", bf.Vertex, "The jets' secondary vertices.")
    primary_vertex: bf.Reads = bf.reads("PrimaryVertex", bf.Vertex, "The collision point.")
    axis_origin: bf.Reads | None = bf.reads(
        None, bf.Vertex, "Where the attachment axis starts, if not at the primary vertex."
    )
    joint_probability: JointProbability = bf.parameter(JointProbability(), "JointProbRPhi and Z.")
    significance_fit: str | None = bf.payload(None, "A payload that replaces joint_probability.")
    leading_tracks: LeadingTracks = bf.parameter(LeadingTracks(), "D0Significance1 and the like.")
    attachment: Attachment = bf.parameter(Attachment(), "The tracks that the next two use.")
    corrected_mass: CorrectedMass = bf.parameter(CorrectedMass(), "PTCorrectedMass.")
    vertex_probability: VertexProbability = bf.parameter(
        VertexProbability(), "SecondaryVertexProbability."
    )

    def begin_run(self, run: "Run") -> None:
        if self.significance_fit is not None:
            from billfish_processors.flavour.significance_fit import fitted_parameters

            self.joint_probability = fitted_parameters(run.payload(self.significance_fit))

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.flavour.chains import decay_chains
        from billfish_processors.flavour.inputs import INPUTS, InputSettings, describe_jets
        from billfish_processors.vertexing.table import primary_vertices

        jets = batch[self.jets]
        table = np.zeros(len(jets), INPUTS)
        describe_jets(
            decay_chains(batch, self.jets, self.tracks, self.vertices, self.counts),
            jets.stack("px", "py", "pz"),
            primary_vertices(batch, self.primary_vertex, jets.event_index),
            primary_vertices(batch, self.axis_origin or self.primary_vertex, jets.event_index),
            kernel_settings(InputSettings, self._for_card(batch)),
            table,
        )
        for name in TAG_INPUTS:
            jets.extra_info[name] = table[name]

    def _for_card(self, batch: bf.Batch) -> SimpleNamespace:
        """The parameters, with the hit cut of the input's card unless one is set."""
        leading = self.leading_tracks
        if leading.layers is None:
            leading = leading.model_copy(update={"layers": hit_cuts(batch.file)["full"]})
        return SimpleNamespace(**self.parameter_values() | {"leading_tracks": leading})


class FlavourTag(FlavourTagInputs):
    """Tag b and c jets with nine nets: three tags, each for one, two and more vertices."""

    jets: bf.Reads = bf.reads("Jets", bf.Particle, "The jets to tag.", sets=_TAGS | TAG_INPUTS)
    weights: str = bf.payload("flavour-nets-zvres", "The payload that holds the nine nets.")

    def begin(self) -> None:
        from billfish.mva.weightfile import Weightfile

        # The rehearsal comes before any run, so it has no nets.
        self._nets: Weightfile | None = None
        self._given_probability = self.joint_probability
        super().begin()

    def begin_run(self, run: "Run") -> None:
        from billfish_processors.flavour.nets import load_nets, with_own_tails

        super().begin_run(run)
        self._nets = load_nets(run.payload(self.weights))
        if self.significance_fit is None:
            self.joint_probability = with_own_tails(self._given_probability, self._nets)

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.flavour.nets import apply_nets

        super().process_batch(batch)
        if self._nets is not None:
            jets = batch[self.jets]
            for name, values in apply_nets(self._nets, jets).items():
                jets.extra_info[name] = values
