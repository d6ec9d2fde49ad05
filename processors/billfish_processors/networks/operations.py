"""What a network's layout is written in."""

from typing import Any, Protocol

Rows = Any  # a matrix or a list of row numbers, in whichever form the operations use


class Operations(Protocol):
    def linear(self, width: int, *blocks: Rows) -> Rows:
        """The next layer of weights, applied to the blocks' columns side by side."""

    def table(self, rows: int, width: int) -> Rows:
        """The next layer of weights, as a matrix to gather from."""

    def silu(self, rows: Rows) -> Rows: ...

    def normalised(self, rows: Rows) -> Rows:
        """Each row with mean 0 and variance 1."""

    def plus(self, one: Rows, other: Rows) -> Rows: ...

    def times(self, one: Rows, other: Rows) -> Rows: ...

    def gathered(self, rows: Rows, places: Rows) -> Rows:
        """The row at each place."""

    def scattered(self, rows: Rows, places: Rows, like: Rows) -> Rows:
        """As many rows as `like` has, each the sum of those whose place it is."""
