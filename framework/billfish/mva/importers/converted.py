"""What an importer gives, and the weightfile that is made of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.forest.arrays import TreeArrays
from billfish.mva.forest.evaluator import Forest
from billfish.mva.forest.writing import finish_forest
from billfish.mva.importers.parsing import MAX_FEATURES, MAX_OUTPUTS, bounded, require
from billfish.mva.manifest import Usage
from billfish.mva.model import Model
from billfish.mva.onnx_proto import GraphWriter
from billfish.mva.preprocessing import Preprocessing
from billfish.mva.variables import parsed
from billfish.mva.weightfile import Weightfile

_CHECK_ROWS = 4


@dataclass
class Converted:
    """An ONNX graph from float32 (rows, features) to (rows, outputs), with its names."""

    onnx: bytes
    #: Their names, or their number if the file names none.
    features: list[str] | int
    outputs: list[str]
    #: What the file says of its training.
    training: dict[str, Any]
    #: Whether the original gives a score for a missing feature (NaN).
    takes_missing: bool = False
    #: The expressions of features that are not their own.
    variables: dict[str, str] = field(default_factory=dict)
    contract: int = 1

    def named(self, features: Sequence[str] = (), outputs: Sequence[str] = ()) -> "Converted":
        """With the user's names in place of the file's."""
        count = self.features if isinstance(self.features, int) else len(self.features)
        for kind, given, own in (("features", features, count), ("outputs", outputs, self.outputs)):
            size = own if isinstance(own, int) else len(own)
            require(len(given) in (0, size), f"it has {size} {kind}, but {len(given)} are named")
        found = replace(self, features=list(features), variables={}) if features else self
        return replace(found, outputs=list(outputs or self.outputs))

    def model(self, fill: float | None = None) -> Model:
        """`fill` stands in for a missing feature."""
        if isinstance(features := self.features, int):
            raise BillfishError(
                f"it does not name its {features} features. Give them in order with --features."
            )
        bounded(len(features), MAX_FEATURES, "features")
        bounded(len(self.outputs), MAX_OUTPUTS, "outputs")
        for kind, names in (("feature", features), ("output", self.outputs)):
            require(all(isinstance(n, str) and n for n in names), f"a {kind} has no name")
            name, times = Counter(names).most_common(1)[0]
            require(times == 1, f"the {kind} {name!r} is listed twice")
        unchanged = dict.fromkeys(features, Preprocessing(fill=fill))
        checks = dict(zip(features, check_rows(len(features)).T, strict=True))
        return Model(self.onnx, unchanged, self.outputs, checks, where="the model")

    def weightfile(self) -> Weightfile:
        model = self.model()
        variables = {name: _expression(self.variables.get(name, name)) for name in model.features}
        usage = Usage(
            variables={name: text for name, text in variables.items() if name != text},
            optional=None if self.takes_missing else [],
        )
        models = {"model": model}
        return Weightfile(models, usage=usage, contract=self.contract, training=self.training)


def check_rows(features: int) -> np.ndarray:
    """Numbers from 0.1 to 0.9, at which logarithms and probabilities are defined."""
    steps = np.arange(_CHECK_ROWS * features).reshape(_CHECK_ROWS, features)
    return (steps * 37 % 79 + 10) / 100


def output_names(count: int) -> list[str]:
    return ["score"] if count == 1 else [f"score_{number}" for number in range(count)]


def checked_forest(
    graph: GraphWriter, inputs: bytes, width: int, trees: TreeArrays, outputs: int, link: str | None
) -> bytes:
    """ONNX for trees from a file, which read the `width` columns of `inputs`."""
    Forest(trees._replace(value=trees.value.astype(np.float32)), width, outputs, [])
    return finish_forest(graph, inputs, trees, outputs, link)


def _expression(text: str) -> str:
    """A name that is no expression, such as 1vtxprob, can only be an ExtraInfo key."""
    try:
        parsed(text)
    except BillfishError:
        return f"extraInfo('{text}')"
    return text
