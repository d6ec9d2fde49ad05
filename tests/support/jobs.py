"""Small event files, steering files and commands for the tests of the loop and of steering."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import uproot

import billfish as bf
from billfish.io.formats import open_writer
from billfish.loop.dataflow import check_dataflow
from billfish.steering.job import load_job
from billfish.store.batch import InputFile

COMMAND = [sys.executable, "-c", "from billfish.cli.main import main; main()"]

PROCESSORS = '''
from pathlib import Path
from typing import Literal

import billfish as bf


class Quality(bf.Parameters):
    min_hits: int = 3
    max_chi2: float = 10.0


class Tunable(bf.Processor):
    """Has a parameter of every kind."""

    min_pt: float = bf.parameter(0.1, "GeV.", ge=0)
    tolerance: float = 0.0
    njets: int = 2
    tag: str = "none"
    runs: list[int] = []
    beam_constraint: bool = True
    method: Literal["kalman", "adaptive"] = "kalman"
    order: Literal[1, 2] = 1
    limit: float | None = 5.0
    card: Path | None = None
    weights: dict[str, float] = {"a": 1.0, "b.c": 2.0}
    quality: Quality = Quality(min_hits=5)

    def process(self, event) -> None:
        pass


class CountBJets(bf.Processor):
    """Count the b-tagged jets of each event."""

    jets: bf.Reads = "Jets"
    cut: float = bf.parameter(0.8, "Lowest BTag that counts.", ge=0, le=1)

    def process(self, event: bf.Event) -> bool:
        count = sum(jet.extra_info["BTag"] > self.cut for jet in event[self.jets])
        event.extra_info["nBJets"] = count
        return count >= 2


class Hard(bf.Processor):
    """Select jets, and score them."""

    sets_on_event = {"nHard": "Selected jets."}
    jets: bf.Reads = bf.reads("Jets", bf.Particle)
    selected: bf.Writes = bf.writes("HardJets", subset_of="jets", sets={"Score": "Its energy."})

    def process_batch(self, batch):
        jets = batch[self.jets]
        batch[self.selected] = hard = jets.select(jets["energy"] > 15)
        hard.extra_info["Score"] = hard["energy"]
        batch.extra_info["nHard"] = hard.counts
        return hard.counts
'''


def write_events(path, n=10, *, runs=None, first=0, name="Jets", weight=None):
    """Event i has i % 4 jets. Its jet j has the energy 10 (j + 1), px = i and a BTag of 0.9."""
    numbers = np.arange(first, first + n)
    runs = np.ones(n, int) if runs is None else np.array(runs)
    writer, file = open_writer(path, format="events"), InputFile(field_source=3.5)
    for rows in np.split(np.arange(n), np.flatnonzero(np.diff(runs)) + 1) if n else []:
        counts = numbers[rows] % 4
        jets = bf.Collection(bf.Particle, np.append(0, counts.cumsum()))
        columns = {"energy": 10.0 * (jets.index_in_event + 1), "px": numbers[rows].repeat(counts)}
        jets = bf.Collection(bf.Particle, jets.offsets, columns)
        jets.extra_info["BTag"] = 0.9
        weights = None if weight is None else weight(numbers[rows])
        run = int(runs[rows[0]])
        writer.write(bf.Batch(numbers[rows], {name: jets}, run=run, weight=weights, file=file))
    writer.close({})
    return path


def write_steering(folder, text, name="job.yaml"):
    """Write the steering, with PROCESSORS beside it as mine.py. Its first line is line 1."""
    path = Path(folder) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    (path.parent / "mine.py").write_text(PROCESSORS, encoding="utf-8")
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def load(folder, text, *overrides):
    return load_job(write_steering(folder, text), overrides)


def refusal(folder, text, *overrides):
    """The message for a steering that does not pass the check without data."""
    with pytest.raises(bf.BillfishError) as caught:
        check_dataflow(load(folder, text, *overrides), [])
    return str(caught.value).replace(f"{folder}{os.sep}", "")


def table(path, name):
    with uproot.open(path) as file:
        return {key: column.tolist() for key, column in file[name].arrays(library="np").items()}


def billfish(*arguments, cwd=None, env=None):
    command = [*COMMAND, *map(str, arguments)]
    environment = os.environ | (env or {})
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
