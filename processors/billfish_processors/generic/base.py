"""What the generic processors share."""

import numpy as np

import billfish as bf
from billfish.variables.expression import Expression

#: Spaces out the events' numbers, so that each row draws its own random number.
_ROWS_PER_EVENT = np.uint64(2**24)


class ExpressionProcessor(bf.Processor):
    """Parses what `expressions` lists, and evaluates each by the name of its parameter."""

    def begin(self) -> None:
        self._parsed = {
            parameter: (Expression(text, self.aliases), collection)
            for parameter, text, collection in self.expressions()
        }
        if self.fills_output and self.output is None:
            self.log.warning("Nothing will be saved, since the job has no output. Give -o FILE.")

    def _numbers(self, parameter: str, batch: bf.Batch) -> np.ndarray:
        expression, collection = self._parsed[parameter]
        return expression.evaluate(batch, collection).astype(np.float64, copy=False)

    def _passing(self, batch: bf.Batch) -> np.ndarray:
        expression, collection = self._parsed["cut"]
        return expression.passes(batch, collection)

    def _uniform(self, batch: bf.Batch, collection: str | None) -> np.ndarray:
        """A random number from 0 to 1 for each object, or for each event."""
        rows = batch.event.astype(np.uint64) * _ROWS_PER_EVENT
        if collection is not None:
            objects = batch[collection]
            rows = rows[objects.event_index] + objects.index_in_event.astype(np.uint64)
        return (self.seeds(batch.experiment, batch.run, rows) >> np.uint64(11)) / 2**53
