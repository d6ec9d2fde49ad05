"""Anti-kT clustering of many events at once, through FastJet."""

import awkward as ak
import fastjet
import numpy as np

# FastJet would print its banner into the job's standard output. docs/jets.md credits it.
fastjet._swig.ClusterSequence.set_fastjet_banner_stream(None)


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
        _events(momenta, offsets),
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


def _events(momenta: np.ndarray, offsets: np.ndarray) -> ak.Array:
    columns = [ak.contents.NumpyArray(column) for column in momenta.T.copy()]
    particles = ak.contents.RecordArray(columns, ["px", "py", "pz", "E"])
    return ak.Array(ak.contents.ListOffsetArray(ak.index.Index64(offsets), particles))
