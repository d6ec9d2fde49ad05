"""The heaviest hadron in the cone of each jet."""

import math

import numpy as np

import billfish as bf
from billfish.kernels import kernel
from billfish_processors.flavour.cms.geometry import delta_r, vector_of
from billfish_processors.flavour.heavy_hadrons import first_heavy_hadrons
from billfish_processors.flavour.quark_content import heavy_quark


def cone_flavours(
    truth: bf.Collection, jets: bf.Collection, max_delta_r: float, min_pt: float
) -> np.ndarray:
    """5, 4 or 1 for each jet."""
    rows, flavours = first_heavy_hadrons(truth), np.ones(len(jets), np.int64)
    _raise_flavours(
        np.array([truth[axis][rows] for axis in ("px", "py", "pz")], np.float64),
        heavy_quark(truth["pdg"][rows]),
        rows.searchsorted(truth.offsets),
        jets.stack("px", "py", "pz"),
        jets.offsets,
        (float(max_delta_r), float(min_pt)),
        flavours,
    )
    return flavours


@kernel
def _raise_flavours(
    momenta: np.ndarray,
    quarks: np.ndarray,
    offsets: np.ndarray,
    axes: np.ndarray,
    jet_offsets: np.ndarray,
    cuts: tuple[float, float],
    flavours: np.ndarray,
) -> None:
    max_delta_r, min_pt = cuts
    for event in range(len(offsets) - 1):
        for hadron in range(offsets[event], offsets[event + 1]):
            momentum = (momenta[0, hadron], momenta[1, hadron], momenta[2, hadron])
            if not math.hypot(momentum[0], momentum[1]) >= min_pt:
                continue
            for jet in range(jet_offsets[event], jet_offsets[event + 1]):
                is_heavier = quarks[hadron] > flavours[jet]
                if is_heavier and delta_r(momentum, vector_of(axes[jet])) < max_delta_r:
                    flavours[jet] = quarks[hadron]
