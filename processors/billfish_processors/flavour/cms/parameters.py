"""Groups of parameters of the CMS taggers."""

import billfish as bf


class TrackCuts(bf.Parameters):
    """What a track of a jet must pass, beyond the cuts of its collection."""

    min_pt: float = bf.parameter(1.0, "Lowest transverse momentum, GeV.", ge=0)
    min_hits: int = bf.parameter(8, "Fewest hits in all, counted as (ndf + 5) / 2.", ge=0)
    max_axis_miss: float = bf.parameter(0.7, "It comes this close to the jet axis, mm.", gt=0)
    max_decay_length: float = bf.parameter(50.0, "It does so within this of the IP, mm.", gt=0)


class Cones(bf.Parameters):
    """The largest ΔR to the jet of what the taggers use."""

    tracks: float = bf.parameter(0.5, "For track counting and the combined vertex tag.", gt=0)
    probability: float = bf.parameter(0.3, "For those of these tracks in jet probability.", gt=0)
    vertices: float = bf.parameter(0.5, "For a vertex's line of flight.", gt=0)
    leptons: float = bf.parameter(0.4, "For soft muons and electrons.", gt=0)
