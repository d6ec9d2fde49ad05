"""What the framework itself costs: per event in the loop, and per command at start-up.

    python benchmarks/framework_overhead.py

All figures are CPU time on one core, the best of several tries. A processor's cost is the time of
a loop with it, less that of the same loop without, over two-jet events that are already in memory.
"""

import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import billfish as bf
from billfish.loop.event_loop import EventLoop
from billfish.loop.job_conditions import open_conditions
from billfish.steering.job import load_job
from billfish.store.lazy import Lazy

BATCH_SIZE, BATCHES, TRIES = 1000, 50, 7


class EmptyPerEvent(bf.Processor):
    def process(self, event):
        pass


class EmptyBatch(bf.Processor):
    def process_batch(self, batch):
        pass


class CountBJets(bf.Processor):
    jets: bf.Reads = "Jets"
    cut: float = bf.parameter(0.8, "Lowest BTag that counts.", ge=0, le=1)

    def process(self, event):
        count = sum(jet.extra_info["BTag"] > self.cut for jet in event[self.jets])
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


def make_batch(n_jets, rng):
    offsets = n_jets * np.arange(BATCH_SIZE + 1)
    jets = bf.Collection(bf.Particle, offsets, {"energy": rng.random(offsets[-1])})
    jets.extra_info["BTag"] = rng.random(len(jets))
    return bf.Batch(np.arange(BATCH_SIZE), {"Jets": jets})


def microseconds_per_event(processors, n_jets):
    job, rng = load_job(processors), np.random.default_rng(1)
    loop = EventLoop(job, open_conditions(job, []), output=None)
    loop.begin()
    tries = []
    for _ in range(TRIES):
        batches = [make_batch(n_jets, rng) for _ in range(BATCHES)]
        start = time.process_time()
        for batch in batches:
            loop.process_batch(batch, Lazy())
        tries.append(time.process_time() - start)
    return 1e6 * min(tries) / (BATCH_SIZE * BATCHES)


def command_seconds(*arguments):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    tries = []
    for _ in range(TRIES):
        before = used()
        command = [Path(sys.executable).with_name("billfish"), *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        tries.append(used() - before)
    return min(tries)


def main():
    bare = microseconds_per_event([], 2)
    print(f"{'the loop with no processor':<40}{bare:8.3f} µs an event")
    for label, processor, n_jets in [
        ("an empty batch processor", EmptyBatch, 2),
        ("an empty per-event processor", EmptyPerEvent, 2),
        ("CountBJets, two jets", CountBJets, 2),
        ("CountBJets, six jets", CountBJets, 6),
        ("writing a subset of two jets", SelectJets, 2),
        ("writing a new object with two links", MakeDijet, 2),
    ]:
        print(f"{label:<40}{microseconds_per_event([processor], n_jets) - bare:8.3f} µs an event")
    for arguments in (["--help"], ["check", "flavour-tag"]):
        print(f"{' '.join(['billfish', *arguments]):<40}{command_seconds(*arguments):8.3f} s")


if __name__ == "__main__":
    main()
