"""Training the four forests and their templates."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import billfish as bf
from billfish.mva import train_model
from billfish.mva.balance import balanced
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.lcfiplus.names import CLASSES, CONTRACT, FORESTS
from billfish_processors.flavour.lcfiplus.samples import Jets, gather_jets, joined
from billfish_processors.flavour.lcfiplus.templates import fit_templates, template_variables

#: One event in this many is held out, to stop the training.
_HELD_OUT = 8
#: The flavour mix that the tags are probabilities for, as for the nine nets.
_PRIORS = {5: 0.3, 4: 0.25, 1: 0.45}
_MAX_REWEIGHTING = 3.0


def train_forests(
    files: Iterable[tuple[Path, int]],
    seed: int,
    trees: dict[str, int | float],
    finder: str = "find-vertices-chain",
) -> Weightfile:
    """Each file comes with the number of jets to find. `trees` are settings of that step."""
    steps = [{"type": "trees", **trees}]
    return fit_forests([gather_jets(*file, finder) for file in files], steps, seed)


def fit_forests(parts: Sequence[Jets], steps: Sequence[Mapping[str, Any]], seed: int) -> Weightfile:
    """From the jets of each file."""
    jets, impacts = joined(parts)
    flavour = jets["TrueJetFlavour"]
    if lacking := sorted(set(CLASSES.values()) - set(np.unique(flavour))):
        raise bf.BillfishError(
            f"No jet has the TrueJetFlavour {lacking[0]}. The forests need events with truth, "
            "and b, c and light jets among them."
        )
    weights = np.concatenate([_balanced(part) for part in parts])
    templates = fit_templates(impacts, flavour, weights)
    jets |= template_variables(impacts, len(flavour), templates)
    labels = np.select([flavour == code for code in CLASSES.values()], range(len(CLASSES)), -1)
    held_out, forests = jets["entry"] % _HELD_OUT == 0, {}
    rows = {name: (jets["Category"] == n) & (labels >= 0) for n, name in enumerate(FORESTS)}
    for name, mine in rows.items():
        if not 0 < np.sum(mine & held_out) < np.sum(mine):
            raise bf.BillfishError(
                f"The forest {name} has only {mine.sum()} jets. Give more events."
            )
    for name, mine in rows.items():
        print(f"Training {name} on {mine.sum():,} jets", file=sys.stderr)
        features = {feature: jets[feature][mine] for feature in FORESTS[name]}
        sample = _with_every_class(features, labels[mine], weights[mine], held_out[mine])
        forests[name] = train_model(steps, *sample, seed, classes=list(CLASSES))
    record = {"jets": int(np.sum(labels >= 0)), "seed": seed}
    return Weightfile(forests, tables=templates, contract=CONTRACT, training=record)


def _balanced(part: Jets) -> np.ndarray:
    return balanced(
        part.columns["TrueJetFlavour"], part.columns["weight"], _PRIORS, _MAX_REWEIGHTING
    )


def _with_every_class(
    features: dict[str, np.ndarray], labels: np.ndarray, weights: np.ndarray, held_out: np.ndarray
) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray, np.ndarray]:
    """Adds a jet of little weight for each class and part: a category may lack light jets."""
    added = np.arange(2 * len(CLASSES))
    return (
        {
            name: np.append(each, np.full(len(added), np.median(each)))
            for name, each in features.items()
        },
        np.append(labels, added // 2),
        np.append(weights, np.full(len(added), 0.01 * weights.mean())),
        np.append(held_out, added % 2 == 0),
    )
