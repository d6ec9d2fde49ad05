"""CPU time of payload look-ups in a globaltag with many intervals.

python benchmarks/conditions_lookup.py [--intervals 100000]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from billfish.conditions.database import Database
from billfish.conditions.folder import export_tags
from billfish.conditions.interval import Interval
from billfish.conditions.resolver import Conditions
from billfish.conditions.tag import State
from billfish.store.batch import InputFile

LOOKUPS = 2000
RUNS_PER_EXPERIMENT = 1000
#: Different payloads, so many that nearly every look-up reads and checksums a new one.
REVISIONS = 500


def content(index: int) -> bytes:
    return (index % REVISIONS).to_bytes(4) * 256


def measure(source: Path, intervals: int) -> str:
    start = time.process_time()
    conditions = Conditions(["large"], [source])
    opening = time.process_time() - start
    seconds = []
    for index in np.random.default_rng(1).integers(intervals, size=LOOKUPS).tolist():
        start = time.process_time()
        payload = conditions.run(*divmod(index, RUNS_PER_EXPERIMENT), InputFile()).payload("gain")
        seconds.append(time.process_time() - start)
        assert payload.data == content(index)
    median, slow = 1e6 * np.percentile(seconds, [50, 99])
    return (
        f"opened in {opening:.2f} s; a look-up with its 1 kB read takes {median:.0f} µs "
        f"(median), {slow:.0f} µs (99th percentile)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--intervals", type=int, default=100_000)
    intervals = parser.parse_args().intervals
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["BILLFISH_CONDITIONS_DB"] = str(folder / "unused.sqlite")
        database = Database(folder / "large.sqlite")
        runs = (divmod(index, RUNS_PER_EXPERIMENT) for index in range(intervals))
        contents = {Interval.between(*run, *run): content(i) for i, run in enumerate(runs)}
        start = time.process_time()
        database.create("large")
        database.add("large", "gain", contents)
        print(f"{intervals} intervals stored in {time.process_time() - start:.1f} s")
        database.set_state("large", State.PUBLISHED)
        export_tags(folder / "exported", [(database.tag("large"), database)])
        print("database:", measure(database.path, intervals))
        print("folder:  ", measure(folder / "exported", intervals))


if __name__ == "__main__":
    main()
