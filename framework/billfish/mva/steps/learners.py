"""Networks and boosted trees. Both are stored as ONNX, so only their training needs a library."""

from typing import Annotated, Literal

import numpy as np
import pydantic

from billfish.declarations import parameter
from billfish.mva.columns import Columns
from billfish.mva.sample import Sample
from billfish.mva.steps.base import Classifier, Learnt, Progress
from billfish.mva.steps.linear import Standardising

Activation = Literal["silu", "relu", "tanh", "sigmoid", "linear"]


class Learner(Classifier):
    takes = "numbers"

    def apply(self, learnt: Learnt, columns: Columns) -> list[np.ndarray]:
        assert learnt.model is not None
        return list(np.atleast_2d(learnt.model.evaluate(columns).T))


class Network(Learner, Standardising):
    """A dense network fitted by weighted cross-entropy. It standardises its inputs itself."""

    fill: float = parameter(0.0, "What a missing value becomes; 0 is the mean.", ge=-1e12, le=1e12)
    hidden: list[Annotated[int, pydantic.Field(ge=1, le=8192)]] = parameter(
        [64, 32], "Sizes of the hidden layers.", max_length=64
    )
    activation: Activation | list[Activation] = parameter(
        "silu", "The hidden nodes' type, or one for each layer."
    )
    optimiser: Literal["adamw", "sgd", "rmsprop"] = parameter("adamw", "The training algorithm.")
    epochs: int = parameter(40, "Length of the one-cycle schedule.", ge=1, le=10**6)
    patience: int = parameter(
        15, "Stop after this many epochs without a lower held-out loss.", ge=1
    )
    learning_rate: float = parameter(0.01, "The schedule's peak.", gt=0, allow_inf_nan=False)
    weight_decay: float | None = parameter(
        None, "By default 25 / √rows, at most 0.3, for adamw; else 0.", ge=0, allow_inf_nan=False
    )
    device: Literal["auto", "cpu"] = parameter("auto", "auto takes a GPU if torch finds one.")

    @pydantic.model_validator(mode="after")
    def _consistent(self) -> "Network":
        if len(self.activations) != len(self.hidden):
            raise ValueError(f"{len(self.activations)} activations for {len(self.hidden)} layers")
        return self

    @property
    def activations(self) -> list[Activation]:
        given = self.activation
        return given if isinstance(given, list) else [given] * len(self.hidden)

    def fit(self, sample: Sample, seed: int, progress: Progress) -> Learnt:
        from billfish.mva.network import fit_network

        return Learnt(model=fit_network(self, sample, seed, progress))


class AdaBoost(Learner):
    """Discrete AdaBoost of two classes, with Gini splits. Gives the signal's share of the vote."""

    trees: int = parameter(1000, "Rounds, each of which adds a tree.", ge=1, le=10**6)
    leaves: int = parameter(45, "Most leaves of a tree.", ge=2, le=2**16)
    depth: int | None = parameter(None, "Most cuts on the way to a leaf.", ge=1, le=64)
    beta: float = parameter(0.5, "A tree's vote is beta ln((1 - error) / error).", gt=0, le=1)
    min_leaf_rows: int = parameter(20, "Least weight of a leaf, in mean rows.", ge=1, lt=2**31)
    bins: int = parameter(255, "Most places at which an input can be cut.", ge=2, le=2**16)

    def fit(self, sample: Sample, seed: int, progress: Progress) -> Learnt:
        from billfish.mva.trees import fit_adaboost

        return Learnt(model=fit_adaboost(self, sample, seed, progress))


class Trees(Learner):
    """Gradient-boosted trees from LightGBM. Each cut learns where missing values go."""

    trees: int = parameter(300, "Most rounds; each adds a tree for each output.", ge=1, le=10**6)
    leaves: int = parameter(31, "Most leaves of a tree.", ge=2, le=2**16)
    depth: int | None = parameter(None, "Most cuts on the way to a leaf.", ge=1, le=64)
    learning_rate: float = parameter(0.1, "Shrinks each tree.", gt=0, allow_inf_nan=False)
    min_leaf_rows: int = parameter(20, "Fewest training rows in a leaf.", ge=1, lt=2**31)
    l2: float = parameter(1.0, "Penalty on the squares of leaf values.", ge=0, allow_inf_nan=False)
    row_fraction: float = parameter(1.0, "Share of the rows that a tree sees.", gt=0, le=1)
    input_fraction: float = parameter(1.0, "Share of the inputs that a tree sees.", gt=0, le=1)
    bins: int = parameter(255, "Most places at which an input can be cut.", ge=2, le=2**16)
    patience: int = parameter(
        30, "Stop after this many rounds without a lower held-out loss.", ge=1
    )

    def fit(self, sample: Sample, seed: int, progress: Progress) -> Learnt:
        from billfish.mva.trees import fit_trees

        return Learnt(model=fit_trees(self, sample, seed, progress))
