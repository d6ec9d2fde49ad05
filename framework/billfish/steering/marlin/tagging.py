"""LCFIVertex's flavour tag, vertex charge and true flavour. Defaults here are the original's."""

import math
from typing import Any

from billfish.steering.marlin.draft import DecayChains, Draft, Unmappable
from billfish.steering.marlin.parameters import Parameters
from billfish.steering.marlin.vertexing import jets_and_tracks

_LEADING_TRACKS = {
    "min_momentum": ("AllLayersMomentumCut", 1.0),
    "min_momentum_one_missing": ("AllbutOneLayersMomentumCut", 2.0),
    "veto_significance": ("PIDSignificanceCut", 3.0),
    "veto_chi2": ("PIDChi2Cut", 6.63),
    "veto_radius": ("PIDRPhiCut", 20.0),
    "veto_photon_mass": ("PIDMaxGammaMass", 0.02),
    "veto_min_kaon_mass": ("PIDMinKsMass", 0.475),
    "veto_max_kaon_mass": ("PIDMaxKsMass", 0.525),
}
_CORRECTED_MASS = {
    "sigmas": ("VertexMassMaxKinematicCorrectionSigma", 2.0),
    "max_factor": ("VertexMassMaxMomentumCorrection", 2.0),
    "max_pt_ratio": ("VertexMassMaxMomentumAngle", 3.0),
}
_NET_FILES = [
    f"Filename-{tag}_net-{vertices}vtx"
    for tag in ("b", "c", "bc")
    for vertices in ("1", "2", "3plus")
]


def tag_inputs(draft: Draft) -> None:
    given = draft.parameters
    primary_vertex = draft.collection("IPVertexCollection", "IPVertex")
    chains = _decay_chains(draft, primary_vertex)
    layers = given.number("LayersHit", 5)
    # The original asks for more tracks than its parameter.
    too_few = given.number("SecondVertexNtrackscut", 1)
    entry = draft.add(
        "FlavourTagInputs",
        **jets_and_tracks(draft, "JetRPCollection", "Jets"),
        vertices=chains.vertices,
        primary_vertex=primary_vertex,
        axis_origin=None if chains.primary_vertex == primary_vertex else chains.primary_vertex,
        joint_probability={
            "resolution_rphi": given.numbers("JProbResolutionParameterRphi", 5),
            "resolution_z": given.numbers("JProbResolutionParameterZ", 5),
            "max_impact": given.number("JProbMaxD0andZ0", 5.0),
            "max_significance": given.number("JProbMaxD0Significance", 200.0),
        },
        leading_tracks={"layers": layers and math.ceil(layers), **_numbers(given, _LEADING_TRACKS)},
        attachment=_attachment(given, "TrackAttach", all_vertex_tracks=False),
        corrected_mass=_numbers(given, _CORRECTED_MASS),
        vertex_probability={
            "min_tracks": None if too_few is None else max(math.floor(too_few) + 1, 2),
            "max_chi2": given.number("SecondVertexProbChisquarecut", 20.0),
        },
    )
    draft.tag_inputs[draft.collection("FlavourTagInputsCollection", "FlavourTagInputs")] = entry


def flavour_tag(draft: Draft) -> None:
    """Ours computes its own inputs, so it takes over the entry that was made for them."""
    name = draft.collection("FlavourTagInputsCollection", "FlavourTagInputs")
    own = jets_and_tracks(draft, "JetCollectionName", "FTSelectedJets")
    inputs = draft.tag_inputs.get(name)
    if inputs is None:
        _remark_on_earlier_job(draft, name)
    else:
        own = {k: v for k, v in inputs.items() if k not in ("type", "name", "if", "log_level")}
        if inputs.get("if") == draft.controls.get("if") and inputs in draft.entries:
            draft.entries.remove(inputs)
    if any(entry["jets"] == own["jets"] for entry in draft.of_type("FlavourTag")):
        draft.remark(f"its tags replace those that an earlier processor put on {own['jets']}")
    draft.add("FlavourTag", **own)
    draft.parameters.ignore("FlavourTagCollection", *_NET_FILES)
    if files := [key for key in _NET_FILES if key in draft.parameters]:
        draft.parameters.leave_out(
            files[0],
            "this and the other net files give way to the nets of the globaltag, "
            "which were trained with the cuts of the shipped flavour-tag steering",
        )


def vertex_charge(draft: Draft) -> None:
    """One of ours gives BCharge and CCharge, for which Marlin runs two."""
    name = draft.collection("VertexChargeCollection", "BCharge")
    attachment = _attachment(draft.parameters, "Charge", all_vertex_tracks=True)
    is_bottom = attachment["all_vertex_tracks"]
    if name.startswith(("BCharge", "CCharge")):
        is_bottom = name.startswith("B")
    else:
        draft.remark(f"{name} is now the jets' ExtraInfo {'B' if is_bottom else 'C'}Charge")
    kind = "bottom" if is_bottom else "charm"
    chains = _decay_chains(draft, draft.collection("IPVertexCollection", "IPVertex"))
    shared = jets_and_tracks(draft, "JetRPCollection", "Jets")
    shared |= {"vertices": chains.vertices, "primary_vertex": chains.primary_vertex}
    for entry in draft.of_type("VertexCharge"):
        if entry["jets"] == shared["jets"]:
            wanted = {**shared, "if": draft.controls.get("if"), kind: None}
            if any(entry.get(key) != value for key, value in wanted.items()):
                raise Unmappable(f"{entry['name']} already gives these jets their two charges")
            entry[kind] = {key: value for key, value in attachment.items() if value is not None}
            return
    draft.add("VertexCharge", **shared, **{kind: attachment})


def true_jet_flavour(draft: Draft) -> None:
    truth = draft.collection("MCParticleCollection", "MCParticle")
    angle = draft.parameters.number("MaximumAngle", 180)
    draft.add(
        "TrueJetFlavour",
        jets=jets_and_tracks(draft, "JetRPCollection", "Jets")["jets"],
        # The standard name also finds the skimmed truth of a DST.
        mc_particles="MCParticles" if truth == "MCParticle" else truth,
        max_angle=None if angle is None or angle >= 180 else math.radians(angle),
    )
    results = ("Flavour", "PDGCode", "HadronCharge", "PartonCharge")
    draft.parameters.ignore(*(f"TrueJet{result}Collection" for result in results))


def _decay_chains(draft: Draft, primary_vertex: str) -> DecayChains:
    name = draft.collection("DecayChainRPCollection", "DecayChains")
    if name not in draft.decay_chains:
        _remark_on_earlier_job(draft, name)
    return draft.decay_chains.get(name, DecayChains(name, primary_vertex))


def _remark_on_earlier_job(draft: Draft, name: str) -> None:
    draft.remark(
        f"no mapped processor makes {name}, and billfish keeps it in another form. "
        "Convert the chain's jobs together: billfish convert FIRST.xml SECOND.xml ..."
    )


def _attachment(given: Parameters, prefix: str, all_vertex_tracks: bool) -> dict[str, Any]:
    return {
        "all_vertex_tracks": given.flag(f"{prefix}AllSecondaryTracks", all_vertex_tracks),
        "min_fraction": given.number(f"{prefix}LoDCutmin", 0.18),
        "max_fraction": given.number(f"{prefix}LoDCutmax", 2.5),
        "max_miss": given.number(f"{prefix}CloseapproachCut", 1.0),
        "min_ip_chi2": 0,
    }


def _numbers(given: Parameters, table: dict[str, tuple[str, float]]) -> dict[str, float | None]:
    return {ours: given.number(key, default) for ours, (key, default) in table.items()}
