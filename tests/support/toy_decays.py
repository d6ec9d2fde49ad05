"""Toy events from textbook circle geometry, which shares no code with the kernels."""

import numpy as np

import billfish as bf
from billfish.store.batch import InputFile
from billfish.store.jagged import offsets_from_counts
from billfish_processors.tracks.packing import pack_helices

PION = 0.13957039
#: Errors of d0, phi, omega, z0 and tan_lambda, with the correlations that real tracks have.
ERRORS = np.array([0.006, 2e-4, 2e-7, 0.008, 2e-4])
CORRELATION = np.eye(5)
CORRELATION[[0, 1, 3, 4, 0, 3], [1, 0, 4, 3, 3, 0]] = [-0.8, -0.8, -0.7, -0.7, 0.1, 0.1]
COVARIANCE = CORRELATION * np.outer(ERRORS, ERRORS)
PACKED = COVARIANCE[np.tril_indices(5)]


def perigee(point, momentum, charge, field=3.5):
    """d0, phi, omega, z0 and tan_lambda of a track that passes through a point."""
    pt, phi = np.hypot(*momentum[:2]), np.arctan2(momentum[1], momentum[0])
    radius = pt / (2.99792458e-4 * field * charge)
    centre = np.array(point[:2]) + radius * np.array([np.sin(phi), -np.cos(phi)])
    phi0 = np.arctan2(centre[0] / radius, -centre[1] / radius)
    arc = radius * np.angle(np.exp(1j * (phi0 - phi)))
    d0 = radius - np.sign(radius) * np.hypot(*centre)
    return np.array([d0, phi0, 1 / radius, point[2] - arc * momentum[2] / pt, momentum[2] / pt])


def position(parameters, arc):
    d0, phi0, omega, z0, tan_lambda = parameters
    phi = phi0 - omega * arc
    x = -d0 * np.sin(phi0) + (np.sin(phi0) - np.sin(phi)) / omega
    y = d0 * np.cos(phi0) + (np.cos(phi) - np.cos(phi0)) / omega
    return np.array([x, y, z0 + arc * tan_lambda])


def helices(parameters, field=3.5):
    size = len(parameters)
    return pack_helices(
        np.array(parameters), np.tile(PACKED, (size, 1)), np.zeros((size, 3)), field
    )[0]


def spray(random, point, axis, count, spread=0.15, momentum=(1.5, 6.0)):
    """(point, momentum, charge) of tracks of alternating charge, scattered about an axis."""
    directions = np.array(axis) / np.linalg.norm(axis) + random.normal(0, spread, (count, 3))
    momenta = directions * random.uniform(*momentum, (count, 1))
    return [(np.array(point, float), p, (-1) ** i) for i, p in enumerate(momenta)]


def two_body(random, momentum, mass, first_mass, second_mass):
    """The momenta of the two products of a decay."""
    energy = (mass**2 + first_mass**2 - second_mass**2) / (2 * mass)
    direction = random.normal(size=3)
    at_rest = np.sqrt(energy**2 - first_mass**2) * direction / np.linalg.norm(direction)
    parent = np.sqrt(momentum @ momentum + mass**2)
    first = at_rest + momentum * (at_rest @ momentum / (parent + mass) + energy) / mass
    return first, momentum - first


def toy_batch(events, random=None, field=3.5):
    """Tracks and Particles from a list of (point, momentum, charge) for each event."""
    flat = [track for event in events for track in event]
    offsets, size = offsets_from_counts([len(event) for event in events]), len(flat)
    parameters = np.array([perigee(*track, field) for track in flat]).reshape(size, 5)
    if random is not None:
        parameters += random.normal(size=(size, 5)) @ np.linalg.cholesky(COVARIANCE).T
    columns = dict(zip(("d0", "phi", "omega", "z0", "tan_lambda"), parameters.T, strict=True))
    columns |= {"covariance": np.tile(PACKED, (size, 1)), "reference_point": np.zeros((size, 3))}
    tracks = bf.Collection(bf.Track, offsets, columns | {"vertex_hits": np.full(size, 6)})
    momenta = np.array([track[1] for track in flat]).reshape(size, 3)
    columns = dict(zip(("px", "py", "pz"), momenta.T, strict=True))
    columns["energy"] = np.sqrt(np.sum(momenta**2, axis=1) + PION**2)
    columns["charge"] = np.array([track[2] for track in flat], float)
    links = {"tracks": bf.Link(tracks, np.arange(size), np.arange(size + 1))}
    collections = {
        "Tracks": tracks,
        "Particles": bf.Collection(bf.Particle, offsets, columns, links),
    }
    return bf.Batch(np.arange(len(events)), collections, file=InputFile(field_source=field))


def processed(batch, *processors):
    for processor in processors:
        processor.process_batch(batch)
    return batch
