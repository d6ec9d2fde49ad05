"""A weightfile's manifest, for people to read."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from billfish.conditions.listing import table
from billfish.mva.model import Model
from billfish.mva.weightfile import Weightfile


def describe(weightfile: Weightfile) -> Iterator[str]:
    yield f"Weightfile format {weightfile.format}, contract version {weightfile.contract}"
    yield from record_lines(weightfile.training)
    if weightfile.usage:
        yield from record_lines({key: value for key, value in weightfile.usage if value})
    for name, model in weightfile.items():
        yield ""
        yield f"Model {name}: gives {', '.join(model.outputs)}"
        yield from record_lines(model.training)
        yield from _features(model) if isinstance(model, Model) else _steps(model)
    for name, graph in weightfile.graphs.items():
        yield ""
        yield f"Graph {name}: takes {', '.join(graph.inputs)}; gives {', '.join(graph.outputs)}"
        yield from record_lines(graph.training | graph.columns)
    for name, array in weightfile.tables.items():
        yield f"Table {name}: {array.dtype} of shape {array.shape}"


def record_lines(record: Mapping[str, Any]) -> Iterator[str]:
    for key, value in record.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        yield f"  {key}: {text}"


def _features(model: Model) -> Iterator[str]:
    rows = []
    for feature, step in model.preprocessing.items():
        numbers = (step.width, step.shift, step.scale, step.fill)
        rows.append([feature, step.transform, *("-" if x is None else f"{x:.6g}" for x in numbers)])
    for line in table(["feature", "transform", "width", "shift", "scale", "fill"], rows):
        yield f"  {line}"


def _steps(stack: Any) -> Iterator[str]:
    names = [f"{name} (list)" if is_list else name for name, is_list in stack.kinds.items()]
    yield f"  features: {', '.join(names)}"
    for number, stage in enumerate(stack.stages, 1):
        yield from record_lines({f"step {number}": stage.step.settings()})
