"""The likelihood of a sum of templates that are themselves finite samples.

It is that of Dembinski and Abdelmotteleb (arXiv:2206.12346), after Barlow and Beeston: in each bin
one factor moves the prediction within its error, and has a closed form. Weighted bins count as
scaled Poisson numbers.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

#: Keeps logarithms finite where a bin's only templates are scaled to nothing, in events.
_TINY = 1e-12
#: What a further step may promise, in χ².
_SETTLED, _GOOD_ENOUGH = 1e-11, 1e-3
_MOST_STEPS, _MOST_HALVINGS = 2000, 30


@dataclass(frozen=True)
class Model:
    #: For each bin: the data, and its variance over its content, which is 1 without weights.
    data: np.ndarray
    data_weight: np.ndarray
    #: A row for each template: its content and the variance of that.
    contents: np.ndarray
    variances: np.ndarray
    #: Which templates are fitted. The others keep the strength 1.
    free: np.ndarray

    def deviance(self, strengths: np.ndarray) -> tuple[float, np.ndarray]:
        """-2 ln of the likelihood over that of a perfect fit, and its gradient."""
        seen = self.data / self.data_weight
        predicted = strengths @ self.contents + _TINY
        mean = predicted / self.data_weight
        spread = strengths**2 @ self.variances / predicted**2
        # The factor is 1 + shift, and 1 / spread is the number of simulated events behind a bin.
        pull = (seen - mean) / (1 + mean * spread)
        shift = pull * spread
        small = abs(shift) < 1e-4
        safe = np.where(small, 1.0, shift)
        curvature = np.where(small, 1 / 2 - shift / 3, (safe - np.log1p(safe)) / safe**2)
        penalty = pull**2 * curvature
        moved = (1 + shift) * mean
        value = moved - seen + seen * np.log(np.where(seen > 0, seen / moved, 1)) + penalty * spread
        by_predicted = (moved - seen + 2 * penalty * spread) / predicted
        by_variance = -penalty / predicted**2
        slope = self.contents @ by_predicted + 2 * strengths * (self.variances @ by_variance)
        return 2 * value.sum(), 2 * slope

    def best_strengths(self) -> np.ndarray | None:
        """None is negative. Gives None if they do not settle.

        Newton's steps with the expected curvature, none of which takes more than most of a
        strength away: at 0 a template's errors vanish with it, which can make a false minimum.
        """
        found, sums = np.ones(len(self.free)), self.contents.sum(axis=1)
        found[self.free] = self.data.sum() / self.free.sum() / sums[self.free]
        value, slope = self.deviance(found)
        for _ in range(_MOST_STEPS):
            step, at_limit = self._step(found, slope)
            gain = -slope @ step
            for halvings in range(_MOST_HALVINGS if gain > _SETTLED else 0):
                tried = found + step / 2**halvings
                if (result := self.deviance(tried))[0] < value:
                    found, (value, slope) = tried, result
                    break
            else:
                # Rounding may stop it a little short of that.
                return np.where(at_limit, 0, found) if gain < _GOOD_ENOUGH else None
        return None

    def _step(self, strengths: np.ndarray, slope: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """To the lowest point of the parabola that is within reach, and which are held back."""
        scaled = self.contents[self.free] * np.sqrt(2 / self._variance(strengths))
        unit = 1 / np.linalg.norm(scaled, axis=1)
        root = np.linalg.qr(scaled.T * unit).R
        reach = 0.9 * strengths[self.free]
        target = root @ (reach / unit) - np.linalg.solve(root.T, slope[self.free] * unit)
        beyond = nnls(root, target)[0]
        step, held = np.zeros(len(strengths)), np.zeros(len(strengths), bool)
        step[self.free], held[self.free] = beyond * unit - reach, beyond == 0
        return step, held

    def covariance(self, strengths: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Of the free strengths, from the scatter of the data's bins and of the templates'.

        A template with a finite size is a fixed number of events that fall into its bins or are
        cut. They move its shape and its efficiency, but not that size.
        """
        free = self.contents[self.free]
        weighted = free / self._variance(strengths)
        # How far each strength moves for one more event in each bin.
        response = np.linalg.solve(weighted @ free.T, weighted)
        covariance = response * self._data_variance(strengths) @ response.T
        for content, variance, size, strength in zip(
            self.contents, self.variances, sizes, strengths, strict=True
        ):
            mean = response @ content / size
            moves = response - mean[:, None]
            scatter = moves * variance @ moves.T
            if size < np.inf:
                # What was cut is one more bin, with the weights of the rest.
                scatter += np.outer(mean, mean) * variance.sum() * (size / content.sum() - 1)
            covariance += strength**2 * scatter
        return covariance

    def _data_variance(self, strengths: np.ndarray) -> np.ndarray:
        return (strengths @ self.contents + _TINY) * self.data_weight

    def _variance(self, strengths: np.ndarray) -> np.ndarray:
        """Of the data less the prediction."""
        return self._data_variance(strengths) + strengths**2 @ self.variances
