"""The centre-of-mass frame of each event, as BeamParameters stored it."""

import numpy as np

import billfish as bf
from billfish.variables.frames import to_rest_frame
from billfish_processors.upsilon.beams import TOTAL_KEYS

#: A processor lists this among its expressions, so that a job without beams stops at its start.
NEEDS_BEAMS = "Ecms"


def beam_momenta(batch: bf.Batch) -> np.ndarray:
    """The total four-momentum of each event in the laboratory."""
    return np.column_stack([batch.extra_info.masked(key)[0] for key in TOTAL_KEYS])


def sqrt_s(batch: bf.Batch) -> np.ndarray:
    total = beam_momenta(batch)
    return to_rest_frame(total, total)[:, 3]


def in_cms(momenta: np.ndarray, events: np.ndarray, batch: bf.Batch) -> np.ndarray:
    """Laboratory four-momenta, each boosted to the frame of its position in `events`."""
    return to_rest_frame(momenta, beam_momenta(batch).take(events, axis=0))
