"""Each command as a new process, and the shipped steerings that way and through `bf.run`."""

import compileall
import contextlib
import io
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import typer.main
import xgboost
from meter import best_cost, metered
from samples import SIMULATED, SMALL, Samples, run
from table import Row

import billfish
import billfish_processors
from billfish.cli.main import app

#: The sample that each is run on.
STEERINGS = {
    "flavour-tag": "Z",
    "flavour-tag-deep": "Z",
    "mode-selector": "BB̄",
    "electron-id": "electrons",
}
#: In an order that works.
COMMANDS = [
    "--help",
    "check flavour-tag",
    "processors",
    "new MyProcessor",
    "convert marlin.xml -o converted.yaml",
    "inspect z.root",
    "display z.root --steering flavour-tag -o event.png",
    "report tags.root -o report.html",
    "train recipe.yaml -i tags.root -o heavy.weights",
    "compare ild cld --train-events 600 --test-events 300 --trainings 2 -j 1",
    "conditions list",
    "conditions show ild",
    "conditions create mine",
    "conditions add mine gain marlin.xml",
    "conditions modify mine -d Mine",
    "conditions clone mine copy",
    "conditions remove copy gain",
    "conditions diff mine copy",
    "conditions delete copy",
    "conditions state mine testing",
    "conditions publish mine",
    "conditions export mine -o exported",
    "conditions import exported --database other.sqlite",
    "conditions extract ild flavour-nets-zvres -o nets.weights",
    "conditions describe nets.weights",
    "conditions import-weights trees.json --globaltag trees",
    "conditions verify ild",
]
_INPUTS = {
    **dict.fromkeys(["inspect", "display", "report", "train"], "Z"),
    "compare": "2 cards, 900 events each",
}
_RECIPE = """
payload: heavy
table: jets
features: [PTCorrectedMass, JointProbRPhi, DecayLength, NumVertices]
label: TrueJetFlavour
models: {heavy: {classes: {light: 1, Heavy: [4, 5]}}}
steps: [{type: trees, leaves: 15}]
"""
_MARLIN = """<marlin><execute><processor name="Jets"/></execute><global/>
<processor name="Jets" type="SatoruJetFinderProcessor">
<parameter name="Mode">DurhamNJet</parameter><parameter name="NJetRequested">2</parameter>
</processor></marlin>"""


def check_coverage() -> None:
    commands = typer.main.get_command(app).commands
    names = {
        f"{name} {inner}".strip()
        for name, command in commands.items()
        for inner in getattr(command, "commands", [""])
    }
    if missing := names - {"run", *map(_name, COMMANDS)}:
        sys.exit(f"benchmarks/speed/time_commands.py does not time {', '.join(sorted(missing))}.")


def in_python(line: str) -> None:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        app(shlex.split(line), standalone_mode=False)


def rows(samples: Samples, wanted: Callable[[str], bool]) -> Iterator[Row]:
    # As pip does when it installs a wheel.
    for package in (billfish, billfish_processors):
        compileall.compile_dir(package.__path__[0], quiet=1)
    for steering, sample in STEERINGS.items():
        if wanted(f"run {steering}"):
            yield from _job(steering, sample, samples)
    # Chosen by their first word, since the commands of globaltags build on one another.
    lines = [line for line in COMMANDS if wanted(line.split()[0])]
    with _folder_of_inputs("python", samples) if lines else contextlib.nullcontext():
        # The comparison is too slow to be run twice.
        warm = {line: _python_seconds(line) for line in lines if not line.startswith("compare")}
    with _folder_of_inputs("processes", samples) if lines else contextlib.nullcontext():
        for line in lines:
            # The others would change what they find.
            tries = 3 if line.startswith(("--help", "check")) else 1
            seconds, floor = min(_process_seconds(line) for _ in range(tries))
            kind = "imports, savefig" if line.startswith(("display", "report")) else "imports"
            known = {"floor": floor, "kind": kind, "warm": warm[line]} if line in warm else {}
            yield Row(f"`billfish {_name(line)}`", _INPUTS.get(_name(line), ""), seconds, **known)


def _job(steering: str, sample: str, samples: Samples) -> Iterator[Row]:
    path, events = samples.simulated(sample), SIMULATED[sample][2]
    small, large = (
        best_cost(partial(run, steering, path, "out.root", max_events=size), 2)
        for size in (SMALL, events)
    )
    more = events - SMALL
    floor = (large.floor - small.floor) / more, "all bare calls"
    each = (large.seconds - small.seconds) / more
    yield Row(f'`bf.run("{steering}")`', sample, small.seconds, each, *floor)
    line = f"run {steering} -i {shlex.quote(str(path))} -o out.root --overwrite --summary out.json"
    wholes, loops = [], []
    for size in (SMALL, events):
        wholes.append(_process_seconds(f"{line} -n {size}")[0])
        loops.append(json.loads(Path("out.json").read_text())["loop_seconds"])
    yield Row(f"`billfish run {steering}`", sample, wholes[0], (loops[1] - loops[0]) / more, *floor)


@contextlib.contextmanager
def _folder_of_inputs(name: str, samples: Samples) -> Iterator[None]:
    (folder := Path(name).resolve()).mkdir()
    database = {"BILLFISH_CONDITIONS_DB": str(folder / "conditions.sqlite")}
    with contextlib.chdir(folder), mock.patch.dict(os.environ, database):
        _write_inputs(samples)
        yield


def _write_inputs(samples: Samples) -> None:
    z = samples.simulated("Z")
    Path("z.root").symlink_to(z)
    Path("tags.root").symlink_to(samples.made("tags.root", partial(run, "flavour-tag", z)))
    Path("recipe.yaml").write_text(_RECIPE)
    Path("marlin.xml").write_text(_MARLIN)
    x = np.random.default_rng(1).normal(size=(2000, 10))
    table = xgboost.DMatrix(x, x[:, 0] * x[:, 1] > 0, feature_names=list("abcdefghij"))
    booster = xgboost.train({"objective": "binary:logistic", "nthread": 1}, table, 100)
    booster.save_model("trees.json")


def _name(line: str) -> str:
    return " ".join(line.split()[: 2 if line.startswith("conditions") else 1])


def _python_seconds(line: str) -> float:
    with metered() as cost:
        in_python(line)
    return cost.seconds


def _process_seconds(line: str) -> tuple[float, float]:
    """Of a new process, and of its floor."""
    command = [sys.executable, str(Path(__file__).with_name("launch.py")), *shlex.split(line)]
    with open("command.log", "w") as log:
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=log, stderr=log).pid, 0)
    if status:
        sys.exit(f"billfish {line} has failed:\n{Path('command.log').read_text()}")
    return usage.ru_utime + usage.ru_stime, float(Path("floor.txt").read_text())
