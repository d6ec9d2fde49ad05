"""Vertices, tags and charges of a tagging steering beside the rivals', on the same jets.

python benchmarks/flavour_tag_physics.py [--steering flavour-tag] [Name.parameter=VALUE]...
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import uproot
from rivals import SAME_JETS, SAMPLES, matching_rows, results

import billfish as bf
from billfish.report.statistics import auc, bootstrap, half_width, rate

FLAVOURS = {"b": 5, "c": 4, "light": 1}


def percent(passed: np.ndarray) -> str:
    share, error = rate(passed)
    return f"{100 * share:.1f} ± {100 * error:.1f}"


def compare_jets(ours: dict[str, np.ndarray], theirs: np.ndarray) -> None:
    flavour = theirs["true_flavour"]
    print(f"  same true flavour: {percent(ours['TrueJetFlavour'] == flavour)} %")
    rivals = [
        name
        for name in ("lcfivertex", "lcfiplus", "stored")
        if f"{name}_btag" in theirs.dtype.names
    ]
    found = {"billfish": ours["NumVertices"] > 1} | {r: theirs[f"{r}_nvtx"] > 0 for r in rivals}
    for name, has in found.items():
        rates = (f"{word} {percent(has[flavour == code])}" for word, code in FLAVOURS.items())
        print(f"  jets with a vertex, {name}: {', '.join(rates)} %")
    for word, tag in (("b", ours["BTag"]), ("c", ours["CTag"])):
        signal = flavour == FLAVOURS[word]
        print(f"  AUC {word}, billfish: {with_error(tag, None, signal)}")
        for rival in rivals:
            other = theirs[f"{rival}_{word}tag"]
            print(f"    {rival} {auc(other, signal):.4f}, gain {with_error(tag, other, signal)}")
        for name, scores in (
            {"billfish": tag} | {r: theirs[f"{r}_{word}tag"] for r in rivals}
        ).items():
            print(f"    {name} {mistags(scores, flavour, word)}")
    for word in ("b", "c"):
        charges = {
            "billfish": ours[f"{word.upper()}Charge"],
            "lcfivertex": theirs[f"lcfivertex_{word}charge"],
        }
        for name, charge in charges.items():
            right = (charge == theirs["true_hadron_charge"])[
                (flavour == FLAVOURS[word]) & found[name]
            ]
            print(f"  right charge of {word} jets with a vertex, {name}: {percent(right)} %")


def mistags(tag: np.ndarray, flavour: np.ndarray, word: str) -> str:
    """At 80% b or 50% c efficiency, with the jets that pass."""
    efficiency = 0.8 if word == "b" else 0.5
    passed = tag >= np.quantile(tag[flavour == FLAVOURS[word]], 1 - efficiency)
    others = {name: passed[flavour == code] for name, code in FLAVOURS.items() if name != word}
    rates = (f"{name} {percent(p)} % ({p.sum()} of {len(p)})" for name, p in others.items())
    return f"at {efficiency:.0%} {word}: {', '.join(rates)}"


def with_error(tag: np.ndarray, other: np.ndarray | None, signal: np.ndarray) -> str:
    """The AUC, or its paired gain over another tag."""

    def statistic(rows: np.ndarray) -> float:
        baseline = 0.0 if other is None else auc(other[rows], signal[rows])
        return auc(tag[rows], signal[rows]) - baseline

    return "{:.4f} ± {:.4f}".format(*bootstrap(statistic, len(tag)))


def compare_collision_points(ours: dict[str, np.ndarray], theirs: np.ndarray) -> None:
    for axis in "xyz":
        truth = theirs[f"true_pv_{axis}"]
        miss = ours[f"ip_{axis}"] - truth
        columns = {
            "billfish, µm": miss * 1e3,
            "lcfivertex, µm": (theirs[f"lcfivertex_pv_{axis}"] - truth) * 1e3,
            "our pull": miss / ours[f"ip_{axis}_error"],
        }
        widths = (
            "{} {:.2f} ± {:.2f}".format(
                name, *bootstrap(lambda r, v=values: half_width(v[r]), len(values))
            )
            for name, values in columns.items()
        )
        print(f"  IP {axis}, 68% half-width: {'; '.join(widths)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steering", default="flavour-tag")
    parser.add_argument("settings", nargs="*")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for sample, (path, njets) in SAMPLES.items():
            output = Path(folder) / f"{sample}.root"
            settings = [f"Jets.njets={njets}", SAME_JETS, "log_level=warning", *arguments.settings]
            bf.run(arguments.steering, path, output, set=settings, progress=False)
            with uproot.open(output) as file:
                jets, events = (file[name].arrays(library="np") for name in ("jets", "events"))
            print(sample)
            reference = results(sample, "jets")
            rows = matching_rows(jets, reference)
            compare_jets({name: column[rows] for name, column in jets.items()}, reference)
            compare_collision_points(events, results(sample, "events"))


if __name__ == "__main__":
    main()
