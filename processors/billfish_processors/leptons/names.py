"""The ExtraInfo of electron candidates. Those of shower shapes are in the kernel's order."""

POSITION = {
    "ClusterEta": "η of the cluster's barycentre in the middle layer.",
    "ClusterPhi": "Azimuth of that barycentre.",
}
SHAPES = {
    "HadronicLeakage": "Energy in the first hadronic layer over the cluster's.",
    "E237OverE277": "Middle-layer energy in 3 × 7 cells over that in 7 × 7.",
    "MiddleWidth": "RMS of η in 3 × 5 middle cells, corrected for the place of impact.",
    "StripFraction": "The strips' share of the cluster's energy.",
    "StripDeltaE": "The second maximum in the strips less the valley before it, GeV.",
    "StripEmax2": "That second maximum over 1 + 0.009 ET, GeV.",
    "StripTotalWidth": "RMS distance from the hottest strip within ±20, in strips.",
    "StripCoreWidth": "The same within ±1.",
    "Fside": "Energy within ±3 strips over that within ±1, less 1.",
}
MATCH = {
    "DeltaEta": "|Δη| between the track and the barycentre in the strips.",
    "DeltaPhi": "Δφ from the track to the cluster, positive where bremsstrahlung takes it.",
}
TRACK = {
    "EOverP": "The cluster's energy over the track's momentum.",
    "TrackEta": "|η| of the track.",
    "D0": "|d0| of the track, mm.",
    "HighThresholdFraction": "The share of its TRT hits that are above the high threshold.",
}
ISOLATION = {
    "CaloIsolation": "ET in the ring about the cluster over the ET inside the ring.",
    "TracksInCone": "The number of other tracks in the cone.",
    "TrackPtInCone": "Their summed pT, GeV.",
}
