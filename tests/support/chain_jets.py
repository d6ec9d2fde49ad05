"""Toy jets in the form that a finder's kernels take."""

import numpy as np
from support.toy_decays import helices

from billfish_processors.vertexing.search import Jets
from billfish_processors.vertexing.table import VERTEX


def toy_jets(jets, momentum):
    """From each jet's rows of helix parameters. The IP is the origin, all but exactly."""
    primaries = np.zeros(len(jets), VERTEX)
    primaries["covariance"][:, [0, 2, 5]] = 1e-10
    momenta = np.tile(np.array(momentum, float), (len(jets), 1))
    return Jets(helices(np.vstack(jets)), np.cumsum([0, *map(len, jets)]), momenta, primaries)
