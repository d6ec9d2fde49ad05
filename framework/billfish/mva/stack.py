"""A model made of steps."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from billfish.errors import BillfishError
from billfish.mva.columns import Column, Columns, checked_columns, kinds_of, numbers_in, shaped_like
from billfish.mva.model import compare_checks
from billfish.mva.preprocessing import LARGEST_INPUT
from billfish.mva.steps.base import Learnt, Step


class Stage(NamedTuple):
    """A trained step."""

    step: Step
    outputs: tuple[str, ...]
    learnt: Learnt

    def apply(self, columns: Columns) -> dict[str, Column]:
        return dict(zip(self.outputs, self.step.apply(self.learnt, columns), strict=True))


class Stack:
    """Trained steps, used like a `Model`. Its outputs are the last step's, and may be missing.

    `check_inputs` are a few rows of every feature, each an array or a `Jagged`.
    """

    def __init__(
        self,
        stages: Sequence[Stage],
        classes: Sequence[str],
        check_inputs: Columns,
        check_outputs: ArrayLike | None = None,
        training: Mapping[str, Any] | None = None,
        *,
        where: str = "The model",
    ) -> None:
        self.stages, self.classes, self._where = tuple(stages), tuple(classes), where
        self.kinds = kinds_of(check_inputs)
        self.features, self.outputs = tuple(self.kinds), stages[-1].outputs
        self.training = dict(training or {})
        self.check_inputs = checked_columns(check_inputs, self.kinds, where)
        found = self.evaluate(self.check_inputs)
        self.check_outputs = found if check_outputs is None else np.asarray(check_outputs)
        compare_checks(found, self.check_outputs, ", ".join(self.outputs), where)

    def evaluate(self, features: Columns) -> np.ndarray:
        """float64 scores: (rows,) for one output, else (rows, outputs). Features match by name."""
        columns = _clipped(checked_columns(features, self.kinds, self._where))
        for number, stage in enumerate(self.stages, 1):
            try:
                columns |= stage.apply(columns)
            except (BillfishError, ValueError, LookupError) as error:
                shapes = {name: array.shape for name, array in stage.learnt.arrays.items()}
                cause = (
                    error
                    if isinstance(error, BillfishError)
                    else (f"its {len(stage.step.inputs)} inputs do not fit its arrays {shapes}.")
                )
                raise BillfishError(
                    f"{self._where}, step {number} ({stage.step.type_name()}): {cause}"
                ) from None
        scores = np.column_stack([numbers_in(columns[name]) for name in self.outputs])
        return scores[:, 0] if len(self.outputs) == 1 else scores

    def __repr__(self) -> str:
        steps = " -> ".join(stage.step.type_name() for stage in self.stages)
        return f"<Stack: {len(self.features)} features -> {steps} -> {', '.join(self.outputs)}>"


def _clipped(columns: dict[str, Column]) -> dict[str, Column]:
    # One test of them all is several times quicker than clipping each.
    if not (
        abs(np.concatenate([numbers_in(each) for each in columns.values()])) > LARGEST_INPUT
    ).any():
        return columns
    return {
        name: shaped_like(column, np.clip(numbers_in(column), -LARGEST_INPUT, LARGEST_INPUT))
        for name, column in columns.items()
    }
