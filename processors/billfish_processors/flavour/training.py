"""Train the nine nets: python -m billfish_processors.flavour.training --help"""

import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import billfish as bf
from billfish.mva.preprocessing import Preprocessing
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.input_names import TAG_INPUTS
from billfish_processors.flavour.nets import CONTRACT, JET_COLUMNS, TAGS, nets_and_jets
from billfish_processors.flavour.training_samples import describe_jets, read_jets, simulate_samples
from billfish_processors.vertexing.decay_chain.names import CHAIN_INPUTS

#: The flavour mix that the tags are probabilities for.
PRIORS = {5: 0.3, 4: 0.25, 1: 0.45}
#: One event in this many is held out, to choose the best epoch.
_HELD_OUT = 8

#: Below this size an input enters linearly, and above it by its logarithm. Others use 1.
_WIDTHS = {
    "JointProbRPhi": 1e-4,
    "JointProbZ": 1e-4,
    "SecondaryVertexProbability": 1e-3,
    "DecayLength": 0.1,
    "DecayLengthSeedToIP": 0.1,
    "FirstVertexDistance": 0.1,
    "DisplacedImpact1": 0.02,
    "DisplacedPtRel1": 0.3,
    "MissingPt": 0.3,
    "FlightAngle": 0.01,
}
_LINEAR = {"cos_theta", "NumTracks", "NumDisplaced", "NumAttached", "NumTracksInVertices"}


def train_nets(tables: Iterable[Path], seed: int, epochs: int = 25) -> Weightfile:
    """The nine nets, from the jets tables of jobs that ran FlavourTagInputs and TrueJetFlavour.

    They also take the inputs that DecayChainFinder sets, if every table has those.
    """
    from billfish.mva import train_model

    features = [*TAG_INPUTS, *JET_COLUMNS]
    columns = [*features, "TrueJetFlavour", "entry", "weight"]
    parts = [read_jets(table, columns, optional=CHAIN_INPUTS) for table in tables]
    further = [name for name in CHAIN_INPUTS if all(name in part for part in parts)]
    features += further
    jets = {name: np.concatenate([part[name] for part in parts]) for name in columns + further}
    # Balanced file by file, or the jet energy would betray each reaction's flavour mix.
    weights = np.concatenate([_balanced(part["TrueJetFlavour"], part["weight"]) for part in parts])
    models = {}
    for tag, name, rows in nets_and_jets(jets["NumVertices"]):
        _, signal, backgrounds = TAGS[tag]
        rows = rows[np.isin(jets["TrueJetFlavour"][rows], (signal, *backgrounds))]
        # Jets without a secondary vertex have 0 in every vertex input.
        varying = [f for f in features if len(rows) and np.ptp(jets[f][rows]) != 0]
        print(f"Training {name} on {len(rows):,} jets", file=sys.stderr)
        each = {f: _preprocessing(f).model_dump(exclude_unset=True) for f in varying}
        step = {"type": "network", "hidden": [48, 24], "epochs": epochs, "each": each}
        models[name] = train_model(
            [step | {"output": tag}],
            {feature: jets[feature][rows] for feature in varying},
            jets["TrueJetFlavour"][rows] == signal,
            weights[rows],
            jets["entry"][rows] % _HELD_OUT == 0,
            seed,
        )
    record = {"jets": len(weights), "seed": seed, "priors": {str(k): v for k, v in PRIORS.items()}}
    return Weightfile(models, contract=CONTRACT, training=record)


def _balanced(flavour: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weights that give the flavours their PRIORS, but change by a factor of 3 at most."""
    factors = np.zeros(len(flavour))
    for code, prior in PRIORS.items():
        if (mine := flavour == code).any():
            factors[mine] = np.clip(prior * weights.sum() / weights[mine].sum(), 1 / 3, 3)
    return weights * factors


def _preprocessing(feature: str) -> Preprocessing:
    if feature in _LINEAR:
        return Preprocessing(transform="tanh", width=30.0)
    return Preprocessing(transform="log", width=_WIDTHS.get(feature, 1.0))


def main(
    output: Annotated[Path, typer.Argument(help="The weightfile to write.")],
    tables: Annotated[
        list[Path] | None,
        typer.Option(
            "--input", "-i", help="Train on these outputs of flavour-tag, not simulation."
        ),
    ] = None,
    events: Annotated[int, typer.Option("-n", min=1000, help="Events to simulate.")] = 300_000,
    seed: Annotated[int, typer.Option(min=0, help="Fixes the simulation and the training.")] = 1,
    card: Annotated[str, typer.Option(help="The detector card to simulate.")] = "ild",
    finder: Annotated[
        str, typer.Option(help="The steering that finds vertices.")
    ] = "find-vertices",
    samples: Annotated[
        Path | None,
        typer.Option(file_okay=False, exists=True, help="Keep simulated events here, for reuse."),
    ] = None,
) -> None:
    """Train the flavour tag's nine nets, and write them as one weightfile."""
    try:
        if output.exists() or not output.parent.is_dir():
            raise bf.BillfishError(f"{output} exists already, or its folder does not.")
        origin = {"simulated_events": events, "card": card, "finder": finder}
        with tempfile.TemporaryDirectory() as scratch:
            files = simulate_samples(samples or Path(scratch), events, seed, card)
            simulated = (describe_jets(*file, finder, Path(scratch)) for file in files)
            nets = train_nets(tables or simulated, seed)
        nets.training |= {"inputs": [table.name for table in tables]} if tables else origin
        nets.save(output)
    except bf.BillfishError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    typer.run(main)
