"""What all steps share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np

from billfish.declarations import parameter
from billfish.errors import BillfishError
from billfish.mva.columns import Column, Columns, Kinds
from billfish.mva.model import Model
from billfish.mva.sample import Sample
from billfish.processor import Parameters

#: Takes the number of a round of training, the most rounds there will be, and the held-out loss.
Progress = Callable[[int, int, float], None]


@dataclass(frozen=True)
class Learnt:
    """What a step has learnt from the sample."""

    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)
    model: Model | None = None


class Step(Parameters):
    """A step reads earlier variables, and adds new ones or changes its inputs."""

    #: What its inputs may hold in each row.
    takes: ClassVar[Literal["numbers", "lists", "either"]] = "either"
    #: Whether its outputs replace its inputs.
    in_place: ClassVar[bool] = False

    inputs: list[str] = parameter([], "By default, every variable so far that it can take.")

    @classmethod
    def type_name(cls) -> str:
        return cls.__name__.lower()

    def default_inputs(self, kinds: Kinds) -> list[str]:
        fitting = {"numbers": [False], "lists": [True], "either": [False, True]}[self.takes]
        return [n for n, is_list in kinds.items() if is_list in fitting and n not in self.keys()]

    def keys(self) -> list[str]:
        """Variables that it reads beside its inputs."""
        return []

    def gives(self, kinds: Kinds, classes: Sequence[str]) -> dict[str, bool]:
        """Its outputs, and whether each holds lists."""
        return {name: kinds[name] for name in self.inputs}

    def fit(self, sample: Sample, seed: int, progress: Progress) -> Learnt:
        return Learnt()

    def apply(self, learnt: Learnt, columns: Columns) -> Sequence[Column]:
        """Its outputs, in the order of `gives`."""
        raise NotImplementedError

    def settings(self) -> dict[str, Any]:
        """JSON data that declares it again, whatever later defaults are."""
        return {"type": self.type_name(), **self.model_dump(mode="json")}


class Classifier(Step):
    """Gives one output for two classes, about the second; for more, one for each class."""

    output: str | None = parameter(
        None, "The output's name, or their prefix. By default, the names of the classes."
    )

    def gives(self, kinds: Kinds, classes: Sequence[str]) -> dict[str, bool]:
        return dict.fromkeys(self.output_names(classes), False)

    def output_names(self, classes: Sequence[str]) -> list[str]:
        if len(classes) == 2:
            return [self.output or classes[1]]
        return [f"{self.output}_{name}" if self.output else name for name in classes]


def probabilities(log_scores: np.ndarray) -> list[np.ndarray]:
    """A classifier's outputs, from unnormalised logarithms of shape (rows, classes)."""
    scores = np.exp(log_scores - log_scores.max(axis=1, keepdims=True))
    shares = list((scores / scores.sum(axis=1, keepdims=True)).T)
    return shares[1:] if len(shares) == 2 else shares


def needs(library: str | None, purpose: str) -> BillfishError:
    return BillfishError(
        f"Training {purpose} needs {library}. Install it with: pip install 'billfish[train]'"
    )
