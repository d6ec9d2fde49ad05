"""Training small dense networks that tell two classes apart."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from billfish.errors import BillfishError
from billfish.mva.model import Model
from billfish.mva.preprocessing import Preprocessing, input_matrix
from billfish.mva.sample import Sample

try:
    import onnx
    import torch
except ModuleNotFoundError as error:
    raise BillfishError(
        f"Training a network needs {error.name}. Install it with: pip install 'billfish[train]'"
    ) from None

CHECK_ROWS = 8
# Old enough for every onnxruntime that billfish supports.
_OPSET, _IR_VERSION = 17, 8

Layers = list[tuple[np.ndarray, np.ndarray]]


def train_network(
    features: Mapping[str, ArrayLike],
    labels: ArrayLike,
    weights: ArrayLike | None,
    validation: ArrayLike,
    preprocessing: Mapping[str, Preprocessing] | None = None,
    hidden: Sequence[int] = (64, 32),
    seed: int = 0,
    *,
    output: str = "score",
    epochs: int = 40,
    patience: int = 15,
    learning_rate: float = 0.01,
    weight_decay: float | None = None,
    progress: Callable[[int, float], None] | None = None,
) -> Model:
    """A network whose output is the weighted probability that a row's label is 1.

    All `features` are used, in their order. Each is standardised after its `preprocessing`,
    unless that sets the shift and scale itself. Rows marked in `validation` are not fitted: the
    epoch with the lowest loss on them is kept, and training stops after `patience` epochs without
    a lower one. `progress` gets each epoch's number and that loss. On one machine, the same
    arguments give the same bytes.
    """
    steps = dict.fromkeys(features, Preprocessing()) | dict(preprocessing or {})
    sample = Sample.checked(features, steps, labels, weights, validation)
    if min(epochs, patience, *hidden) < 1:
        raise BillfishError("Training needs epochs, patience and layer sizes of at least 1.")
    steps = sample.standardised(steps)
    matrix = input_matrix(sample.features, steps, "Training")
    fitted, held_out = (
        _tensors(sample, matrix, r) for r in (~sample.validation, sample.validation)
    )
    if weight_decay is None:
        # A small sample overfits sooner.
        weight_decay = min(0.3, 25 / math.sqrt(len(fitted[0])))
    settings: dict[str, Any] = {
        "epochs": epochs,
        "learning_rate": learning_rate,
        "weight_decay": weight_decay,
    }
    # Evenly spread rows, leaving out any with an infinite feature that tanh tamed.
    finite = np.flatnonzero(~np.any([np.isinf(c) for c in sample.features.values()], axis=0))
    check = finite[:: max(len(finite) // CHECK_ROWS, 1)][:CHECK_ROWS]
    with _reproducible(seed):
        network = _network(len(steps), hidden)
        history = _fit(network, fitted, held_out, patience, progress, **settings)
        history["training_loss"] = _mean_loss(network, fitted)
        expected = torch.sigmoid(network(torch.from_numpy(matrix[check]))).detach().numpy()
    training = {
        "method": "dense SiLU network, weighted cross-entropy, AdamW, one-cycle schedule",
        "hidden": [int(size) for size in hidden],
        "seed": int(seed),
        **settings,
        "training_rows": len(fitted[0]),
        "validation_rows": len(held_out[0]),
        "signal_fraction": float(np.average(sample.labels, weights=sample.weights)),
        **history,
    }
    layers = [
        (layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in network[::2]
    ]
    check_inputs = {name: column[check] for name, column in sample.features.items()}
    return Model(dense_graph(layers), steps, [output], check_inputs, expected, training)


@contextmanager
def _reproducible(seed: int) -> Iterator[None]:
    """One thread, since sums depend on their number, and the caller's random state untouched."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def _tensors(sample: Sample, matrix: np.ndarray, rows: np.ndarray) -> list[torch.Tensor]:
    """Inputs, labels, and weights of mean 1."""
    weights = sample.weights[rows] / sample.weights[rows].mean()
    arrays = (matrix[rows], sample.labels[rows], weights)
    return [torch.from_numpy(array.astype(np.float32, copy=False)) for array in arrays]


def _network(inputs: int, hidden: Sequence[int]) -> Any:
    layers: list[torch.nn.Module] = []
    for size in hidden:
        layers += [torch.nn.Linear(inputs, size), torch.nn.SiLU()]
        inputs = size
    return torch.nn.Sequential(*layers, torch.nn.Linear(inputs, 1))


def _loss(network: Any, rows: Sequence[torch.Tensor]) -> torch.Tensor:
    inputs, labels, weights = rows
    logits = network(inputs).squeeze(1)
    return torch.nn.functional.binary_cross_entropy_with_logits(logits, labels, weights)


def _mean_loss(network: Any, rows: Sequence[torch.Tensor]) -> float:
    with torch.no_grad():
        parts = zip(*(tensor.split(4096) for tensor in rows), strict=True)
        return sum(float(_loss(network, part)) * len(part[0]) for part in parts) / len(rows[0])


def _fit(
    network: Any,
    fitted: list[torch.Tensor],
    held_out: list[torch.Tensor],
    patience: int,
    progress: Callable[[int, float], None] | None,
    *,
    epochs: int,
    learning_rate: float,
    weight_decay: float,
) -> dict[str, Any]:
    """Leave the network at its best epoch, and say which that was."""
    rows = len(fitted[0])
    # Large batches spread torch's fixed cost per step; a small sample needs more steps than that.
    batches = math.ceil(rows / min(max(rows // 50, 64), 1024))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, learning_rate, total_steps=epochs * batches + 1, pct_start=0.15
    )
    best_loss, best_epoch, best_state = math.inf, 0, None
    for epoch in range(1, epochs + 1):
        for batch in torch.randperm(rows).tensor_split(batches):
            optimiser.zero_grad()
            _loss(network, [tensor.index_select(0, batch) for tensor in fitted]).backward()
            optimiser.step()
            schedule.step()
        loss = _mean_loss(network, held_out)
        if progress:
            progress(epoch, loss)
        if loss < best_loss:
            best_loss, best_epoch, best_state = loss, epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= patience:
            break
    if best_state is None:
        raise BillfishError("Training diverged: the loss is not finite. Lower the learning rate.")
    network.load_state_dict(best_state)
    return {"epochs_run": epoch, "best_epoch": best_epoch, "validation_loss": best_loss}


def dense_graph(layers: Layers) -> bytes:
    """ONNX for (weight, bias) layers, each weight (outputs, inputs): SiLU between, sigmoid last."""
    make_node = onnx.helper.make_node
    nodes, tensors, value = [], [], "features"
    for index, layer in enumerate(layers):
        names = [f"weight{index}", f"bias{index}"]
        for array, name in zip(layer, names, strict=True):
            tensors.append(onnx.numpy_helper.from_array(array.astype(np.float32), name))
        linear, last = f"linear{index}", index == len(layers) - 1
        gate = "scores" if last else f"gate{index}"
        nodes.append(make_node("Gemm", [value, *names], [linear], transB=1))
        nodes.append(make_node("Sigmoid", [linear], [gate]))
        if not last:
            value = f"hidden{index}"
            nodes.append(make_node("Mul", [linear, gate], [value]))
    ports = [
        [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["rows", size])]
        for name, size in (("features", layers[0][0].shape[1]), ("scores", len(layers[-1][1])))
    ]
    graph = onnx.helper.make_graph(nodes, "dense", ports[0], ports[1], tensors)
    opsets = [onnx.helper.make_opsetid("", _OPSET)]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    return model.SerializeToString(deterministic=True)
