"""What the deep tagger takes and gives.

Each feature has a width: below that size it enters linearly, and above by its logarithm.
Lengths are in mm and momenta in GeV. The line runs from the IP to the jet's first vertex, or else
along its axis. The heavy system is the sum of the tracks, each weighted by its chance of being
from a b or c decay, and the charm system likewise for c decays.
"""

from billfish_processors.vertexing.decay_chain.names import CHAIN_INPUTS, ORIGINS, TRACK_FEATURES

#: The version of these definitions. Raise it when one changes.
CONTRACT = 1
PAYLOAD = "flavour-deep"
MODEL = "deep"

#: ExtraInfo of the tracks, in the order of ORIGINS.
ORIGIN_KEYS = {
    f"Origin{origin.title()}": f"The chance that the track's origin is: {origin}."
    for origin in ORIGINS
}

#: Measured as the decay-chain finder does, about the axis and about the line.
AXIS_FEATURES = (
    *("ip_chi2", "along_significance", "miss_significance", "along_impact", "miss_impact"),
    *("flight", "impact_error", "momentum", "energy_share", "pt_to_axis", "angle_to_axis", "dip"),
)
LINE_FEATURES = ("along_significance", "miss_significance", "flight", "pt_to_axis")
#: Each flag, and the PDG code of a particle or V0 that raises it.
IDENTITIES = {"electron": 11, "muon": 13, "kaon": 321, "proton": 2212}
V0_PARENTS = {"from_photon": 22, "from_kaon": 310, "from_lambda": 3122}

VERTEX_FEATURES = {
    "flight": 0.1,
    "size": 3.0,
    "mass": 1.0,
    "charge": 2.0,
    "rank": 2.0,
    "later_vertices": 2.0,
    "significance": 2.0,
    "flight_angle": 0.01,
    "radius": 5.0,
    "gap": 0.1,
    "chi2": 2.0,
    "energy_share": 0.3,
    "missing_pt": 0.2,
    "corrected_mass": 2.0,
}
#: A track carries these of its vertex.
SHARED_FEATURES = tuple(VERTEX_FEATURES)[:6]
#: Chances and flags need no logarithm.
_FLAT = 10.0

FEATURES = {
    "jets": {
        "energy": 1.0,
        "mass": 2.0,
        "dip": 1.0,
        "charged_share": _FLAT,
        "tracks": 3.0,
        "ip_error": 0.001,
        "line_angle": 0.01,
        **{f"{system}_{name}": 1.0 for system in ("heavy", "charm") for name in ("mass", "pt")},
        "heavy_share": 0.5,
        "heavy_corrected_mass": 2.0,
        **{f"{origin}_charge": 2.0 for origin in (*ORIGINS, "heavy", "soft", "hard")},
        **dict.fromkeys(CHAIN_INPUTS, 3.0),
    },
    "tracks": {
        **{name: TRACK_FEATURES[name] for name in AXIS_FEATURES},
        **{f"line_{name}": TRACK_FEATURES[name] for name in LINE_FEATURES},
        **{f"vertex_{name}": VERTEX_FEATURES[name] for name in SHARED_FEATURES},
        **dict.fromkeys((*ORIGINS, *IDENTITIES, *V0_PARENTS, "charge"), _FLAT),
        **{f"{origin}_charge": _FLAT for origin in ORIGINS[:-1]},
        "heavy_odds": 3.0,
        # Its energy in the rest frame of each system.
        "heavy_energy": 0.3,
        "charm_energy": 0.3,
        # Its momentum across the line, along that of the heavy system.
        "heavy_balance": 0.3,
    },
    "neutrals": {
        "momentum": 0.1,
        "energy_share": 0.1,
        "photon": _FLAT,
        **{f"pt_to_{name}": 0.3 for name in ("axis", "line")},
        **{f"angle_to_{name}": 0.01 for name in ("axis", "line")},
        "heavy_energy": 0.3,
        "charm_energy": 0.3,
        "heavy_balance": 0.3,
    },
    "vertices": VERTEX_FEATURES,
}
#: The groups that hold a list for each jet.
LISTS = tuple(FEATURES)[1:]

#: The classes, each with the key of its probability.
FLAVOURS = {"b": "BTag", "c": "CTag", "s": "STag", "light": "LightTag", "gluon": "GTag"}
QUARKS = tuple(FLAVOURS)[:-1]
#: The network's outputs: each class's probability, and for each quark the mean sign of its charge.
OUTPUTS = (*FLAVOURS, *(f"{quark}_charge" for quark in QUARKS))

TAGS = {
    "BTag": "The probability of a b quark.",
    "CTag": "The probability of a c quark.",
    "STag": "The probability of an s quark.",
    "LightTag": "The probability of a u or d quark.",
    "GTag": "The probability of a gluon. The five probabilities add up to 1.",
    "BCTag": "From 0 to 1: a c jet, against b jets alone.",
    "QuarkCharge": "From -1 to 1: the expected sign of the quark's electric charge (b is -1).",
    "BQuarkCharge": "The same if the jet is known to be a b jet.",
    "CQuarkCharge": "The same if the jet is known to be a c jet.",
}
