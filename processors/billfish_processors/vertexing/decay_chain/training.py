"""The trainer of the recipe decay-chain-assignment."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import PositiveInt

from billfish.mva.weightfile import Weightfile
from billfish_processors.vertexing.decay_chain.examples import read_examples
from billfish_processors.vertexing.decay_chain.learning import fit_network, prepare_lessons
from billfish_processors.vertexing.decay_chain.names import CONTRACT


def train_assignment(
    files: Iterable[tuple[Path, int]], seed: int, epochs: PositiveInt = 5
) -> Weightfile:
    """Each file comes with the number of jets to find in its events."""
    lessons, steps = prepare_lessons(part for file in files for part in read_examples(*file))
    record = {"epochs": epochs, "jets": len(lessons.chain)}
    return Weightfile(fit_network(lessons, steps, epochs, seed), contract=CONTRACT, training=record)
