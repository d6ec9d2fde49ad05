"""Which member of an EDM4hep type holds which field of ours, for the reader and the writer."""

from dataclasses import dataclass

#: In a vertex's type, from version 0.99 on.
PRIMARY_BIT, SECONDARY_BIT = 1 << 1, 1 << 2
#: The results of this identification algorithm are ExtraInfo under their own names.
OWN_ALGORITHM = "billfish"


@dataclass(frozen=True)
class Member:
    #: Its names in different versions.
    names: tuple[str, ...]
    #: The components that make a wide column, or else the length of an array.
    parts: str = ""
    width: int | None = None


def _each(**members: str | Member) -> dict[str, Member]:
    return {k: Member(tuple(m.split())) if isinstance(m, str) else m for k, m in members.items()}


def _point(name: str) -> Member:
    return Member((name,), "xyz")


def _matrix(name: str, width: int) -> Member:
    return Member((name, f"{name}.values"), width=width)


_MOVING = _each(px="momentum.x", py="momentum.y", pz="momentum.z", charge="charge", mass="mass")
_POSITION = _each(x="position.x", y="position.y", z="position.z")

COLUMNS = {
    "ReconstructedParticle": _MOVING
    | _each(
        pdg="PDG type",
        energy="energy",
        reference_point=_point("referencePoint"),
        pid_goodness="goodnessOfPID",
        covariance=_matrix("covMatrix", 10),
    ),
    "MCParticle": _MOVING
    | _each(
        pdg="PDG",
        generator_status="generatorStatus",
        simulator_status="simulatorStatus",
        time="time",
        vertex=_point("vertex"),
        endpoint=_point("endpoint"),
        endpoint_momentum=_point("momentumAtEndpoint"),
        spin=_point("spin"),
        colour_flow=Member(("colorFlow",), "ab"),
    ),
    "Track": _each(
        type_code="type",
        chi2="chi2",
        ndf="ndf",
        holes="Nholes",
        dedx="dEdx",
        dedx_error="dEdxError",
        innermost_radius="radiusOfInnermostHit",
    ),
    "TrackState": _each(
        location="location",
        d0="D0",
        phi="phi",
        omega="omega",
        z0="Z0",
        tan_lambda="tanLambda",
        reference_point=_point("referencePoint"),
        # Six more follow for the time, from version 0.5 on.
        covariance=_matrix("covMatrix", 15),
    ),
    "Cluster": _POSITION
    | _each(
        type_code="type",
        energy="energy",
        energy_error="energyError",
        position_covariance=_matrix("positionError", 6),
        axis_theta="iTheta",
        axis_phi="iPhi phi",
        axis_covariance=_point("directionError"),
    ),
    "Vertex": _POSITION
    | _each(
        chi2="chi2",
        ndf="ndf",
        probability="probability",
        covariance=_matrix("covMatrix", 6),
        algorithm="algorithmType",
    ),
    "ParticleID": _each(
        type_code="type", pdg="PDG", algorithm="algorithmType", likelihood="likelihood"
    ),
    "Link": _each(weight="weight"),
}
LISTS = {
    "Track": {
        "subdetector_hits": "subdetectorHitNumbers",
        "subdetector_holes": "subdetectorHoleNumbers",
    },
    "Cluster": {"shape": "shapeParameters", "subdetector_energies": "subdetectorEnergies"},
    "Vertex": {"parameters": "parameters"},
    "ParticleID": {"parameters": "parameters"},
}
LINKS = {
    "ReconstructedParticle": {
        "tracks": "tracks",
        "clusters": "clusters",
        "daughters": "particles",
        "start_vertex": "startVertex",
        "particle_ids": "particleIDs",
        "particle_id_used": "particleIDUsed",
    },
    "MCParticle": {"parents": "parents", "daughters": "daughters"},
    "Track": {"segments": "tracks"},
    "Cluster": {"clusters": "clusters", "particle_ids": "particleIDs"},
    "Vertex": {"particle": "associatedParticle"},
    "Link": {"source": "from", "target": "to"},
}
