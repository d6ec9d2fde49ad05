"""LCFIPlus's variables, which are also ExtraInfo keys of the jets, and which forest takes which."""

PAYLOAD = "flavour-forests-chain"
#: The version of what the variables mean. Raise it when a definition changes.
CONTRACT = 1
#: The forests' outputs in order, with the TrueJetFlavour of each.
CLASSES = {"BTag": 5, "CTag": 4, "OTag": 1}

#: Vertices 1 and 2 are those of two tracks or more, by distance. All are 0 without their vertex.
VERTEX_VARIABLES = {
    "nvtx": "Secondary vertices of two tracks or more.",
    "nvtxall": "All secondary vertices, those of one track included.",
    "vtxlen1_jete": "Distance of vertex 1 from the IP over the jet energy, mm/GeV.",
    "vtxsig1_jete": "Significance of that distance over the jet energy, 1/GeV.",
    "vtxdirang1_jete": "Angle between its flight and its momentum times the jet energy, rad GeV.",
    "vtxmom1_jete": "Its momentum over the jet energy.",
    "vtxmass1": "Its mass, GeV.",
    "vtxmult1": "Its number of tracks.",
    "vtxlen2_jete": "As vtxlen1_jete, for vertex 2.",
    "vtxsig2_jete": "As vtxsig1_jete, for vertex 2.",
    "vtxdirang2_jete": "As vtxdirang1_jete, for vertex 2.",
    "vtxmom2_jete": "As vtxmom1_jete, for vertex 2.",
    "vtxmass2": "As vtxmass1, for vertex 2.",
    "vtxmult2": "As vtxmult1, for vertex 2.",
    "vtxlen12_jete": "As vtxlen1_jete, for the hop from vertex 1 to vertex 2.",
    "vtxsig12_jete": "As vtxsig1_jete, for that hop.",
    "vtxdirang12_jete": "As vtxdirang1_jete, for that hop and the momentum of vertex 2.",
    "vtxlen12all_jete": "As vtxlen12_jete, for the first two of all vertices.",
    "vtxmom_jete": "Summed momentum of the vertices of two tracks or more over the jet energy.",
    "vtxmass": "Their mass together, GeV.",
    "vtxmult": "Their number of tracks.",
    "vtxmasspc": "That mass, corrected for momentum missing across the flight of vertex 1, GeV.",
    "vtxmassall": "Mass of the tracks of all vertices, GeV.",
    "vtxprob": "1 - Π(1 - P) over the χ² probabilities P of the vertices of two tracks or more.",
    "1vtxprob": "χ² probability that the tracks of all vertices meet in one point.",
}

TRACK_VARIABLES = {
    "trk1d0sig": "Largest signed d0 significance of a track above 1 GeV; 0 if none.",
    "trk2d0sig": "The second largest; 0 if none.",
    "trk1z0sig": "Signed z0 significance of the first of those tracks.",
    "trk2z0sig": "The same for the second.",
    "trk1pt_jete": "Transverse momentum of the first over the jet energy.",
    "trk2pt_jete": "The same for the second.",
    "trkmass": "Mass of the tracks beyond 5σ with |d0| < 2 mm and |z0| < 3 mm, GeV.",
    "nmuon": "Identified muons beyond 5σ.",
    "nelectron": "Identified electrons beyond 5σ.",
}

#: These need the templates that the payload holds.
TEMPLATE_VARIABLES = {
    "jprobr2": "Chance that all tracks come from the IP, in rφ; -1 without tracks.",
    "jprobz2": "The same in z.",
    "jprobr25sigma": "As jprobr2, for the tracks within 5σ.",
    "jprobz25sigma": "As jprobz2, for the tracks within 5σ.",
    "d0bprob2": "1 - Π(1 - f) over tracks beyond 5σ, with f the share of b jets at their |d0|.",
    "d0cprob2": "The same with the share of c jets.",
    "d0qprob2": "The same with the share of light jets.",
    "z0bprob2": "As d0bprob2, in z.",
    "z0cprob2": "As d0cprob2, in z.",
    "z0qprob2": "As d0qprob2, in z.",
}

VARIABLES = VERTEX_VARIABLES | TRACK_VARIABLES | TEMPLATE_VARIABLES

_LEADING = ("trk1d0sig", "trk2d0sig", "trk1z0sig", "trk2z0sig", "trk1pt_jete", "trk2pt_jete")
_VERTEX = (
    *("jprobr2", "jprobz2", "vtxlen1_jete", "vtxsig1_jete", "vtxdirang1_jete", "vtxmom1_jete"),
    *("vtxmass1", "vtxmult1", "vtxmasspc", "vtxprob"),
)
_TRACKS = (
    *("d0bprob2", "d0cprob2", "d0qprob2", "z0bprob2", "z0cprob2", "z0qprob2"),
    *("nmuon", "nelectron", "trkmass"),
)
_SECOND_VERTEX = (
    *("vtxlen2_jete", "vtxsig2_jete", "vtxdirang2_jete", "vtxmom2_jete", "vtxmass2", "vtxmult2"),
    *("vtxlen12_jete", "vtxsig12_jete", "vtxdirang12_jete", "vtxmom_jete", "vtxmass", "vtxmult"),
)
#: The name and the features of each category's forest, in the order of `Category`.
FORESTS = {
    "c0": (*_LEADING, "jprobr25sigma", "jprobz25sigma", *_TRACKS),
    "c1": (*_LEADING, *_VERTEX, *_TRACKS),
    "c2": (*_LEADING, *_VERTEX, "1vtxprob", "vtxlen12all_jete", "vtxmassall"),
    "c3": (*_LEADING, *_VERTEX, *_SECOND_VERTEX, "1vtxprob"),
}
