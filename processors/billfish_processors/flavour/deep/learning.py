"""Fit the deep tagger's network to simulated jets."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from billfish.mva.network import torch
from billfish.store.jagged import Jagged, list_indices, offsets_from_counts
from billfish_processors.flavour.deep.examples import Examples
from billfish_processors.flavour.deep.names import FEATURES, FLAVOURS, LISTS, QUARKS
from billfish_processors.flavour.deep.wiring import SUM_SCALE, jet_state
from billfish_processors.networks.tensors import TensorOperations
from billfish_processors.vertexing.decay_chain.optimiser import Muon

JETS_PER_STEP = 768
_RATE_BY_PROGRESS = (0.0, 0.01, 1.0), (0.0005, 0.006, 0.0)
#: The mix of flavours that the probabilities assume, at every jet energy.
PRIORS = {"b": 0.24, "c": 0.24, "s": 0.16, "light": 0.26, "gluon": 0.10}
_ENERGY_EDGES = (15, 25, 35, 40, 43, 46, 50, 60, 75, 90, 110, 130, 160, 200)
_LARGEST_WEIGHT = 4.0
#: The weights of the flavour, the quark's charge and the heavy hadron's charge in the loss.
_LOSS_WEIGHTS = (1.0, 2.0, 0.5)
#: The share of jets in which these flags are cleared, anew at each step.
_DROPPED = {("electron", "muon"): 0.1, ("electron",): 0.05, ("muon",): 0.1, ("kaon", "proton"): 0.8}
#: Real calorimeters lose and split showers. Each neutral's chance of counting 0, 1 or 2 times.
_NEUTRAL_COPIES = (0.04, 0.92, 0.04)
#: One event in this many is held out.
HELD_OUT = 47
_REPORTS = 10

functional = torch.nn.functional


class Network(TensorOperations):
    """The wiring on tensors."""

    def __init__(self, examples: Examples) -> None:
        super().__init__()
        self.shifts, self.scales = {}, {}
        for group, lists in examples.inputs.items():
            some = lists.values[:: len(lists.values) // 200_000 + 1].astype(np.float32)
            some = some if len(some) else np.zeros((1, some.shape[1]), np.float32)
            spread = some.std(axis=0)
            # A rare flag would otherwise be huge where it is raised.
            scale = np.maximum(spread, 0.25 * abs(some).max(axis=0) * (spread < 0.03))
            self.shifts[group], self.scales[group] = some.mean(axis=0), np.maximum(scale, 0.01)
        self(*self.fed(examples.take(np.arange(1))))

    def fed(self, examples: Examples) -> tuple[dict[str, Any], dict[str, Any]]:
        """Each group's standardised rows, and the jet of each row."""
        rows = {
            group: (torch.from_numpy(lists.values).float() - torch.from_numpy(self.shifts[group]))
            / torch.from_numpy(self.scales[group])
            for group, lists in examples.inputs.items()
        }
        return rows, {g: torch.from_numpy(list_indices(examples.inputs[g].offsets)) for g in LISTS}

    def forward(self, rows: dict[str, Any], jet_of: Mapping[str, Any]) -> tuple[Any, Any, Any]:
        """Logits of the flavour, of each quark's charge, and of a b and a c hadron's."""
        self.rewind()
        self._jet_of, self._jets = jet_of, rows["jets"]
        state = jet_state(self, rows)
        return tuple(self.linear(width, state) for width in (len(FLAVOURS), len(QUARKS), 2 * 3))

    def summed(self, group: str, rows: Any) -> Any:
        return SUM_SCALE * self.scattered(rows, self._jet_of[group], self._jets)

    def spread(self, group: str, jets: Any) -> Any:
        return self.gathered(jets, self._jet_of[group])


def fit_network(examples: Examples, steps: int, seed: int) -> tuple[Network, dict[str, float]]:
    """The network after this many steps, and its losses on fitted and on held-out jets."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    random, weights = np.random.default_rng(seed), flavour_weights(examples.truth)
    held = examples.truth["event"] % HELD_OUT == 1
    fitted, held_out = np.flatnonzero(~held), np.flatnonzero(held)
    network, waiting = Network(examples), fitted[:0]
    optimiser = Muon(list(network.parameters()))

    def losses(rows: np.ndarray, random: np.random.Generator) -> Any:
        return _losses(network, _degraded(examples.take(rows), random), weights[rows])

    @torch.no_grad()
    def judged(rows: np.ndarray) -> list[float]:
        return losses(rows, np.random.default_rng(seed)).tolist()

    for step, rate in enumerate(np.interp(np.arange(steps) / steps, *_RATE_BY_PROGRESS), 1):
        if len(waiting) < JETS_PER_STEP:
            waiting = random.permutation(fitted)
        rows, waiting = waiting[:JETS_PER_STEP], waiting[JETS_PER_STEP:]
        network.zero_grad()
        (losses(rows, random) @ torch.tensor(_LOSS_WEIGHTS)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step(float(rate))
        if step % max(steps // _REPORTS, 1) == 0:
            shown = ", ".join(f"{loss:.4f}" for loss in judged(held_out))
            print(f"Step {step}: held-out loss of flavour and charges {shown}", file=sys.stderr)
    samples = {"fitted": random.permutation(fitted)[: len(held_out)], "held_out": held_out}
    return network, {f"{name}_flavour_loss": judged(rows)[0] for name, rows in samples.items()}


def flavour_weights(truth: np.ndarray) -> np.ndarray:
    """Weights that give each band of energy the PRIORS, as far as it has jets of each flavour."""
    band, flavour = np.searchsorted(_ENERGY_EDGES, truth["energy"]), truth["flavour"]
    cell = band * len(FLAVOURS) + flavour
    wanted = np.array([PRIORS[name] for name in FLAVOURS])[flavour] * np.bincount(band)[band]
    return np.minimum(wanted / np.bincount(cell)[cell], _LARGEST_WEIGHT).astype(np.float32)


def _degraded(examples: Examples, random: np.random.Generator) -> Examples:
    """The same jets as a poorer reconstruction might give them. It changes `examples`."""
    tracks, neutrals = examples.inputs["tracks"], examples.inputs["neutrals"]
    jet, names = list_indices(tracks.offsets), list(FEATURES["tracks"])
    for flags, share in _DROPPED.items():
        cleared = np.flatnonzero((random.random(len(tracks)) < share)[jet])
        for flag in flags:
            tracks.values[cleared, names.index(flag)] = 0.0
    copies = random.choice(len(_NEUTRAL_COPIES), len(neutrals.values), p=_NEUTRAL_COPIES)
    offsets = offsets_from_counts(copies)[neutrals.offsets]
    examples.inputs["neutrals"] = Jagged(offsets, neutrals.values.repeat(copies, axis=0))
    return examples


def _losses(network: Network, examples: Examples, weights: np.ndarray) -> Any:
    """The mean cross-entropies of the three kinds of answer. A charge is judged by true flavour."""
    flavour, quark, hadron = (
        torch.from_numpy(examples.truth[name].astype(np.int64))
        for name in ("flavour", "quark_charge", "hadron_charge")
    )
    flavours, quarks, hadrons = network(*network.fed(examples))
    is_quark, is_heavy = torch.where(flavour < len(QUARKS))[0], torch.where(flavour < 2)[0]
    sums = (
        functional.cross_entropy(flavours, flavour, reduction="none") @ torch.from_numpy(weights),
        functional.binary_cross_entropy_with_logits(
            quarks[is_quark, flavour[is_quark]], (quark[is_quark] + 1) / 2, reduction="sum"
        ),
        functional.cross_entropy(
            hadrons.view(-1, 2, 3)[is_heavy, flavour[is_heavy]],
            hadron[is_heavy] + 1,
            reduction="sum",
        ),
    )
    return torch.stack(sums) / len(flavour)
