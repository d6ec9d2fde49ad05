"""The simulated jets that the nine nets learn from."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import PositiveInt

import billfish as bf
from billfish.mva.recipes.workers import in_parallel
from billfish_processors.simulation.card import load_card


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
#: The spread keeps the nets from leaning on one detector's details.
DETECTORS: list[dict[str, Any]] = [
    {"field": 3.5},
    {"field": 3.5, "resolution_scale": 0.85, "material_scale": 0.7, "scattering_scale": 1.3},
    {"field": 2.0, "resolution_scale": 1.15, "material_scale": 1.5},
    {"field": 4.0, "resolution_scale": 1.4, "material_scale": 1.1, "scattering_scale": 1.2},
]


def simulate_samples(
    folder: Path, events: PositiveInt, seed: int, card: str, workers: int = 1
) -> Iterator[tuple[Path, int]]:
    """An event file for each reaction in each detector, with its number of jets.

    Files that `folder` already holds from the same arguments are used again.
    """
    parts = [(name, detector) for name in _REACTIONS for detector in DETECTORS]
    # The content, since a card's base may have changed too.
    card_text = load_card(card).model_dump_json().encode()
    files, missing = [], []
    for index, (name, detector) in enumerate(parts):
        reaction = _REACTIONS[name]
        recipe = f"{bf.__version__} {events} {seed} {reaction} {detector}".encode() + card_text
        output = folder / f"{name}-{hashlib.sha256(recipe).hexdigest()[:12]}.root"
        files.append((output, reaction.njets))
        if not output.exists():
            steering = bf.Steering(log_level="warning", keep=["drop GeneratorParticles"])
            steering.add("EventGenerator", **reaction.generator)
            steering.add("DetectorSimulation", card=card, **detector)
            count = round(events * reaction.share / len(DETECTORS))
            missing.append((steering, output, count, seed * len(parts) + index))
    in_parallel(simulate_file, missing, workers, "Simulating")
    return iter(files)


def simulate_file(steering: bf.Steering, output: Path, events: int, seed: int) -> None:
    bf.run(steering, output=output, max_events=events, seed=seed, progress=False)
