"""Which of an event's particles can stand for a species, and their records as such."""

import numpy as np

import billfish as bf
from billfish.kernels import kernel_array
from billfish_processors.analysis.candidates.records import CANDIDATE
from billfish_processors.analysis.decays.species import Species
from billfish_processors.analysis.lists.errors import fill_hypotheses

#: The covariance of phi, omega and tan_lambda within a track's.
_DIRECTION_ELEMENTS = [2, 4, 5, 11, 12, 14]


class Hypotheses:
    """The particles of a batch, ready to be given any mass."""

    def __init__(self, particles: bf.Collection) -> None:
        self.particles = particles
        #: Each particle's first track and first cluster.
        self.track, self.cluster = (particles.link(name).nth(0) for name in ("tracks", "clusters"))
        self._momenta = kernel_array(particles.stack("px", "py", "pz", "charge"))
        self._errors = np.full((len(particles), 8), np.nan)
        charged = particles["charge"] != 0
        self._note_tracks(np.flatnonzero(charged & (self.track.rows >= 0)))
        self._note_clusters(np.flatnonzero(~charged & (self.cluster.rows >= 0)))
        self._is_measured = np.isfinite(self._momenta).all(axis=1) & self._momenta[:, :3].any(
            axis=1
        )

    @property
    def has_errors(self) -> np.ndarray:
        """Whether each particle's track or cluster gives all that its covariance needs."""
        return np.isfinite(self._errors).all(axis=1)

    def rows_for(self, species: Species) -> np.ndarray:
        """A charged species takes all of unit charge, and a neutral one those of its code."""
        if species.charge:
            fits = np.abs(self.particles["charge"]) == 1
        else:
            fits = np.abs(self.particles["pdg"]) == abs(species.pdg)
        return np.flatnonzero(fits & self._is_measured)

    def records(self, species: Species, rows: np.ndarray) -> np.ndarray:
        records = np.zeros(len(rows), CANDIDATE)
        self.fill(records, species, rows)
        return records

    def fill(self, records: np.ndarray, species: Species, rows: np.ndarray) -> None:
        fill_hypotheses(records, rows, self._momenta, self._errors, species.mass)
        records["event"] = self.particles.event_index[rows]
        records["decay_length"] = species.decay_length
        if species.charge:
            records["pdg"] = species.pdg * np.sign(self._momenta[rows, 3] * species.charge)
        else:
            records["pdg"] = self.particles["pdg"][rows]
            # Particle flow gives the errors of the particle rather than of its cluster.
            if (lacking := ~(records["covariance"][:, 9] > 0)).any():
                records["covariance"][lacking] = self.particles["covariance"][rows[lacking]]

    def _note_tracks(self, particles: np.ndarray) -> None:
        tracks, rows = self.track.target, self.track.rows[particles]
        self._errors[particles, 0], self._errors[particles, 7] = tracks["omega"][rows], 0.0
        self._errors[particles, 1:7] = tracks["covariance"][rows[:, None], _DIRECTION_ELEMENTS]

    def _note_clusters(self, particles: np.ndarray) -> None:
        clusters, rows = self.cluster.target, self.cluster.rows[particles]
        self._errors[particles, 0] = np.linalg.norm(clusters.stack("x", "y", "z")[rows], axis=1)
        self._errors[particles, 1:7] = clusters["position_covariance"][rows]
        with np.errstate(all="ignore"):
            self._errors[particles, 7] = clusters["energy_error"][rows] / clusters["energy"][rows]
