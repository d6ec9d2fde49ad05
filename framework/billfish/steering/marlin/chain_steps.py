"""The steps of flavour-tag-deep and its kin, added once each as LCFIPlus's algorithms need them."""

from typing import NamedTuple

from billfish.steering.marlin.draft import Draft, Entry, numbered

FINDERS = ("DecayChainFinder", "TrackOriginFinder")
_WRITTEN = ("selected", "remaining", "primary_vertex", "vertices", "jets")


class Tagger(NamedTuple):
    type: str
    #: Its payload, and the recipe that trains it.
    weights: str


TAGGERS = {
    "deep": Tagger("DeepTag", "flavour-deep"),
    "bdt": Tagger("BoostedTreeTag", "flavour-forests-chain"),
    "nets": Tagger("FlavourTag", "flavour-nets-chain"),
}


def free_collection(draft: Draft, name: str) -> str:
    taken = {entry[key] for entry in draft.entries for key in _WRITTEN if key in entry}
    return numbered(name, taken | draft.marlin_names)


def fit_collision_point(draft: Draft, particles: str, name: str, beam_spot: Entry | None) -> None:
    tracks = _selected_tracks(draft, particles)
    draft.add("IPFit", "_IP", tracks=tracks, primary_vertex=name, beam_spot=beam_spot)


def jet_tracks(draft: Draft, particles: str, primary_vertex: str) -> Entry:
    """The `tracks` without V0s and the `primary_vertex`, which is fitted if no step has done so."""
    tracks = _selected_tracks(draft, particles)
    if not _earlier(draft, "IPFit", primary_vertex=primary_vertex):
        stored, fit = primary_vertex, _earlier(draft, "IPFit", tracks=tracks)
        primary_vertex = fit["primary_vertex"] if fit else free_collection(draft, "FittedIP")
        if not fit:
            fit_collision_point(draft, particles, primary_vertex, None)
        draft.remark(
            f"no mapped processor makes {stored}, so the collision point is {primary_vertex}, "
            "fitted here. For its beam spot, convert the vertexing job together with this one"
        )
    inputs = {"tracks": tracks, "primary_vertex": primary_vertex}
    removal = _earlier(draft, "V0Removal", **inputs) or draft.add(
        "V0Removal", "_V0s", **inputs, remaining=free_collection(draft, "V0FreeTracks")
    )
    return inputs | {"tracks": removal["remaining"]}


def find_vertices(draft: Draft, jets: str, vertices: str, tracks: Entry) -> Entry:
    return draft.add(FINDERS[0], "_Vertices", jets=jets, **tracks, vertices=vertices)


def finder_of(draft: Draft, jets: str, particles: str, primary_vertex: str) -> Entry:
    """It must be the latest, since the deep tagger reads what that one set on the tracks."""
    for latest in draft.of_type(*FINDERS)[-1:]:
        if latest["jets"] == jets and _runs_here(draft, latest):
            return latest
    vertices = free_collection(draft, f"{jets}Vertices")
    return find_vertices(draft, jets, vertices, jet_tracks(draft, particles, primary_vertex))


def inputs_of(finder: Entry) -> Entry:
    return {key: finder[key] for key in ("jets", "tracks", "vertices", "primary_vertex")}


def tag(draft: Draft, finder: Entry) -> Entry:
    tagger, inputs = TAGGERS[draft.tagger], inputs_of(finder)
    own = inputs | {"weights": tagger.weights}
    if tagger.type == "DeepTag":
        finder["type"], own["tracks"] = FINDERS[1], "Tracks"
    entry = draft.add(tagger.type, "_Tag", **own)
    draft.add("VertexCharge", "_Charge", **inputs)
    return entry


def training_command(draft: Draft) -> str:
    return f"billfish train {TAGGERS[draft.tagger].weights} -i EVENTS.slcio --globaltag MINE"


def _selected_tracks(draft: Draft, particles: str) -> str:
    same = {"particles": particles, "min_hits": {}}
    entry = _earlier(draft, "TrackSelector", **same) or draft.add(
        "TrackSelector", "_Tracks", **same, selected=free_collection(draft, "SelectedTracks")
    )
    return entry["selected"]


def _earlier(draft: Draft, type: str, **parameters: object) -> Entry | None:
    """An entry with these parameters that runs whenever the processor in hand does."""
    for entry in draft.of_type(type):
        if _runs_here(draft, entry) and all(entry.get(k) == v for k, v in parameters.items()):
            return entry
    return None


def _runs_here(draft: Draft, entry: Entry) -> bool:
    return entry.get("if") in (None, draft.controls.get("if"))
