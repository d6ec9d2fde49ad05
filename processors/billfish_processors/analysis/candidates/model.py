"""The objects of a particle list."""

import numpy as np

import billfish as bf

MOMENTUM = ("px", "py", "pz", "energy")


class Candidate(bf.Particle):
    """A track or photon under a hypothesis, or a combination of other candidates."""

    __slots__ = ()
    source = bf.LinkToOne("For a track or photon: the particle that it was made from.", "Particle")
    vertex = bf.Column("Its fitted decay point, mm; NaN without a fit.", width=3)
    vertex_covariance = bf.Column("Covariance of that point, mm².", width=6)
    unflavoured = bf.Column("Its daughters do not tell it from its antiparticle.", np.bool_)
    forgiven = bf.Column("The bits of mcErrors that its decay string declares missing.", np.int64)


def blank_column(name: str, size: int) -> np.ndarray:
    """A new column of `Candidate` that holds its default."""
    field = Candidate.fields[name]
    assert isinstance(field, bf.Column)
    return np.full((size, *field.shape), np.nan if field.dtype.kind == "f" else 0, field.dtype)
