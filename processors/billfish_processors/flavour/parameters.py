"""Groups of parameters of the flavour tag and the vertex charge."""

from typing import Annotated

import pydantic

import billfish as bf

Positive = Annotated[float, pydantic.Field(gt=0, allow_inf_nan=False)]
Share = Annotated[float, pydantic.Field(ge=0, allow_inf_nan=False)]
#: p0 to p4 of g(S) = erfc(S / (√2 p0)) + p1 exp(-p2 S) + p3 exp(-p4 S).
Resolution = tuple[Positive, Share, Positive, Share, Positive]


class Attachment(bf.Parameters):
    """Which tracks join the axis from the IP to a jet's outermost vertex, at distance D."""

    all_vertex_tracks: bool = bf.parameter(False, "Every track of a secondary vertex does.")
    min_fraction: float = bf.parameter(0.18, "A track's closest approach lies beyond this times D.")
    max_fraction: float = bf.parameter(2.5, "It lies before this times D.")
    max_miss: float = bf.parameter(1.0, "It misses the axis by less than this, mm.", gt=0)
    min_ip_chi2: float = bf.parameter(0.0, "It misses the IP by at least this χ².", ge=0)


class JointProbability(bf.Parameters):
    """The chance that all of a jet's tracks come from the IP."""

    resolution_rphi: Resolution = bf.parameter(
        (1.01313412, 0.0246350896, 0.102197811, 0.0411203019, 0.0157710761),
        "The tail of prompt tracks' significance S in rφ: p0 to p4 of "
        "erfc(S / (√2 p0)) + p1 exp(-p2 S) + p3 exp(-p4 S).",
    )
    resolution_z: Resolution = bf.parameter(
        (1.01629865, 0.0271386635, 0.0948112309, 0.0410759225, 0.0148685882), "The same in z."
    )
    max_impact: float = bf.parameter(5.0, "Largest impact parameter in rφ and in z, mm.", gt=0)
    max_significance: float = bf.parameter(200.0, "Largest significance.", ge=1)


class LeadingTracks(bf.Parameters):
    """Which tracks may be one of the two most significant."""

    layers: int | None = bf.parameter(
        None, "Vertex-detector hits of a fully measured track; the input's card's, or 5.", ge=0
    )
    min_momentum: float = bf.parameter(1.0, "Lowest momentum of such a track, GeV.", ge=0)
    min_momentum_one_missing: float = bf.parameter(2.0, "The same with one hit fewer, GeV.", ge=0)
    veto_significance: float = bf.parameter(3.0, "V0 veto: lowest rφ significance of both tracks.")
    veto_chi2: float = bf.parameter(6.63, "V0 veto: largest χ² of the pair's vertex.", ge=0)
    veto_radius: float = bf.parameter(20.0, "V0 veto: largest radius of that vertex, mm.", ge=0)
    veto_photon_mass: float = bf.parameter(0.02, "V0 veto: largest ee mass, GeV.", ge=0)
    veto_min_kaon_mass: float = bf.parameter(0.475, "V0 veto: lowest ππ mass, GeV.", ge=0)
    veto_max_kaon_mass: float = bf.parameter(0.525, "V0 veto: largest ππ mass, GeV.", ge=0)


class CorrectedMass(bf.Parameters):
    """The vertex mass M, corrected for the momentum pT that is missing across the flight line."""

    sigmas: float = bf.parameter(2.0, "The vertex may move this far to lessen pT.", ge=0)
    max_factor: float = bf.parameter(2.0, "The result is at most this times M.", ge=1)
    max_pt_ratio: float = bf.parameter(3.0, "The result is 0 if pT exceeds this times M².", gt=0)
    square_pt: bool = bf.parameter(
        True, "Compare pT² with that limit. LCFIVertex compares pT, in mismatched units."
    )


class VertexProbability(bf.Parameters):
    """The χ² probability that all attached tracks meet in one point."""

    min_tracks: int = bf.parameter(2, "It is 0 with fewer tracks.", ge=2)
    max_chi2: float = bf.parameter(20.0, "It is 0 if χ² exceeds this times √ndf.", gt=0)
