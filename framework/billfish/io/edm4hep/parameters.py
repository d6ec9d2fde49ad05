"""A frame's parameters, as the eight branches that podio has had for them since version 1."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from billfish.io.edm4hep.trees import entries
from billfish.io.edm4hep.trees.branch import Branch, vector_branch
from billfish.io.edm4hep.trees.structs import vector_of
from billfish.io.lcio.conventions import sample_parameters
from billfish.io.parameters import owner_of
from billfish.store.batch import Batch
from billfish.store.jagged import Jagged

_TYPES = {"Int": "int", "Float": "float", "Double": "double", "String": "string"}

Frame = Mapping[str, Sequence[Any]]


def parameter_branches() -> list[Branch]:
    return [
        vector_branch(f"GP{label}{part}", element, {})
        for label, kind in _TYPES.items()
        for part, element in (("Keys", "string"), ("Values", vector_of(kind)))
    ]


def encoded_frames(frames: Sequence[Frame]) -> list[list[np.ndarray]]:
    """The offsets and bytes of each of those branches."""
    typed: dict[str, list[dict[str, Any]]] = {k: [{} for _ in frames] for k in _TYPES.values()}
    for index, frame in enumerate(frames):
        for key, values in frame.items():
            if len(values):
                kind = _type_of(values)
                typed[kind][index][key] = list(map(str, values)) if kind == "string" else values
    found = []
    for kind, rows in typed.items():
        found.append(entries.of_values("vector<string>", [list(row) for row in rows]))
        found.append(entries.of_values(vector_of(vector_of(kind)), [[*r.values()] for r in rows]))
    return [[each.offsets, each.values] for each in found]


def encoded_parameters(batch: Batch) -> list[list[np.ndarray]]:
    """For the events' own parameters, beside what is known of their whole file."""
    stated = sample_parameters(batch.file.sample)
    lists = {key: batch.parameters[key].tolist() for key in batch.parameters if not owner_of(key)}
    own = [{key: values[index] for key, values in lists.items()} for index in range(len(batch))]
    # Most events repeat their file's parameters. Their text tells 1 from 1.0.
    _, first, same = np.unique(np.array(list(map(repr, own)), object), True, True)
    distinct = encoded_frames([stated | own[index] for index in first])
    spread = (Jagged(*each).take(same) for each in distinct)
    return [[each.offsets, each.values] for each in spread]


def _type_of(values: Sequence[Any]) -> str:
    if any(isinstance(value, str) for value in values):
        return "string"
    if all(isinstance(value, int) and abs(value) < 2**31 for value in values):
        return "int"
    with np.errstate(over="ignore"):
        is_single = np.array_equal(np.array(values, np.float32), values, equal_nan=True)
    return "float" if is_single else "double"
