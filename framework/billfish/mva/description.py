"""A weightfile's manifest, for people to read."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from billfish.conditions.listing import table
from billfish.mva.weightfile import Weightfile


def describe(weightfile: Weightfile) -> Iterator[str]:
    yield f"Weightfile format {weightfile.format}, contract version {weightfile.contract}"
    yield from _record(weightfile.training)
    for name, model in weightfile.items():
        yield ""
        yield f"Model {name}: gives {', '.join(model.outputs)}"
        yield from _record(model.training)
        rows = [
            [feature, s.transform, *(f"{x:.6g}" for x in (s.width, s.shift, s.scale, s.fill))]
            for feature, s in model.preprocessing.items()
        ]
        for line in table(["feature", "transform", "width", "shift", "scale", "fill"], rows):
            yield f"  {line}"


def _record(training: Mapping[str, Any]) -> Iterator[str]:
    for key, value in training.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        yield f"  {key}: {text}"
