"""Belle's modified Fox-Wolfram moments, which part a candidate from the rest of its event."""

import numpy as np

from billfish_processors.analysis.shapes.momenta import Momenta, legendre_sums


def ksfw_variables(own: Momenta, rest: Momenta, sqrt_s: np.ndarray) -> np.ndarray:
    """A row of `continuum.KSFW_NAMES` for each candidate, from momenta in the CMS."""
    missing = -own.total - rest.total
    missing[:, 3] += sqrt_s
    # Negative if more energy was seen than the beams had.
    missing_mass2 = missing[:, 3] * abs(missing[:, 3]) - np.sum(missing[:, :3] ** 2, axis=1)
    transverse = sum(side.summed(np.hypot(*side.four[:, :2].T)) for side in (own, rest))

    unseen, signal = Momenta.one_each(missing), own.weighted(by_size=False, by_charge=True)
    kinds = rest.where(rest.charge != 0), rest.where(rest.charge == 0), unseen
    charged, neutral, lost = (legendre_sums(signal, k.weighted(by_charge=True)) for k in kinds)

    others = rest.joined(unseen)
    pairs = legendre_sums(*[others.weighted(by_charge=True)] * 2)
    # Each pair counts once, and no particle with itself.
    pairs[:, 0::2] -= others.summed(others.sizes**2)[:, None]
    pairs[:, 1::2] -= others.summed((others.sizes * others.charge) ** 2)[:, None]

    scale = 2 * (sqrt_s - own.total[:, 3])[:, None]
    mixed = np.column_stack([charged, neutral[:, ::2], lost[:, ::2]]) / scale
    return np.column_stack([missing_mass2, transverse, mixed, pairs / 2 / scale**2])
