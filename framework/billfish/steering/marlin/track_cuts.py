"""RPCutProcessor, which becomes a TrackSelector. Defaults given here are the original's."""

import math
from dataclasses import dataclass
from typing import Any

from billfish.steering.marlin.draft import OFF, CutCopy, Draft, numbered
from billfish.steering.marlin.parameters import Parameters
from billfish.steering.marlin.vertexing import collision_point, particles

_DETECTORS = {"VTX": "vertex", "VXD": "vertex", "FTD": "forward", "TPC": "tracker"}
#: More hits than any track has.
_NEVER = 9999


@dataclass(frozen=True)
class _Cut:
    """Marlin's three parameters are such as b1_D0Enable, b2_D0CutLowerThan and b3_D0CutValue."""

    letter: str
    word: str
    default: float
    #: TrackSelector's parameter, and the variable for a cut that runs the other way.
    parameter: str
    variable: str

    @property
    def is_minimum(self) -> bool:
        return self.parameter.startswith("min")

    @property
    def is_variance(self) -> bool:
        return self.word.endswith("Err")


_CUTS = (
    _Cut("a", "Chi2OverDOF", 10.0, "max_chi2_per_ndf", "chi2 / ndf"),
    _Cut("b", "D0", 20.0, "max_d0", "abs(d0)"),
    _Cut("c", "D0Err", 0.25, "max_d0_error", "d0Err"),
    _Cut("d", "Z0", 20.0, "max_z0", "abs(z0)"),
    _Cut("e", "Z0Err", 0.25, "max_z0_error", "z0Err"),
    _Cut("f", "PT", 0.1, "min_pt", "pt"),
)


def rp_cut(draft: Draft) -> None:
    given = draft.parameters
    source = draft.collection("InputRCPCollection", "Jets")
    result = draft.collection("OutputRCPCollection", "CutJets")
    result = result if given.flag("WriteNewCollection", True) else source
    of_jets = given.flag("SubParticleLists", True)
    before = draft.cut_copies.get(source, CutCopy(source, None))
    holders = _constituents(draft, source) if of_jets else source
    limits, others = _limits(given)
    taken = {entry["selected"] for entry in draft.of_type("TrackSelector")}
    tracks = numbered(f"{result}Tracks", taken)
    draft.add(
        "TrackSelector",
        tracks=before.tracks or "Tracks",
        particles=OFF if before.tracks else holders,
        selected=tracks,
        **limits,
        min_hits=_hit_rule(given) if given.flag("g1_DetectorHitsEnable", False) else None,
    )
    if others:
        cut, selected = " and ".join(others), f"{tracks}Cut"
        draft.add("Select", "Cut", collection=tracks, selected=selected, cut=cut)
        tracks = selected
    tracks = _without_truth_cuts(draft, tracks)
    # Tracks with bad parameters are always left out.
    given.ignore(*(f"{letter}{n}_" for letter in "abcdefghi" for n in range(1, 9)))
    draft.cut_copies[result] = CutCopy(before.objects, tracks, of_jets)


def _constituents(draft: Draft, jets: str) -> str:
    finders = [entry for entry in draft.of_type("JetFinder") if entry["jets"] == jets]
    return particles(draft, finders[-1]["particles"]) if finders else "Particles"


def _limits(given: Parameters) -> tuple[dict[str, Any], list[str]]:
    """TrackSelector's parameters, and the cuts that it has no parameter for."""
    limits: dict[str, Any] = {"max_d0": OFF, "max_z0": OFF}
    others = []
    for cut in _CUTS:
        if not given.flag(f"{cut.letter}1_{cut.word}Enable", False):
            continue
        value = given.number(f"{cut.letter}3_{cut.word}CutValue", cut.default)
        if value is not None and cut.is_variance:
            value = math.sqrt(max(value, 0))
        is_minimum = given.flag(f"{cut.letter}2_{cut.word}CutLowerThan", cut.is_minimum)
        if value is None or (is_minimum == cut.is_minimum and value > 0):
            limits[cut.parameter] = value
        else:
            others.append(f"{cut.variable} {'>=' if is_minimum else '<='} {value}")
    return limits, others


def _hit_rule(given: Parameters) -> dict[str, int] | None:
    """Enough hits in any one detector, which is what the two regions usually come to."""
    boundary = given.words("g3_DetectorHitsBoundaryDetectorNames", "TPC FTD")
    inner = given.words("g5_DetectorHitsRegion1DetectorNames", "VTX")
    hits = [
        *(given.integers("g4_DetectorHitsBoundaryCuts", "20 3") or []),
        *(given.integers("g6_DetectorHitsRegion1Cuts", "3") or []),
    ]
    names = [*boundary, *inner]
    is_simple = len(inner) == 1 and not any(given.integers("g8_DetectorHitsRegion2Cuts") or [])
    if not (is_simple and len(names) == len(hits) and set(names) <= set(_DETECTORS)):
        given.leave_out("g1_DetectorHitsEnable", "write this rule as a cut of a Select")
        return None
    rule = dict.fromkeys(_DETECTORS.values(), _NEVER)
    for name, count in zip(names, hits, strict=True):
        rule[_DETECTORS[name]] = min(rule[_DETECTORS[name]], count)
    return rule


def _without_truth_cuts(draft: Draft, tracks: str) -> str:
    """V0Removal stands in for the cuts that took V0s and conversions out by their truth."""
    given = draft.parameters
    keys = [key for key in ("h1_MCPIDEnable", "j1_MCVertexCut") if given.flag(key, False)]
    for key in keys:
        given.leave_out(key, "reconstruction never reads the truth, so V0Removal stands in")
    if not keys:
        return tracks
    primary_vertex, remaining = collision_point(draft), f"V0Free{tracks}"
    draft.add("V0Removal", "V0s", tracks=tracks, primary_vertex=primary_vertex, remaining=remaining)
    return remaining
