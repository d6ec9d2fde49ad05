"""One network for all of a particle's channels, from which each common channel's own one grows."""

import copy
import math
from typing import Any

import numpy as np

from billfish.mva.model import Model
from billfish.mva.network import dense_graph, torch
from billfish.mva.preprocessing import Preprocessing
from billfish_processors.upsilon.fei.channels import Stage
from billfish_processors.upsilon.fei.classifiers import (
    Classifiers,
    channel_count,
    features_of,
    shared_features,
)
from billfish_processors.upsilon.fei.training.examples import Examples

#: A channel needs this many true candidates to have a classifier of its own.
FEWEST_TRUE = 500
_HIDDEN, _HIDDEN_FOR_FINAL = (48, 24), (24, 12)
_ROWS_PER_STEP, _CHECKS, _CHECK_ROWS = 1024, 10, 2
_SHARED_RATE, _OWN_RATE, _WEIGHT_DECAY = 0.01, 0.001, 0.1
#: The most passes over the rows, for the shared network and for a channel's own.
_EPOCHS, _OWN_EPOCHS = 20, 6
#: The share of the steps that a channel's own network takes.
_OWN_STEPS = 0.04
#: The share of a channel's expected true candidates that each of its bounds may cost.
_BOUND_LOSS = 0.003
_FEWEST_FOR_BOUNDS = 100


def fit_classifiers(
    stage: Stage, examples: Examples, steps: int, seed: int, with_own: bool = True
) -> Classifiers:
    """The loss is the cross-entropy with physical weights, so its minimum is a probability."""
    count = channel_count(stage)
    features = examples.features
    shift = (
        features.mean(axis=0, dtype=np.float64) if len(features) else np.zeros(features.shape[1])
    )
    scale = np.maximum(np.sqrt(((features - shift) ** 2).sum(axis=0) / max(len(features), 1)), 0.05)
    standard = ((features - shift) / scale).astype(np.float32)
    one_hot = np.eye(count, dtype=np.float32)[examples.channel]
    scaled = examples._replace(features=np.hstack([standard, one_hot]))
    torch.manual_seed(seed)
    shared = _network(scaled, _HIDDEN if stage.decays else _HIDDEN_FOR_FINAL)
    record = _fit(shared, scaled, _steps(steps, scaled, _EPOCHS), _SHARED_RATE)
    n_true, own = np.bincount(examples.channel[examples.is_true], minlength=count), {}
    for channel in np.flatnonzero((n_true >= FEWEST_TRUE) & with_own).tolist():
        network, rows = copy.deepcopy(shared), scaled.take(scaled.channel == channel)
        own_steps = _steps(_OWN_STEPS * steps, rows, _OWN_EPOCHS)
        own_record = _fit(network, rows, own_steps, _OWN_RATE) if count > 1 else record
        layers = _layers(network, shift, scale)
        weight, bias = layers[0]
        layers[0] = weight[:, : len(shift)], bias + weight[:, len(shift) + channel]
        own[channel] = _model(layers, features_of(stage), shift, scale, own_record)
    sharing, model = [channel for channel in range(count) if channel not in own], None
    if sharing:
        layers = _layers(shared, shift, scale)
        columns = [*range(len(shift)), *(len(shift) + channel for channel in sharing)]
        layers[0] = layers[0][0][:, columns], layers[0][1]
        model = _model(layers, shared_features(stage, sharing), shift, scale, record)
    classifiers = Classifiers(own, model, sharing, np.tile([0.0, 0.0, 1e3], (count, 1)))
    if stage.decays:
        _set_bounds(classifiers, stage, examples)
    return classifiers


def _steps(wanted: float, examples: Examples, epochs: int) -> int:
    return math.ceil(min(wanted, max(epochs * len(examples.weight) / _ROWS_PER_STEP, 20 * epochs)))


def _network(examples: Examples, hidden: tuple[int, ...]) -> Any:
    layers: list[Any] = []
    for inputs, outputs in zip((examples.features.shape[1], *hidden), hidden, strict=False):
        layers += [torch.nn.Linear(inputs, outputs), torch.nn.SiLU()]
    network: Any = torch.nn.Sequential(*layers, torch.nn.Linear(hidden[-1], 1))
    true, wrong = (examples.weight[examples.is_true == kind].sum() for kind in (True, False))
    # A particle that is never seen keeps this start, and so passes no cut.
    torch.nn.init.constant_(network[-1].bias, math.log((true + 1e-6) / (wrong + 1.0)))
    return network


def _fit(network: Any, examples: Examples, steps: int, rate: float) -> dict[str, Any]:
    """Leave the network in its state of least held-out loss, which may be the first."""
    unit = max(examples.weight[examples.is_true].sum(), 1e-9) / max(len(examples.weight), 1)
    columns = examples.features, examples.is_true, examples.weight / unit
    fitted, held_out = (
        [
            torch.from_numpy(column[examples.held_out == part].astype(np.float32))
            for column in columns
        ]
        for part in (False, True)
    )
    record = {"true_rows": int(examples.is_true.sum()), "rows": len(examples.weight)}
    if not (len(fitted[0]) and len(held_out[0]) and examples.is_true.any()):
        return record
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    best_loss, best_state = math.inf, network.state_dict()
    for step in range(steps + 1):
        if step % math.ceil(steps / _CHECKS) == 0 or step == steps:
            with torch.no_grad():
                loss = float(_loss(network, *held_out))
            if loss < best_loss:
                best_loss, best_state = loss, copy.deepcopy(network.state_dict())
                record["best_step"] = step
        optimiser.param_groups[0]["lr"] = rate * min(20 * (step + 1) / steps, 1 - step / steps)
        optimiser.zero_grad()
        rows = torch.randint(len(fitted[0]), (_ROWS_PER_STEP,))
        _loss(network, *(column.index_select(0, rows) for column in fitted)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        optimiser.step()
    network.load_state_dict(best_state)
    return record | {"held_out_loss": round(best_loss, 4)}


def _loss(network: Any, inputs: Any, labels: Any, weights: Any) -> Any:
    entropy = torch.nn.functional.binary_cross_entropy_with_logits
    return entropy(network(inputs).squeeze(1), labels, weights)


def _layers(network: Any, shift: np.ndarray, scale: np.ndarray) -> list[Any]:
    """Its weights and biases, with the standardisation folded into the first."""
    layers = [
        tuple(part.detach().numpy().astype(np.float64) for part in (layer.weight, layer.bias))
        for layer in network[::2]
    ]
    weight, bias = layers[0]
    weight[:, : len(scale)] /= scale
    bias -= weight[:, : len(scale)] @ shift
    return layers


def _model(
    layers: list[Any],
    names: tuple[str, ...],
    shift: np.ndarray,
    scale: np.ndarray,
    record: dict[str, Any],
) -> Model:
    check = np.zeros((_CHECK_ROWS, len(names)))
    check[:, : len(shift)] = (shift + np.arange(_CHECK_ROWS)[:, None] * 0.3 * scale).round(2)
    value = check
    for weight, bias in layers:
        linear = value @ weight.T + bias
        gate = 0.5 + 0.5 * np.tanh(0.5 * linear)
        value = linear * gate
    unchanged = dict.fromkeys(names, Preprocessing(fill=None))
    inputs = dict(zip(names, check.T, strict=True))
    return Model(dense_graph(layers), unchanged, ["SignalProbability"], inputs, gate, record)


def _set_bounds(classifiers: Classifiers, stage: Stage, examples: Examples) -> None:
    """Bounds from the scores rather than the labels, which even a rare channel has plenty of."""
    scores = classifiers.probabilities(examples.features, examples.channel)
    passing = scores > stage.cuts.probability
    for channel, bounds in enumerate(classifiers.bounds):
        rows = passing & (examples.channel == channel)
        is_common = rows.sum() >= _FEWEST_FOR_BOUNDS
        if (rows := rows if is_common else passing).sum() < _FEWEST_FOR_BOUNDS:
            continue
        expected = {"weights": (examples.weight * scores)[rows], "method": "inverted_cdf"}
        bounds[0] = math.exp(np.quantile(examples.features[rows, 0], _BOUND_LOSS, **expected))
        # A tag's mass is Mbc + deltaE, whose sidebands must stay.
        if is_common and not stage.is_tag:
            shares = [0.5 * _BOUND_LOSS, 1 - 0.5 * _BOUND_LOSS]
            bounds[1:] = np.quantile(examples.mass[rows], shares, **expected)
