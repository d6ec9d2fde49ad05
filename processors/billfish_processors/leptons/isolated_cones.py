"""The cones about hard leptons and photons.

Rows of `momenta` are px, py, pz and E. `kind` is the size of the PDG code. Cones are half-angles.
"""

from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel

ELECTRON, MUON, PHOTON = 11, 13, 22


class BesideJetSettings(NamedTuple):
    min_energy: float
    cone: float
    max_cone_ratio: float
    jet_cone: float
    min_relative_pt: float


class ConeSettings(NamedTuple):
    min_lepton_energy: float
    min_photon_energy: float
    cone: float
    max_cone_ratio: float
    radiation_cone: float
    beside_jet: BesideJetSettings


@kernel
def mark_isolated(
    momenta: np.ndarray,
    offsets: np.ndarray,
    kind: np.ndarray,
    cuts: ConeSettings,
    cone_energy: np.ndarray,
    radiated: np.ndarray,
) -> None:
    """Give each isolated particle its `cone_energy`, and mark the photons that go with a lepton."""
    cos_cone, cos_radiation = np.cos(cuts.cone), np.cos(cuts.radiation_cone)
    cos_narrow, cos_jet = np.cos(cuts.beside_jet.cone), np.cos(cuts.beside_jet.jet_cone)
    for event in range(len(offsets) - 1):
        for row in range(offsets[event], offsets[event + 1]):
            px, py, pz, energy = momenta[row, 0], momenta[row, 1], momenta[row, 2], momenta[row, 3]
            is_lepton = kind[row] == ELECTRON or kind[row] == MUON
            least = cuts.min_lepton_energy if is_lepton else cuts.min_photon_energy
            if not (energy > least and (is_lepton or kind[row] == PHOTON)):
                continue
            around, narrow, x, y, z = 0.0, 0.0, px, py, pz
            for other in range(offsets[event], offsets[event + 1]):
                cosine = _cosine(momenta, row, other)
                is_radiation = is_lepton and kind[other] == PHOTON and cosine > cos_radiation
                if other != row and not is_radiation:
                    around += momenta[other, 3] if cosine > cos_cone else 0.0
                    narrow += momenta[other, 3] if cosine > cos_narrow else 0.0
                    if cosine > cos_jet:
                        x, y, z = (
                            x + momenta[other, 0],
                            y + momenta[other, 1],
                            z + momenta[other, 2],
                        )
            across2 = px**2 + py**2 + pz**2 - (px * x + py * y + pz * z) ** 2 / (x**2 + y**2 + z**2)
            is_beside_jet = (
                is_lepton
                and energy > cuts.beside_jet.min_energy
                and narrow <= cuts.beside_jet.max_cone_ratio * energy
                and across2 > cuts.beside_jet.min_relative_pt**2
            )
            is_alone = around <= cuts.max_cone_ratio * energy
            if (is_alone or is_beside_jet) and _cosine(momenta, row, row) > 0:
                cone_energy[row] = around
                for other in range(offsets[event], offsets[event + 1]):
                    if is_lepton and kind[other] == PHOTON:
                        radiated[other] |= _cosine(momenta, row, other) > cos_radiation


@kernel
def _cosine(momenta: np.ndarray, a: int, b: int) -> float:
    """NaN if `b` is at rest or not finite, which keeps it out of every cone."""
    dot, a2, b2 = 0.0 * momenta[b, 3], 0.0, 0.0
    for axis in range(3):
        dot += momenta[a, axis] * momenta[b, axis]
        a2 += momenta[a, axis] ** 2
        b2 += momenta[b, axis] ** 2
    return dot / np.sqrt(a2 * b2)
