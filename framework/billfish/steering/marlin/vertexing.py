"""LCFIVertex's IP fit, V0 veto and vertex finder. Defaults given here are the original's."""

import math

from billfish.steering.marlin.draft import OFF, CutCopy, DecayChains, Draft, Unmappable, numbered

#: The lower triangle of the covariance, mm².
_IP_ERROR = "2.5e-5 0 2.5e-5 0 0 4e-4"
_V0_WINDOWS = {
    22: ("photon_window", "MassRangePhoton", 0.005),
    310: ("kaon_window", "MassRangeKaon", 0.005),
    3122: ("lambda_window", "MassRangeLambda", 0.002),
}


def jets_and_tracks(draft: Draft, key: str, default: str) -> dict[str, str]:
    """The two inputs that stand for one collection of jets with their tracks cut."""
    name = draft.collection(key, default)
    copy = draft.cut_copies.get(name, CutCopy(name, None))
    return {"jets": copy.objects, "tracks": copy.tracks or "Tracks"}


def particles(draft: Draft, name: str) -> str:
    """The collection of that name. If it has been a subset of tracks so far, it is made now."""
    copy = draft.cut_copies.get(name)
    if copy is None or copy.of_jets:
        return name if copy is None else copy.objects
    selected = f"{copy.tracks}Particles"
    if not any(entry["selected"] == selected for entry in draft.of_type("Select")):
        cut = f"tracks[0].isInList('{copy.tracks}')"
        draft.add_always("Select", selected, collection=copy.objects, selected=selected, cut=cut)
    return selected


def collision_point(draft: Draft) -> str:
    """The fitted one, if the job has one by now."""
    fits = [entry for entry in draft.of_type("IPFit") if entry["fitter"] != "none"]
    return fits[-1]["primary_vertex"] if fits else _fixed_point(draft, None, None)


def ip_fitter(draft: Draft) -> None:
    name = draft.collection("InputRPCollection", "EventTracks")
    copy = draft.cut_copies.get(name)
    draft.add(
        "IPFit",
        tracks=copy.tracks if copy else _all_tracks(draft, name, f"{draft.source.name}Tracks"),
        primary_vertex=draft.collection("OutputVertexCollection", "IPVertex"),
        fitter="kalman",
        min_probability=draft.parameters.number("ProbabilityThreshold", 0.01),
    )
    for key in ("DefaultIPPosition", "DefaultIPError"):
        draft.parameters.leave_out(key, "without a fit, IPFit gives the origin and ip_fitted = 0")


def conversion_tagger(draft: Draft) -> None:
    given = draft.parameters
    if not (names := given.words("InputCollections")):
        raise Unmappable("it needs InputCollections; it cannot work on every collection")
    for key in ("CheatMode", "CheatEvenMore"):
        if given.flag(key, False):
            given.leave_out(key, "reconstruction never reads the truth")
    tagged = {abs(code) for code in given.integers("PdgToTag", "22 310 3122") or _V0_WINDOWS}
    windows = {}
    for code, (ours, key, default) in _V0_WINDOWS.items():
        window = given.number(key, default)
        windows[ours] = window if code in tagged else 0
    for name in names:
        source = particles(draft, draft.renamed(name))
        tracks = _all_tracks(draft, source, f"{name}V0Tracks")
        primary_vertex = _fixed_point(draft, None, None)
        draft.add(
            "V0Removal",
            tracks=tracks,
            primary_vertex=primary_vertex,
            remaining=f"V0Veto{name}Tracks",
            max_gap=given.number("DistCut", 1.0),
            min_distance=given.number("MinDistFromIP", 1.0),
            min_track_chi2=0,
            min_conversion_radius=0,
            max_pointing_angle=math.pi,
            **windows,
        )
        known_v0 = " or ".join(f"abs(PDG) == {code}" for code in sorted(tagged))
        draft.add(
            "Select",
            "Veto",
            collection=source,
            selected=draft.renamed(f"V0Veto{name}"),
            cut=f"not [tracks[0].extraInfo(V0Parent) > 0 or count(tracks) > 1 and [{known_v0}]]",
        )
        draft.remark(f"{name}Conv is not made; the tracks of V0s carry the ExtraInfo V0Parent")


def zvres(draft: Draft) -> None:
    given = draft.parameters
    primary_vertex = draft.collection("IPVertexCollection", "IPVertex")
    if given.flag("ManualIPVertex", True):
        position = given.numbers("ManualIPVertexPosition", 3)
        primary_vertex = _fixed_point(draft, position, _widths(draft, "ManualIPVertexError"))
    entry = draft.add(
        "ZVTOP",
        **jets_and_tracks(draft, "JetRPCollection", "Jets"),
        primary_vertex=primary_vertex,
        vertices=draft.collection("VertexCollection", "ZVRESVertices"),
        ip_weight=given.number("IPWeighting", 1.0),
        axis_weight_per_gev=given.number("JetWeightingEnergyScaling", 0.125),
        pair_chi2_cut=given.number("TwoTrackCut", 10.0),
        trim_chi2_cut=given.number("TrackTrimCut", 10.0),
        resolver_cut=given.number("ResolverCut", 0.6),
    )
    chains = draft.collection("DecayChainCollectionName", "ZVRESDecayChains")
    draft.decay_chains[chains] = DecayChains(entry["vertices"], primary_vertex)
    given.ignore("ManualIPVertex", "DecayChainRPTracksCollectionName")


def _all_tracks(draft: Draft, of_particles: str, selected: str) -> str:
    limits = {"max_d0": OFF, "max_z0": OFF}
    draft.add("TrackSelector", "Tracks", particles=of_particles, selected=selected, **limits)
    return selected


def _widths(draft: Draft, key: str) -> list[float] | None:
    if not (covariance := draft.parameters.numbers(key, 6, _IP_ERROR)):
        return None
    xx, yx, yy, zx, zy, zz = covariance
    if min(xx, yy, zz) <= 0:
        draft.parameters.leave_out(key, "a variance must be positive")
        return None
    if yx or zx or zy:
        draft.parameters.leave_out(key, "its diagonal is used, but not its correlations")
    return [round(math.sqrt(variance), 12) for variance in (xx, yy, zz)]


def _fixed_point(draft: Draft, position: list[float] | None, size: list[float] | None) -> str:
    """A primary vertex that is the same in every event."""
    beam_spot = {"position": position or [0.0, 0.0, 0.0], "size": size or [0.005, 0.005, 0.02]}
    made = {entry["primary_vertex"]: entry.get("beam_spot") for entry in draft.of_type("IPFit")}
    for name, other in made.items():
        if other == beam_spot:
            return name
    name = numbered("ManualIPVertex", made)
    draft.add_always("IPFit", "ManualIP", tracks="Tracks", primary_vertex=name, fitter="none")
    draft.entries[-1]["beam_spot"] = beam_spot
    draft.remark(
        f"as in Marlin, it starts from the fixed point {name}. "
        "Where the collision point moves, name a fitted primary_vertex instead"
    )
    return name
