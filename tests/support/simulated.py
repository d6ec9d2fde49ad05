"""Simulated events for tests: single particles, Pythia events, and edited cards."""

from importlib import resources

import numpy as np
import yaml
from particle import Particle

import billfish as bf
from billfish_processors.simulation.detector import DetectorSimulation
from billfish_processors.simulation.generator import EventGenerator

ILD_TEXT = (resources.files("billfish_processors.simulation") / "cards/ild.yaml").read_text("utf-8")


def ild():
    """The ILD card as plain data, to edit."""
    return yaml.safe_load(ILD_TEXT)


def saved(card, folder):
    path = folder / "card.yaml"
    path.write_text(yaml.safe_dump(card))
    return path


def gun(pdg, count, pt, tan_lambda=0.3, phi=None, vertex=(0, 0, 0)):
    """A batch with one stable particle an event; in random azimuths unless `phi` is given."""
    known, ones = Particle.from_pdgid(pdg), np.ones(count)
    mass = (known.mass or 0) / 1000
    phi = np.random.default_rng(5).uniform(-np.pi, np.pi, count) if phi is None else phi * ones
    columns = {
        "pdg": pdg * ones,
        "px": pt * np.cos(phi),
        "py": pt * np.sin(phi),
        "pz": pt * tan_lambda * ones,
        "energy": np.sqrt(pt**2 * (1 + tan_lambda**2) + mass**2) * ones,
        "mass": mass * ones,
        "charge": known.charge * ones,
        "vertex": np.outer(ones, vertex),
        "time": 0 * ones,
        "generator_status": ones,
    }
    particles = bf.Collection(bf.MCParticle, np.arange(count + 1), columns)
    return bf.Batch(np.arange(count), {"GeneratorParticles": particles})


def started_generator(seed=0, **parameters):
    generator = EventGenerator(**parameters)
    generator.job_seed = seed
    generator.begin()
    return generator


def generated(generator, events):
    batch = bf.Batch(np.array(events))
    generator.process_batch(batch)
    return batch


def detected(batch, **parameters):
    DetectorSimulation(**parameters).process_batch(batch)
    return batch


def three_momenta(collection):
    return collection.stack("px", "py", "pz")


def first_parents(truth):
    return truth.link("parents").nth(0).rows
