"""From simulated events to ModeSelector's two weightfiles."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

import billfish as bf
from billfish.conditions.run import Run
from billfish.mva.weightfile import Weightfile
from billfish.report.statistics import rate
from billfish_processors.upsilon.fei import names as fei
from billfish_processors.upsilon.mode_selector import names, truth
from billfish_processors.upsilon.mode_selector.learning import HELD_OUT, Teacher
from billfish_processors.upsilon.mode_selector.networks import Pair
from billfish_processors.upsilon.mode_selector.reading import SlotReader
from billfish_processors.upsilon.mode_selector.scores import score
from billfish_processors.upsilon.mode_selector.slots import Slots

_LEAST_EVENTS = 100

Factor = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Collector(SlotReader):
    """Keep the slots of every event, with their truth."""

    addDstarVetoReco: bool = False

    @property
    def truth_inputs(self) -> Mapping[str, str]:
        return names.TRAINING_TRUTH

    def begin(self) -> None:
        super().begin()
        self.parts: list[Slots] = []

    def begin_run(self, run: Run) -> None:
        if not run.has_payload(fei.PAYLOAD):
            return
        record = Weightfile.load(run.payload(fei.PAYLOAD), (fei.CONTRACT,)).training
        if Path(run.file.name).name in record.get("inputs", ()):
            raise bf.BillfishError(
                f"{run.file.name}: the FEI was trained on a file of this name, and scores such "
                "events too well for ModeSelector to learn from. Give other events, or rename "
                "this file if it is another."
            )

    def process_batch(self, batch: bf.Batch) -> None:
        self.parts.append(self.read_slots(batch))


class Settings(bf.Parameters):
    """docs/mode-selector-training.md describes them."""

    architecture: Literal["shared", "dense"] = "shared"
    epochs: PositiveInt = 8
    continuum_weight: Factor = 0.25
    crossfeed_weight: Factor = 1.0
    signal_weight: Factor = 1.0
    calibration_weights: bool = False
    name: str = "billfish"


def train_mode_selector(
    files: Iterable[tuple[Path, int | None]],
    seed: int,
    globaltags: Sequence[str] = (),
    include: Sequence[str] = ("mode-selector-inputs",),
    networks: Settings | None = None,
) -> dict[str, Weightfile]:
    """Both payloads by name. The steerings in `include` take the files to labelled candidates."""
    examples = read_examples([path for path, _ in files], include, globaltags)
    return train_pair(examples, seed, networks or Settings())


def train_pair(examples: Slots, seed: int, settings: Settings) -> dict[str, Weightfile]:
    slots = _labelled(examples)
    category = truth.category_labels(slots)
    weights = slots.events["weight"].copy()
    weights[category == names.CONTINUUM] *= settings.continuum_weight
    if settings.calibration_weights:
        weights *= truth.training_weights(slots)
    teacher = Teacher(
        settings.architecture,
        settings.epochs,
        seed,
        settings.crossfeed_weight,
        settings.signal_weight,
    )
    experiments, counts = np.unique(slots.events["experiment"], return_counts=True)
    # Two trainings never share a name, so that a job notices a pair made of both.
    digest = hashlib.sha256(f"{seed} {settings}".encode() + slots.values["sigProb"].tobytes())
    record = settings.model_dump() | {
        "name": f"{settings.name}-{settings.architecture}-{digest.hexdigest()[:8]}",
        "experiments": experiments[np.argsort(-counts, kind="stable")].tolist(),
        "events": dict(zip(names.CLASSES["category"], _counts(category), strict=True)),
    }
    files = {
        role: Weightfile(**parts, contract=names.CONTRACT, training=record | own)
        for role, (parts, own) in teacher.fit_pair(slots, weights).items()
    }
    files["main"].training["fallback_share"] = _fallback_share(files, slots, weights)
    return {names.payload_name(role): file for role, file in files.items()}


def _fallback_share(files: dict[str, Weightfile], slots: Slots, weights: np.ndarray) -> float:
    """Of the confident events, so that a job can tell what is usual for these networks."""
    pair = Pair(files, {role: f"The {role} network" for role in files})
    held_out = np.arange(0, len(slots), HELD_OUT)
    slots, weights = slots.take(held_out), weights[held_out]
    scores = score(slots, *pair.evaluate(slots, pair.experiments[0]))
    return float(
        np.nan_to_num(rate(scores.fell_back[scores.confident], weights[scores.confident])[0])
    )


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
