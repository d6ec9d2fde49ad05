"""CPU time of electron-id for a candidate, and of its trees against other libraries' on one thread.

python benchmarks/electron_id_speed.py FOLDER/mixed.root [--events 20000]

The input is any file of simulate-electrons. Needs `pip install xgboost`.
"""

import argparse
import tempfile
import time
from pathlib import Path

import forest_speed
import numpy as np
import uproot
import yaml

import billfish as bf
from billfish.locations import shipped_folder

RECIPES = shipped_folder("steering") / "training"


def job(events: Path, count: int, output: Path) -> dict[str, np.ndarray]:
    # The summary then gives CPU time, which other work on the machine changes less.
    time.perf_counter = time.thread_time
    summary = bf.run("electron-id", events, output, max_events=count, progress=False)
    with uproot.open(output) as file:
        size = file["electrons"].num_entries + file["vetoed_electrons"].num_entries
        table = file["electrons"].arrays(library="np")
    seconds = {name: each["seconds"] for name, each in summary["processors"].items()}
    seconds |= {"all processors": sum(seconds.values()), "with the files": summary["loop_seconds"]}
    print(f"{size:,} candidates, µs each:")
    for name, value in seconds.items():
        print(f"{name:>20}{1e6 * value / size:8.2f}")
    return table


def trees(table: dict[str, np.ndarray]) -> None:
    """A forest of the shipped size on the same variables: LightGBM cannot read a payload."""
    base, own = (
        yaml.safe_load((RECIPES / f"electron-trees{suffix}.yaml").read_text("utf-8"))
        for suffix in ("", "-isolated")
    )
    features = base["features"] + [name for name in own["more_features"] if name in table]
    matrix = np.column_stack([table[name] for name in features]).astype(np.float32)
    labels = table["IsTrueElectron"] == 1
    forest_speed.FEATURES = len(features)
    forest_speed.sample = lambda rows, seed: (
        matrix[:: seed or 1][:rows],
        labels[:: seed or 1][:rows],
    )
    forest_speed.compare(
        own["steps"][0]["trees"], own["steps"][0]["leaves"], -1, [1, 50, 500, 10_000]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path)
    parser.add_argument("--events", type=int, default=20_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trees(job(arguments.input, arguments.events, Path(folder) / "electrons.root"))


if __name__ == "__main__":
    main()
