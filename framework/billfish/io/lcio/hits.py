"""The hits of simulation and full reconstruction files. What a file leaves out is NaN or 0."""

import numpy as np

from billfish.store.record import Column, LinkToMany, LinkToOne, Record


class Cell(Record):
    """What all hits share."""

    __slots__ = ()
    cell_id = Column("Bit fields, as the parameter CellIDEncoding lays them out.", np.int64)


class Hit(Cell):
    """A hit with a place."""

    __slots__ = ()
    x = Column("Position along x, mm.")
    y = Column("Position along y, mm.")
    z = Column("Position along z, mm.")
    energy = Column("Deposited energy, GeV.")


class TrackerHit(Hit):
    """A measured point of a track."""

    __slots__ = ()
    covariance = Column("Covariance of x, y and z, mm²; NaN on a plane or cylinder.", width=6)
    energy_error = Column("Error on the energy, GeV.")
    time = Column("Time, ns.")
    type_code = Column("Bits whose meaning is the digitiser's own.", np.int64)
    quality = Column("Bits whose meaning is the digitiser's own.", np.int64)
    raw_hits = LinkToMany("The hits it was made from.")


class TrackerHitPlane(TrackerHit):
    """One that is measured along two directions in a plane."""

    __slots__ = ()
    u = Column("Polar angle and azimuth of the first direction.", width=2)
    v = Column("Polar angle and azimuth of the second direction.", width=2)
    u_error = Column("Error along the first direction, mm.")
    v_error = Column("Error along the second direction, mm.")


class TrackerHitZCylinder(TrackerHit):
    """One that is measured on a cylinder parallel to z."""

    __slots__ = ()
    centre = Column("x and y of the cylinder's axis, mm.", width=2)
    rphi_error = Column("Error around the cylinder, mm.")
    z_error = Column("Error along z, mm.")


class CalorimeterHit(Hit):
    """The calibrated energy of one cell."""

    __slots__ = ()
    energy_error = Column("Error on the energy, GeV.")
    time = Column("Time, ns.")
    type_code = Column("A code whose meaning is the digitiser's own.", np.int64)
    raw_hit = LinkToOne("The hit it was made from.")


class RawCalorimeterHit(Cell):
    """The reading of one cell."""

    __slots__ = ()
    amplitude = Column("ADC counts.", np.int64)
    time_stamp = Column("Clock counts.", np.int64)


class SimTrackerHit(Hit):
    """A true particle's passage through a sensor."""

    __slots__ = ()
    time = Column("Time, ns.")
    momentum = Column("The particle's momentum there, GeV.", width=3)
    path_length = Column("Its path in the sensor, mm.")
    quality = Column("Bit 31: from overlay; bit 30: made by a secondary.", np.int64)
    particle = LinkToOne("The particle.", "MCParticle")


class SimCalorimeterHit(Hit):
    """The true energy of one cell."""

    __slots__ = ()
    contributions = LinkToMany("What each particle or step added.", "HitContribution")


class HitContribution(Record):
    """One particle's or step's share of a simulated calorimeter hit."""

    __slots__ = ()
    energy = Column("Deposited energy, GeV.")
    time = Column("Time, ns.")
    length = Column("Length of the step, mm.")
    pdg = Column("PDG code of the particle that made the step.", np.int64)
    position = Column("Position of the step, mm.", width=3)
    particle = LinkToOne("The particle whose shower this belongs to.", "MCParticle")
