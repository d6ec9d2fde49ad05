"""The simulated events that the deep tagger learns from."""

import hashlib
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

import billfish as bf
from billfish.mva.recipes.workers import in_parallel
from billfish_processors.flavour.training_samples import DETECTORS, simulate_file, simulate_samples


def _higgs(decay: str, energy: float = 250.0) -> dict[str, Any]:
    return {"reaction": "zh", "energy": energy, "z_decays": ["nu"], "higgs_decays": [decay]}


#: Two-jet reactions beyond those of the nine nets, and their events for each 300 of those.
#: The b quarks are for the charge, which needs the most jets.
_FURTHER = [
    (_higgs("g"), 28),
    (_higgs("s"), 10),
    (_higgs("c"), 8),
    (_higgs("b"), 8),
    (_higgs("g", 500.0), 8),
    ({"quarks": ["d"]}, 16),
    ({"quarks": ["b"]}, 48),
]


def simulate_deep_samples(
    folder: Path, events: PositiveInt, seed: int, card: str, workers: int = 1
) -> list[tuple[Path, int]]:
    """The files of `simulate_samples` and the further ones, each with its number of jets."""
    files, missing = list(simulate_samples(folder, events, seed, card, workers)), []
    # Those names hold a digest of all the arguments.
    arguments = files[0][0].name
    for index, ((generator, share), detector) in enumerate(product(_FURTHER, DETECTORS)):
        digest = hashlib.sha256(f"{arguments} {generator} {share} {detector}".encode())
        output = folder / f"deep-{digest.hexdigest()[:12]}.root"
        files.append((output, 2))
        if not output.exists():
            steering = bf.Steering(log_level="warning", keep=["drop GeneratorParticles"])
            steering.add("EventGenerator", **generator)
            steering.add("DetectorSimulation", card=card, **detector)
            count = max(events * share // (300 * len(DETECTORS)), 1)
            missing.append((steering, output, count, 1000 * seed + index))
    in_parallel(simulate_file, missing, workers, "Simulating")
    return files
