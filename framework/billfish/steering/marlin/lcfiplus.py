"""LcfiplusProcessor, which runs a list of algorithms. Defaults here are the original's."""

from collections.abc import Callable

from billfish.steering.marlin import chain_steps
from billfish.steering.marlin.draft import Draft, Entry, Unmappable

_ALGORITHMS = {"Durham": "durham", "Kt": "kt", "Valencia": "valencia"}
#: mm
_BEAM_SIZES = {"BeamSizeX": 639e-6, "BeamSizeY": 5.7e-6, "BeamSizeZ": 0.0913}
#: The narrowest beam that IPFit takes, mm.
_NARROWEST = 1e-6
#: BuildUpVertex needs no jets, and our finder does. These suit any number of partons.
_SEARCH_JETS = {"y_cut": 0.005, "min_jets": 2}
_FOR_THE_READER = (
    *("UseMCP", "MCPCollection", "MCPFORelation", "ReadSubdetectorEnergies", "TrackHitOrdering"),
    *("UpdateVertexRPDaughters", "PrintEventNumber", "IgnoreLackOfVertexRP", "MagneticField"),
)
_TRAINED_CUTS = "the cuts that billfish's networks were trained with stand in"
#: For the beginnings of parameters' names, why those that were not read have no counterpart.
_REPLACED = {
    "PrimaryVertexFinder.": "IPFit weighs outliers down in place of cutting them",
    "BuildUpVertex.": _TRAINED_CUTS,
    "JetVertexRefiner.": "the finder makes one-track vertices and merges vertices by itself",
    "JetClustering.": "jets are clustered without regard to vertices and muons",
    "FlavorTag.": "the weights of the globaltag, with their own variables, stand in",
    "MakeNtuple.": "the table has every variable and the true flavour",
    "TrainMVA.": "the recipe of billfish train stands in",
}


def lcfiplus(draft: Draft) -> None:
    given = draft.parameters
    if not (algorithms := given.words("Algorithms")):
        raise Unmappable("its Algorithms are not set")
    for algorithm in algorithms:
        try:
            if algorithm not in _STEPS:
                raise Unmappable("billfish has no counterpart")
            _STEPS[algorithm](draft)
        except Unmappable as reason:
            draft.notes.leave_out(
                draft.source.place, f"{draft.source.name}: {algorithm}: {reason}."
            )
    given.ignore(*_FOR_THE_READER, *_BEAM_SIZES, "PFOCollection", "PrimaryVertexCollectionName")
    for prefix, why in _REPLACED.items():
        given.leave_out_group(prefix, why)


def _particles(draft: Draft) -> str:
    return draft.collection("PFOCollection", "PandoraPFOs")


def _primary_vertex(draft: Draft, prefix: str = "") -> str:
    return draft.collection(f"{prefix}PrimaryVertexCollectionName", "PrimaryVertex")


def _primary_vertex_finder(draft: Draft) -> None:
    given, beam_spot = draft.parameters, None
    if given.flag("PrimaryVertexFinder.BeamspotConstraint", True):
        sizes = [given.number(key, default) or default for key, default in _BEAM_SIZES.items()]
        beam_spot = {"size": [max(size, _NARROWEST) for size in sizes]}
        draft.remark(
            f"as in LCFIPlus, the collision point is held to a beam spot of {sizes} mm at the "
            "origin. If yours lies elsewhere, give its position or remove beam_spot"
        )
    if given.flag("PrimaryVertexFinder.BeamspotSmearing", True) and beam_spot:
        draft.remark("the beam spot is not smeared at random")
    chain_steps.fit_collision_point(draft, _particles(draft), _primary_vertex(draft), beam_spot)


def _build_up_vertex(draft: Draft) -> None:
    name = draft.collection("BuildUpVertexCollectionName", "BuildUpVertex")
    tracks = chain_steps.jet_tracks(draft, _particles(draft), _primary_vertex(draft))
    jets = chain_steps.free_collection(draft, f"{name}Jets")
    finder = draft.add(
        "JetFinder", "_SearchJets", particles=_particles(draft), jets=jets, **_SEARCH_JETS
    )
    draft.without_jets[name] = [finder, chain_steps.find_vertices(draft, jets, name, tracks)]
    draft.remark(
        f"DecayChainFinder searches within jets. Unless a later step has its own, {name} comes "
        f"from {jets}, clustered for the purpose. It includes one-track vertices"
    )
    draft.parameters.leave_out(
        "BuildUpVertex.V0VertexCollectionName", "V0s are no vertices: their tracks get V0Parent"
    )


def _jet_clustering(draft: Draft) -> None:
    given = draft.parameters
    names = [draft.renamed(each) for each in given.words("JetClustering.OutputJetCollectionName")]
    counts = given.integers("JetClustering.NJetsRequested") or [0]
    cuts = given.all_numbers("JetClustering.YCut") or [0.0]
    stops = [(count, cut) for count in counts for cut in cuts]
    if len(names) < len(stops) or min(len(counts), len(cuts)) > 1:
        raise Unmappable("it needs an OutputJetCollectionName for each NJetsRequested or YCut")
    if any(count <= 0 and cut <= 0 for count, cut in stops):
        raise Unmappable("it needs a positive NJetsRequested or YCut")
    measure = _measure(draft)
    if "algorithm" in measure and max(cuts) > 0:
        raise Unmappable("a YCut carries over only for Durham, since ours is always relative")
    for name, (count, cut) in zip(names, stops, strict=False):
        stop = {"y_cut": cut, "min_jets": max(count, 1)} if cut > 0 else {"njets": count}
        draft.add("JetFinder", "_Jets", particles=_particles(draft), jets=name, **stop, **measure)
    given.ignore("JetClustering.InputVertexCollectionName", "JetClustering.PrimaryVertexCollection")


def _measure(draft: Draft) -> Entry:
    given = draft.parameters
    name = given.text("JetClustering.JetAlgorithm", "DurhamVertex")
    if (algorithm := _ALGORITHMS.get(name.removesuffix("Vertex"))) is None:
        raise Unmappable(f"JetFinder has no algorithm like {name}")
    if name.endswith("Vertex"):
        draft.remark(f"{name} becomes plain {algorithm}: vertices do not steer the clustering")
    beam_jets = bool(given.integer("JetClustering.UseBeamJets", 0))
    radius, alpha, beta, gamma = (
        given.number(f"JetClustering.{key}Parameter", 1.0)
        for key in ("R", "Alpha", "Beta", "Gamma")
    )
    measures: dict[str, Entry] = {
        "durham": {"alpha": alpha if beam_jets else None},
        "kt": {"algorithm": "kt", "radius": radius},
        "valencia": {"algorithm": "valencia", "radius": radius, "beta": beta, "gamma": gamma},
    }
    return measures[algorithm] | {"beam_jets": beam_jets or None}


def _jet_vertex_refiner(draft: Draft) -> None:
    jets = draft.collection("JetVertexRefiner.InputJetCollectionName", "VertexJets")
    refined = draft.collection("JetVertexRefiner.OutputJetCollectionName", "RefinedJets")
    vertices = draft.collection("JetVertexRefiner.OutputVertexCollectionName", "RefinedVertices")
    earlier = draft.collection("JetVertexRefiner.InputVertexCollectionName", "BuildUpVertex")
    draft.parameters.ignore("JetVertexRefiner.V0VertexCollectionName")
    for entry in draft.without_jets.pop(earlier, ()):
        draft.entries.remove(entry)
    draft.add("JetFinder", "_Refined", particles=_particles(draft), jets=refined, existing=jets)
    primary_vertex = _primary_vertex(draft, "JetVertexRefiner.")
    tracks = chain_steps.jet_tracks(draft, _particles(draft), primary_vertex)
    chain_steps.find_vertices(draft, refined, vertices, tracks)
    draft.remark(
        f"{vertices} is found anew in each jet, so {earlier} is neither read nor written. "
        f"{refined} holds the jets of {jets}, unchanged"
    )


def _searched_jets(draft: Draft) -> Entry:
    jets = draft.collection("FlavorTag.JetCollectionName", "VertexJets")
    return chain_steps.finder_of(draft, jets, _particles(draft), _primary_vertex(draft))


def _flavor_tag(draft: Draft) -> None:
    """It only measures; ReadMVA and MakeNtuple use what it found."""
    _searched_jets(draft)


def _read_mva(draft: Draft) -> None:
    tagger = chain_steps.tag(draft, _searched_jets(draft))
    draft.parameters.ignore("FlavorTag.PIDAlgo")
    draft.remark(
        f"{tagger['type']} gives BTag and CTag, as ExtraInfo and in LCIO as the ParticleID "
        "'billfish'. The scores are not LCFIPlus's, so choose your cuts again"
    )


def _make_ntuple(draft: Draft) -> None:
    inputs = chain_steps.inputs_of(_searched_jets(draft))
    draft.add("FlavourTagInputs", "_Inputs", **inputs)
    draft.add("TrueJetFlavour", "_Truth", jets=inputs["jets"])
    output = draft.parameters.text("MakeNtuple.OutputRootFileName", "flavtag.root")
    draft.settings.setdefault("output", f"{output.removesuffix('.root')}.root")
    draft.remark(
        "the ntuple becomes the table of the jets, with billfish's variables. Training needs "
        f"none, since it reads events: {chain_steps.training_command(draft)}"
    )


def _train_mva(draft: Draft) -> None:
    raise Unmappable(
        "training is a command of its own, which reads events with their truth and not ntuples: "
        + chain_steps.training_command(draft)
    )


_STEPS: dict[str, Callable[[Draft], None]] = {
    "PrimaryVertexFinder": _primary_vertex_finder,
    "BuildUpVertex": _build_up_vertex,
    "JetClustering": _jet_clustering,
    "JetVertexRefiner": _jet_vertex_refiner,
    "FlavorTag": _flavor_tag,
    "ReadMVA": _read_mva,
    "MakeNtuple": _make_ntuple,
    "TrainMVA": _train_mva,
}
