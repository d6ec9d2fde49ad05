"""A track's chance of being prompt, from the negative impact parameters of its category."""

from dataclasses import dataclass

import numpy as np

import billfish as bf
from billfish.mva.weightfile import Weightfile

CATEGORIES = 9
#: The share of tracks beyond each stored significance. The last is the lowest that a track gets.
_SHARES = np.linspace(1.0, 0.005, 200)
#: A category with fewer tracks takes the distribution of all.
_FEWEST_TRACKS = 400


class CategoryLimits(bf.Parameters):
    """A track has a bad χ², or else too few pixel hits, or else is in one of three bins of |η|.

    All but the first of these are split by momentum, which makes nine categories.
    """

    chi2_per_ndf: float = bf.parameter(2.5, "A fit above this is bad.", gt=0)
    pixel_hits: int = bf.parameter(3, "Hits in the vertex detector and its discs.", ge=0)
    barrel_eta: float = bf.parameter(0.8, "The end of the first bin of |η|.", gt=0)
    forward_eta: float = bf.parameter(1.6, "The start of the third.", gt=0)
    momentum: float = bf.parameter(8.0, "Divides soft from hard tracks, GeV.", gt=0)

    def categories(self, tracks: np.ndarray) -> np.ndarray:
        """Of TRACK records."""
        eta = tracks["abs_eta"]
        region = 1 + (eta >= self.barrel_eta) + (eta >= self.forward_eta)
        region[tracks["pixel_hits"] < self.pixel_hits] = 0
        category = 1 + 2 * region + (tracks["p"] >= self.momentum)
        return np.where(tracks["chi2_per_ndf"] > self.chi2_per_ndf, 0, category)


@dataclass(frozen=True)
class Calibration:
    limits: CategoryLimits
    #: For each category, the size of significance that each of _SHARES of the tracks exceeds.
    quantiles: np.ndarray

    @staticmethod
    def fit(limits: CategoryLimits, category: np.ndarray, sizes: np.ndarray) -> "Calibration":
        """From the category and |significance| of tracks that stand for prompt ones."""
        if len(sizes) < _FEWEST_TRACKS:
            raise bf.BillfishError(
                f"Calibrating jet probability needs {_FEWEST_TRACKS} tracks of negative impact "
                f"parameter, and the sample has {len(sizes)}."
            )
        samples = (sizes[category == index] for index in range(CATEGORIES))
        quantiles = np.array(
            [np.quantile(s if len(s) >= _FEWEST_TRACKS else sizes, 1 - _SHARES) for s in samples]
        )
        quantiles[:, 0] = 0.0
        return Calibration(limits, quantiles)

    @staticmethod
    def from_weightfile(weights: Weightfile) -> "Calibration":
        limits, quantiles = weights.tables["category_limits"], weights.tables["quantiles"]
        names, shape = list(CategoryLimits.model_fields), (CATEGORIES, len(_SHARES))
        if (
            (limits.shape, quantiles.shape) != ((len(names),), shape)
            or not np.all(np.diff(quantiles) >= 0)
            or not np.isfinite(limits).all()
        ):
            raise bf.BillfishError(
                f"{weights.tables.where} is no calibration of jet probability, which has "
                f"{len(names)} category_limits and rising quantiles of shape {shape}."
            )
        given = dict(zip(names, limits.tolist(), strict=True))
        return Calibration(CategoryLimits.model_construct(**given), quantiles)

    def tables(self) -> dict[str, np.ndarray]:
        limits = np.array([value for _, value in self.limits], np.float64)
        return {"category_limits": limits, "quantiles": self.quantiles}

    def probabilities(self, tracks: np.ndarray) -> np.ndarray:
        category, sizes = self.limits.categories(tracks), abs(tracks["significance"])
        result = np.empty(len(sizes))
        for index, quantiles in enumerate(self.quantiles):
            own = np.flatnonzero(category == index)
            result[own] = np.interp(sizes[own], quantiles, _SHARES)
        return result
