"""The simulated jets that the nine nets learn from."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import uproot

import billfish as bf


class Reaction(NamedTuple):
    generator: dict[str, Any]
    njets: int
    #: Its part of the generated events.
    share: float


_EQUAL_FLAVOURS = ["u", "s", "c", "b"]
_HADRONIC_ZH = {"reaction": "zh", "z_decays": ["d", "u", "s", "c"], "higgs_decays": ["b"]}
_REACTIONS = {
    "z91": Reaction({"quarks": _EQUAL_FLAVOURS}, 2, 0.52),
    "qq250": Reaction({"energy": 250.0, "quarks": _EQUAL_FLAVOURS}, 2, 0.12),
    "qq500": Reaction({"energy": 500.0, "quarks": _EQUAL_FLAVOURS}, 2, 0.08),
    "zh250": Reaction(_HADRONIC_ZH | {"energy": 250.0}, 4, 0.1),
    "tt500": Reaction({"reaction": "ttbar", "energy": 500.0, "top_decays": "hadronic"}, 6, 0.18),
}
#: Field in tesla, and the scales of resolution and material. The spread keeps the nets from
#: leaning on one detector's details.
_DETECTORS = [(3.5, 1.0, 1.0), (3.5, 0.85, 0.6), (2.0, 1.15, 1.5), (4.0, 1.4, 1.1)]


def simulated_tables(folder: Path, events: int, seed: int, card: str) -> Iterator[Path]:
    """Simulate and reconstruct each reaction in each detector, and yield the files of jets."""
    parts = [(name, detector) for name in _REACTIONS for detector in _DETECTORS]
    for index, (name, (field, resolution, material)) in enumerate(parts):
        reaction, output = _REACTIONS[name], folder / f"{index:02}-{name}.root"
        steering = (
            bf.Steering(log_level="warning")
            .add("EventGenerator", **reaction.generator)
            .add(
                "DetectorSimulation",
                card=card,
                field=field,
                resolution_scale=resolution,
                material_scale=material,
            )
            .include("find-vertices")
            .add("FlavourTagInputs")
        )
        bf.run(
            steering,
            output=output,
            max_events=round(events * reaction.share / len(_DETECTORS)),
            seed=seed * len(parts) + index,
            set={"Jets.njets": reaction.njets},
            overwrite=True,
        )
        yield output


def read_jets(path: Path, columns: list[str]) -> dict[str, np.ndarray]:
    """These columns of the jets table of a flavour-tag job."""
    try:
        with uproot.open(path) as file:
            return file["jets"].arrays(columns, library="np")
    except (OSError, ValueError, KeyError) as error:
        raise bf.BillfishError(
            f"{path} is not the output of flavour-tag on events with truth: "
            f"{str(error).splitlines()[0]}"
        ) from None
