"""The output as processors and the loop see it: each addition is noted, to be sent or stored."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from billfish.io.base import Encoder, Writer
from billfish.store.batch import Batch

#: The name of a writer's method, and its arguments as plain data.
Call = tuple[Any, ...]


class Recorder:
    """Passes calls on to the writer, or only notes them where there is none, as in a worker."""

    def __init__(self, encoder: Encoder, writer: Writer | None = None) -> None:
        self.encoder = encoder
        self._writer = writer
        self._calls: list[Call] = []

    def write(self, batch: Batch, return_values: Mapping[str, np.ndarray]) -> None:
        self.repeat([("append", self.encoder.encode(batch, return_values))])

    def add_rows(self, table: str, columns: Mapping[str, ArrayLike]) -> None:
        """Add rows to a flat table. A column that some calls leave out is NaN in their rows."""
        # Copies, since the caller may reuse its arrays.
        self.repeat([("add_rows", table, {k: np.array(v) for k, v in columns.items()})])

    def add_histogram(
        self, name: str, counts: ArrayLike, edges: Sequence[ArrayLike], sumw2: ArrayLike
    ) -> None:
        """Add a histogram of one to three axes. `counts` and `sumw2` have under- and overflow."""
        axes = [np.array(each, float) for each in edges]
        self.repeat(
            [("add_histogram", name, np.array(counts, float), axes, np.array(sumw2, float))]
        )

    def repeat(self, calls: Iterable[Call]) -> None:
        for call in calls:
            if (writer := self._writer) is not None:
                methods = writer.append, writer.add_rows, writer.add_histogram
                {method.__name__: method for method in methods}[call[0]](*call[1:])
            self._calls.append(call)

    @contextmanager
    def muted(self) -> Iterator[None]:
        """Calls made meanwhile have no effect."""
        kept, self._writer, self._calls = (self._writer, self._calls), None, []
        try:
            yield
        finally:
            self._writer, self._calls = kept

    def take_calls(self) -> list[Call]:
        """Those since the last time."""
        calls, self._calls = self._calls, []
        return calls
