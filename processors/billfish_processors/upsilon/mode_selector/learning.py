"""Fit the category network, and then the main network on its outputs."""

import copy
import math
import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import billfish as bf
from billfish.mva.network import CHECK_ROWS, torch
from billfish_processors.upsilon.mode_selector import truth
from billfish_processors.upsilon.mode_selector.architectures import ARCHITECTURES
from billfish_processors.upsilon.mode_selector.names import CROSSFEED
from billfish_processors.upsilon.mode_selector.raw_features import predicts_charged
from billfish_processors.upsilon.mode_selector.slots import Slots

#: One event in this many is held out, to choose the best epoch.
HELD_OUT = 10
_FOLDS = 2
#: The share of events that each epoch shows as an ntuple would give them.
_WITHOUT_CONTEXT = 0.15
_EVENTS_PER_STEP, _EVENTS_AT_ONCE = 512, 4096
#: A small sample is taken in smaller steps, so that an epoch has at least this many.
_LEAST_STEPS = 25
_LAST_RATE, _PATIENCE = 1e-5, 5
#: AdamW's first learning rate and its weight decay.
_OPTIMISERS = {"shared": (6e-3, 0.15), "dense": (1e-3, 2e-4)}


@dataclass(frozen=True)
class Lesson:
    """What one network learns from: all events, and then all again without their context."""

    role: str
    slots: Slots
    labels: np.ndarray
    weights: np.ndarray
    #: The main network's further inputs.
    categories: np.ndarray | None = None

    @property
    def size(self) -> int:
        return len(self.slots) // 2

    def inputs(self, events: np.ndarray) -> tuple[Slots, np.ndarray | None]:
        return self.slots.take(events), None if self.categories is None else self.categories[events]


@dataclass(frozen=True)
class Teacher:
    architecture: str
    epochs: int
    seed: int
    #: The main network's weight for events of the other B type than the predicted one.
    crossfeed_weight: float
    #: The category network's weight for events with a correct tag, which a wrong type would lose.
    signal_weight: float

    def fit_pair(self, examples: Slots, weights: np.ndarray) -> dict[str, tuple[dict, dict]]:
        """For each network, the parts of its weightfile and the record of its fit."""
        torch.set_num_threads(1)
        torch.manual_seed(self.seed)
        bare = {**examples.values, "has_context": np.zeros(len(examples.event), bool)}
        slots = Slots.concatenate([examples, replace(examples, values=bare)])
        weights = np.tile(weights / weights.mean(), 2)
        has_signal = np.bincount(slots.event, slots.values["isSignal"] == 1) > 0
        stressed = weights * np.where(has_signal, self.signal_weight, 1)
        first = Lesson("category", slots, truth.category_labels(slots), stressed)
        categories = self._out_of_fold(first)
        labels = truth.main_labels(slots, predicts_charged(categories))
        weights = weights * np.where(labels == CROSSFEED, self.crossfeed_weight, 1)
        checked, fitted = np.linspace(0, len(slots) - 1, CHECK_ROWS).astype(int), {}
        for lesson in (first, Lesson("main", slots, labels, weights, categories)):
            network, record = self._fit(lesson, np.arange(len(examples)))
            parts = network.requires_grad_(False).exported(*lesson.inputs(checked))
            fitted[lesson.role] = parts, record
        return fitted

    def _out_of_fold(self, lesson: Lesson) -> np.ndarray:
        """Each event's categories by a network that has not seen it, as will be so in use."""
        categories, fold = (
            np.empty((len(lesson.slots), 3)),
            np.arange(lesson.size) // HELD_OUT % _FOLDS,
        )
        for own in range(_FOLDS):
            network, _ = self._fit(lesson, np.flatnonzero(fold != own))
            unseen = np.flatnonzero(np.tile(fold == own, 2))
            categories[unseen] = probabilities(network, lesson, unseen)
        return categories

    def _fit(self, lesson: Lesson, events: np.ndarray) -> tuple[Any, dict[str, float]]:
        """The network at its best epoch on these events, and how it does on those held out."""
        held_out, fitted = events[events % HELD_OUT == 0], events[events % HELD_OUT != 0]
        network = ARCHITECTURES[self.architecture](lesson.role, lesson.slots)
        rate, decay = _OPTIMISERS[self.architecture]
        optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
        steps = max(len(fitted) // _EVENTS_PER_STEP, _LEAST_STEPS)
        random = np.random.default_rng(self.seed)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(
            optimiser, self.epochs * steps, _LAST_RATE
        )
        best, state = {"held_out_loss": math.inf, "best_epoch": 0}, None
        for epoch in range(1, self.epochs + 1):
            network.train()
            drawn = fitted + lesson.size * (random.random(len(fitted)) < _WITHOUT_CONTEXT)
            for part in np.array_split(random.permutation(drawn), steps):
                optimiser.zero_grad()
                _loss(network, lesson, part).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
                optimiser.step()
                schedule.step()
            judged = _judged(network, lesson, held_out)
            if judged["held_out_loss"] < best["held_out_loss"]:
                best, state = judged | {"best_epoch": epoch}, copy.deepcopy(network.state_dict())
            elif epoch - best["best_epoch"] >= _PATIENCE:
                break
        if state is None:
            raise bf.BillfishError(f"The {lesson.role} network diverged: its loss is not finite.")
        network.load_state_dict(state)
        shown = f"held-out loss {best['held_out_loss']:.4f} at epoch {best['best_epoch']}"
        print(f"The {lesson.role} network on {len(events):,} events: {shown}", file=sys.stderr)
        return network, best


def probabilities(network: Any, lesson: Lesson, events: np.ndarray) -> np.ndarray:
    parts = np.array_split(events, math.ceil(len(events) / _EVENTS_AT_ONCE))
    with torch.no_grad():
        logits = torch.cat([network.eval()(*lesson.inputs(part)) for part in parts])
    return logits.double().softmax(1).numpy()


def _loss(network: Any, lesson: Lesson, events: np.ndarray) -> Any:
    labels, weights = (torch.from_numpy(each[events]) for each in (lesson.labels, lesson.weights))
    logits = network(*lesson.inputs(events))
    return (torch.nn.functional.cross_entropy(logits, labels, reduction="none") * weights).mean()


def _judged(network: Any, lesson: Lesson, events: np.ndarray) -> dict[str, float]:
    found, labels = probabilities(network, lesson, events), lesson.labels[events]
    losses, right = -np.log(found[np.arange(len(events)), labels]), found.argmax(1) == labels
    loss, accuracy = np.average([losses, right], 1, lesson.weights[events]).tolist()
    return {"held_out_loss": loss, "held_out_accuracy": accuracy}
