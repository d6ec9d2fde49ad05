"""Training dense networks with torch."""

import copy
import functools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.export import dense_graph, onnx
from billfish.mva.model import Model
from billfish.mva.preprocessing import Preprocessing, input_matrix
from billfish.mva.sample import Sample
from billfish.mva.steps.base import Progress, needs
from billfish.mva.steps.learners import Network

try:
    import torch
except ModuleNotFoundError as error:
    raise needs(error.name, "a network") from None

# Trainers take the libraries from here, so that a missing one is explained.
__all__ = ["CHECK_ROWS", "dense_graph", "fit_network", "onnx", "torch"]

CHECK_ROWS = 8
#: Inputs are shuffled in pools of at most this size, which are drawn from all over the sample.
POOL_BYTES = 256 << 20
_BLOCKS_PER_POOL = 256
_NODES = {
    "silu": torch.nn.SiLU,
    "relu": torch.nn.ReLU,
    "tanh": torch.nn.Tanh,
    "sigmoid": torch.nn.Sigmoid,
    "linear": torch.nn.Identity,
}


def fit_network(step: Network, sample: Sample, seed: int, progress: Progress) -> Model:
    """On one machine's CPU, the same arguments give the same bytes."""
    scalings, outputs = _scalings(step, sample), step.output_names(sample.classes)
    inputs = functools.partial(input_matrix, preprocessing=scalings, where="Training")
    device = "cuda" if step.device == "auto" and torch.cuda.is_available() else "cpu"
    fitted, held_out = (
        _Pools([sample.spooled(inputs, part), *sample.targets(part)], device)
        for part in (False, True)
    )
    with _reproducible(seed):
        network = _network(len(scalings), step, len(outputs)).to(device)
        history = _fit(network, step, fitted, held_out, progress)
        history["training_loss"] = _mean_loss(network, fitted)
    check, several = sample.check_rows(), len(outputs) > 1
    logits = network.cpu()(torch.from_numpy(inputs(check))).detach()
    expected = (logits.softmax(1) if several else logits.sigmoid()).numpy()
    layers = [(each.weight.detach().numpy(), each.bias.detach().numpy()) for each in network[::2]]
    graph = dense_graph(layers, step.activations, "Softmax" if several else "Sigmoid")
    settings = {k: v for k, v in step.settings().items() if k not in ("inputs", "each")}
    training = {"step": settings, "device": device, **history}
    return Model(graph, scalings, outputs, check, expected, training)


def _scalings(step: Network, sample: Sample) -> dict[str, Preprocessing]:
    """Inputs that never vary are left out, since their weights would stay as they were drawn."""
    scalings = {}
    for name, moments in step.moments(sample).items():
        scaling = step.scaling(name)
        if moments.varies or (moments.count and moments.missing and scaling.fill):
            found = {"shift": float(moments.mean), "scale": moments.scale}
            scalings[name] = scaling.model_copy(update=found)
    if not scalings:
        raise BillfishError("none of its inputs varies in the training rows.")
    return scalings


class _Pools:
    """Inputs, classes and weights as tensors, a pool at a time. A single pool stays loaded."""

    def __init__(self, arrays: Sequence[np.ndarray], device: str) -> None:
        self._arrays, self._device, self.rows = arrays, device, len(arrays[0])
        self.count = math.ceil(arrays[0].nbytes / POOL_BYTES)
        self._whole = self._loaded([slice(None)]) if self.count == 1 else None

    def __iter__(self) -> Iterator[list[torch.Tensor]]:
        if self._whole:
            yield self._whole
            return
        blocks = min(self.count * _BLOCKS_PER_POOL, self.rows)
        bounds = np.arange(blocks + 1) * self.rows // blocks
        for chosen in torch.randperm(blocks).tensor_split(self.count):
            yield self._loaded([slice(bounds[n], bounds[n + 1]) for n in sorted(chosen.tolist())])

    def _loaded(self, spans: list[slice]) -> list[torch.Tensor]:
        joined = (np.concatenate([a[s] for s in spans], dtype=np.float32) for a in self._arrays)
        return [torch.from_numpy(array).to(self._device) for array in joined]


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


def _network(inputs: int, step: Network, outputs: int) -> Any:
    layers: list[torch.nn.Module] = []
    for size, activation in zip(step.hidden, step.activations, strict=True):
        layers += [torch.nn.Linear(inputs, size), _NODES[activation]()]
        inputs = size
    return torch.nn.Sequential(*layers, torch.nn.Linear(inputs, outputs))


def _loss(network: Any, rows: Sequence[torch.Tensor]) -> torch.Tensor:
    inputs, labels, weights = rows
    logits, functional = network(inputs), torch.nn.functional
    if logits.shape[1] == 1:
        return functional.binary_cross_entropy_with_logits(logits.squeeze(1), labels, weights)
    return (functional.cross_entropy(logits, labels.long(), reduction="none") * weights).mean()


def _mean_loss(network: Any, pools: _Pools) -> float:
    with torch.no_grad():
        parts = (p for pool in pools for p in zip(*(t.split(4096) for t in pool), strict=True))
        return sum(float(_loss(network, part)) * len(part[0]) for part in parts) / pools.rows


def _optimiser(network: Any, step: Network, rows: int) -> Any:
    if step.optimiser == "adamw":
        # A small sample overfits sooner.
        decay = min(0.3, 25 / math.sqrt(rows)) if step.weight_decay is None else step.weight_decay
        return torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    kind = torch.optim.SGD if step.optimiser == "sgd" else torch.optim.RMSprop
    return kind(network.parameters(), weight_decay=step.weight_decay or 0.0, momentum=0.9)


def _fit(
    network: Any, step: Network, fitted: _Pools, held_out: _Pools, progress: Progress
) -> dict[str, Any]:
    """Leave the network at its best epoch, and say which that was."""
    # Large batches spread torch's fixed cost per step; a small sample needs more steps than that.
    batches = math.ceil(fitted.rows / fitted.count / min(max(fitted.rows // 50, 64), 1024))
    optimiser = _optimiser(network, step, fitted.rows)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, step.learning_rate, step.epochs * fitted.count * batches + 1, pct_start=0.15
    )
    best_loss, best_epoch, best_state = math.inf, 0, None
    for epoch in range(1, step.epochs + 1):
        for pool in fitted:
            for batch in torch.randperm(len(pool[0])).to(pool[0].device).tensor_split(batches):
                optimiser.zero_grad()
                _loss(network, [tensor.index_select(0, batch) for tensor in pool]).backward()
                optimiser.step()
                schedule.step()
        progress(epoch, step.epochs, loss := _mean_loss(network, held_out))
        if loss < best_loss:
            best_loss, best_epoch, best_state = loss, epoch, copy.deepcopy(network.state_dict())
        elif epoch - best_epoch >= step.patience:
            break
    if best_state is None:
        raise BillfishError("it diverged: the loss is not finite. Lower the learning rate.")
    network.load_state_dict(best_state)
    return {"epochs_run": epoch, "best_epoch": best_epoch, "validation_loss": best_loss}
