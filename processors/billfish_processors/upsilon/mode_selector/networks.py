"""The two networks as weightfiles serve them, in either architecture."""

import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

import billfish as bf
from billfish.conditions.run import Payload
from billfish.mva.importers import load_any
from billfish.mva.weightfile import Weightfile
from billfish_processors.upsilon.mode_selector.names import (
    BAD_TAG,
    CLASSES,
    RAW_SIZE,
    SLOTS,
    SUPPORTED_CONTRACTS,
)
from billfish_processors.upsilon.mode_selector.raw_features import dense_inputs
from billfish_processors.upsilon.mode_selector.shared_inputs import predicted_places, shared_inputs
from billfish_processors.upsilon.mode_selector.slots import Slots

log = logging.getLogger("billfish.mva")

#: Gives each event's class probabilities. The main network takes the category network's.
Network = Callable[[Slots, np.ndarray | None], np.ndarray]

#: A dense network names its inputs by their place in the raw vector.
COLUMN_PREFIX = "msfeat_"
_COLUMN = re.compile(rf"{COLUMN_PREFIX}([0-9]{{1,9}})")
CATEGORY_INPUTS = ("cat_B0", "cat_Bp", "cat_cont", "predicted_Bp")
#: Events are taken this many at a time, which bounds memory and suits the cache.
_EVENTS_AT_ONCE = 512


class Pair:
    """A category and a main network of one training. `places` name them in messages."""

    def __init__(self, files: dict[str, Weightfile], places: dict[str, str]) -> None:
        category, main = files["category"], files["main"]
        for what, one, other in (
            ("contract version", category.contract, main.contract),
            ("training", category.training.get("name"), main.training.get("name")),
        ):
            if one != other:
                raise bf.BillfishError(
                    f"{places['category']} has the {what} {one!r}, but {places['main']} has "
                    f"{other!r}. Take both networks from one globaltag or one training."
                )
        self.name = category.training.get("name")
        #: Those that it was trained on, the commonest first; empty if it does not say.
        self.experiments = category.training.get("experiments", [])
        if not isinstance(self.experiments, list) or {*map(type, self.experiments)} - {int}:
            raise bf.BillfishError(f"{places['category']}: its experiments must be whole numbers.")
        #: How often its confident events fell back in training; 0 if it does not say.
        self.fallback_share = main.training.get("fallback_share", 0.0)
        if not isinstance(self.fallback_share, float | int):
            raise bf.BillfishError(f"{places['main']}: its fallback_share must be a number.")
        self._category, self._main = (_network(files[n], n, places[n]) for n in CLASSES)

    def evaluate(self, slots: Slots, experiment: int) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities of the 3 categories and of the 139 classes."""
        slots = replace(
            slots, events={**slots.events, "experiment": np.full(len(slots), experiment)}
        )
        categories, classes = (np.empty((len(slots), len(names))) for names in CLASSES.values())
        for first in range(0, len(slots), _EVENTS_AT_ONCE):
            events = np.arange(first, min(first + _EVENTS_AT_ONCE, len(slots)))
            part = slots.take(events)
            categories[events] = self._category(part, None)
            classes[events] = self._main(part, categories[events])
        return categories, classes


def load_pair(sources: Mapping[str, Payload | Path]) -> Pair:
    files = {role: load_any(each, SUPPORTED_CONTRACTS) for role, each in sources.items()}
    places = {r: str(s) if isinstance(s, Path) else f"The {s}" for r, s in sources.items()}
    return Pair(files, places)


def placeholders(slots: Slots) -> tuple[np.ndarray, np.ndarray]:
    """In place of the networks: the likeliest candidate's type, and sigProb as its mode's."""
    charged = slots.charged[slots.likeliest()]
    classes = np.zeros((len(slots), len(CLASSES["main"])))
    classes[slots.event, slots.input_id] = np.nan_to_num(slots.values["sigProb"])
    return np.column_stack([~charged, charged, np.zeros(len(slots))]), classes


def _network(file: Weightfile, role: str, where: str) -> Network:
    if file.graphs:
        return _Shared(file, role, where)
    if len(file) != 1:
        raise bf.BillfishError(f"{where} holds {len(file)} models, and ModeSelector takes one.")
    return _Dense(file, role, where)


class _Dense:
    def __init__(self, file: Weightfile, role: str, where: str) -> None:
        (self._model,) = file.values()
        if (found := len(self._model.outputs)) != len(CLASSES[role]):
            raise bf.BillfishError(
                f"{where} has {found} classes, but the {role} network must have "
                f"{len(CLASSES[role])}. Check which weightfile is given for which network."
            )
        features = self._model.features
        if role == "main":
            features, last = features[: -len(CATEGORY_INPUTS)], features[-len(CATEGORY_INPUTS) :]
            if not features or any(map(_COLUMN.fullmatch, last)):
                raise bf.BillfishError(
                    f"{where} has the wrong input size: after its columns, the main network takes "
                    "three category probabilities and the predicted type."
                )
        self._columns = _columns(features, where)

    def __call__(self, slots: Slots, categories: np.ndarray | None) -> np.ndarray:
        return self._model.evaluate_matrix(dense_inputs(slots, self._columns, categories).T)


def _columns(features: tuple[str, ...], where: str) -> np.ndarray:
    found = [_COLUMN.fullmatch(name) for name in features]
    if len(features) == RAW_SIZE and not any(found):
        log.warning("%s does not name its columns, so it gets all %d in order.", where, RAW_SIZE)
        return np.arange(RAW_SIZE)
    for name, match in zip(features, found, strict=True):
        if not match or int(match[1]) >= RAW_SIZE:
            raise bf.BillfishError(
                f"{where} has the input {name!r}, which is none of ModeSelector's {RAW_SIZE} "
                f"features. Name each input {COLUMN_PREFIX}<index>, or train it again."
            )
    return np.array([int(match[1]) for match in found if match], np.int64)


class _Shared:
    def __init__(self, file: Weightfile, role: str, where: str) -> None:
        if role not in file.graphs:
            raise bf.BillfishError(
                f"{where} holds the network {', '.join(file.graphs)}, not ModeSelector's {role} "
                "network. Check which weightfile is given for which network."
            )
        self._graph = file.graphs[role]
        shapes = {"event_logits": (3,)} | ({"slot_logits": (1,)} if role == "main" else {})
        found = {name: each.shape[1:] for name, each in self._graph.check_outputs.items()}
        if found != shapes:
            raise bf.BillfishError(
                f"{where} gives {found}, but must give {shapes}. Train it again."
            )

    def __call__(self, slots: Slots, categories: np.ndarray | None) -> np.ndarray:
        outputs = self._graph.run(shared_inputs(slots, categories))
        if categories is None:
            return _softmax(outputs["event_logits"].astype(np.float64))
        logits = np.full((len(slots), SLOTS + 3), -np.inf)
        rows, events, classes = predicted_places(slots, categories)
        logits[events, classes] = outputs["slot_logits"][rows, 0]
        logits[:, BAD_TAG:] = outputs["event_logits"]
        return _softmax(logits)


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
