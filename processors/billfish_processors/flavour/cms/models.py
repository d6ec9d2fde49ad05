"""The taggers that are trained, from their models' outputs. Each model is named for its tag."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from billfish_processors.flavour.cms.calibration import Calibration
from billfish_processors.flavour.cms.combined_inputs import Features
from billfish_processors.flavour.cms.contents import JetContents

#: Charm's share of the background.
CHARM_PRIOR = 0.25

Models = Mapping[str, Any]


def all_tags(
    contents: JetContents, calibration: Calibration, models: Models
) -> dict[str, np.ndarray]:
    tags = single_tags(contents, calibration, models)
    return tags | {"CombinedMVA": models["CombinedMVA"].evaluate(tags)}


def single_tags(
    contents: JetContents, calibration: Calibration, models: Models
) -> dict[str, np.ndarray]:
    """Every tag but the combined MVA, which takes them as its inputs."""
    tags = contents.tags | contents.probability_tags(calibration)
    likelihood, net = models["CombinedSecondaryVertex"], models["CombinedSecondaryVertexNet"]
    tags["CombinedSecondaryVertex"] = _likelihood_tag(likelihood, contents.combined)
    tags["NegativeCombinedSecondaryVertex"] = _likelihood_tag(
        likelihood, contents.combined_negative
    )
    tags["CombinedSecondaryVertexNet"] = net.evaluate(contents.combined)
    for tagger, leptons in contents.leptons.items():
        tags[tagger] = leptons.best(models[tagger].evaluate(leptons.features))
    return tags


def _likelihood_tag(model: Any, inputs: Features) -> np.ndarray:
    """0 for a jet in a category that the training never saw."""
    light, charm, bottom = model.evaluate(inputs).T
    with np.errstate(invalid="ignore"):
        against_charm, against_light = (
            np.nan_to_num(bottom / (bottom + x)) for x in (charm, light)
        )
    return CHARM_PRIOR * against_charm + (1 - CHARM_PRIOR) * against_light
