"""CPU time to read EDM4hep against uproot, to write it, and to read HepMC3 against pyhepmc.

python benchmarks/edm4hep_speed.py FCC_SAMPLE.root [--hepmc FILE] [--copies 30]

The sample is repeated into a longer file, whose baskets are the original's own.
"""

import argparse
import functools
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import awkward as ak
import uproot
from io_speed import read_for_tagging

import billfish as bf
from billfish.io.edm4hep.encoder import Edm4hepEncoder
from billfish.io.edm4hep.writer import Edm4hepWriter
from billfish.io.tables.table import Table

QUIET = {"log_level": "warning"}


def best_seconds(action: Callable[[], Any], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return min(times)


def compare_reading(label: str, path: Path) -> None:
    """Both open the file, and read what tagging needs: uproot all at once, billfish by batches."""
    file = bf.open(path)
    with mock.patch.object(Table, "read", autospec=True, side_effect=Table.read) as spy:
        read_for_tagging(file)
    branches = {call.args[1] for call in spy.call_args_list}

    def with_uproot() -> None:
        with uproot.open(path, array_cache=None) as stored:
            events = stored["events"]
            if isinstance(events, uproot.TTree):
                events.arrays(filter_branch=lambda each: each.name.partition("[")[0] in branches)
            else:
                events.arrays(filter_name=sorted(branches))

    ours, theirs = best_seconds(lambda: read_for_tagging(bf.open(path))), best_seconds(with_uproot)
    each = 1e6 / len(file)
    print(
        f"{label}: {len(file)} events, {len(branches)} branches: billfish {ours * each:.0f} µs, "
        f"uproot {theirs * each:.0f} µs, ratio {ours / theirs:.2f}"
    )


def as_rntuple(path: Path, copy: Path) -> None:
    def nested(leaves: dict[str, Any]) -> Any:
        if "" in leaves:
            return leaves[""]
        groups: dict[str, dict[str, Any]] = {}
        for name, values in leaves.items():
            groups.setdefault(name.partition(".")[0], {})[name.partition(".")[2]] = values
        return {name: nested(group) for name, group in groups.items()}

    def zipped(fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return ak.zip({name: zipped(each) for name, each in fields.items()}, depth_limit=2)

    branches = uproot.open(path)["events"].itervalues()
    leaves = {b.name.partition("[")[0]: b.array() for b in branches if "." in b.name}
    with uproot.recreate(copy, compression=uproot.ZSTD(1)) as file:
        file.mkrntuple("events", {name: zipped(each) for name, each in nested(leaves).items()})


def time_writing(label: str, steering: Any, source: Path, output: Path) -> None:
    """The writer's own calls, with whatever they have to decode."""
    spent = [0.0]

    def timed(owner: Any, name: str) -> Any:
        method = getattr(owner, name)

        @functools.wraps(method)
        def call(*arguments: Any) -> Any:
            start = time.process_time()
            result = method(*arguments)
            spent[0] += time.process_time() - start
            return result

        return mock.patch.object(owner, name, call)

    with (
        timed(Edm4hepEncoder, "encode"),
        timed(Edm4hepWriter, "append"),
        timed(Edm4hepWriter, "close"),
    ):
        bf.run(steering, source, output, set=QUIET, overwrite=True)
    print(f"{label}: {1e6 * spent[0] / len(bf.open(source)):.0f} µs an event")


def compare_hepmc(path: Path) -> None:
    import pyhepmc

    def with_pyhepmc() -> None:
        with pyhepmc.open(path) as events:
            for event in events:
                event.numpy.particles.px  # noqa: B018

    ours, theirs = best_seconds(lambda: list(bf.open(path).batches())), best_seconds(with_pyhepmc)
    each = 1e6 / len(bf.open(path))
    print(f"HepMC3: billfish {ours * each:.0f} µs an event, pyhepmc {theirs * each:.0f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=Path)
    parser.add_argument("--hepmc", type=Path)
    parser.add_argument("--copies", type=int, default=30)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        long, z, out = (Path(name, f"{n}.root") for n in ("long.edm4hep", "z", "out.edm4hep"))
        bf.run({"processors": []}, [given.sample] * given.copies, long, set={"log_level": "error"})
        compare_reading("The sample", given.sample)
        compare_reading("The sample, repeated", long)
        bf.run("simulate-z", output=z, max_events=10_000, set=QUIET)
        time_writing("Z events with their tags, from an event file", "flavour-tag", z, out)
        bf.run({"processors": []}, z, out, set=QUIET, overwrite=True)
        time_writing("Tags added to them as EDM4hep", "flavour-tag", out, long)
        half = {"processors": [{"include": "flavour-tag"}, {"type": "Filter", "cut": "entry % 2"}]}
        time_writing("The same, keeping every second event", half, out, long)
        compare_reading("Those Z events", out)
        as_rntuple(out, long)
        compare_reading("The same as an RNTuple", long)
    if given.hepmc:
        compare_hepmc(given.hepmc)


if __name__ == "__main__":
    main()
