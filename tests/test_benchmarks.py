"""The speed benchmark must keep up with the processors."""

import importlib.metadata
import runpy
from pathlib import Path


def test_every_registered_processor_is_timed():
    jobs = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks/speed/jobs.py"))["JOBS"]
    entries = importlib.metadata.distribution("billfish").entry_points
    timed = {name for job in jobs for name in job.timed}
    assert timed == entries.select(group="billfish.processors").names
