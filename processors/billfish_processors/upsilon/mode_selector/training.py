"""From simulated events to ModeSelector's two weightfiles."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import billfish as bf
from billfish.mva.weightfile import Weightfile
from billfish_processors.upsilon.mode_selector import names, truth
from billfish_processors.upsilon.mode_selector.learning import Teacher
from billfish_processors.upsilon.mode_selector.reading import SlotReader
from billfish_processors.upsilon.mode_selector.slots import Slots

_LEAST_EVENTS = 100


class Collector(SlotReader):
    """Keep the slots of every event, with their truth."""

    addDstarVetoReco: bool = False

    @property
    def truth_inputs(self) -> Mapping[str, str]:
        return names.TRAINING_TRUTH

    def begin(self) -> None:
        super().begin()
        self.parts: list[Slots] = []

    def process_batch(self, batch: bf.Batch) -> None:
        self.parts.append(self.read_slots(batch))


def train_mode_selector(
    files: Iterable[tuple[Path, int | None]],
    seed: int,
    include: Sequence[str] = ("mode-selector-inputs",),
    globaltags: Sequence[str] = (),
    architecture: Literal["shared", "dense"] = "shared",
    epochs: PositiveInt = 12,
    continuum_weight: PositiveFloat = 0.25,
    calibration_weights: bool = False,
    name: str = "billfish",
) -> dict[str, Weightfile]:
    """Both payloads by name. The steerings in `include` take the files to labelled candidates."""
    slots = read_examples([path for path, _ in files], include, globaltags)
    return train_pair(
        slots, seed, architecture, epochs, continuum_weight, calibration_weights, name
    )


def train_pair(
    examples: Slots,
    seed: int,
    architecture: str,
    epochs: int,
    continuum_weight: float,
    calibration_weights: bool,
    name: str,
) -> dict[str, Weightfile]:
    slots = _labelled(examples)
    category = truth.category_labels(slots)
    weights = slots.events["weight"] * np.where(category == names.CONTINUUM, continuum_weight, 1)
    if calibration_weights:
        weights *= truth.training_weights(slots)
    fitted = Teacher(architecture, epochs, seed).fit_pair(slots, weights)
    experiments, counts = np.unique(slots.events["experiment"], return_counts=True)
    settings = [seed, architecture, epochs, continuum_weight, calibration_weights]
    # Two trainings never share a name, so that a job notices a pair made of both.
    digest = hashlib.sha256(repr(settings).encode() + slots.values["sigProb"].tobytes())
    record: dict[str, Any] = {
        "name": f"{name}-{architecture}-{digest.hexdigest()[:8]}",
        "experiments": experiments[np.argsort(-counts, kind="stable")].tolist(),
        "events": dict(zip(names.CLASSES["category"], _counts(category), strict=True)),
        "continuum_weight": continuum_weight,
        "calibration_weights": calibration_weights,
        "epochs": epochs,
    }
    return {
        names.payload_name(role): Weightfile(
            **parts, contract=names.CONTRACT, training=record | own
        )
        for role, (parts, own) in fitted.items()
    }


def read_examples(files: list[Path], include: Sequence[str], globaltags: Sequence[str]) -> Slots:
    steering, collector = bf.Steering(log_level="warning", format="events"), Collector("Training")
    for name in include:
        steering.include(name)
    bf.run(steering.add(collector), files, globaltags=globaltags)
    if not collector.parts:
        raise bf.BillfishError("The inputs hold no events to train on.")
    return Slots.concatenate(collector.parts)


def _labelled(slots: Slots) -> Slots:
    """The events whose category is known."""
    category, weights = truth.category_labels(slots), slots.events["weight"]
    if not np.all(np.isfinite(weights) & (weights >= 0)):
        raise bf.BillfishError("ModeSelector cannot train on negative or missing event weights.")
    known = np.flatnonzero((category >= 0) & (weights > 0))
    counts = _counts(category[known])
    if len(known) < _LEAST_EVENTS or not all(counts):
        raise bf.BillfishError(
            f"ModeSelector needs at least {_LEAST_EVENTS} events with candidates and truth, of all "
            "three categories. These inputs have {} B0, {} B+ and {} continuum.".format(*counts)
        )
    return slots.take(known)


def _counts(category: np.ndarray) -> list[int]:
    return np.bincount(category, minlength=3).tolist()
