"""CPU time to read an LCIO file, to copy it to an event file, to read that, and to write tables.

python benchmarks/io_speed.py ../shared/rivals/zpole_a.slcio
"""

import argparse
import gc
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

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


def copy(file: EventFile, path: Path) -> None:
    writer = open_writer(path, format="events", overwrite=True)
    for batch in file.batches():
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
    parser.add_argument("file", type=Path, help="an LCIO file with particles, tracks and truth")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    lcio = bf.open(arguments.file)

    def report(label: str, work: Callable[[], object]) -> None:
        microseconds = 1e6 * best_seconds(work, arguments.repeats) / len(lcio)
        print(f"{label:<58}{microseconds:8.1f} µs an event")

    with tempfile.TemporaryDirectory() as folder:
        events, tables = Path(folder, "events.root"), Path(folder, "tables.root")
        report("LCIO: open and index", partial(bf.open, arguments.file))
        report("LCIO: read particles, tracks and truth", partial(read_for_tagging, lcio))
        report("LCIO: read everything and write an event file", partial(copy, lcio, events))
        report(
            "event file: open, read particles, tracks and truth",
            lambda: read_for_tagging(bf.open(events)),
        )
        report(
            "tables: write a row for each particle",
            partial(write_table, list(lcio.batches()), tables),
        )
        ratio = events.stat().st_size / arguments.file.stat().st_size
        print(f"The event file is {ratio:.2f} times the size of the LCIO file.")


if __name__ == "__main__":
    main()
