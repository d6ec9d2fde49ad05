"""The resolution function of LCFIVertex's joint probability, fitted by maximum likelihood.

Prompt tracks exceed a significance S in proportion to g(S) - g(M), where M is the largest that
counts and g(S) = erfc(S / (√2 p0)) + p1 exp(-p2 S) + p3 exp(-p4 S).
"""

import numpy as np
import pydantic

import billfish as bf
from billfish.conditions.run import Payload
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.parameters import JointProbability

_FEWEST_TRACKS = 200
#: The limits of p0 to p4, and the fit's first guesses: one for faint tails and one for strong.
_LIMITS = ((0.05, 50.0), (1e-8, 100.0), (1e-3, 10.0), (1e-8, 100.0), (1e-4, 10.0))
_STARTS = ((1.0, 0.03, 0.3, 0.03, 0.02), (1.0, 0.5, 0.8, 0.1, 0.05))
#: Bins that grow with S, so fine that they lose nothing. They make the cost that of a histogram.
_BINS = 1000


def fit_resolution(sizes: np.ndarray, max_significance: float) -> np.ndarray:
    """p0 to p4 from the unsigned significances of prompt tracks, with the steeper tail first."""
    from scipy.optimize import minimize
    from scipy.special import erfc

    sizes = sizes[sizes < max_significance]
    if len(sizes) < _FEWEST_TRACKS:
        raise bf.BillfishError(
            f"The significance fit needs {_FEWEST_TRACKS} tracks of negative impact parameter, "
            f"and the sample has {len(sizes)}."
        )
    edges = np.expm1(np.linspace(0, np.log1p(max_significance), _BINS + 1))
    shares = np.histogram(sizes, edges)[0] / len(sizes)

    def loss(logarithms: np.ndarray) -> float:
        p = np.exp(logarithms)
        g = erfc(edges / (np.sqrt(2) * p[0]))
        g += p[1] * np.exp(-p[2] * edges) + p[3] * np.exp(-p[4] * edges)
        return -shares @ np.log(np.maximum(-np.diff(g) / (g[0] - g[-1]), 1e-300))

    options = {"ftol": 1e-14, "gtol": 1e-8}
    fits = [minimize(loss, np.log(p), bounds=np.log(_LIMITS), options=options) for p in _STARTS]
    best = np.exp(min(fits, key=lambda fit: fit.fun).x)
    return best if best[2] >= best[4] else best[[0, 3, 4, 1, 2]]


def fitted_parameters(payload: Payload) -> JointProbability:
    weights = Weightfile.load(payload)
    values = {name: weights.tables[name].tolist() for name in JointProbability.model_fields}
    try:
        return JointProbability(**values)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise bf.BillfishError(
            f"{weights.tables.where} is no significance fit: {first['loc'][0]}: {first['msg']}."
        ) from None
