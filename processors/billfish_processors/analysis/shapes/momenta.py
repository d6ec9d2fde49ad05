"""Groups of momenta, such as each event's or each candidate's, and their shapes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from billfish.kernels import kernel_array
from billfish.store.jagged import keep_items, list_indices
from billfish_processors.analysis.shapes.legendre import ORDERS, sum_over_pairs
from billfish_processors.analysis.shapes.thrust import longest_signed_sums

#: The exact thrust takes the cube of a group's size: a tenth of a second at this limit.
MAX_THRUST_PARTICLES = 500
CLEO_CONES = 9


@dataclass(frozen=True)
class Momenta:
    """Group i is the rows offsets[i]:offsets[i + 1]. The shapes of an empty group are NaN."""

    #: px, py, pz and E.
    four: np.ndarray
    charge: np.ndarray
    offsets: np.ndarray

    @classmethod
    def one_each(cls, vectors: np.ndarray) -> "Momenta":
        """A neutral one in each group."""
        return cls(vectors, np.zeros(len(vectors)), np.arange(len(vectors) + 1))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def where(self, keep: np.ndarray) -> "Momenta":
        return Momenta(self.four[keep], self.charge[keep], keep_items(self.offsets, keep))

    def joined(self, other: "Momenta") -> "Momenta":
        """Each group followed by the same group of `other`."""
        order = np.argsort(np.concatenate([self.group, other.group]), kind="stable")
        four = np.concatenate([self.four, other.four])[order]
        charge = np.concatenate([self.charge, other.charge])[order]
        return Momenta(four, charge, self.offsets + other.offsets)

    @cached_property
    def group(self) -> np.ndarray:
        return list_indices(self.offsets)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.sqrt(np.einsum("ij,ij->i", self.four[:, :3], self.four[:, :3]))

    @cached_property
    def directions(self) -> np.ndarray:
        return self.four[:, :3] / np.where(self.sizes > 0, self.sizes, 1)[:, None]

    def summed(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.group, values, len(self)).astype(np.float64)

    @property
    def total(self) -> np.ndarray:
        return np.column_stack([self.summed(column) for column in self.four.T])

    @property
    def crowded(self) -> np.ndarray:
        return np.diff(self.offsets) > MAX_THRUST_PARTICLES

    def thrust(self) -> tuple[np.ndarray, np.ndarray]:
        """The thrust, and its unit axis, which points to z >= 0. NaN for a crowded group."""
        few = self.where(~self.crowded[self.group]) if self.crowded.any() else self
        sums = np.empty((len(self), 3))
        offsets = kernel_array(few.offsets, np.int64)
        longest_signed_sums(kernel_array(few.directions), kernel_array(few.sizes), offsets, sums)
        length = np.linalg.norm(sums, axis=1)
        length[length == 0] = np.nan
        return length / self.summed(self.sizes), sums / np.copysign(length, sums[:, 2])[:, None]

    def sphericity_eigenvalues(self) -> np.ndarray:
        """Those of the tensor Σ p_a p_b / Σ p², rising."""
        tensor, norm = np.zeros((len(self), 3, 3)), self.summed(self.sizes**2)
        for a, b in zip(*np.tril_indices(3), strict=True):
            tensor[:, a, b] = self.summed(self.four[:, a] * self.four[:, b])
        values, filled = np.full((len(self), 3), np.nan), np.isfinite(norm) & (norm > 0)
        values[filled] = np.linalg.eigvalsh(tensor[filled]) / norm[filled, None]
        return np.maximum(values, 0)

    def weighted(self, *, by_size: bool = True, by_charge: bool = False) -> "Weighted":
        """As one side of `legendre_sums`. The charge weighs in odd orders only."""
        even = self.sizes if by_size else np.ones(len(self.sizes))
        odd = even * self.charge if by_charge else even
        rows = kernel_array(np.column_stack([self.directions, even, odd]))
        return rows, kernel_array(self.offsets, np.int64)

    def fox_wolfram_ratios(self) -> np.ndarray:
        """H_l / H_0 for each group and order."""
        moments = legendre_sums(*[self.weighted()] * 2)
        return moments / moments[:, :1]

    def harmonic_moments(self, axes: np.ndarray) -> np.ndarray:
        """Σ |p| P_l(cos θ) about each group's unit axis, in GeV."""
        return legendre_sums(self.weighted(), Momenta.one_each(axes).weighted(by_size=False))

    def cleo_cones(self, axes: np.ndarray) -> np.ndarray:
        """Σ |p| in nine rings of 10° about each group's unit axis, both ways along it, in GeV."""
        cos = np.abs(np.einsum("ij,ij->i", self.directions, axes[self.group]))
        edges = np.cos(np.linspace(0, np.pi / 2, CLEO_CONES + 1)[1:-1])
        bins = self.group * CLEO_CONES + np.sum(cos[:, None] <= edges, axis=1)
        flow = np.bincount(bins, self.sizes, len(self) * CLEO_CONES).reshape(-1, CLEO_CONES)
        return np.where(np.isnan(axes[:, :1]), np.nan, flow)


#: Rows of a direction and its weights for even and odd orders, and the offsets of their groups.
Weighted = tuple[np.ndarray, np.ndarray]


def legendre_sums(first: Weighted, second: Weighted) -> np.ndarray:
    """Σ w_i w_j P_l(cos θ_ij) over each i of `first` and j of `second`, by group and order."""
    sums = np.zeros((len(first[1]) - 1, ORDERS))
    sum_over_pairs(*first, *second, sums)
    return sums
