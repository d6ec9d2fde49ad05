"""Which of an event's particles can stand for a species, and their records as such."""

import numpy as np

import billfish as bf
from billfish_processors.analysis.candidates.records import CANDIDATE
from billfish_processors.analysis.decays.species import Species
from billfish_processors.analysis.lists.errors import fill_hypotheses, gather_errors

_OF_CLUSTERS = ("x", "y", "z", "position_covariance", "energy", "energy_error")


class Hypotheses:
    """The particles of a batch, ready to be given any mass."""

    def __init__(self, particles: bf.Collection) -> None:
        self.particles = particles
        #: Each particle's first track and first cluster.
        self.track, self.cluster = (particles.link(name).nth(0) for name in ("tracks", "clusters"))
        px, py, pz, charge, pdg = (particles[name] for name in ("px", "py", "pz", "charge", "pdg"))
        self._columns = px, py, pz, charge, pdg, particles.event_index
        #: Whether it has a momentum and a charge.
        self.is_measured = np.isfinite(px) & np.isfinite(py) & np.isfinite(pz) & np.isfinite(charge)
        self.is_measured &= (px != 0) | (py != 0) | (pz != 0)
        self._errors = np.full((len(particles), 8), np.nan)
        #: Whether each particle's track or cluster gives all that its covariance needs.
        self.has_errors = np.empty(len(particles), bool)
        tracks = self.track.rows, self.track.target["omega"], self.track.target["covariance"]
        clusters = self.cluster.rows, *(self.cluster.target[name] for name in _OF_CLUSTERS)
        gather_errors(charge, tracks, clusters, self._errors, self.has_errors)

    def rows_for(self, species: Species) -> np.ndarray:
        """A charged species takes all of unit charge, and a neutral one those of its code."""
        if species.charge:
            fits = np.abs(self.particles["charge"]) == 1
        else:
            fits = np.abs(self.particles["pdg"]) == abs(species.pdg)
        return np.flatnonzero(fits & self.is_measured)

    def records(self, species: Species, rows: np.ndarray) -> np.ndarray:
        records = np.zeros(len(rows), CANDIDATE)
        self.fill(records, species, rows)
        return records

    def fill(self, records: np.ndarray, species: Species, rows: np.ndarray) -> None:
        nominal = species.pdg, species.charge, species.mass, species.decay_length
        fill_hypotheses(records, rows, self._columns, self._errors, nominal)
        # Particle flow gives the errors of the particle rather than of its cluster.
        if not species.charge and (lacking := ~(records["covariance"][:, 9] > 0)).any():
            records["covariance"][lacking] = self.particles["covariance"][rows[lacking]]
