"""Fit the assignment network to simulated jets."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from billfish.mva.model import Model
from billfish.mva.network import CHECK_ROWS, dense_graph, torch
from billfish.mva.preprocessing import Preprocessing, input_matrix
from billfish.store.jagged import Jagged, list_indices
from billfish_processors.vertexing.decay_chain.examples import Example
from billfish_processors.vertexing.decay_chain.features import jet_graphs
from billfish_processors.vertexing.decay_chain.names import (
    CHAINS,
    ORIGINS,
    PAIR_FEATURES,
    TRACK_FEATURES,
)
from billfish_processors.vertexing.decay_chain.network import (
    SHAPES,
    Assignment,
    Sums,
    graph_sums,
    propagate,
)
from billfish_processors.vertexing.decay_chain.optimiser import Muon

_JETS_PER_STEP = 512
_RATE_BY_PROGRESS = (0.0, 0.01, 1.0), (0.0005, 0.008, 0.0)
#: The weights of a track, a pair and a jet in the loss.
_LOSS_WEIGHTS = Assignment(0.2, 0.2, 1.0)
_HELD_OUT_JETS = 10_000

Steps = dict[str, dict[str, Preprocessing]]


class Lessons(NamedTuple):
    """Inputs and right answers, with a list for each jet. `ends` count within the jet."""

    tracks: Jagged
    pairs: Jagged
    ends: Jagged
    origin: Jagged
    same_decay: Jagged
    chain: Jagged


def prepare_lessons(examples: Iterable[Example]) -> tuple[Lessons, Steps]:
    """The first example also fixes how features are standardised."""
    parts, steps = [], Steps()
    for jets, origin, decay, chain in examples:
        tracks, pairs, offsets = jet_graphs(jets)
        steps = steps or {
            "track": _standardised(tracks, TRACK_FEATURES),
            "pair": _standardised(pairs, PAIR_FEATURES),
        }
        ends = np.column_stack([pairs["first"], pairs["second"]])
        one, other = decay[ends + jets.offsets[list_indices(offsets), None]].T
        parts.append(
            Lessons(
                Jagged(jets.offsets, _matrix(tracks, steps["track"])),
                Jagged(offsets, _matrix(pairs, steps["pair"])),
                Jagged(offsets, ends.astype(np.int16)),
                Jagged(jets.offsets, np.eye(len(ORIGINS), dtype=bool)[origin]),
                Jagged(offsets, ((one == other) & (one >= 0))[:, None]),
                Jagged(np.arange(len(chain) + 1), np.eye(len(CHAINS), dtype=bool)[chain]),
            )
        )
    return Lessons(*(Jagged.concatenate(list(part)) for part in zip(*parts, strict=True))), steps


def _standardised(table: np.ndarray, widths: Mapping[str, float]) -> dict[str, Preprocessing]:
    steps = {}
    for name, width in widths.items():
        values = Preprocessing(transform="log", width=width).transformed(table[name])
        # One file has a single beam energy, and so too narrow a spread of some features.
        shift, scale = values.mean(), max(values.std(), 0.5)
        steps[name] = Preprocessing(transform="log", width=width, shift=shift, scale=scale)
    return steps


def _matrix(table: np.ndarray, steps: dict[str, Preprocessing]) -> np.ndarray:
    # Half precision is ample, and halves the gigabytes.
    return input_matrix({n: table[n] for n in steps}, steps, "Training").astype(np.float16)


def fit_network(lessons: Lessons, steps: Steps, epochs: int, seed: int) -> dict[str, Model]:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    jets = random.permutation(len(lessons.chain))
    held_out, fitted = np.split(jets, [min(_HELD_OUT_JETS, len(jets) // 8)])
    nets = torch.nn.ModuleDict({name: _dense(*shape) for name, shape in SHAPES.items()})
    optimiser, count = Muon(list(nets.parameters())), max(len(fitted) // _JETS_PER_STEP, 1)
    rates = iter(np.interp(np.arange(epochs * count) / (epochs * count), *_RATE_BY_PROGRESS))
    for epoch in range(1, epochs + 1):
        for rows in np.array_split(random.permutation(fitted), count):
            nets.zero_grad()
            (torch.stack(_losses(nets, lessons, rows)) @ torch.tensor(_LOSS_WEIGHTS)).backward()
            torch.nn.utils.clip_grad_norm_(nets.parameters(), 1.0, foreach=True)
            optimiser.step(float(next(rates)))
        with torch.no_grad():
            shown = ", ".join(f"{loss:.4f}" for loss in _losses(nets, lessons, held_out))
        print(f"Epoch {epoch}: held-out loss of tracks, pairs and jets {shown}", file=sys.stderr)
    return {name: _model(nets[name], steps.get(name), random) for name in SHAPES}


def _dense(inputs: int, hidden: int, outputs: int) -> Any:
    layers = torch.nn.Linear(inputs, hidden), torch.nn.Linear(hidden, outputs)
    for layer in layers:
        torch.nn.init.kaiming_uniform_(layer.weight)
    return torch.nn.Sequential(layers[0], torch.nn.SiLU(), layers[1])


def _losses(nets: Any, lessons: Lessons, rows: np.ndarray) -> list[Any]:
    """The cross-entropies of the three kinds of answer, for each jet."""
    tracks, pairs, ends, *answers = (column.take(rows) for column in lessons)
    sums = graph_sums(ends.values, tracks.offsets, pairs.offsets)

    def net(name: str, *blocks: Any) -> Any:
        return torch.sigmoid(nets[name](torch.cat(blocks, 1)))

    inputs = torch.from_numpy(tracks.values).float(), torch.from_numpy(pairs.values).float()
    found = propagate(net, *inputs, Sums(*map(_Differentiable, sums)))
    entropy = torch.nn.functional.binary_cross_entropy
    return [
        entropy(scores, torch.from_numpy(right.values).float(), reduction="sum") / len(rows)
        for scores, right in zip(found, answers, strict=True)
    ]


class _Differentiable(NamedTuple):
    """A scipy sparse matrix that multiplies tensors, and passes their gradients back."""

    matrix: Any

    def __matmul__(self, rows: Any) -> Any:
        return _SparseProduct.apply(self.matrix, rows)


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: Any, rows: Any) -> Any:
        context.matrix = matrix
        return torch.from_numpy(matrix @ rows.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Any:
        return None, torch.from_numpy(context.matrix.T @ gradients[0].numpy())


def _model(net: Any, steps: dict[str, Preprocessing] | None, random: np.random.Generator) -> Model:
    layers = [(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in net[::2]]
    steps = steps or {f"in{n}": Preprocessing() for n in range(net[0].in_features)}
    check = {name: random.random(CHECK_ROWS // 4).round(2) for name in steps}
    expected = torch.sigmoid(net(torch.from_numpy(input_matrix(check, steps, "Training"))))
    outputs = [f"out{n}" for n in range(net[-1].out_features)]
    return Model(dense_graph(layers), steps, outputs, check, expected.detach().numpy())
