"""A particle's classifiers, and how a weightfile holds them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

import billfish as bf
from billfish.mva.model import Model
from billfish.mva.weightfile import Weightfile
from billfish_processors.analysis.decays.species import PHOTON
from billfish_processors.upsilon.fei.channels import Channels, Stage
from billfish_processors.upsilon.fei.final_state import MARGIN
from billfish_processors.upsilon.fei.names import (
    COMPOSITE_FEATURES,
    CONTRACT,
    PHOTON_FEATURES,
    TRACK_FEATURES,
)


def features_of(stage: Stage) -> tuple[str, ...]:
    if stage.decays:
        return COMPOSITE_FEATURES
    return PHOTON_FEATURES if stage.species.pdg == PHOTON else TRACK_FEATURES


def channel_count(stage: Stage) -> int:
    """A track or photon counts as having one."""
    return max(len(stage.decays), 1)


def shared_features(stage: Stage, sharing: list[int]) -> tuple[str, ...]:
    """The shared classifier also gets a column for each of its channels, which is 1 or 0."""
    return (*features_of(stage), *(f"decayModeID == {channel}" for channel in sharing))


@dataclass
class Classifiers:
    #: The channels that have their own, by decayModeID.
    own: dict[int, Model]
    #: That of all others, and their decayModeIDs.
    shared: Model | None
    sharing: list[int]
    #: For each channel, what a candidate needs to stand a chance: the lowest product of its
    #: daughters' probabilities, and the lowest and highest mass.
    bounds: np.ndarray

    def probabilities(self, features: np.ndarray, channels: np.ndarray) -> np.ndarray:
        groups = np.full(len(self.bounds), len(self.own), np.int16)
        groups[list(self.own)] = np.arange(len(self.own))
        groups = groups[channels]
        order = groups.argsort(kind="stable")
        ends = groups[order].searchsorted(np.arange(len(self.own) + 2, dtype=np.int16)).tolist()
        scores = np.empty(len(features))
        for model, start, stop in zip(
            [*self.own.values(), self.shared], ends, ends[1:], strict=False
        ):
            if model is None or start == stop:
                continue
            # onnxruntime sums a lone row in another order, and scores must not depend on the batch.
            rows = order[start:stop] if stop > start + 1 else order[[start, start]]
            matrix = features.take(rows, axis=0)
            if model is self.shared:
                matrix = np.hstack([matrix, channels[rows, None] == self.sharing])
            scores[rows] = model.evaluate_matrix(matrix)
        return np.clip(scores, MARGIN, 1 - MARGIN)


def to_weightfile(channels: Channels, trained: Mapping[str, Classifiers]) -> Weightfile:
    models: dict[str, Model] = {}
    for name, each in trained.items():
        models |= {f"{name} {channel}": model for channel, model in each.own.items()}
        models |= {f"{name} shared": each.shared} if each.shared else {}
    tables = {f"{name} bounds": each.bounds for name, each in trained.items()}
    training = {"channel_list": channels.described()}
    return Weightfile(models, tables=tables, contract=CONTRACT, training=training)


def from_weightfile(weights: Weightfile, channels: Channels, where: str) -> dict[str, Classifiers]:
    """Each particle's classifiers. Weights that were trained for another list are refused."""
    trained, wanted = weights.training.get("channel_list"), channels.described()
    if not isinstance(trained, dict):
        raise bf.BillfishError(f"{where} holds no FEI: it records no channel list.")
    for key in wanted | trained:
        if wanted.get(key) != trained.get(key):
            raise bf.BillfishError(
                f"{channels.path} does not fit {where}: the {key} is {wanted.get(key, 'absent')} "
                f"in the list, and was {trained.get(key, 'absent')} in the training. Retrain with "
                "`billfish train fei-hadronic --set options.channels=FILE --globaltag NEW`, or "
                "give FEI the channels that these weights were trained with."
            )
    return {name: _of_particle(weights, name, s, where) for name, s in channels.particles.items()}


def _of_particle(weights: Weightfile, name: str, stage: Stage, where: str) -> Classifiers:
    names, everything = set(weights), range(channel_count(stage))
    own = {each: weights[f"{name} {each}"] for each in everything if f"{name} {each}" in names}
    sharing = [channel for channel in everything if channel not in own]
    shared = weights[f"{name} shared"] if sharing else None
    bounds = weights.tables[f"{name} bounds"]
    expected = [(model, features_of(stage)) for model in own.values()]
    expected += [(shared, shared_features(stage, sharing))] if shared else []
    fits = all(isinstance(m, Model) and (m.features, len(m.outputs)) == (f, 1) for m, f in expected)
    if not fits or bounds.shape != (len(everything), 3):
        raise bf.BillfishError(
            f"{where}: the classifiers of {name} lack the features or the bounds that "
            "`billfish train fei-hadronic` gives them."
        )
    return Classifiers(own, shared, sharing, bounds)
