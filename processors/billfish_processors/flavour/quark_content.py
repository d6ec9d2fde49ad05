"""What a PDG code says of a hadron's quarks."""

import numpy as np


def heavy_quark(pdg: np.ndarray) -> np.ndarray:
    """5 or 4 for a hadron whose heaviest quark is b or c, and 0 for anything else."""
    return QUARKS.take(quark_digits(pdg))


def quark_sign(pdg: np.ndarray) -> np.ndarray:
    """+1 for a hadron that holds a heavy quark, -1 for an antiquark, 0 for both or neither."""
    return SIGNS.take(quark_digits(pdg)) * np.sign(pdg)


def hadron_charge(pdg: np.ndarray) -> np.ndarray:
    """From the quark digits, since old files store no charge for particles that decay at once."""
    return _CHARGES.take(quark_digits(pdg)) * np.sign(pdg)


def quark_digits(pdg: np.ndarray) -> np.ndarray:
    """The three digits of a code that name its quarks; 0 for nuclei, which have ten digits."""
    code = abs(pdg)
    return code // 10 % 1000 * (code < 1_000_000_000)


def _tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The heavy quark, its sign and the charge, for the `quark_digits` of each positive code."""
    first, second, third = digits = np.indices((10, 10, 10)).reshape(3, -1)
    meson = first == 0
    quark = np.where(meson, second, first)
    # Diquarks have 0 in the tens.
    quark *= (third > 0) & (quark >= 4) & (quark <= 5)
    # A positive meson code holds a c quark, but a b antiquark.
    sign = np.where(meson & (quark == 5), -1, 1) * (quark > 0) * ~(meson & (third == quark))
    thirds = np.array([0, -1, 2, -1, 2, -1, 2, 0, 0, 0])[digits]
    # A meson with a positive code is never negative, whichever of its quarks is the antiquark.
    charge = np.where(thirds[0] == 0, abs(thirds[1] - thirds[2]), thirds.sum(axis=0)) // 3
    return quark, sign, charge


QUARKS, SIGNS, _CHARGES = _tables()
