"""From event files to the FEI's weightfile."""

import logging
import math
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import PositiveInt

import billfish as bf
from billfish.mva.network import torch
from billfish.mva.weightfile import Weightfile
from billfish_processors.upsilon.beams import BeamParameters
from billfish_processors.upsilon.fei.channels import Channels, load_channels
from billfish_processors.upsilon.fei.classifiers import Classifiers, to_weightfile
from billfish_processors.upsilon.fei.training.examples import Collector, Examples
from billfish_processors.upsilon.fei.training.learning import fit_classifiers

log = logging.getLogger("billfish.mva")

#: The share of the files, rows and steps for a pilot, which finds the hard wrong candidates.
#: Tracks and photons are so plentiful that they need no more than that either.
_PILOT = 0.15


def train_fei(
    files: Iterable[tuple[Path, None]],
    seed: int,
    globaltags: list[str],
    channels: Path | None = None,
    rows: PositiveInt = 400_000,
    steps: PositiveInt = 8_000,
) -> Weightfile:
    """`rows` wrong candidates of each particle, and half as many true, train it for `steps`."""
    listed, paths = load_channels(channels), [path for path, _ in files]
    few = paths[: math.ceil(_PILOT * len(paths))]
    trained: dict[str, Classifiers] = {}
    torch.set_num_threads(1)

    def drawn(
        inputs: list[Path], pilots: Mapping[str, Classifiers | None], size: float
    ) -> dict[str, Examples]:
        collector = Collector(channels=channels)
        collector.prepare(trained, pilots, math.ceil(size) + 1, seed + len(trained))
        steering = bf.Steering(globaltags=globaltags, log_level="warning")
        bf.run(steering.add(BeamParameters()).add(collector), inputs, progress=False)
        return collector.drawn()

    for level, names in enumerate(_levels(listed)):
        examples = drawn(few, dict.fromkeys(names), rows / 2)
        if level:
            short = math.ceil(_PILOT * steps)
            pilots = {
                name: fit_classifiers(listed.particles[name], each, short, seed, with_own=False)
                for name, each in examples.items()
            }
            examples = drawn(paths, pilots, rows)
        for name, each in examples.items():
            own_steps = steps if level else math.ceil(steps / 4)
            trained[name] = fit_classifiers(listed.particles[name], each, own_steps, seed)
            _tell(name, each, trained[name])
    return to_weightfile(listed, trained)


def _levels(channels: Channels) -> list[list[str]]:
    """The particles that can be trained together, since their daughters are all done by then."""
    level: dict[str, int] = {}
    for name, stage in channels.particles.items():
        below = (level[each.stored] for decay in stage.decays for each in decay.daughters)
        level[name] = max(below, default=-1) + 1
    return [[n for n in level if level[n] == each] for each in range(max(level.values()) + 1)]


def _tell(name: str, examples: Examples, classifiers: Classifiers) -> None:
    true = int(examples.is_true.sum())
    print(
        f"{name}: {true:,} true and {len(examples.weight) - true:,} wrong candidates; "
        f"{len(classifiers.own)} own classifiers, {len(classifiers.sharing)} channels share one",
        file=sys.stderr,
    )
    if not true:
        log.warning("The sample has no true %s, so the FEI will find none.", name)
