"""CPU time of the shipped simulation steerings: Pythia, the detector and the event file."""

import tempfile
import time
from pathlib import Path

import billfish as bf

EVENTS = {
    "simulate-z": 10_000,
    "simulate-zh": 3000,
    "simulate-ttbar": 3000,
    "simulate-upsilon": 20_000,
}


def cpu_seconds(steering: str, events: int, output: Path) -> float:
    start = time.process_time()
    bf.run(steering, output=output, max_events=events, overwrite=True, progress=False)
    return time.process_time() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "events.root"
        cpu_seconds("simulate-z", 1, output)  # imports and kernels
        for steering, events in EVENTS.items():
            start_up = cpu_seconds(steering, 1, output)
            rate = events / (cpu_seconds(steering, events, output) - start_up)
            size = output.stat().st_size / events / 1000
            print(f"{steering}: {rate:.0f} events/s after {start_up:.1f} s, {size:.1f} kB an event")


if __name__ == "__main__":
    main()
