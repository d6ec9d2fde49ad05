"""The FEI's payload, features and ExtraInfo."""

from typing import NamedTuple

from billfish_processors.analysis.decays.species import TRACK_SPECIES

PAYLOAD = "fei-hadronic"
#: Rises when a feature or the meaning of a model changes.
CONTRACT = 1

ID_KEYS = tuple(TRACK_SPECIES.values())
CLUSTER_KEYS = ("clusterReg", "clusterNHits", "clusterTiming", "clusterE9E25")

TRACK_FEATURES = (
    *(f"logit_{key}" for key in ID_KEYS),
    *("log_p", "log_pt", "cos_theta", "log_dr", "log_dz", "log_dr_significance"),
)
PHOTON_FEATURES = (
    *("is_forward", "is_backward", "log_hits", "log_timing", "e9_e25"),
    *("log_energy", "log_energy_cms", "cos_theta"),
)
#: The daughters that the pairs' masses are of.
PAIRS = ((0, 1), (0, 2), (1, 2), (1, 3), (2, 3))
COMPOSITE_FEATURES = (
    # The offset is dM, or deltaE for a B. Its pull is with the daughters at their nominal masses.
    *("log_product", "offset", "pull", "log_pull", "log_error", "log_daughters_chi2"),
    *("has_vertex", "log_vertex_chi2", "flight_significance", "log_flight", "log_miss_xy"),
    *("log_miss_z", "first_flight_significance"),
    *("p_cms", "log_p", "cos_decay_angle", "cos_theta_cms"),
    *("n_tracks", "n_photons", "first_n_tracks", "first_n_photons", "mass_share_of_others"),
    *(f"cos_helicity_{place}" for place in range(2)),
    *(f"mass_share_{first}{second}" for first, second in PAIRS),
    *(f"{kind}_{place}" for place in range(6) for kind in ("logit", "energy_share")),
)

KEYS = {
    "SignalProbability": "The chance that the candidate is right, in a BB̄ event.",
    "decayModeID": "Its channel's place in the channel list, from 0.",
    "chiProb": "The χ² probability of its vertex fit, or of a π0's mass fit; -1 without one.",
    "preCut_rank": "Its rank in its channel before the classifier, from 1.",
    "postCut_rank": "Its rank by SignalProbability among its event's of the same PDG code.",
}


class Rival(NamedTuple):
    """A sum of SignalProbability over the kept candidates of a particle, for each tag."""

    particle: str
    #: By the tracks and photons that they share with the tag: all theirs, some, or none.
    place: str
    #: Whether each counts with the product of its own and the tag's sign.
    signed: bool

    def __str__(self) -> str:
        kind = "flavour-signed sum" if self.signed else "sum"
        return f"The {kind} of SignalProbability over the {self.particle} {self.place} the tag."


RIVALS = {
    f"rival_{particle.replace('*', 'st').replace('+', 'p')}_{place}{'_signed' * signed}": Rival(
        particle, place, signed
    )
    for place, signed, particles in (
        ("within", False, ("pi0", "D*+", "D*0")),
        ("across", False, ("pi0", "K_S0", "D0", "D+", "D*+", "D*0")),
        ("across", True, ("D+", "D*+")),
        ("outside", False, ("D0", "D+", "D*+")),
        ("outside", True, ("D0",)),
    )
    for particle in particles
}
TAG_KEYS = KEYS | {key: str(rival) for key, rival in RIVALS.items()}
