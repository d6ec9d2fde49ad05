"""The tracks and photons that the FEI starts from."""

from collections import Counter
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.kernels import kernel_array
from billfish_processors.analysis.candidates.model import MOMENTUM
from billfish_processors.analysis.candidates.tables import event_offsets
from billfish_processors.analysis.candidates.trees import SOURCES_PER_WORD
from billfish_processors.analysis.decays.species import PHOTON, TRACK_SPECIES, Species, species_of
from billfish_processors.analysis.fitting.trees import beam_spots, track_helices
from billfish_processors.analysis.lists.hypotheses import Hypotheses
from billfish_processors.upsilon.beams import TOTAL_KEYS, to_rest_frame
from billfish_processors.upsilon.fei.channels import Channels
from billfish_processors.upsilon.fei.features import impact_parameters
from billfish_processors.upsilon.fei.names import CLUSTER_KEYS, ID_KEYS

#: Probabilities stay this far from 0 and 1, so that their logarithms are finite.
MARGIN = 1e-6
_PION = 211


class Described(NamedTuple):
    """Rows of the particles, their features, and whether they pass the channel list's cuts."""

    rows: np.ndarray
    features: np.ndarray
    passes: np.ndarray


class FinalState:
    """A batch's usable tracks and photons: in each event at most 64, those of most energy."""

    def __init__(
        self, batch: bf.Batch, particles: bf.Collection, channels: Channels, counts: Counter[str]
    ) -> None:
        self.particles, self._hypotheses = particles, particles.remembered(Hypotheses)
        self.beams = np.column_stack([batch.extra_info.masked(key)[0] for key in TOTAL_KEYS])
        self.spots = beam_spots(batch)
        self.helices, self._lines = track_helices(self._hypotheses.track, batch, counts)
        self._tracks, self._photons = self._usable_tracks(channels), self._usable_photons(channels)
        counts["photons left out for lack of errors or ExtraInfo"] += self._incomplete
        self._bits = self._source_bits()
        #: The events with too many.
        self.capped = np.zeros(len(batch), bool)
        self.capped[particles.event_index[self._bits >= SOURCES_PER_WORD]] = True

    def choices(self, species: Species, displaced: bool) -> tuple[Described, np.ndarray]:
        """What can stand for a species, with its identification or energy, or NaN if it is cut."""
        if species.pdg == PHOTON:
            described, merit = self._photons, self.particles["energy"][self._photons.rows]
        else:
            described, key = self._tracks, TRACK_SPECIES[abs(species.pdg)]
            merit = np.clip(self._ids[ID_KEYS.index(key)], MARGIN, 1 - MARGIN)
        passes = (described.passes | displaced) & (self._bits[described.rows] < SOURCES_PER_WORD)
        return described, np.where(passes, merit, np.nan)

    def fill(self, records: np.ndarray, species: Species, rows: np.ndarray) -> None:
        self._hypotheses.fill(records, species, rows)
        bits = self._bits[rows].astype(np.uint64)
        records["sources"], records["identity"] = np.uint64(1) << bits, bits
        records["line"] = self._lines[rows] if species.charge else -1

    def _usable_tracks(self, channels: Channels) -> Described:
        particles, rows = self.particles, self._hypotheses.rows_for(species_of(_PION))
        rows = rows[self._lines[rows] >= 0]
        # Without a measurement, no species is likelier than another.
        self._ids = np.nan_to_num(_linked(self._hypotheses.track, rows, ID_KEYS), nan=0.2)
        ids = np.clip(self._ids, 100 * MARGIN, 1 - 100 * MARGIN)
        events = kernel_array(particles.event_index[rows], np.int64)
        dr, dz, error = impact_parameters(self.helices, self._lines[rows], events, self.spots).T
        p, pt = particles["p"][rows], particles["pt"][rows]
        columns = [*np.log(ids / (1 - ids)), np.log(p), np.log(pt + MARGIN)]
        columns += [particles["pz"][rows] / p]
        columns += [np.log(dr + 0.01), np.log(dz + 0.3), np.log1p(dr / error)]
        passes = (dr < channels.tracks.dr) & (dz < channels.tracks.dz)
        return Described(rows, _matrix(columns), passes)

    def _usable_photons(self, channels: Channels) -> Described:
        rows = self._hypotheses.rows_for(species_of(PHOTON))
        values = _linked(self._hypotheses.cluster, rows, CLUSTER_KEYS)
        complete = np.isfinite(values).all(axis=0) & self._hypotheses.has_errors[rows]
        self._incomplete = int(np.sum(~complete))
        region, (forward, barrel, backward) = values[0], channels.photon_energy
        lowest = np.select([region == 1, region == 3], [forward, backward], barrel)
        usable = complete & (self.particles["energy"][rows] > lowest)
        rows, (region, hits, timing, e9_e25) = rows[usable], values.compress(usable, axis=1)
        momenta = np.column_stack([self.particles[name][rows] for name in MOMENTUM])
        in_cms = to_rest_frame(momenta, self.beams.take(self.particles.event_index[rows], axis=0))
        columns = [region == 1, region == 3, np.log1p(np.abs(hits)), np.log1p(np.abs(timing) / 10)]
        columns += [e9_e25, np.log(momenta[:, 3]), np.log(np.abs(in_cms[:, 3]))]
        columns += [momenta[:, 2] / momenta[:, 3]]
        return Described(rows, _matrix(columns), np.ones(len(rows), bool))

    def _source_bits(self) -> np.ndarray:
        """Each usable particle's place among its event's; by falling energy if there are many."""
        rows = np.sort(np.concatenate([self._tracks.rows, self._photons.rows]))
        events = self.particles.event_index[rows]
        places = np.arange(len(rows)) - event_offsets(events, self.particles.n_events)[events]
        if places.max(initial=0) >= SOURCES_PER_WORD:
            rows = rows[np.lexsort((-self.particles["energy"][rows], events))]
        bits = np.zeros(len(self.particles), np.int64)
        bits[rows] = places
        return bits


def _matrix(columns: list[np.ndarray]) -> np.ndarray:
    return np.ascontiguousarray(np.array(columns, np.float32).T)


def _linked(link: bf.Link, rows: np.ndarray, keys: tuple[str, ...]) -> np.ndarray:
    """The ExtraInfo of what these rows lead to, a row a key."""
    ends = link.rows[rows]
    columns = (np.append(link.target.extra_info.masked(key)[0], np.nan) for key in keys)
    return np.array([column[ends] for column in columns])
