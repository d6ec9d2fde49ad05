"""Models to the manifest's records, and back."""

import math

import numpy as np

from billfish.mva.graph import Graph
from billfish.mva.manifest import FeatureRecord, GraphRecord, ModelRecord, OutputRecord
from billfish.mva.members import Members
from billfish.mva.model import Model


def model_record(name: str, model: Model, members: Members) -> ModelRecord:
    features = [
        FeatureRecord(
            name=feature,
            preprocessing=step,
            check=[None if math.isnan(x) else x for x in model.check_inputs[feature].tolist()],
        )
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
