"""How much of the c-tag gap between ZVRES and the cheater DecayChainFinder closes.

python benchmarks/decay_chain_gap.py TRAINING.root TEST.root [NJETS]

Both are simulated event files. Each variant gets nine nets of its own, trained on the first.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import uproot

import billfish as bf
from billfish.mva import train
from billfish.report.statistics import auc, bootstrap
from billfish_processors.flavour.nets import nets_and_jets
from billfish_processors.vertexing.decay_chain.names import CHAIN_INPUTS

Table = dict[str, np.ndarray]

FINDERS = {
    "ZVRES": ("find-vertices", {}),
    "cheater": ("find-vertices-cheater", {}),
    "cheater, 1σ": ("find-vertices-cheater", {"VertexCheater.min_significance": 1}),
    "cheater, 3σ": ("find-vertices-cheater", {"VertexCheater.min_significance": 3}),
    "chain": ("find-vertices-chain", {}),
}


def described(finder: str, events: Path, njets: int, folder: Path) -> Table:
    name, settings = FINDERS[finder]
    steering = bf.Steering(log_level="error").include(name).add("FlavourTagInputs")
    output, settings = folder / "jets.root", settings | {"Jets.njets": njets}
    bf.run(steering, events, output, set=settings, overwrite=True, progress=False)
    with uproot.open(output) as file:
        return file["jets"].arrays(library="np")


def without_odds(jets: Table) -> Table:
    return {name: column for name, column in jets.items() if name not in CHAIN_INPUTS}


def c_tags(training: Table, test: Table, folder: Path) -> np.ndarray:
    with uproot.recreate(folder / "training.root", compression=None) as file:
        file["jets"] = training
    recipe = (
        "flavour-nets-chain" if CHAIN_INPUTS.keys() <= training.keys() else "flavour-nets-zvres"
    )
    nets, tags = train(recipe, [folder / "training.root"]), np.empty(len(test["energy"]))
    for tag, name, rows in nets_and_jets(test["NumVertices"]):
        if tag == "CTag":
            tags[rows] = nets[name].evaluate({key: test[key][rows] for key in nets[name].features})
    return tags


def purity(tags: np.ndarray, charm: np.ndarray, efficiency: float) -> float:
    return float(np.mean(charm[tags >= np.quantile(tags[charm], 1 - efficiency)]))


def report(tags: Table, charm: np.ndarray) -> None:
    figures = {
        "AUC": auc,
        "purity at 50%": lambda tag, signal: purity(tag, signal, 0.5),
        "purity at 70%": lambda tag, signal: purity(tag, signal, 0.7),
    }
    print(f"{len(charm)} jets, {charm.sum()} of them c")
    for title, figure in figures.items():
        print(f"{title}: " + "; ".join(f"{n} {figure(t, charm):.4f}" for n, t in tags.items()))
        for cheater in (name for name in tags if name.startswith("cheater")):
            for ours in ("chain", "chain, vertices alone"):
                three = tags["ZVRES"], tags[ours], tags[cheater]

                def closed(rows, three=three, figure=figure) -> float:
                    low, middle, high = (figure(tag[rows], charm[rows]) for tag in three)
                    return 100 * (middle - low) / (high - low)

                share, error = bootstrap(closed, len(charm), rounds=30)
                print(f"  {ours} closes {share:.0f} ± {error:.0f}% of the gap to {cheater}")


def main(training: str, test: str, njets: str = "2") -> None:
    tags = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for finder in FINDERS:
            tables = [described(finder, Path(f), int(njets), folder) for f in (training, test)]
            tags[finder] = c_tags(*tables, folder)
        tags["chain, vertices alone"] = c_tags(*map(without_odds, tables), folder)
    report(tags, tables[1]["TrueJetFlavour"] == 4)


if __name__ == "__main__":
    main(*sys.argv[1:])
