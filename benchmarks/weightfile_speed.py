"""CPU time to train a dense network, to load nine of them as one weightfile, and to apply one.

python benchmarks/weightfile_speed.py [--rows 300000]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from billfish.mva import train_model
from billfish.mva.weightfile import Weightfile

FEATURES = 30
# In a new process, so that nothing is warm but the imports.
LOAD = """
import sys, time
from billfish.mva.weightfile import Weightfile
import onnxruntime
start = time.process_time()
Weightfile.load(sys.argv[1])
print(f"nine nets loaded and checked in {1e3 * (time.process_time() - start):.0f} ms")
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=300_000)
    rows = parser.parse_args().rows
    rng = np.random.default_rng(0)
    x = rng.normal(size=(FEATURES, rows))
    logit = 2 * np.sin(2 * x[0]) * x[1] + x[2] * x[3] + np.abs(x[4:10]).sum(axis=0) - 4.8
    labels, validation = logit > rng.logistic(size=rows), np.arange(rows) % 5 == 0
    features = {f"x{index}": column for index, column in enumerate(x)}

    start = time.process_time()
    model = train_model([{"type": "network"}], features, labels, None, validation)
    ideal = np.logaddexp(0, np.where(labels, -logit, logit))[validation].mean()
    print(
        f"{rows} rows of {FEATURES} features trained in {time.process_time() - start:.1f} s: "
        f"validation loss {model.training['validation_loss']:.4f}, true model's {ideal:.4f}"
    )
    start = time.process_time()
    for first in range(0, rows, 1000):
        model.evaluate({name: column[first : first + 1000] for name, column in features.items()})
    print(f"applied at {1e6 * (time.process_time() - start) / rows:.2f} µs a row", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "nine.weights"
        Weightfile({f"net{index}": model for index in range(9)}).save(path)
        subprocess.run([sys.executable, "-c", LOAD, path], check=True)


if __name__ == "__main__":
    main()
