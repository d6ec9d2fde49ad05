"""Models to the manifest's records, and back."""

import math
from typing import TYPE_CHECKING

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.columns import Column, kinds_of, numbers_in
from billfish.mva.graph import Graph
from billfish.mva.manifest import (
    FeatureRecord,
    GraphRecord,
    ModelRecord,
    OutputRecord,
    StackFeatureRecord,
    StackRecord,
    StepRecord,
)
from billfish.mva.members import Members
from billfish.mva.model import Model
from billfish.store.jagged import Jagged, offsets_from_counts

if TYPE_CHECKING:
    from billfish.mva.stack import Stack


def model_record(name: str, model: Model, members: Members) -> ModelRecord:
    features = [
        FeatureRecord(name=feature, preprocessing=step, check=_nulled(model.check_inputs[feature]))
        for feature, step in model.preprocessing.items()
    ]
    outputs = [
        OutputRecord(name=output, check=check)
        for output, check in zip(model.outputs, model.check_outputs.T.tolist(), strict=True)
    ]
    return ModelRecord(
        name=name,
        kind="onnx",
        file=members.add_onnx(model.onnx),
        features=features,
        outputs=outputs,
        training=model.training,
    )


def read_model(record: ModelRecord, members: Members, where: str) -> Model:
    where = f"{where}: model {record.name!r}"
    return Model(
        members.read(record.file, where),
        {feature.name: feature.preprocessing for feature in record.features},
        [output.name for output in record.outputs],
        {feature.name: np.array(feature.check, np.float64) for feature in record.features},
        np.transpose([output.check for output in record.outputs]),
        record.training,
        where=where,
    )


def graph_record(graph: Graph, members: Members) -> GraphRecord:
    return GraphRecord(
        file=members.add_onnx(graph.onnx),
        columns={port: list(names) for port, names in graph.columns.items()},
        check_inputs=members.add_arrays(graph.check_inputs),
        check_outputs=members.add_arrays(graph.check_outputs),
        training=graph.training,
    )


def read_graph(record: GraphRecord, members: Members, where: str) -> Graph:
    return Graph(
        members.read(record.file, where),
        members.arrays(record.check_inputs, f"{where}: check input"),
        members.arrays(record.check_outputs, f"{where}: check output"),
        record.columns,
        record.training,
        where=where,
    )


def stack_record(stack: "Stack", members: Members) -> StackRecord:
    checks = stack.check_inputs
    steps = [
        StepRecord(
            settings=step.settings(),
            arrays=members.add_arrays(learnt.arrays),
            model=model_record(step.type_name(), learnt.model, members) if learnt.model else None,
        )
        for step, _, learnt in stack.stages
    ]
    return StackRecord(
        classes=list(stack.classes),
        features=[_stack_feature(name, column) for name, column in checks.items()],
        steps=steps,
        outputs=list(stack.outputs),
        check_outputs=[_nulled(row) for row in stack.check_outputs.reshape(-1, len(stack.outputs))],
        training=stack.training,
    )


def _stack_feature(name: str, column: Column) -> StackFeatureRecord:
    counts = np.diff(column.offsets).tolist() if isinstance(column, Jagged) else None
    return StackFeatureRecord(name=name, check=_nulled(numbers_in(column)), counts=counts)


def _nulled(numbers: np.ndarray) -> list[float | None]:
    return [None if math.isnan(x) else x for x in numbers.tolist()]


def read_stack(record: StackRecord, members: Members, where: str) -> "Stack":
    from billfish.mva.stack import Stack, Stage
    from billfish.mva.steps import plan_steps
    from billfish.mva.steps.base import Learnt
    from billfish.mva.steps.learners import Learner

    checks: dict[str, Column] = {}
    for feature in record.features:
        numbers, counts = np.array(feature.check, np.float64), feature.counts
        checks[feature.name] = (
            numbers if counts is None else Jagged(offsets_from_counts(counts), numbers)
        )
    settings, stages = [each.settings for each in record.steps], []
    planned = plan_steps(settings, kinds_of(checks), record.classes, f"{where}: steps")
    for (step, outputs, place), each in zip(planned, record.steps, strict=True):
        if isinstance(step, Learner) != (each.model is not None):
            raise place.error("networks and trees have a model, and other steps have none.")
        model = read_model(each.model, members, str(place)) if each.model else None
        arrays = members.arrays(each.arrays, f"{place}: array")
        stages.append(Stage(step, outputs, Learnt(arrays, model)))
    if list(stages[-1].outputs) != record.outputs:
        raise BillfishError(
            f"{where} lists the outputs {', '.join(record.outputs)}, but its steps give "
            f"{', '.join(stages[-1].outputs)}."
        )
    expected = np.array(record.check_outputs, np.float64)
    expected = expected[:, 0] if len(record.outputs) == 1 else expected
    return Stack(stages, record.classes, checks, expected, record.training, where=where)
