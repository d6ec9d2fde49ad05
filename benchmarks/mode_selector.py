"""ModeSelector's speed and physics on generic events that trained nothing.

python benchmarks/mode_selector.py FOLDER [--dense TAG]

FOLDER keeps the simulated events and the outputs. The speed is that of collisions in their natural
mix. The physics also comes from BB events alone, which are scored with and without the context,
and by the networks of the globaltag TAG.
"""

import argparse
import resource
import time
from pathlib import Path

import numpy as np

import billfish as bf
from billfish.report.content import percent, with_error
from billfish.report.samples import read_samples
from billfish_processors.simulation.upsilon.samples import simulate_samples
from billfish_processors.upsilon.mode_selector.performance import FEI, METHODS, SECTORS, Tags

QUIETLY = {"overwrite": True, "progress": False, "set": {"log_level": "error"}}
#: No choice of network or setting has been made after a look at its events.
SEED = 2
COLUMNS = ["PDG", "Mbc", "deltaE"]


def print_physics(output):
    tags = Tags(*(read_samples([output], name, (), False)[0] for name in ("events", "candidates")))
    print(f"{output.name}: {len(tags.category):,} events, {tags.b_pairs.rows:,} of them BB")
    for sector in SECTORS:
        first = tags.first_ranks(sector)
        rates = (f"{k} {percent(first[k], first[f'{k}_error'])}" for k in (*METHODS, "gain"))
        print(f"{sector}: the first candidate is correct in % of BB events: {', '.join(rates)}")
        choice = tags.choices[sector, METHODS[1]]
        for name in ("Mbc", "deltaE") if choice.correct.any() else ():
            print(f"  median {name} {np.median(getattr(choice, name)[choice.correct]):.4f} GeV")
        found = tags.at_equal_efficiency(sector)
        for row in ({key: found[key][i] for key in found} for i in range(len(found["ratio"]))):
            efficiency = percent(row[f"{FEI}_efficiency"], row[f"{FEI}_efficiency_error"])
            shown = (
                f"{k} > {row[f'{k}_cut']:.3f}: {row[f'{k}_crossfeed_events']} crossfeed, "
                f"purity {percent(row[f'{k}_purity'], row[f'{k}_purity_error'])}%"
                for k in METHODS
            )
            ratio = with_error(row["ratio"], row["ratio_error"])
            print(f"  {row['share']:.0%}, efficiency {efficiency}%: {'; '.join(shown)}; {ratio}")


def sample(folder, events, collisions):
    (own := folder / events.lower()).mkdir(parents=True, exist_ok=True)
    files = simulate_samples(own, SEED, collisions, f"judge-{events.lower()}", events)
    return [path for path, _ in files]


def time_chain(files, output):
    bf.run("mode-selector", files[0], output, max_events=100, **QUIETLY)
    wall, cpu = time.perf_counter(), time.process_time()
    summary = bf.run("mode-selector", files, output, **QUIETLY)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{output.name}: {summary.events_read / cpu:,.0f} events a CPU second")
    # The summary's times are the clock's, which other jobs on the machine would inflate.
    microseconds = 1e6 * cpu / wall / summary.events_read
    for name in ("DstarVeto", "TagContext", "ModeSelector"):
        print(f"  {name}: {summary.processors[name]['seconds'] * microseconds:.1f} µs an event")
    print(f"  {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB resident at most")


def score_again(candidates, output, globaltags=(), **parameters):
    steering = {
        "globaltags": [*globaltags, "belle2"],
        "processors": [{"type": "ModeSelector", "addDstarVetoReco": False, **parameters}],
        "tables": {"events": {}, "candidates": {"collection": "B:tag", "columns": COLUMNS}},
    }
    bf.run(steering, candidates, output, **QUIETLY)
    print_physics(output)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--collisions", type=int, default=200_000, help="In the natural mix.")
    parser.add_argument("--pairs", type=int, default=300_000, help="BB events.")
    parser.add_argument("--dense", metavar="TAG")
    given = parser.parse_args()
    folder = given.folder
    time_chain(sample(folder, "all", given.collisions), folder / "natural.root")
    print_physics(folder / "natural.root")
    pairs, candidates = sample(folder, "BB", given.pairs), folder / "candidates.root"
    time_chain(pairs[:1], folder / "pairs.root")
    keep = {"keep": ["drop *", "keep B*:tag", "keep FEIDaughters"]}
    bf.run("mode-selector-inputs", pairs, candidates, set=QUIETLY["set"] | keep, overwrite=True)
    score_again(candidates, folder / "shipped.root")
    score_again(candidates, folder / "without-context.root", use_context=False)
    if given.dense:
        score_again(candidates, folder / "dense.root", [given.dense])


if __name__ == "__main__":
    main()
