"""The flavour-tag job's time and memory through the command line, against LCFIVertex's.

python benchmarks/flavour_tag_speed.py [--cold]

Each job is a new process on one core, timed in CPU seconds. --cold also times a first run, with
an empty kernel cache.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rivals import SAMPLES, rival_seconds, yardstick_seconds

import billfish as bf

ROUNDS = 5
#: With the summary's clock showing CPU time, as the rival's did.
BILLFISH = """
import time; time.perf_counter = time.process_time
from billfish.cli.main import main; main()
"""


def timed_job(folder: Path, arguments: list[str], **environment: str) -> dict:
    """The job's summary, with its whole time and peak memory."""
    summary = folder / "summary.json"
    command = [sys.executable, "-c", BILLFISH, "run", "flavour-tag", *arguments]
    command += ["-o", str(folder / "tags.root"), "--summary", str(summary), "--overwrite"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    job = subprocess.Popen(command, env=os.environ | environment, **quiet)
    _, status, usage = os.wait4(job.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    whole = usage.ru_utime + usage.ru_stime
    return json.loads(summary.read_text()) | {"whole": whole, "peak_mb": usage.ru_maxrss / 1024}


def main() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    time.perf_counter = time.process_time
    yardstick = yardstick_seconds()
    print(f"yardstick {yardstick:.3f} s; best of {ROUNDS} runs")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for sample, (path, njets) in SAMPLES.items():
            arguments = ["-i", str(path), "--set", f"Jets.njets={njets}"]
            jobs = [timed_job(folder, arguments) for _ in range(ROUNDS)]
            best = min(jobs, key=lambda job: job["loop_seconds"])
            events = best["events_read"]
            each, rival = (
                best["loop_seconds"] / events,
                rival_seconds(sample, "lcfivertex", yardstick),
            )
            start_up = min(job["whole"] - job["loop_seconds"] for job in jobs)
            print(
                f"{sample}: {each * 1e3:.3f} ms an event, LCFIVertex {rival * 1e3:.0f} ms, "
                f"ratio {rival / each:.0f}; outside the loop {start_up:.2f} s; "
                f"peak {best['peak_mb']:.0f} MB"
            )
            steps = best["processors"].items()
            print("  µs:", ", ".join(f"{n} {s['seconds'] / events * 1e6:.0f}" for n, s in steps))
            options = {"set": {"Jets.njets": njets, "log_level": "warning"}, "overwrite": True}
            runs = [
                bf.run("flavour-tag", path, folder / "tags.root", **options) for _ in range(ROUNDS)
            ]
            print(f"  through bf.run: {min(r.loop_seconds for r in runs) / events * 1e3:.3f} ms")
        if "--cold" in sys.argv:
            cold = timed_job(folder, arguments, BILLFISH_CACHE=str(folder / "cache"))
            print(f"first run: {cold['whole']:.1f} s, peak {cold['peak_mb']:.0f} MB")


if __name__ == "__main__":
    main()
