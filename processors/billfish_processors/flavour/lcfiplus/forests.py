"""The four forests, and the jets that each of them scores."""

from collections.abc import Mapping

import numpy as np

import billfish as bf
from billfish.conditions.run import Payload
from billfish.errors import suggestion
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.lcfiplus.names import CLASSES, CONTRACT, FORESTS, VARIABLES
from billfish_processors.flavour.lcfiplus.templates import SHAPES


def load_forests(payload: Payload) -> Weightfile:
    """The payload, after checking that its forests can be fed and its templates read."""
    forests = Weightfile.load(payload, (CONTRACT,))
    for name in FORESTS:
        if (outputs := list(forests[name].outputs)) != list(CLASSES):
            raise bf.BillfishError(
                f"The {payload}: the forest {name} gives {outputs}, and not {list(CLASSES)}."
            )
        if unknown := [each for each in forests[name].features if each not in VARIABLES]:
            raise bf.BillfishError(
                f"The {payload}: the forest {name} takes {unknown[0]!r}, which is no variable of "
                f"LCFIPlus. {suggestion(unknown[0], VARIABLES)}"
            )
    for name, shape in SHAPES.items():
        if (found := forests.tables[name].shape) != shape:
            raise bf.BillfishError(
                f"The {payload}: the template {name} has the shape {found}, and not {shape}."
            )
    return forests


def apply_forests(forests: Weightfile, jets: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """BTag, CTag, OTag and BCTag from VARIABLES and Category."""
    scores = np.empty((len(jets["Category"]), len(CLASSES)))
    for category, name in enumerate(FORESTS):
        forest, rows = forests[name], np.flatnonzero(jets["Category"] == category)
        scores[rows] = forest.evaluate({each: jets[each][rows] for each in forest.features})
    tags = dict(zip(CLASSES, scores.T, strict=True))
    return tags | {"BCTag": tags["CTag"] / np.maximum(tags["BTag"] + tags["CTag"], 1e-300)}
