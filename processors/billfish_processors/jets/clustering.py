"""Durham and anti-kT clustering of many events at once, through FastJet."""

import awkward as ak
import fastjet
import numpy as np

from billfish.store.jagged import offsets_from_counts, pick_lists

# FastJet would print its banner into the job's standard output. docs/flavour-tagging.md credits it.
fastjet._swig.ClusterSequence.set_fastjet_banner_stream(None)


def durham_jets(momenta: np.ndarray, offsets: np.ndarray, njets: int) -> np.ndarray:
    """For each row of (px, py, pz, E), the number of its jet within its event, in no set order.

    An event with no more than `njets` particles has a jet for each.
    """
    jet = np.arange(len(momenta)) - np.repeat(offsets[:-1], np.diff(offsets))
    crowded_offsets, rows = pick_lists(offsets, np.flatnonzero(np.diff(offsets) > njets))
    if len(rows):
        sequence = fastjet.ClusterSequence(
            _events(momenta, rows, crowded_offsets),
            fastjet.JetDefinition0Param(fastjet.ee_kt_algorithm),
        )
        members = ak.flatten(sequence.exclusive_jets_constituent_index(njets))
        sizes = ak.to_numpy(ak.num(members))
        jet_of_member = np.repeat(np.arange(len(sizes)), sizes)
        event_start = crowded_offsets[jet_of_member // njets]
        jet[rows[event_start + ak.to_numpy(ak.flatten(members))]] = jet_of_member % njets
    return jet


def anti_kt_jets(
    momenta: np.ndarray, offsets: np.ndarray, radius: float, min_pt: float, max_eta: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each particle's jet as a row of the whole batch or -1, and the jets' offsets by event.

    The jets of an event come by falling pT.
    """
    jet = np.full(len(momenta), -1)
    if not len(momenta):
        return jet, np.zeros_like(offsets)
    sequence = fastjet.ClusterSequence(
        _events(momenta, np.arange(len(momenta)), offsets),
        fastjet.JetDefinition(fastjet.antikt_algorithm, radius),
    )
    by_event = sequence.constituent_index(min_pt)
    event = np.repeat(np.arange(len(offsets) - 1), ak.to_numpy(ak.num(by_event)))
    members = ak.flatten(by_event)
    found = np.repeat(np.arange(len(event)), ak.to_numpy(ak.num(members)))
    rows = offsets[event[found]] + ak.to_numpy(ak.flatten(members))
    px, py, pz = (np.bincount(found, momenta[rows, axis], len(event)) for axis in range(3))
    pt = np.hypot(px, py)
    order = np.lexsort((-pt, event))
    order = order[(abs(pz) <= pt * np.sinh(max_eta))[order]]
    place = np.full(len(event), -1)
    place[order] = np.arange(len(order))
    jet[rows] = place[found]
    return jet, np.searchsorted(event[order], np.arange(len(offsets)))


def _events(momenta: np.ndarray, rows: np.ndarray, offsets: np.ndarray) -> ak.Array:
    columns = [ak.contents.NumpyArray(momenta[rows, axis]) for axis in range(4)]
    particles = ak.contents.RecordArray(columns, ["px", "py", "pz", "E"])
    return ak.Array(ak.contents.ListOffsetArray(ak.index.Index64(offsets), particles))


def by_falling_energy(
    jet: np.ndarray, energy: np.ndarray, offsets: np.ndarray, njets: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each particle's jet as a row of the whole batch, and the jets' offsets by event."""
    jet_offsets = offsets_from_counts(np.minimum(np.diff(offsets), njets))
    row = jet + np.repeat(jet_offsets[:-1], np.diff(offsets))
    event = np.repeat(np.arange(len(offsets) - 1), np.diff(jet_offsets))
    order = np.lexsort((-np.bincount(row, energy, jet_offsets[-1]), event))
    return np.argsort(order)[row], jet_offsets
