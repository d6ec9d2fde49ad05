"""The vertex finders side by side, each with nine nets of its own. Prints Markdown.

python benchmarks/compare_finders.py [-n EVENTS] [--png FILE] [--train FILE... --judge FILE]

All nets learn from the same events and are judged on others. Errors are those of the judged
sample, paired between finders; they leave out the spread between trainings, which --seed shows.
"""

import argparse
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import uproot
from finder_curves import Curve, Jets, draw_curves

import billfish as bf
from billfish.mva import train
from billfish.report.statistics import rate
from billfish_processors.diagnostics.assignment import (
    ORIGINS,
    TrackAssignment,
    confusion,
    efficiency_and_purity,
)

#: Each finder's steering, its processor's name there, and the parameters that differ.
FINDERS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "ZVRES": ("find-vertices", "ZVTOP", {}),
    "ZVMST": ("find-vertices-zvmst", "ZVMST", {}),
    "ZVKIN": ("find-vertices-zvkin", "ZVKIN", {}),
    "adaptive": ("find-vertices-avr", "AdaptiveVertexFinder", {}),
    "chain": ("find-vertices-chain", "DecayChainFinder", {}),
    "cheater": ("find-vertices-cheater", "VertexCheater", {}),
    "cheater-3σ": ("find-vertices-cheater", "VertexCheater", {"min_significance": 3}),
}
EFFICIENCIES = {"BTag": (0.7, 0.8, 0.9), "CTag": (0.3, 0.5, 0.7), "BCTag": (0.5, 0.7, 0.9)}
FLAVOURS = {"b": 5, "c": 4, "light": 1}


def simulate(path: Path, events: int, seed: int) -> Path:
    steering = bf.Steering(log_level="warning", keep=["drop GeneratorParticles"])
    steering.add("EventGenerator", quarks=["u", "s", "c", "b"]).add("DetectorSimulation")
    bf.run(steering, output=path, max_events=events, seed=seed, progress=False)
    return path


def judged_jets(name: str, options: argparse.Namespace, folder: Path) -> tuple[Jets, float]:
    """The judged sample's jets, tagged by nets trained for this finder, and its µs an event."""
    finder, processor, parameters = FINDERS[name]
    settings = [f"{processor}.{key}={value}" for key, value in parameters.items()]
    settings += [text for text in options.set if text.startswith(f"{processor}.")]
    common = {
        "set": [f"Jets.njets={options.njets}", *settings],
        "overwrite": True,
        "progress": False,
    }
    table, nets = folder / "jets.root", folder / f"{name}.weights"
    steering = bf.Steering(log_level="warning").include(finder).add("FlavourTagInputs")
    bf.run(steering, options.train, table, max_events=options.events, **common)
    recipe = "flavour-nets-chain" if name == "chain" else "flavour-nets-zvres"
    train(recipe, [table], {"seed": options.seed, "network.epochs": options.epochs}).save(nets)
    steering = bf.Steering(log_level="error", conditions={"testing_payloads": {"nets": nets}})
    steering.include(finder).add("FlavourTag", weights="nets").add(TrackAssignment)
    summary = bf.run(steering, options.judge, table, max_events=options.events // 2, **common)
    with uproot.open(table) as file:
        jets = file["jets"].arrays(library="np")
    return jets, summary.processors[processor]["seconds"] / summary.events_read * 1e6


def print_table(title: str, header: list[str], rows: Mapping[str, Iterable[str]]) -> None:
    print(f"\n### {title}\n\n| Finder | {' | '.join(header)} |\n|{'---|' * (len(header) + 1)}")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


def multiplicity(jets: Jets) -> Iterable[str]:
    for code in FLAVOURS.values():
        secondaries = jets["NumVertices"][jets["TrueJetFlavour"] == code] - 1
        yield " / ".join(f"{100 * rate(np.minimum(secondaries, 3) == n)[0]:.1f}" for n in (1, 2, 3))


def assignment(jets: Jets) -> Iterable[str]:
    is_b = jets["TrueJetFlavour"] == 5
    for chosen in (is_b, jets["TrueJetFlavour"] == 4):
        yield "{:.1f} / {:.1f}".format(
            *100 * np.array(efficiency_and_purity(confusion(jets, chosen)))
        )
    for places in confusion(jets, is_b & (jets["NumVertices"] > 2))[:3]:
        yield " / ".join(f"{share:.1f}" for share in 100 * places / places.sum())


def with_error(rounds: np.ndarray, digits: int, sign: str = "") -> str:
    return f"{rounds[0]:{sign}.{digits}f} ± {np.std(rounds[1:], ddof=1):.{digits}f}"


def print_tag(tag: str, results: Mapping[str, Jets]) -> None:
    efficiencies = np.array(EFFICIENCIES[tag])
    header = ["AUC", *(f"purity at {efficiency:.0%}" for efficiency in efficiencies)]
    percent = {
        name: 100 * Curve(jets, tag).resampled(efficiencies).T for name, jets in results.items()
    }
    base = percent["ZVRES"]
    rows = {
        name: [
            f"{own[0]:.2f} ({with_error(own - zvres, 2, '+')})"
            for own, zvres in zip(values, base, strict=True)
        ]
        for name, values in percent.items()
    }
    rows["ZVRES"] = [with_error(own, 2) for own in base]
    print_table(f"{tag}, in percent (and the gain over ZVRES)", header, rows)
    for cheater in (name for name in results if tag == "CTag" and "cheater" in name):
        closed = {
            name: [
                with_error(100 * share, 0) for share in (values - base) / (percent[cheater] - base)
            ]
            for name, values in percent.items()
            if name != "ZVRES" and "cheater" not in name
        }
        print_table(
            f"Percent of the CTag gap from ZVRES to {cheater} that is closed", header, closed
        )


def report(results: Mapping[str, Jets], microseconds: Mapping[str, float]) -> None:
    flavour = results["ZVRES"]["TrueJetFlavour"]
    print(
        "Judged on",
        ", ".join(f"{np.sum(flavour == c):,} {w}" for w, c in FLAVOURS.items()),
        "jets.",
    )
    print_table(
        "Percent of jets with 1 / 2 / more secondary vertices",
        [*FLAVOURS, "wall µs an event"],
        {
            name: [*multiplicity(jets), f"{microseconds[name]:.0f}"]
            for name, jets in results.items()
        },
    )
    print_table(
        "Track assignment, in percent",
        [
            "b: efficiency / purity",
            "c: efficiency / purity",
            *(f"{o} tracks" for o in list(ORIGINS)[:3]),
        ],
        {name: assignment(jets) for name, jets in results.items()},
    )
    print("\nThe last three columns: in b jets with two secondaries or more, the tracks that are")
    print("in none / the first / a later one.")
    for tag in EFFICIENCIES:
        print_tag(tag, results)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("-n", "--events", type=int, default=60_000, help="to train on; half as many are judged")
    add(
        "--train",
        type=Path,
        nargs="+",
        help="event files with truth; by default simulated Z decays",
    )
    add("--judge", type=Path, nargs="+", help="other such files")
    add("--njets", type=int, default=2, help="jets an event")
    add("--finders", nargs="+", choices=FINDERS, default=list(FINDERS), help="beside ZVRES")
    add("--set", action="append", default=[], help="a finder's parameter, as ZVMST.ip_weight=2")
    add("--epochs", type=int, default=25)
    add("--seed", type=int, default=1, help="of the training")
    add("--png", type=Path, help="draw purity against efficiency here")
    options = parser.parse_args()
    if unknown := {text.partition(".")[0] for text in options.set} - {
        f[1] for f in FINDERS.values()
    }:
        parser.error(f"--set: no finder {', '.join(unknown)}")
    return options


def main() -> None:
    options, results, microseconds = arguments(), {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        options.train = options.train or simulate(folder / "train.root", options.events, 101)
        options.judge = options.judge or simulate(folder / "judge.root", options.events // 2, 102)
        for name in dict.fromkeys(["ZVRES", *options.finders]):
            results[name], microseconds[name] = judged_jets(name, options, folder)
    report(results, microseconds)
    if options.png:
        draw_curves(results, options.png)


if __name__ == "__main__":
    main()
