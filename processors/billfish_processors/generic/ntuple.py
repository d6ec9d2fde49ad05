"""Ntuple."""

import numpy as np

import billfish as bf
from billfish.variables.tables import IDENTITY, Columns, TableSpec, table_rows
from billfish_processors.generic.base import ExpressionProcessor

_CANDIDATE_COLUMNS = ("candidate", "ncandidates")


class Ntuple(ExpressionProcessor):
    """Write a table under this processor's name, as the events are at this point of the job.

    It has the columns of every table, and for objects also `candidate` (from 0) and `ncandidates`,
    which count those of the event that pass the cut.
    """

    fills_output = True

    collection: bf.Reads | None = bf.reads(
        None, None, "A row for each of its objects; without one, a row for each event."
    )
    columns: Columns = bf.parameter([], "Variables, or a mapping from column names to variables.")
    cut: str = bf.parameter("", "Only rows that pass are written.")
    prescale: str | None = bf.parameter(
        None, "A variable n: a row is kept with the chance 1/n, and its weight multiplied by n."
    )

    def expressions(self) -> list[tuple[str, str, str | None]]:
        texts = [("columns", text) for text in self._spec.named_columns.values()]
        texts += [("cut", self.cut), *([("prescale", self.prescale)] if self.prescale else [])]
        return [(parameter, text, self.collection) for parameter, text in texts]

    @property
    def _spec(self) -> TableSpec:
        return TableSpec(collection=self.collection, columns=self.columns)

    def begin(self) -> None:
        super().begin()
        if self.output is not None:
            numbered = _CANDIDATE_COLUMNS if self.collection else ()
            types: dict[str, type] = dict.fromkeys([*IDENTITY, *numbered], int)
            types |= dict.fromkeys(["weight", *self._spec.named_columns], float)
            self.output.add_rows(self.name, {c: np.empty(0, kind) for c, kind in types.items()})

    def process_batch(self, batch: bf.Batch) -> None:
        keep = self._passing(batch)
        columns = table_rows(self._spec, batch, self.aliases)
        if self.collection is not None:
            self._number_candidates(columns, batch[self.collection], keep)
        if self.prescale:
            factors = self._factors(batch, keep)
            keep = keep & (self._uniform(batch, self.collection) * factors < 1)
            columns["weight"] = columns["weight"] * factors
        self.counts["rows"] += int(keep.sum())
        if self.output is not None:
            self.output.add_rows(self.name, {name: each[keep] for name, each in columns.items()})

    def _number_candidates(
        self, columns: dict[str, np.ndarray], objects: bf.Collection, keep: np.ndarray
    ) -> None:
        candidates = objects.select(keep)
        values = candidates.index_in_event, candidates.counts[candidates.event_index]
        for name, column in zip(_CANDIDATE_COLUMNS, values, strict=True):
            if name in columns:
                raise bf.BillfishError(f"{self.name}: every Ntuple has a column {name!r} already.")
            columns[name] = np.zeros(len(objects), np.int64)
            columns[name][keep] = column

    def _factors(self, batch: bf.Batch, keep: np.ndarray) -> np.ndarray:
        factors = np.where(keep, self._numbers("prescale", batch), 1)
        if len(bad := factors[~(np.isfinite(factors) & (factors >= 1))]):
            raise bf.BillfishError(f"{self.name}: prescale must be 1 or more, but gave {bad[0]}.")
        return factors
