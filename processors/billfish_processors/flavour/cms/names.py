"""What the CMS taggers set on each jet."""

_LIFETIME = {
    "TrackCountingHighEff": "The second largest signed 3D significance; -100 without that track.",
    "TrackCountingHighPur": "The third largest; -100 without that track.",
    "SimpleSecondaryVertex": "ln(1 + S) of a vertex's 3D flight significance; -1 without one.",
    "SimpleSecondaryVertexHighPur": "The same for vertices of three tracks or more.",
}
_CALIBRATED = {
    "JetProbability": "-log10(P) / 4, with P the chance that the positive tracks are prompt.",
    "JetBProbability": "-(ln P of all tracks + ln P of the four least probable positive ones) / 4.",
    "CombinedSecondaryVertex": "From 0 to 1: the likelihood of b, against c and light jets.",
}


def _with_negatives(tags: dict[str, str]) -> dict[str, str]:
    return tags | {f"Negative{tag}": f"{tag} of what lies behind the IP." for tag in tags}


UNTRAINED_TAGS = _with_negatives(_LIFETIME) | {
    "SoftMuonPtRel": "The largest momentum of a muon across the jet, GeV; -1 without one.",
    "SoftElectronPtRel": "The same for electrons.",
    "VertexCategory": "0 with a secondary vertex, 1 with a pseudo-vertex, 2 with neither.",
}
TRAINED_TAGS = _with_negatives(_CALIBRATED) | {
    "CombinedSecondaryVertexNet": "From 0 to 1: a network on the same inputs.",
    "SoftMuon": "From 0 to 1: the best score of the jet's muons; -1 without one.",
    "SoftElectron": "The same for electrons.",
    "CombinedMVA": "From 0 to 1: the vertex, probability and lepton tags together.",
}
