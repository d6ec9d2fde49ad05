"""The standard object types. Units are mm, GeV, ns and radians.

A covariance is the lower triangle by rows: element (i, j <= i) sits at i (i + 1) / 2 + j.
"""

from typing import TYPE_CHECKING

import numpy as np

from billfish.store.record import Column, Derived, LinkToMany, LinkToOne, ListColumn, Record

if TYPE_CHECKING:
    from billfish.store.collection import Collection

#: pT in GeV is this times the field in tesla over the curvature in 1/mm.
GEV_PER_TESLA_MM = 2.99792458e-4


def _cos_theta(moving: "Collection") -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return moving["pz"] / moving["p"]


class Moving(Record):
    """What reconstructed and true particles share."""

    __slots__ = ()
    pdg = Column("PDG code, or 0 if unknown.", np.int64)
    px = Column("Momentum along x, GeV.")
    py = Column("Momentum along y, GeV.")
    pz = Column("Momentum along z, GeV.")
    energy = Column("Energy, GeV.")
    charge = Column("Electric charge, in units of e.")
    mass = Column("Mass, GeV.")
    pt = Derived("Transverse momentum, GeV.", lambda c: np.hypot(c["px"], c["py"]))
    p = Derived("Momentum, GeV.", lambda c: np.hypot(c["pt"], c["pz"]))
    phi = Derived("Azimuth of the momentum.", lambda c: np.arctan2(c["py"], c["px"]))
    theta = Derived("Polar angle of the momentum.", lambda c: np.arctan2(c["pt"], c["pz"]))
    cos_theta = Derived("Cosine of the polar angle.", _cos_theta)


class Particle(Moving):
    """A reconstructed particle, or a composite of others such as a jet."""

    __slots__ = ()
    covariance = Column("Covariance of px, py, pz and energy.", width=10)
    reference_point = Column("Where the momentum is given, mm.", width=3)
    tracks = LinkToMany("Its tracks.", "Track")
    clusters = LinkToMany("Its calorimeter clusters.", "Cluster")
    daughters = LinkToMany("The particles it is made of.", "Particle")
    start_vertex = LinkToOne("Where it was produced.", "Vertex")
    particle_ids = LinkToMany("What each identification algorithm made of it.", "ParticleID")
    particle_id_used = LinkToOne("The identification that its mass comes from.", "ParticleID")
    pid_goodness = Column("How sure that identification is, from 0 to 1.")


class ParticleID(Record):
    """One algorithm's verdict on a particle or cluster."""

    __slots__ = ()
    likelihood = Column("Likelihood of the hypothesis.")
    pdg = Column("PDG code of the hypothesis.", np.int64)
    algorithm = Column("The algorithm, as numbered in PIDAlgorithmTypeID.", np.int64)
    type_code = Column("A code whose meaning is the algorithm's own.", np.int64)
    parameters = ListColumn("The algorithm's further results.")


class MCParticle(Moving):
    """A true particle."""

    __slots__ = ()
    generator_status = Column("1 stable, 2 decayed, 0 made in the detector.", np.int64)
    simulator_status = Column("LCIO's simulator status bits.", np.int64)
    vertex = Column("Production point, mm.", width=3)
    time = Column("Production time, ns.")
    endpoint = Column("Where it decayed or stopped, mm; NaN if unknown.", width=3)
    endpoint_momentum = Column("Momentum at the end point, GeV; NaN if unknown.", width=3)
    spin = Column("Spin vector, as the generator gives it.", width=3)
    colour_flow = Column("Colour and anticolour lines.", np.int64, width=2)
    parents = LinkToMany("The particles it came from.", "MCParticle")
    daughters = LinkToMany("The particles it produced.", "MCParticle")


class Helix(Record):
    """An LCIO helix, given at its closest approach in xy to the reference point."""

    __slots__ = ()
    d0 = Column("Signed transverse impact parameter, mm.")
    phi = Column("Azimuth of the momentum at the closest approach.")
    omega = Column("Curvature, 1/mm, with the sign of charge times field.")
    z0 = Column("z at the closest approach, mm.")
    tan_lambda = Column("pz / pT.")
    covariance = Column("Covariance of d0, phi, omega, z0 and tan_lambda.", width=15)
    reference_point = Column("The point that d0 and z0 are measured from, mm.", width=3)


class TrackState(Helix):
    """A track's helix at one place along it."""

    __slots__ = ()
    location = Column("0 other, 1 IP, 2 first hit, 3 last hit, 4 calorimeter, 5 vertex.", np.int64)


class Track(Helix):
    """A fitted track. Its own helix is the one at the interaction point."""

    __slots__ = ()
    chi2 = Column("χ² of the track fit.")
    ndf = Column("Degrees of freedom of the track fit.", np.int64)
    vertex_hits = Column("Hits in the vertex detector; -1 if the file does not say.", np.int64)
    forward_hits = Column("Hits in the forward discs; -1 if the file does not say.", np.int64)
    tracker_hits = Column("Hits in the main tracker; -1 if the file does not say.", np.int64)
    innermost_radius = Column("Radius of the first hit, mm.")
    dedx = Column("Energy loss per length, GeV/mm.")
    dedx_error = Column("Error on the energy loss, GeV/mm.")
    holes = Column("Layers crossed without a hit.", np.int64)
    type_code = Column("Bits whose meaning is the tracking program's own.", np.int64)
    subdetector_hits = ListColumn("Hit counts, in the file's own order.", np.int64)
    subdetector_holes = ListColumn("Hole counts, in the file's own order.", np.int64)
    states = LinkToMany("Its helix at each place where the file gives one.", "TrackState")
    segments = LinkToMany("The tracks it was joined from.", "Track")
    hits = LinkToMany("Its hits, where the file has them.", "TrackerHit")


class Cluster(Record):
    """A calorimeter cluster."""

    __slots__ = ()
    energy = Column("Energy, GeV.")
    x = Column("Position along x, mm.")
    y = Column("Position along y, mm.")
    z = Column("Position along z, mm.")
    subdetector_energies = ListColumn("Energy in each calorimeter, GeV.")
    energy_error = Column("Error on the energy, GeV.")
    position_covariance = Column("Covariance of x, y and z, mm².", width=6)
    axis_theta = Column("Polar angle of the shower's own axis.")
    axis_phi = Column("Azimuth of the shower's own axis.")
    axis_covariance = Column("Covariance of axis_theta and axis_phi.", width=3)
    type_code = Column("Bits whose meaning is the clustering program's own.", np.int64)
    shape = ListColumn("Shape values, named in the parameter ClusterShapeParameters.")
    clusters = LinkToMany("The clusters it was joined from.", "Cluster")
    hits = LinkToMany("Its hits, where the file has them.", "CalorimeterHit")
    particle_ids = LinkToMany("What each identification algorithm made of it.", "ParticleID")


class Vertex(Record):
    """A fitted point where tracks meet."""

    __slots__ = ()
    x = Column("Position along x, mm.")
    y = Column("Position along y, mm.")
    z = Column("Position along z, mm.")
    chi2 = Column("χ² of the fit.")
    ndf = Column("Degrees of freedom; fractional for a weighted fit.")
    probability = Column("χ² probability of the fit.")
    covariance = Column("Covariance of x, y and z, mm².", width=6)
    is_primary = Column("Whether this is the collision point.", np.bool_)
    mass = Column("Invariant mass of its tracks at the vertex, GeV.")
    mass_error = Column("Error on that mass, GeV.")
    track_momenta = ListColumn("px, py and pz at the vertex of each of its tracks in turn, GeV.")
    track_covariances = ListColumn("The covariance of each of those momenta, six numbers each.")
    algorithm = Column("Its finder's place in the parameter _lcio.VertexAlgorithmTypes.", np.int64)
    parameters = ListColumn("The finder's further results.")
    tracks = LinkToMany("The tracks fitted to it.", "Track")
    jet = LinkToOne("The jet it was found in.", "Particle")
    particle = LinkToOne("The particle that decayed here.", "Particle")
    ntracks = Derived("Number of tracks.", lambda c: c.link("tracks").counts)


class Relation(Record):
    """A weighted link between two objects, such as a particle and its true counterpart."""

    __slots__ = ()
    weight = Column("Strength of the relation.")
    track_share = Column("For a truth link: the share of track hits in common, where known.")
    cluster_share = Column("For a truth link: the share of cluster energy in common, where known.")
    source = LinkToOne("The object it starts from.")
    target = LinkToOne("The object it leads to.")


class IntVector(Record):
    """A list of integers."""

    __slots__ = ()
    values = ListColumn("The integers.", np.int64)


class FloatVector(Record):
    """A list of numbers."""

    __slots__ = ()
    values = ListColumn("The numbers.")


class TextVector(Record):
    """A list of texts."""

    __slots__ = ()
    values = ListColumn("The texts.", object)


class GenericObject(Record):
    """Numbers whose meaning the collection's parameters TypeName and DataDescription give."""

    __slots__ = ()
    ints = ListColumn("The integers.", np.int64)
    floats = ListColumn("The numbers stored in single precision.")
    doubles = ListColumn("The numbers stored in double precision.")
