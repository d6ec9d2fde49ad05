"""Jobs that between them run every registered processor on events that suit it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Job:
    #: The sample that it reads, or that its generator makes.
    sample: str
    steering: list[dict[str, Any]]
    #: The types that it is there to time. A processor's row comes from its last step of that type.
    timed: list[str]
    events: int | None = None
    overrides: dict[str, Any] = field(default_factory=dict)
    globaltags: list[str] = field(default_factory=list)
    generates: bool = False


def job(sample: str, steps: list[str | dict[str, Any]], timed: str, **more: Any) -> Job:
    """`steps` are shipped steerings in lower case, and processors' types or whole entries."""
    entries = [
        step if isinstance(step, dict) else {"include" if step.islower() else "type": step}
        for step in steps
    ]
    return Job(sample, entries, timed.split(), **more)


_CHAIN = "IsolatedParticles JetFinder TrackSelector IPFit V0Removal TrueJetFlavour ZVTOP"
_AXIS = {"variable": "E", "low": 0, "high": 50}
_GENERIC = [
    {"type": "Select", "collection": "Particles", "selected": "Hard", "cut": "E > 1 and pt > 0.5"},
    {"type": "Rank", "collection": "Particles", "by": "E"},
    {"type": "Ntuple", "collection": "Particles", "columns": ["E", "pt", "charge"]},
    {"type": "Histogram", "collection": "Particles", "x": _AXIS},
    {"type": "Filter", "cut": "countInList(Particles, E > 5) >= 2"},
]
_D_MODES = ["D0:raw -> K-:good pi+", "D0:raw -> K-:good pi+ pi0", "D0:raw -> K-:good pi+ pi+ pi-"]
_DECAYS = [
    "BeamParameters",
    {"type": "FillParticleList", "name": "Pions", "decayString": "pi+"},
    {"type": "FillParticleList", "name": "Photons", "decayString": "gamma", "cut": "E > 0.05"},
    {"type": "FillParticleList", "name": "Kaons", "decayString": "K+:good", "cut": "kaonID > 0.3"},
    {
        "type": "ReconstructDecay",
        "name": "Pi0",
        "decayString": "pi0:raw -> gamma gamma",
        "cut": "0.11 < M < 0.16",
    },
    {"type": "MassFit", "list_name": "pi0:raw", "fitted": "pi0"},
    {"type": "ReconstructDecay", "name": "D0", "decayString": _D_MODES, "cut": "1.8 < M < 1.93"},
    {"type": "VertexFit", "list_name": "D0:raw", "fitted": "D0:fit"},
]
_PARTICLE_NET = {"type": "ParticleNetTag", "weights": "particles", "outputs": ["mc_b"]}

JOBS = [
    job(
        "Z",
        ["flavour-tag", {"type": "WorkingPoints", "points": "working-points-zvres"}],
        f"{_CHAIN} FlavourTag VertexCharge WorkingPoints",
    ),
    job("tt̄", ["flavour-tag"], "JetFinder IPFit ZVTOP FlavourTag", overrides={"Jets.njets": 6}),
    job("Z", ["find-vertices-zvmst", "TrackAssignment"], "ZVMST TrackAssignment"),
    job("Z", ["flavour-tag-zvkin"], "ZVKIN ChargeDipole"),
    job("Z", ["find-vertices-cheater"], "VertexCheater"),
    job("Z", ["flavour-tag-bdt"], "DecayChainFinder BoostedTreeTag"),
    job("Z", ["flavour-tag-deep"], "TrackOriginFinder FlavourTagInputs DeepTag TrueParton"),
    job(
        "Z",
        ["cms-taggers", "CmsUntrainedTaggers", "AdaptiveVertexReconstructor"],
        "AdaptiveVertexFinder CmsTaggers CmsUntrainedTaggers AdaptiveVertexReconstructor",
    ),
    job("pp", ["cms-taggers-pp"], "JetFinder TrueConeFlavour"),
    job("Z", ["prepare-jets", _PARTICLE_NET], "ParticleNetTag", events=20, globaltags=["imported"]),
    job("Z", _GENERIC, "Select Rank Ntuple Histogram Filter"),
    job(
        "BB̄",
        _DECAYS,
        "BeamParameters FillParticleList ReconstructDecay MassFit VertexFit",
        globaltags=["belle2"],
    ),
    job(
        "BB̄",
        ["mode-selector"],
        "FEI MatchMCTruth Merge RestOfEvent ContinuumSuppression EventShape DstarVeto TagContext "
        "TrueCategory ModeSelector",
    ),
    job(
        "electrons",
        ["electron-id"],
        "ElectronBuilder ElectronIsolation MuonVeto ElectronTruth IsEM MVA",
    ),
    job("Z", ["simulate-z"], "EventGenerator DetectorSimulation", events=1000, generates=True),
    job(
        "Υ(4S), qq̄",
        ["simulate-upsilon", "ThinIncomplete"],
        "UpsilonGenerator DetectorSimulation ThinIncomplete",
        events=2000,
        generates=True,
    ),
    job(
        "electrons",
        ["simulate-electrons"],
        "ProtonGenerator LayeredDetector",
        events=300,
        generates=True,
    ),
]
