"""Links between objects: index columns into a target collection, never pointers."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from billfish.store.jagged import counts_from_offsets, frozen, list_indices, pick_lists

if TYPE_CHECKING:
    from billfish.store.collection import Collection


class Link:
    """For each row of some collection, rows of `target` in the same event.

    Rows count through the whole batch. A link to one object has no `offsets`, and -1 where there
    is none. A link to many holds no -1: row i leads to rows[offsets[i]:offsets[i + 1]].
    A link into several collections has a `Subset` of them as its target.
    """

    def __init__(
        self,
        target: "Collection",
        rows: ArrayLike,
        offsets: ArrayLike | None = None,
        weights: ArrayLike | None = None,
    ) -> None:
        self.target = target
        self.rows = frozen(rows, np.int64)
        self.offsets = None if offsets is None else frozen(offsets, np.int64)
        self.weights = None if weights is None else frozen(weights, np.float64)

    def __len__(self) -> int:
        return len(self.rows) if self.offsets is None else len(self.offsets) - 1

    @property
    def counts(self) -> np.ndarray:
        """How many objects each row leads to."""
        if self.offsets is None:
            return (self.rows >= 0).astype(np.int64)
        return counts_from_offsets(self.offsets)

    @property
    def sources(self) -> np.ndarray:
        """For each entry of `rows`, the row that it starts from."""
        return np.arange(len(self)) if self.offsets is None else list_indices(self.offsets)

    def nth(self, index: int) -> "Link":
        """The link to each row's object number `index`, counted from 0."""
        starts = np.arange(len(self)) if self.offsets is None else self.offsets[:-1]
        exists = np.flatnonzero(self.counts > index)
        rows = np.full(len(self), -1)
        rows[exists] = self.rows[starts[exists] + index]
        return Link(self.target, rows)

    def take(self, rows: np.ndarray) -> "Link":
        """The links of the chosen source rows."""
        offsets, items = (None, rows) if self.offsets is None else pick_lists(self.offsets, rows)
        weights = None if self.weights is None else self.weights[items]
        return Link(self.target, self.rows[items], offsets, weights)

    def redirected(self, target: "Collection", new_rows: np.ndarray) -> "Link":
        """The same link, where the object at row r is now row `new_rows[r]` of `target`."""
        return Link(target, np.append(new_rows, -1)[self.rows], self.offsets, self.weights)

    def follow(self, row: int) -> Any:
        """What one row leads to: a record or None, or a list of records."""
        if self.offsets is None:
            found = self.rows.item(row)
            return self.target.record(found) if found >= 0 else None
        found_rows = self.rows[self.offsets[row] : self.offsets[row + 1]]
        return [self.target.record(found) for found in found_rows.tolist()]

    def weights_of(self, row: int) -> list[float]:
        """The weights of what one row leads to."""
        one = self.take(np.array([row]))
        return (np.ones(len(one.rows)) if one.weights is None else one.weights)[
            one.rows >= 0
        ].tolist()

    def __repr__(self) -> str:
        return f"<Link of {len(self)} rows to {self.target.name or self.target.type.__name__}>"
