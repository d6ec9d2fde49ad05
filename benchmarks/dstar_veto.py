"""The D* veto's peaks, efficiency, false rate and speed on generic events. Prints Markdown.

python benchmarks/dstar_veto.py [FIGURE.png [FILE...]]

Without files it simulates 200,000 generic B pairs. It judges tags whose first daughter is a
correctly reconstructed D0 or D+, one from each event, so that errors are binomial.
"""

import sys
import tempfile
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import uproot

import billfish as bf
from billfish.report.statistics import bootstrap, half_width, rate

Table = dict[str, np.ndarray]

COLUMNS = {
    "D": "abs(daughter(0, PDG))",
    "mother": "daughter(0, matchedMC(abs(parents[0].PDG)))",
    "pion": "daughter(0, matchedMC(parents[0].maxOf(daughters, abs(PDG) * [abs(PDG) < 400])))",
}
#: The D, its true mother, the pion that came with it, and the key that should find the pion.
DECAYS = {
    "D*+ → D0 π+": (421, 413, 211, "Dstp"),
    "D*0 → D0 π0": (421, 423, 111, "Dst0"),
    "D*+ → D+ π0": (411, 413, 111, "Dstp"),
}
#: MeV: the default window, and a narrow cut within it.
WINDOWS = (20, 3)
TABLE = {
    "type": "Ntuple",
    "collection": "B:tag",
    "columns": COLUMNS,
    "cut": f"daughter(0, isSignal) == 1 and [{COLUMNS['D']} == 421 or {COLUMNS['D']} == 411]",
}
STEPS = [
    {"include": "fei"},
    {"include": "prepare-tags"},
    {"type": "DstarVeto"},
    TABLE | {"name": "plain"},
    {"type": "DstarVeto", "name": "FittedVeto", "skipTreeFit": False},
    TABLE | {"name": "fitted"},
]


def deltas(table: Table, chosen: np.ndarray, stem: str) -> np.ndarray:
    """In MeV, for each event's chosen tag of the highest SignalProbability."""
    rows = np.flatnonzero(chosen)[np.argsort(-table["SignalProbability"][chosen], kind="stable")]
    events = np.column_stack([table["file"][rows], table["entry"][rows]])
    return 1000 * table[f"{stem}_deltaMassDiff"][rows[np.unique(events, True, axis=0)[1]]]


def samples(table: Table, decay: str) -> tuple[np.ndarray, np.ndarray]:
    """The differences of D mesons from that decay, and of those from no D*."""
    meson, dstar, pion, stem = DECAYS[decay]
    own = table["D"] == meson
    missed = own & (table["mother"] == dstar) & (table["pion"] == pion)
    direct = own & ~np.isin(table["mother"], (413, 423))
    return deltas(table, missed, stem), deltas(table, direct, stem)


def print_physics(table: Table) -> None:
    shares = [f"{name}, {window} MeV, %" for name in ("Found", "False") for window in WINDOWS]
    print("| Decay | Tags | Median, MeV | Width, MeV |", " | ".join(shares), "|")
    print("|---" * 8 + "|")
    for decay in DECAYS:
        missed, direct = samples(table, decay)
        found = missed[~np.isnan(missed)]
        shape = [
            bootstrap(lambda r, f=f, x=found: f(x[r]), len(found)) for f in (np.median, half_width)
        ]
        rates = [rate(abs(each) < window) for each in (missed, direct) for window in WINDOWS]
        cells = [f"{value:.2f} ± {error:.2f}" for value, error in shape]
        cells += [f"{100 * value:.1f} ± {100 * error:.1f}" for value, error in rates]
        print(f"| {decay} | {len(missed)} |", " | ".join(cells), "|")


def draw(table: Table, path: str) -> None:
    figure, panels = plt.subplots(1, 3, figsize=(10, 3), layout="constrained")
    for panel, decay in zip(panels, DECAYS, strict=True):
        for label, values in zip(("missed D*", "no D*"), samples(table, decay), strict=True):
            counts, edges = np.histogram(values[~np.isnan(values)], 27, (-20.25, 20.25))
            panel.stairs(100 * counts / len(values), edges, label=label)
        panel.set(title=decay, xlabel="deltaMassDiff, MeV")
    panels[0].set_ylabel("% of tags in 1.5 MeV")
    panels[0].legend(frameon=False)
    figure.savefig(path, dpi=90)


def print_speed(summary: bf.Summary) -> None:
    each = {
        name: 1e6 * p["seconds"] / summary.events_read for name, p in summary.processors.items()
    }
    names = list(each)
    preparing = sum(each[name] for name in names[names.index("AllTags") : names.index("DstarVeto")])
    print(
        f"\nµs of CPU an event, over {summary.events_read:,}: prepare-tags {preparing:.1f},",
        end=" ",
    )
    print(f"DstarVeto {each['DstarVeto']:.1f}, with the fit {each['FittedVeto']:.1f}")


def main() -> None:
    # The summary then holds CPU time, which other jobs on the machine do not lengthen.
    time.perf_counter = time.process_time
    with tempfile.TemporaryDirectory() as scratch:
        events, output = sys.argv[2:] or [Path(scratch, "events.root")], Path(scratch, "tags.root")
        if not sys.argv[2:]:
            pairs = {"Generator.events": "BB"}
            bf.run("simulate-upsilon", output=events[0], max_events=200_000, seed=301, set=pairs)
        summary = bf.run({"processors": STEPS, "log_level": "warning"}, events, output)
        with uproot.open(output) as file:
            plain, fitted = (file[name].arrays(library="np") for name in ("plain", "fitted"))
    print_physics(plain)
    print("\nWith skipTreeFit: false\n")
    print_physics(fitted)
    print_speed(summary)
    if sys.argv[1:]:
        draw(plain, sys.argv[1])


if __name__ == "__main__":
    main()
