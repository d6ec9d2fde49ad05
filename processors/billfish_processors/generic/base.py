"""What the generic processors share."""

import numpy as np

import billfish as bf
from billfish.variables.expression import Expression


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
