"""Train the network: python -m billfish_processors.vertexing.decay_chain.training --help"""

import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

import billfish as bf
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.training_samples import simulate_samples
from billfish_processors.vertexing.decay_chain.names import CONTRACT


def main(
    output: Annotated[Path, typer.Argument(help="The weightfile to write.")],
    events: Annotated[int, typer.Option("-n", min=1000, help="Events to simulate.")] = 300_000,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the simulated jets.")] = 5,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the simulation and the training.")] = 1,
    card: Annotated[str, typer.Option(help="The detector card to simulate.")] = "ild",
    samples: Annotated[
        Path | None,
        typer.Option(file_okay=False, exists=True, help="Keep simulated events here, for reuse."),
    ] = None,
) -> None:
    """Train the assignment network of DecayChainFinder, and write it as a weightfile."""
    try:
        if output.exists() or not output.parent.is_dir():
            raise bf.BillfishError(f"{output} exists already, or its folder does not.")
        from billfish_processors.vertexing.decay_chain.examples import read_examples
        from billfish_processors.vertexing.decay_chain.learning import fit_network, prepare_lessons

        with tempfile.TemporaryDirectory() as scratch:
            files = simulate_samples(samples or Path(scratch), events, seed, card)
            lessons, steps = prepare_lessons(part for f in files for part in read_examples(*f))
        record = {"simulated_events": events, "card": card, "seed": seed, "epochs": epochs}
        record["jets"] = len(lessons.chain)
        nets = fit_network(lessons, steps, epochs, seed)
        Weightfile(nets, contract=CONTRACT, training=record).save(output)
    except bf.BillfishError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    typer.run(main)
