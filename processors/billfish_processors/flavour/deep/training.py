"""From event files to the deep tagger's weightfile."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from pydantic import PositiveInt

import billfish as bf
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.deep.examples import Examples, read_examples
from billfish_processors.flavour.deep.export import to_weightfile
from billfish_processors.flavour.deep.learning import HELD_OUT, JETS_PER_STEP, fit_network
from billfish_processors.flavour.deep.names import FLAVOURS

log = logging.getLogger("billfish.mva")


def train_deep(
    files: Iterable[tuple[Path, int]], seed: int, steps: PositiveInt = 5000
) -> Weightfile:
    """Each file comes with the number of jets to find in its events."""
    examples = Examples.concatenate(
        read_examples(path, njets, 1000 * seed + index) for index, (path, njets) in enumerate(files)
    )
    _check(examples.truth)
    network, losses = fit_network(examples, steps, seed)
    record = {"seed": seed, "steps": steps, "jets": len(examples.truth)}
    return to_weightfile(network, examples, record | losses)


def _check(truth: np.ndarray) -> None:
    counts = dict(
        zip(FLAVOURS, np.bincount(truth["flavour"], minlength=len(FLAVOURS)), strict=True)
    )
    absent = [name for name, count in counts.items() if not count]
    enough = len(truth) >= JETS_PER_STEP and np.any(truth["event"] % HELD_OUT == 1)
    if len(counts) - len(absent) < 2 or not enough:
        raise bf.BillfishError(
            f"The deep tagger needs {JETS_PER_STEP} jets or more, of at least two flavours, that "
            "a parton of the hard process points at. These files have "
            f"{', '.join(f'{count} {name}' for name, count in counts.items())}."
        )
    if absent:
        log.warning("There are no %s jets, so the network will never see one.", " or ".join(absent))
