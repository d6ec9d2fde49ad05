"""CPU time to read an LCIO sample, to write it with its tags, and the same for event files.

python benchmarks/io_speed.py zpole_a
"""

import argparse
import gc
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import ClassVar

import rivals

import billfish as bf
from billfish.io.formats import open_writer
from billfish.io.open import EventFile
from billfish.variables.tables import TableSpec

#: What a flavour-tagging job takes from its input.
COLUMNS = {
    "Particles": "pdg px py pz energy charge",
    "Tracks": "d0 phi omega z0 tan_lambda covariance reference_point chi2 ndf "
    "vertex_hits forward_hits tracker_hits",
    "MCParticles": "pdg px py pz energy vertex",
}
LINKS = {"Particles": "tracks", "MCParticles": "daughters"}


def read_for_tagging(file: EventFile) -> None:
    for batch in file.batches():
        for name, columns in COLUMNS.items():
            for column in columns.split():
                batch[name][column]
        for name, link in LINKS.items():
            batch[name].link(link)


def read_everything(file: EventFile) -> None:
    """Every column and link, as Marlin's reader makes them all."""
    for batch in file.batches():
        for collection in batch.inputs.values():
            embedded = [link.target for link in collection.stored_links.values()]
            for each in (collection, *(each for each in embedded if not each.name)):
                list(each.stored_columns.values())


class Hold(bf.Processor):
    """Keep the batches for the writer's timing."""

    held: ClassVar[list[bf.Batch]] = []

    def process_batch(self, batch: bf.Batch) -> None:
        self.held.append(batch)


def tagged(path: Path, njets: int) -> list[bf.Batch]:
    Hold.held.clear()
    processors = [{"include": "flavour-tag"}, {"type": f"{__name__}:Hold"}]
    bf.run({"processors": processors}, path, set={"Jets.njets": njets}, progress=False)
    return list(Hold.held)


def copy(batches: Iterable[bf.Batch], path: Path) -> None:
    writer = open_writer(path, format="events", overwrite=True)
    for batch in batches:
        writer.write(batch)
    writer.close({})


def write_table(batches: list[bf.Batch], path: Path) -> None:
    table = TableSpec(collection="Particles", columns=COLUMNS["Particles"].split())
    writer = open_writer(path, format="tables", tables={"particles": table}, overwrite=True)
    for batch in batches:
        writer.write(batch)
    writer.close({})


def best_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", choices=rivals.SAMPLES)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    path, njets = rivals.SAMPLES[arguments.sample]
    n_events = len(bf.open(path))
    marlin = rivals.rival_seconds(arguments.sample, "marlin_read", rivals.yardstick_seconds())
    print(f"{'Marlin reading every collection, an estimate':<58}{1e6 * marlin:8.1f} µs an event")

    def report(label: str, work: Callable[[], object]) -> None:
        seconds = best_seconds(work, arguments.repeats) / n_events
        print(f"{label:<58}{1e6 * seconds:8.1f} µs an event, {seconds / marlin:.2f} of that")

    with tempfile.TemporaryDirectory() as folder:
        events, tables, lcio = (Path(folder, n) for n in ("events.root", "tables.root", "o.slcio"))
        report("LCIO: open and index", partial(bf.open, path))
        report(
            "LCIO: open, read particles, tracks and truth", lambda: read_for_tagging(bf.open(path))
        )
        report("LCIO: open, read everything", lambda: read_everything(bf.open(path)))
        report("LCIO: open, copy to an event file", lambda: copy(bf.open(path).batches(), events))
        report(
            "event file: open, read particles, tracks and truth",
            lambda: read_for_tagging(bf.open(events)),
        )
        batches = tagged(events, njets)
        report("LCIO: write tagged events from an event file", partial(copy, batches, lcio))
        batches = tagged(path, njets)
        report("LCIO: write tagged events from LCIO", partial(copy, batches, lcio))
        report("tables: write a row for each particle", partial(write_table, batches, tables))
        for name, output in (("event file", events), ("tagged LCIO file", lcio)):
            print(
                f"The {name} is {output.stat().st_size / path.stat().st_size:.2f} times the input."
            )


if __name__ == "__main__":
    main()
