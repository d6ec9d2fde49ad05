"""What the assignment network takes and gives.

Each feature has a width: below that size it enters linearly, and above by its logarithm.
"""

#: The version of these definitions and of the network's wiring. Raise it when either changes.
CONTRACT = 1
PAYLOAD = "decay-chain-assignment"

#: Lengths are in mm and momenta in GeV. All is measured from the IP and the jet axis.
TRACK_FEATURES = {
    "ip_chi2": 1.0,
    # The offset from the IP that a decay on the axis explains, positive downstream, and the rest.
    "along_significance": 2.0,
    "miss_significance": 2.0,
    "along_impact": 0.03,
    "miss_impact": 0.03,
    "rphi_significance": 2.0,
    "z_significance": 2.0,
    # Where the track crosses the axis.
    "flight": 0.3,
    "flight_error": 0.01,
    "impact_error": 0.001,
    "ip_error": 0.001,
    "momentum": 0.1,
    "energy_share": 0.3,
    "pt_to_axis": 0.3,
    "angle_to_axis": 0.01,
    "dip": 1.0,
    "jet_energy": 1.0,
    "jet_tracks": 3.0,
    "charge": 1.0,
    # The same about the line from the IP to the jet's strongest grown pair; 0 if it has no pair.
    "line_along_significance": 2.0,
    "line_miss_significance": 2.0,
    "line_flight_share": 0.5,
    "line_pt": 0.3,
    "line_end_chi2": 2.0,
}

PAIR_FEATURES = {
    "chi2": 2.0,
    # How much χ² the tracks save by meeting here and not at the IP.
    "gain": 1.0,
    "flight": 0.05,
    "flight_error": 0.01,
    "radius": 5.0,
    "flight_angle": 0.01,
    "charge": 2.0,
    "mass": 0.5,
    "missing_pt": 0.2,
    "energy_share": 0.3,
    # How far the mass is from a K0S, and from a D0 if one track is a kaon.
    "off_kaon": 0.01,
    "off_charm": 0.02,
    # The same for the pair with all other tracks that fit its point better than the IP.
    "grown_tracks": 3.0,
    "grown_chi2": 3.0,
    "grown_gain": 1.0,
    "grown_flight": 0.05,
    "grown_flight_angle": 0.01,
    "grown_charge": 2.0,
    "grown_mass": 1.0,
    "grown_missing_pt": 0.2,
    "grown_energy_share": 0.3,
}

#: Where a track starts. A cascade is the c hadron or tau of a b decay; other is a V0 or material.
ORIGINS = ("primary", "bottom", "cascade", "charm", "other")
#: Which decay chain gave a jet tracks.
CHAINS = ("none", "charm", "bottom")

#: ExtraInfo of the jets.
CHAIN_INPUTS = {
    "ChainCharmOdds": "ln of the odds that a c hadron gave the jet tracks, against no decay chain.",
    "ChainBottomOdds": "The same for a b hadron's chain.",
    "ChainBottomTracks": "Expected number of tracks straight from a b hadron.",
    "ChainCascadeTracks": "Expected number from a c hadron or tau that a b hadron made.",
    "ChainCharmTracks": "Expected number from any other c hadron.",
    "ChainOtherTracks": "Expected number from V0s and material.",
}
