"""What the framework costs a user's own code: the loop, views, cuts, look-ups and models."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from arithmetic import network_seconds
from meter import best_cost, metered
from samples import SMALL, Samples
from table import Row

import billfish as bf
from billfish.conditions.database import Database
from billfish.conditions.folder import export_tags
from billfish.conditions.interval import Interval
from billfish.conditions.resolver import Conditions
from billfish.conditions.tag import State
from billfish.loop.event_loop import EventLoop
from billfish.loop.job_conditions import open_conditions
from billfish.mva.weightfile import Weightfile
from billfish.steering.job import load_job
from billfish.store.batch import InputFile
from billfish.store.lazy import Lazy
from billfish.variables import Expression

LARGE, BATCHES, TRIES = 1000, 20, 3
INTERVALS, LOOKUPS = 100_000, 1000


class EmptyBatch(bf.Processor):
    def process_batch(self, batch):
        pass


class EmptyPerEvent(bf.Processor):
    def process(self, event):
        pass


class CountBJets(bf.Processor):
    def process(self, event):
        count = sum(jet.extra_info["BTag"] > 0.8 for jet in event["Jets"])
        event.extra_info["nBJets"] = count
        return count >= 2


class SelectJets(bf.Processor):
    selected: bf.Writes = "HardJets"

    def process(self, event):
        event[self.selected] = [jet for jet in event["Jets"] if jet.energy > 0.5]


class MakeDijet(bf.Processor):
    dijets: bf.Writes = "Dijets"

    def process(self, event):
        a, b = event["Jets"][:2]
        event[self.dijets] = [bf.Particle.new(energy=a.energy + b.energy, daughters=[a, b])]


OWN_PROCESSORS = {
    "An empty batch processor": EmptyBatch,
    "An empty per-event processor": EmptyPerEvent,
    "Per event: `CountBJets` of the README": CountBJets,
    "Per event: write a subset": SelectJets,
    "Per event: write an object with two links": MakeDijet,
}


def rows(samples: Samples, wanted: Callable[[str], bool]) -> Iterator[Row]:
    for name, processor in OWN_PROCESSORS.items():
        if wanted(name):
            small, large = (_loop_seconds(processor, size) for size in (SMALL, LARGE))
            yield Row(name, "two jets", small, large / LARGE)
    if wanted(name := "Per event: `bf.open`, sum the particles' energy"):
        small, large = (best_cost(partial(_sum, samples.events(".root", n))) for n in (SMALL, 3000))
        yield Row(name, "Z", small.seconds, large.seconds / 3000)
    if wanted(name := "A cut with three comparisons"):
        yield _cut(name, samples)
    if wanted("`evaluate`"):
        yield from _models(samples)
    if wanted("A payload look-up"):
        yield from _lookups()


def _loop_seconds(processor: type[bf.Processor], size: int) -> float:
    """For one batch that is already in memory, with the loop's own work."""
    job, random = load_job([processor]), np.random.default_rng(1)
    loop = EventLoop(job, open_conditions(job, []), output=None)
    loop.begin()
    batches = []
    for _ in range(BATCHES * TRIES):
        columns = {"energy": random.random(2 * size)}
        jets = bf.Collection(bf.Particle, 2 * np.arange(size + 1), columns)
        jets.extra_info["BTag"] = random.random(len(jets))
        batches.append(bf.Batch(np.arange(size), {"Jets": jets}))

    def process() -> None:
        for _ in range(BATCHES):
            loop.process_batch(batches.pop(), Lazy())

    return best_cost(process, TRIES).seconds / BATCHES


def _sum(path: Path) -> float:
    return sum(particle.energy for event in bf.open(path) for particle in event["Particles"])


def _each_call(call: Callable[[], object], calls: int = 100) -> tuple[float, float, str]:
    cost = best_cost(lambda: [call() is None for _ in range(calls)], TRIES)
    return cost.seconds / calls, cost.floor / calls, cost.kind


def _cut(name: str, samples: Samples) -> Row:
    cut = Expression("E > 1 and [abs(px) > 0.5 or charge != 0]")
    small, large = (next(bf.open(samples.simulated("Z")).batches(n)) for n in (SMALL, LARGE))
    energy, px, charge = (large["Particles"][column] for column in ("energy", "px", "charge"))
    few, many = (_each_call(partial(cut.passes, each, "Particles"))[0] for each in (small, large))
    floor = _each_call(lambda: (energy > 1) & ((abs(px) > 0.5) | (charge != 0)))[0]
    return Row(name, "Z", few, many / len(large), floor / len(large), "numpy")


def _models(samples: Samples) -> Iterator[Row]:
    """Shipped models, on their check rows over and over. A row counts as an event here."""
    for kind, tag, payload in [
        ("a network", "ild", "flavour-nets-zvres"),
        ("trees", "atlas", "electron-trees"),
    ]:
        run = Conditions([tag], []).run(0, 0, InputFile())
        model = next(iter(Weightfile.load(run.payload(payload)).values()))
        tables = (
            {n: np.resize(v, rows) for n, v in model.check_inputs.items()}
            for rows in (SMALL, LARGE)
        )
        small, (seconds, floor, made_of) = (
            _each_call(partial(model.evaluate, t), 20) for t in tables
        )
        name, features = f"`evaluate` of {kind}", f"{len(model.features)} features"
        yield Row(name, features, small[0], seconds / LARGE, floor / LARGE, made_of)
        if made_of == "onnxruntime":
            least = network_seconds(model), "arithmetic"
            yield Row("Its onnxruntime call", features, None, floor / LARGE, *least)


def _lookups() -> Iterator[Row]:
    """Of 1 kB, among so many revisions that nearly each look-up reads and checks a new one."""
    runs = [divmod(index, 1000) for index in range(INTERVALS)]
    contents = [revision.to_bytes(4) * 256 for revision in range(500)]
    database = Database(Path("large.sqlite"))
    database.create("large")
    intervals = {Interval.between(*run, *run): contents[i % 500] for i, run in enumerate(runs)}
    database.add("large", "gain", intervals)
    database.set_state("large", State.PUBLISHED)
    export_tags(Path("large"), [(database.tag("large"), database)])
    chosen = np.random.default_rng(1).integers(INTERVALS, size=LOOKUPS).tolist()
    for kind, source in (("database", database.path), ("folder", Path("large"))):
        with metered() as opening:
            conditions = Conditions(["large"], [source])
        with metered() as looking:
            found = [conditions.run(*runs[i], InputFile()).payload("gain").data for i in chosen]
        assert found == [contents[index % 500] for index in chosen]
        yield Row(f"Open a globaltag in a {kind}", f"{INTERVALS:,} intervals", opening.seconds)
        yield Row(f"A payload look-up in a {kind}", "the same", looking.seconds / LOOKUPS)
