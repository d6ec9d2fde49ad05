"""The stored distributions of impact parameters, and LCFIPlus's variables that read them."""

from collections.abc import Mapping

import numpy as np

from billfish.kernels import kernel, kernel_array
from billfish_processors.flavour.lcfiplus.names import CLASSES
from billfish_processors.flavour.lcfiplus.tracks import DISPLACED, MAX_IMPACT, Impacts
from billfish_processors.maths.statistics import chi2_probability

Templates = Mapping[str, np.ndarray]

_MAX_SIGNIFICANCE = 200.0
_SIGNIFICANCES = np.concatenate(
    [np.arange(0, DISPLACED, 0.1), np.geomspace(DISPLACED, _MAX_SIGNIFICANCE, 41)]
)
#: Bins of log10 of the impact parameter in mm. The outer ones take what lies beyond them.
_LOG_DISTANCES = np.linspace(-2.0, np.log10(MAX_IMPACT), 28)
#: The shape of each template. The last axis is rφ and z.
SHAPES = {
    "significances": _SIGNIFICANCES.shape,
    "prompt_tail": (len(_SIGNIFICANCES), 2),
    "log_distances": _LOG_DISTANCES.shape,
    "flavour_shares": (len(_LOG_DISTANCES) - 1, len(CLASSES), 2),
}


def fit_templates(impacts: Impacts, flavour: np.ndarray, weights: np.ndarray) -> Templates:
    """From the tracks of jets of these true flavours and weights."""
    tail, shares = np.zeros(SHAPES["prompt_tail"]), np.empty(SHAPES["flavour_shares"])
    # Every bin gets one more track, so that none is empty.
    flavour, weights = flavour[impacts.jet], weights[impacts.jet] / weights.mean()
    for view, significance in enumerate(impacts.significance.T):
        # Decays give few tracks behind the IP, so that side shows the resolution.
        behind = np.histogram(-significance, _SIGNIFICANCES, weights=weights)[0].clip(0) + 1
        tail[:-1, view] = np.cumsum(behind[::-1])[::-1] / behind.sum()
        bins = _distance_bins(impacts.distance[:, view], _LOG_DISTANCES)
        for place, code in enumerate(CLASSES.values()):
            counted = weights * (abs(significance) > DISPLACED) * (flavour == code)
            shares[:, place, view] = np.bincount(bins, counted, len(shares)).clip(0) + 1
    return {
        "significances": _SIGNIFICANCES,
        "prompt_tail": tail,
        "log_distances": _LOG_DISTANCES,
        "flavour_shares": shares / shares.sum(axis=1, keepdims=True),
    }


def template_variables(impacts: Impacts, jets: int, templates: Templates) -> dict[str, np.ndarray]:
    """TEMPLATE_VARIABLES of so many jets."""
    variables = {}
    for view, (short, impact) in enumerate((("r", "d0"), ("z", "z0"))):
        size = abs(impacts.significance[:, view])
        curve = templates["significances"], templates["prompt_tail"][:, view]
        tails = np.interp(size, *curve)
        for suffix, limit in (("", _MAX_SIGNIFICANCE), ("5sigma", DISPLACED)):
            within, floor = (size < limit).nonzero()[0], np.interp(limit, *curve)
            each = (tails[within] - floor) / (1 - floor)
            variables[f"jprob{short}2{suffix}"] = _joint(each, impacts.jet[within], jets)
        far = (size > DISPLACED).nonzero()[0]
        bins = _distance_bins(impacts.distance[far, view], templates["log_distances"])
        for letter, shares in zip("bcq", templates["flavour_shares"][bins, :, view].T, strict=True):
            log_none = np.bincount(impacts.jet[far], np.log1p(-shares), jets)
            variables[f"{impact}{letter}prob2"] = 1 - np.exp(log_none)
    return variables


def _joint(probabilities: np.ndarray, jet: np.ndarray, jets: int) -> np.ndarray:
    """The chance that as many uniform numbers have a smaller product."""
    count = np.bincount(jet, minlength=jets)
    chances = kernel_array(np.bincount(jet, -np.log(probabilities.clip(1e-300, 1)), jets))
    _from_surprises(count, chances)
    return chances


@kernel
def _from_surprises(count: np.ndarray, values: np.ndarray) -> None:
    """Replace each -ln of a product of so many probabilities by its chance; -1 for none."""
    for jet in range(len(count)):
        values[jet] = chi2_probability(2.0 * values[jet], 2 * count[jet]) if count[jet] else -1.0


def _distance_bins(distances: np.ndarray, log_edges: np.ndarray) -> np.ndarray:
    return np.searchsorted(10 ** log_edges[1:-1], distances)
