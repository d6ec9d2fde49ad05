"""The two payloads of the CMS taggers, from event files."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from pydantic import PositiveInt

import billfish as bf
from billfish.mva.columns import concatenate
from billfish.mva.fitting import train_model
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.cms.calibration import Calibration, CategoryLimits
from billfish_processors.flavour.cms.contents import JetContents, jet_contents
from billfish_processors.flavour.cms.leptons import LEPTONS
from billfish_processors.flavour.cms.models import CHARM_PRIOR, single_tags
from billfish_processors.flavour.cms.samples import Files, gather
from billfish_processors.flavour.cms.taggers import CmsUntrainedTaggers

_FLAVOURS = {"light": 1, "c": 4, "b": 5}
_CMS_CATEGORIES = CategoryLimits()
#: One event in this many is held out.
_HELD_OUT = 6
#: A track of either sign beyond this significance casts doubt on the others of its jet.
_PROMPT = 2.5

_NETWORK = {"type": "network", "transform": "log", "epochs": 20}
_VERTEX_NET = [
    {"type": "count", "inputs": ["TrackSignificance"]},
    {"type": "split", "inputs": ["TrackSignificance"], "first": 6},
    {"type": "split", "inputs": ["TrackRapidity"], "first": 4},
    _NETWORK | {"hidden": [32, 16], "each": {"VertexDeltaR": {"width": 0.02}}},
]
_LEPTON_NET = [
    _NETWORK
    | {"hidden": [16, 8], "each": {"DeltaR": {"width": 0.05}, "MomentumShare": {"width": 0.05}}}
]
_COMBINED_TAGS = ("CombinedSecondaryVertex", "JetProbability", "SimpleSecondaryVertex", *LEPTONS)
_COMBINATION = [
    {"type": "normalise", "method": "cumulative"},
    {"type": "network", "hidden": [16, 8], "epochs": 20},
]


class Jets(NamedTuple):
    """Those of one batch."""

    contents: JetContents
    #: NaN without truth.
    flavour: np.ndarray
    weight: np.ndarray
    entry: np.ndarray


def train_probability(
    files: Files,
    seed: int,
    steering: str = "cms-taggers",
    categories: CategoryLimits = _CMS_CATEGORIES,
) -> Weightfile:
    """The calibration of jet probability. It needs no truth, and draws no random numbers."""
    parts = gather(steering, files, CmsUntrainedTaggers, _describe)
    record = {"jets": sum(len(part.flavour) for part in parts)}
    return Weightfile(tables=_calibrate(parts, categories).tables(), training=record)


def train_taggers(
    files: Files,
    seed: int,
    steering: str = "cms-taggers",
    categories: CategoryLimits = _CMS_CATEGORIES,
    jets_per_file: PositiveInt | None = None,
) -> Weightfile:
    """The likelihood and the networks. Their jet probability is calibrated on the same sample."""
    parts = gather(steering, files, CmsUntrainedTaggers, _describe, jets_per_file)
    return _train_models(parts, categories, seed)


def _describe(batch: bf.Batch, tagger: CmsUntrainedTaggers) -> Jets:
    jets = batch[tagger.jets]
    known = "TrueJetFlavour" in jets.extra_info
    return Jets(
        jet_contents(batch, tagger, tagger.counts),
        jets.extra_info["TrueJetFlavour"] if known else np.full(len(jets), np.nan),
        batch.weight[jets.event_index],
        batch.entry[jets.event_index],
    )


def _calibrate(parts: Sequence[Jets], limits: CategoryLimits) -> Calibration:
    """From negative impact parameters, without truth.

    A decay's tracks come out negative where the jet misses its direction. So a track counts only
    if its jet has no vertex and all the other tracks look prompt, which leaves its own tail free.
    """
    categories, sizes = [], []
    for part in parts:
        tracks, tags = part.contents.core_tracks.table, part.contents.tags
        vertex = np.maximum(tags["SimpleSecondaryVertex"], tags["NegativeSimpleSecondaryVertex"])
        jet, far = tracks["jet"], abs(tracks["significance"]) > _PROMPT
        prompt = (np.bincount(jet, far)[jet] == far) & (vertex[jet] < 0)
        negative = tracks[prompt & (tracks["significance"] < 0)]
        categories.append(limits.categories(negative))
        sizes.append(-negative["significance"])
    return Calibration.fit(limits, np.concatenate(categories), np.concatenate(sizes))


def _train_models(parts: Sequence[Jets], limits: CategoryLimits, seed: int) -> Weightfile:
    flavour, weight, entry = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("flavour", "weight", "entry")
    )
    _check_truth(flavour)
    calibration = _calibrate(parts, limits)
    inputs = _joined([part.contents.combined for part in parts])
    held_out, is_b = entry % _HELD_OUT == 0, flavour == 5
    weight = _balanced(flavour, weight, inputs["JetPt"], inputs["JetAbsEta"])
    models = {
        "CombinedSecondaryVertex": train_model(
            _likelihood(inputs), inputs, flavour, weight, held_out, seed, classes=list(_FLAVOURS)
        )
    }
    weight = weight * np.select([is_b, flavour == 4], [1, CHARM_PRIOR], 1 - CHARM_PRIOR)

    def fitted(steps: list[Any], features: Mapping[str, Any], jets: Any = slice(None)) -> Any:
        return train_model(steps, features, is_b[jets], weight[jets], held_out[jets], seed)

    models["CombinedSecondaryVertexNet"] = fitted(_VERTEX_NET, inputs)
    starts = np.cumsum([0, *(len(part.flavour) for part in parts)])
    for tagger in LEPTONS:
        found = [part.contents.leptons[tagger] for part in parts]
        jets = np.concatenate(
            [each.jet + start for each, start in zip(found, starts, strict=False)]
        )
        if len(set(is_b[jets])) < 2:
            raise bf.BillfishError(f"{tagger} needs identified leptons, in b jets and in others.")
        models[tagger] = fitted(_LEPTON_NET, _joined([each.features for each in found]), jets)
    tags = _joined([single_tags(part.contents, calibration, models) for part in parts])
    models["CombinedMVA"] = fitted(_COMBINATION, {name: tags[name] for name in _COMBINED_TAGS})
    counts = {name: int(np.sum(flavour == code)) for name, code in _FLAVOURS.items()}
    return Weightfile(models, training={"jets": counts})


def _check_truth(flavour: np.ndarray) -> None:
    if np.isnan(flavour).any():
        raise bf.BillfishError(
            f"Training the CMS taggers needs TrueJetFlavour, and {np.isnan(flavour).sum()} of "
            f"{len(flavour)} jets have none."
        )
    for name, code in _FLAVOURS.items():
        if code not in flavour:
            raise bf.BillfishError(f"Training the CMS taggers needs {name} jets, and has none.")


def _joined(parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {name: concatenate([part[name] for part in parts]) for name in parts[0]}


def _balanced(
    flavour: np.ndarray, weight: np.ndarray, pt: np.ndarray, eta: np.ndarray
) -> np.ndarray:
    """Weights that give the flavours equal shares in each bin, so that kinematics tell nothing."""
    cell = 2 * np.digitize(pt, np.quantile(pt, np.arange(1, 8) / 8)) + (eta >= np.median(eta))
    group = 6 * cell + flavour.astype(np.int64)
    own = np.bincount(group, weight)[group]
    return np.divide(weight * np.bincount(cell, weight)[cell], own, 0 * weight, where=own > 0)


def _likelihood(inputs: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Densities for each vertex category, in two bins each of pT and |η|."""
    kinematics = {name: [float(np.median(inputs[name]))] for name in ("JetPt", "JetAbsEta")}
    return [
        {"type": "categorise", "edges": {"VertexCategory": [0.5, 1.5], **kinematics}},
        {
            "type": "likelihood",
            "inputs": [name for name in inputs if name not in kinematics],
            "category": "category",
            "bins": 40,
            "smoothing": 2,
        },
    ]
