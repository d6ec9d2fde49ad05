"""Each processor's time in a job, without the decoding of the columns that it reads."""

import importlib.metadata
import shutil
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

from arithmetic import durham_seconds
from jobs import JOBS, Job
from meter import Cost, metered
from samples import SMALL, Samples, run
from table import Row
from time_commands import in_python

import billfish as bf
from billfish.io.stopwatch import decoding_seconds
from billfish.loop.step import Step

ILC_NETWORK = Path(__file__).resolve().parents[3] / "shared/data/weights/onnx-ilc-11cat"
_SMALL_BATCHES = 5

#: For each type of processor: the events and the cost of each batch.
Costs = dict[str, list[tuple[int, Cost]]]


def check_coverage() -> None:
    registered = importlib.metadata.distribution("billfish").entry_points
    names = registered.select(group="billfish.processors").names
    if missing := names - {name for job in JOBS for name in job.timed}:
        sys.exit(f"No job in benchmarks/speed/jobs.py times {', '.join(sorted(missing))}.")


def rows(samples: Samples, wanted: Callable[[str], bool]) -> Iterator[Row]:
    for job in (job for job in JOBS if any(map(wanted, job.timed))):
        label = _import_network() if "ParticleNetTag" in job.timed else ""
        few = min(SMALL * _SMALL_BATCHES, job.events or sys.maxsize)
        small, large = _costs(job, samples, few, SMALL), _costs(job, samples, job.events, 1000)
        for name in filter(wanted, job.timed):
            # The quickest of the batches that are about as full as the first.
            full = [each for each in large[name] if 2 * each[0] > large[name][0][0]]
            events, cost = min(full, key=lambda each: each[1].seconds / each[0])
            batch = statistics.median(cost.seconds for _, cost in small[name])
            times = batch, cost.seconds / events, cost.floor / events
            yield Row(f"`{name}`", job.sample + label, *times, cost.kind)
            if name == "JetFinder" and job.sample != "pp":
                floor = durham_seconds(
                    next(bf.open(samples.simulated(job.sample)).batches())["Particles"]
                )
                yield Row("Its Durham kernel", job.sample, None, times[2], floor, "arithmetic")


def _costs(job: Job, samples: Samples, events: int | None, batch_size: int) -> Costs:
    by_step: dict[Step, list[tuple[int, Cost]]] = defaultdict(list)
    plain_run = Step.run

    def timed_run(step: Step, batch, *arguments) -> None:
        decoded = decoding_seconds()
        with metered() as cost:
            plain_run(step, batch, *arguments)
        cost.seconds -= decoding_seconds() - decoded
        del cost.bare["zstd"]
        by_step[step].append((len(batch), cost))

    steering = {"processors": job.steering, "globaltags": job.globaltags, "format": "tables"}
    source = None if job.generates else samples.simulated(job.sample)
    options = {"max_events": events, "batch_size": batch_size, "seed": samples.seed}
    with mock.patch.object(Step, "run", timed_run):
        run(steering, source, "out.root", job.overrides, **options)
    return {type(step.processor).__name__: costs for step, costs in by_step.items()}


def _import_network() -> str:
    """None is shipped. Without the ILC's, a toy shows all that is spent around the network."""
    if ILC_NETWORK.exists():
        shutil.copyfile(next(ILC_NETWORK.glob("*.onnx")), "particles.onnx")
        shutil.copyfile(ILC_NETWORK / "preprocess.json", "preprocess.json")
        in_python("conditions import-weights particles.onnx --globaltag imported")
        return ", the ILC's network"
    from support.foreign_models import summing_net

    onnx, document = summing_net({"pf": ["pfcand_e"]})
    Path("particles.onnx").write_bytes(onnx)
    Path("preprocess.json").write_bytes(document)
    in_python("conditions import-weights particles.onnx --globaltag imported --outputs mc_b")
    return ", a toy network"
