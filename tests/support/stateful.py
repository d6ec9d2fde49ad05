"""Processors with every kind of state and fault, for the tests of workers and of resuming."""

import json
from pathlib import Path

import numpy as np
import uproot
from support.content import content
from support.jobs import write_events

import billfish as bf
from billfish.loop.parallel import shipping
from billfish.variables import named

SOURCE = '''
import os
import signal
import time
from pathlib import Path

import numpy as np

import billfish as bf

SEEN = []


@bf.variable(bf.Particle)
def doubled(jets, batch):
    return 2 * jets["energy"]


class Everything(bf.Processor):
    """Uses all that workers have to carry back."""

    fills_output = True
    hard: bf.Writes = bf.writes("HardJets", subset_of="jets")
    jets: bf.Reads = "Jets"

    def begin(self):
        self.total = bf.Counter()
        self.spectra = {"energy": bf.Histogram((4, 0, 40)), "noise": bf.Histogram((3, 0, 1))}

    def begin_run(self, run):
        self.in_run = bf.Counter()
        self.counts["runs"] += 1
        self.output.add_rows("starts", {"run": [run.number]})

    def process(self, event):
        import neighbour

        noise = event.extra_info["noise"] = neighbour.scaled(self.random(event).random())
        self.total += noise * event.weight
        self.in_run += 1
        self.counts["jets"] += len(event["Jets"])
        self.counts["weights"] += event.weight
        self.spectra["energy"].fill([jet.energy for jet in event["Jets"]], weight=event.weight)
        self.spectra["noise"].fill(noise, weight=noise)
        event[self.hard] = [jet for jet in event["Jets"] if jet.energy > 15]
        if event.event % 25 == 0:
            self.log.warning("event %d", event.event)
            self.output.add_rows("rare", {"event": [event.event]})
        if 20 <= event.event < 30:
            event.skip()

    def end_run(self, run):
        self.output.add_rows("runs", {"run": [run.number], "events": [self.in_run.value]})

    def end(self):
        for name, histogram in self.spectra.items():
            histogram.write(self.output, name)


class Merging(bf.Processor):
    def begin(self):
        self.numbers, self.calls = [], bf.Counter()

    def process(self, event):
        self.numbers.append(event.event)
        self.calls += 1

    def merge(self, other):
        self.numbers += other.numbers
        self.calls.merge(other.calls)

    def end(self):
        self.output.add_rows("merged", {"event": self.numbers})


class Trace(bf.Processor):
    """Notes who processes which event, and strikes at some."""

    folder: Path
    strike_at: list[int] = []
    how: str = "SIGKILL"
    every_time: bool = False
    pause: float = 0.0

    def process(self, event):
        with open(self.folder / "trace", "a") as file:
            print(os.getpid(), event.event, file=file)
        time.sleep(self.pause)
        struck = self.folder / f"struck-{event.event}"
        if event.event in self.strike_at and (self.every_time or not struck.exists()):
            struck.touch()
            if self.how == "raise":
                raise ValueError("a bad event")
            os.kill(os.getpid(), getattr(signal, self.how))


class Keeper(bf.Processor):
    """Counts the events from 12 on, in ways that workers cannot share."""

    way: str
    shared = [0]

    def opened(self, path, mode):
        # An interrupted job never calls `end`, and a file left open warns in some later test.
        import weakref

        file = open(path, mode)
        weakref.finalize(self, file.close)
        return file

    def begin(self):
        self.count, self.counter, self.offset, self.box = 0, bf.Counter(), 0, Box()
        if self.way == "file":
            self.file = self.opened(Path(__file__).with_name("own.txt"), "w")
        elif self.way == "log":
            self.log = []
        elif self.way == "random":
            np.random.seed(1)
        elif self.way == "generator":
            self.numbers = (n for n in range(999))
        elif self.way == "lines":
            self.numbers = map(len, self.opened(__file__, "r"))
        elif self.way == "alias":
            self.of_run = {run: bf.Counter() for run in (1, 2, 3)}

    def begin_run(self, run):
        if self.way == "hook":
            self.offset += 1
        elif self.way == "alias":
            self.now = self.of_run[run.number]

    def process(self, event):
        if event.event < 12:
            return
        if self.way == "attribute":
            self.count += 1
        elif self.way == "object":
            self.box.count += 1
        elif self.way == "global":
            SEEN.append(1)
        elif self.way == "class":
            type(self).shared[0] += 1
        elif self.way == "read":
            self.counter += 1
            event.extra_info["n"] = 1 / self.counter.value
        elif self.way == "hook":
            event.extra_info["n"] = self.offset
        elif self.way == "file":
            self.file.write("x")
        elif self.way == "log":
            self.log.append(1)
        elif self.way == "largest":
            self.counts["largest"] = max(self.counts["largest"], event.event)
        elif self.way == "random":
            event.extra_info["n"] = np.random.normal()
        elif self.way in ("generator", "lines"):
            event.extra_info["n"] = next(self.numbers)
        elif self.way == "alias":
            self.now += 1

    def end(self):
        self.counts["seen"] = self.count + self.box.count + len(SEEN) + self.shared[0]
        SEEN.clear()
        self.shared[0] = 0
        if self.way == "file":
            self.counts["seen"] = self.file.tell()
            self.file.close()
        elif self.way == "log":
            self.counts["seen"] = len(self.log)
        elif self.way == "alias":
            self.counts["seen"] = sum(each.value for each in self.of_run.values())


class Box:
    count = 0


class Calibrated(bf.Processor):
    gain: str = bf.payload("gain")

    def begin_run(self, run):
        self.factor = float(run.payload(self.gain).data)
        self.shift = float(run.payload("shift").data) if run.has_payload("shift") else 0.0

    def process(self, event):
        event.extra_info["calibrated"] = self.factor * event.event + self.shift
'''


def write_job(folder, *classes, **keys):
    """A steering of these classes of SOURCE, each a name or a (name, parameters) pair."""
    (folder / "stateful.py").write_text(SOURCE)
    (folder / "neighbour.py").write_text("def scaled(x):\n    return 0.9 * x\n")
    pairs = [(each, {}) if isinstance(each, str) else each for each in classes]
    steering = {
        "input": "in*.root",
        "batch_size": 7,
        "format": "events",
        "processors": [{"type": f"stateful.py:{name}", **given} for name, given in pairs],
        "tables": {"events": {}, "jets": {"collection": "Jets", "columns": ["doubled"]}},
    }
    (folder / "job.yaml").write_text(json.dumps(steering | keys))
    return folder / "job.yaml"


def forget_jobs_afterwards(monkeypatch):
    """Each test has its own copy of SOURCE, which defines a variable."""
    monkeypatch.setitem(named._VARIABLES, "Particle", dict(named._VARIABLES["Particle"]))
    monkeypatch.setattr(shipping._SENT, "_sources", {})


def write_inputs(folder):
    """101 weighted events in two files and three runs."""
    write_events(folder / "in1.root", 60, runs=[1] * 31 + [2] * 29, weight=lambda n: 1 / (n + 3))
    write_events(folder / "in2.root", 41, runs=[3] * 41, first=60, weight=lambda n: 0.1 * n)


def everything_in(path):
    """Tables, histograms, provenance and events, in a form that compares bit for bit."""
    found = {"events": content(bf.open(path).batches())}
    with uproot.open(path) as file:
        for name, kind in file.classnames(cycle=False).items():
            if kind == "TH1D":
                found[kind, name] = [
                    f(flow=True).tobytes() for f in (file[name].values, file[name].variances)
                ]
            elif kind == "TTree" and name != "billfish_pages":
                arrays = file[name].arrays(library="np")
                found[kind, name] = [(key, a.dtype, _bits(a)) for key, a in arrays.items()]
        return found | {"provenance": str(file["provenance"])}


def _bits(array):
    if array.dtype != object:
        return array.tobytes()
    return [each.tolist() if hasattr(each, "tolist") else each for each in array]


def counted(summary):
    """The summary without its times."""
    steps = {n: {**p, "seconds": None} for n, p in summary["processors"].items()}
    return summary["events_read"], summary["events_written"], summary["inputs"], steps


def trace(folder):
    """The process and the event of each call of Trace, which starts anew after this."""
    rows = np.loadtxt(folder / "trace", int, ndmin=2)
    (folder / "trace").unlink()
    return rows[:, 0].tolist(), rows[:, 1].tolist()


def leftovers(folder):
    return sorted(path.name for path in Path(folder).glob(".*"))
