"""A tagger's performance from the jets table of data, which has no truth.

`jets` maps the table's columns to arrays, as uproot's `arrays(library="np")` does. A jet is tagged
if its tag is above the cut. Results are pairs of a value and its statistical error.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from billfish.errors import BillfishError, suggestion

Table = Mapping[str, np.ndarray]


class Estimate(NamedTuple):
    value: float
    error: float


class DoubleTags(NamedTuple):
    b_efficiency: Estimate
    #: The share of the events that are b quark pairs.
    b_fraction: Estimate


def light_to_negative_ratio(simulated: Table, tag: str, cut: float) -> Estimate:
    """The mistag rate of light jets over the negative-tag rate of all flavours, in simulation."""
    weight, light = _column(simulated, "weight"), _column(simulated, "TrueJetFlavour") == 1
    mistag = _rate(_column(simulated, tag)[light] > cut, weight[light])
    negative = _negative_rate(simulated, tag, cut)
    if not negative.value:
        raise BillfishError(f"No simulated jet has Negative{tag} above {cut:g}. Loosen the cut.")
    ratio = mistag.value / negative.value
    return Estimate(ratio, float(np.hypot(mistag.error, ratio * negative.error) / negative.value))


def mistag_from_negative_tags(jets: Table, tag: str, cut: float, ratio: Estimate) -> Estimate:
    """The mistag rate of light jets: the negative-tag rate, times a `light_to_negative_ratio`."""
    negative = _negative_rate(jets, tag, cut)
    error = np.hypot(negative.error * ratio.value, negative.value * ratio.error)
    return Estimate(negative.value * ratio.value, float(error))


def efficiency_from_double_tags(
    jets: Table,
    tag: str,
    cut: float,
    *,
    c_fraction: float,
    c_efficiency: float,
    light_efficiency: float,
    correlation: float = 1.0,
) -> DoubleTags:
    """From how often one and both jets are tagged, in quark pairs that were clustered into two.

    The backgrounds must be known, and matter little at a tight cut. `correlation` is the chance
    of tagging both jets of a b pair, over the square of the efficiency.
    """
    first, second = _pairs(jets)
    tagged, weight = _column(jets, tag) > cut, _column(jets, "weight")[first]
    shares = np.array([(1.0 * tagged[first] + tagged[second]) / 2, tagged[first] & tagged[second]])
    rates = np.average(shares, axis=1, weights=weight)
    # What b pairs add to the single and double rates, beyond what as many light pairs would.
    powers = np.array([1, 2])
    background = c_fraction * c_efficiency**powers + (1 - c_fraction) * light_efficiency**powers
    single, double = rates - background
    light = light_efficiency
    ratio = double / single if single > 0 else 0.0
    square = ratio**2 - 4 * correlation * light * (ratio - light)
    if ratio <= 2 * light or square <= 0:
        raise BillfishError(
            f"{tag} above {cut:g} gives no more tags or double tags than the backgrounds would."
        )
    efficiency = (ratio + np.sqrt(square)) / (2 * correlation)
    fraction = single / (efficiency - light)
    # The errors follow from the derivatives of both rates by the efficiency and the fraction.
    slopes = [
        [fraction, efficiency - light],
        [2 * fraction * correlation * efficiency, correlation * efficiency**2 - light**2],
    ]
    pulls = np.linalg.solve(slopes, (shares - rates[:, None]) * weight / weight.sum())
    errors = np.linalg.norm(pulls, axis=1).tolist()
    return DoubleTags(Estimate(float(efficiency), errors[0]), Estimate(float(fraction), errors[1]))


def _pairs(jets: Table) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the first and of the second jet of each event that has two."""
    file, entry = _column(jets, "file"), _column(jets, "entry")
    order = np.lexsort((entry, file))
    joined = (np.diff(file[order]) == 0) & (np.diff(entry[order]) == 0)
    if not joined.any() or np.any(joined[1:] & joined[:-1]):
        raise BillfishError("Double tags need events of two jets, and none of more.")
    return order[:-1][joined], order[1:][joined]


def _negative_rate(jets: Table, tag: str, cut: float) -> Estimate:
    """Of the jets that are not tagged, since heavy decays give many of the negative tags too."""
    untagged = _column(jets, tag) <= cut
    negative = _column(jets, f"Negative{tag}")[untagged] > cut
    return _rate(negative, _column(jets, "weight")[untagged])


def _rate(passed: np.ndarray, weight: np.ndarray) -> Estimate:
    if weight.sum() <= 0:
        raise BillfishError("A tag rate needs jets, and there are none of positive weight.")
    share = float(np.average(passed, weights=weight))
    return Estimate(share, float(np.linalg.norm((passed - share) * weight) / weight.sum()))


def _column(jets: Table, name: str) -> np.ndarray:
    if name not in jets:
        raise BillfishError(f"The jets table has no column {name!r}. {suggestion(name, jets)}")
    return np.asarray(jets[name])
