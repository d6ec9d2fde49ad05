"""The deep tagger beside LCFIPlus: mistags, AUCs, charge and speed. Prints Markdown.

python benchmarks/deep_tagger.py [--also STEERING]... [--simulated NJETS FILE...]...

Each --also adds a row for a steering that writes BTag and CTag. Each --simulated sample, which
needs partons in its truth, gets the figures of all five flavours. Errors come from resampling the
jets, the same ones for both taggers where two are compared.
"""

import argparse
import json
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import uproot
from rivals import SAME_JETS, SAMPLES, matching_rows, results, rival_seconds, yardstick_seconds

import billfish as bf
from billfish.report.statistics import auc, bootstrap
from billfish_processors.flavour.deep.names import PAYLOAD
from billfish_processors.flavour.parton import parton_charge_sign

DEEP = "flavour-tag-deep"
#: The tag, its flavour and efficiency, and the flavours that are mistagged.
WORKING_POINTS = (("BTag", 5, 0.8, (4, 1)), ("CTag", 4, 0.5, (5, 1)))
PARTONS = {"BTag": [5], "CTag": [4], "STag": [3], "LightTag": [1, 2], "GTag": [21]}
#: Of |QuarkCharge|, fixed beforehand.
CONFIDENCE_EDGES = np.linspace(0, 1, 11)[1:-1]

Jets = dict[str, np.ndarray]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def with_error(statistic, size: int, factor: float = 100.0, digits: int = 1) -> str:
    value, error = bootstrap(statistic, size)
    return f"{factor * value:.{digits}f} ± {factor * error:.{digits}f}"


def tagged(
    steering: str, path: Path | list[str], njets: int, settings: dict, *more: str
) -> tuple[Jets, float]:
    """The table of jets, and the CPU seconds of the job for each event."""
    with tempfile.TemporaryDirectory() as scratch:
        output, start = Path(scratch) / "tags.root", time.process_time()
        given = [f"{key}={json.dumps(value)}" for key, value in settings.items()]
        given += [f"Jets.njets={njets}", "log_level=error", *more]
        summary = bf.run(steering, path, output, set=given, progress=False)
        seconds = (time.process_time() - start) / summary.events_read
        with uproot.open(output) as file:
            return file["jets"].arrays(library="np"), seconds


def mistags(tags: Jets, flavour: np.ndarray, point: tuple, other: int, rows: np.ndarray) -> int:
    """How many jets of the flavour `other` pass the cut that gives the point's efficiency."""
    key, signal, efficiency, _ = point
    scores, flavour = tags[key][rows], flavour[rows]
    cut = np.quantile(scores[flavour == signal], 1 - efficiency, method="higher")
    return int(np.sum(scores[flavour == other] >= cut))


def print_mistags(taggers: dict[str, Jets], flavour: np.ndarray) -> None:
    """A ratio's error is that of ours - ratio × theirs, which stays finite for small counts."""
    names, every = {5: "b", 4: "c", 1: "light"}, np.arange(len(flavour))
    cases = [(point, other) for point in WORKING_POINTS for other in point[3]]
    titles = (
        f"{point[2]:.0%} {names[point[1]]}: {names[other]} jets of {np.sum(flavour == other)}"
        for point, other in cases
    )
    print_head("Mistagged (ratio to LCFIPlus)", *titles)
    for name, tags in taggers.items():
        cells = []
        for case in cases:
            ours, theirs = (
                partial(mistags, t, flavour, *case) for t in (tags, taggers["LCFIPlus"])
            )
            cells.append(str(ours(every)))
            if theirs(every) and not ours(every):
                # Resampling no jets gives no error, so this is Poisson's limit at 95%.
                cells[-1] += f" (< {3 / theirs(every):.2f})"
            elif theirs(every) and name != "LCFIPlus":
                ratio = ours(every) / theirs(every)
                _, error = bootstrap(
                    lambda r, a=ours, b=theirs, k=ratio: a(r) - k * b(r), len(every)
                )
                cells[-1] += f" ({ratio:.2f} ± {error / theirs(every):.2f})"
        print_row(name, *cells)


def print_aucs(taggers: dict[str, Jets], flavour: np.ndarray) -> None:
    def area(name: str, key: str, signal: int, rows: np.ndarray) -> float:
        return auc(taggers[name][key][rows], flavour[rows] == signal)

    print_head("AUC, %", "b", "The deep tagger's lead", "c", "The deep tagger's lead")
    for name in taggers:
        cells = []
        for key, signal, *_ in WORKING_POINTS:
            this, deep = partial(area, name, key, signal), partial(area, DEEP, key, signal)
            lead = with_error(lambda rows, a=deep, b=this: a(rows) - b(rows), len(flavour))
            cells += [with_error(this, len(flavour)), "" if name == DEEP else lead]
        print_row(name, *cells)


def tagging_power(votes: np.ndarray, category: np.ndarray) -> float:
    """Σ ε (1 - 2w)² over categories. A vote is +1 if right, -1 if wrong, and 0 for no sign.

    The number of votes is taken from each squared sum, or chance alone would give some power.
    """
    sums, counts = np.bincount(category, votes), np.bincount(category, abs(votes))
    return float(np.sum((sums**2 - counts) / np.maximum(counts - 1, 1)) / len(votes))


def print_power(label: str, charge: np.ndarray, truth: np.ndarray) -> None:
    votes, size = np.sign(charge) * truth, len(charge)
    bins = np.searchsorted(CONFIDENCE_EDGES, abs(charge))

    def above(cut: float, rows: np.ndarray) -> float:
        return tagging_power(votes[rows] * (abs(charge[rows]) > cut), np.zeros(size, int))

    cut = max(CONFIDENCE_EDGES, key=lambda edge: above(edge, np.arange(size)))
    passed = votes[abs(charge) > cut]
    print_row(
        *(label, size, with_error(partial(above, 0.0), size)),
        f"{with_error(partial(above, cut), size)} "
        f"({cut:.1f}, {len(passed) / size:.0%}, {np.mean(passed < 0):.1%})",
        with_error(lambda rows: tagging_power(votes[rows], bins[rows]), size),
    )


def print_charges(jets: Jets) -> None:
    print_head("Tagging power, %", "Jets", "No cut", "Best cut (cut, ε, w)", "Summed over bins")
    for name, code in (("b", 5), ("c", 4)):
        rows = (jets["TrueJetFlavour"] == code) & (jets["TruePartonCharge"] != 0)
        truth = parton_charge_sign(code * jets["TruePartonCharge"][rows])
        for key in ("QuarkCharge", f"{name.upper()}QuarkCharge") if rows.any() else ():
            print_power(f"{name} jets: {key}", jets[key][rows], truth)


def print_partons(jets: Jets) -> None:
    """Each pair of flavours, told apart by the ratio of their two probabilities."""
    members = {key: np.isin(abs(jets["TrueParton"]), codes) for key, codes in PARTONS.items()}
    members = {key: rows for key, rows in members.items() if rows.any()}
    print_head("AUC between partons, %", "Jets", *members)
    for one, ours in members.items():
        cells = (
            f"{100 * auc((jets[one] / jets[other])[ours | theirs], ours[ours | theirs]):.1f}"
            if one != other
            else ""
            for other, theirs in members.items()
        )
        print_row(one, ours.sum(), *cells)


def compare(sample: str, also: list[str], settings: dict) -> None:
    (path, njets), reference = SAMPLES[sample], results(sample, "jets")
    prefixes = {"LCFIPlus": "lcfiplus", "Stored in the file": "stored"}
    taggers = {
        name: {key: reference[f"{prefix}_{key.lower()}"] for key in ("BTag", "CTag")}
        for name, prefix in prefixes.items()
        if f"{prefix}_btag" in reference.dtype.names
    }
    for steering in [*also, DEEP]:
        jets, _ = tagged(steering, path, njets, settings if steering == DEEP else {}, SAME_JETS)
        rows = matching_rows(jets, reference)
        taggers[steering] = {key: jets[key][rows] for key in ("BTag", "CTag")}
    print_mistags(taggers, reference["true_flavour"])
    print_aucs(taggers, reference["true_flavour"])
    print_charges(jets)
    seconds = min(tagged(DEEP, path, njets, settings)[1] for _ in range(3))
    rival = rival_seconds(sample, "lcfiplus", yardstick_seconds())
    print(f"\n{seconds * 1e3:.2f} ms an event, LCFIPlus {rival * 1e3:.0f} ms", end=": ")
    print(f"{rival / seconds:.0f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--also", action="append", default=[], metavar="STEERING")
    parser.add_argument("--simulated", action="append", default=[], nargs="+")
    parser.add_argument("--samples", nargs="*", default=list(SAMPLES), choices=list(SAMPLES))
    parser.add_argument("--weights", help="a weightfile to judge in place of the shipped one")
    options = parser.parse_args()
    settings = (
        {"conditions.testing_payloads": {PAYLOAD: options.weights}} if options.weights else {}
    )
    for sample in options.samples:
        print(f"\n## {sample}")
        compare(sample, options.also, settings)
    for njets, *paths in options.simulated:
        print("\n##", *paths)
        jets, _ = tagged(DEEP, paths, int(njets), settings)
        print_partons(jets)
        print_charges(jets)


if __name__ == "__main__":
    main()
