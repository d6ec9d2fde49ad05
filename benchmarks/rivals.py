"""The reference samples, the rivals' results on them, and how to carry their timings over."""

import json
import random
import time
import zlib
from pathlib import Path

import numpy as np

SHARED = Path(__file__).parents[2] / "shared"
#: Each sample's file and number of jets.
SAMPLES = {
    "zpole_a": (SHARED / "rivals/zpole_a.slcio", 2),
    "ttbar500": (SHARED / "rivals/ttbar500.slcio", 6),
    "dst6": (SHARED / "data/lcio/DST01-06_ppr004_bbcsdu.slcio", 6),
}
#: The rivals cluster every particle. With a hard photon set aside, our jets would be other ones.
SAME_JETS = "Jets.without=[]"


def results(sample: str, table: str) -> np.ndarray:
    """The rivals' jets, events or vertices."""
    path = SHARED / f"rivals/{sample}.{table}.csv"
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def matching_rows(jets: dict[str, np.ndarray], reference: np.ndarray) -> np.ndarray:
    """For each reference jet, the row of the same event's jet that is nearest in direction."""
    momenta = np.column_stack([jets[axis] for axis in ("px", "py", "pz")])
    directions = momenta / np.linalg.norm(momenta, axis=1, keepdims=True)
    rows = []
    for jet in reference:
        same_event = np.flatnonzero(jets["event"] == jet["event"])
        rows.append(
            same_event[np.argmax(directions[same_event] @ [jet["px"], jet["py"], jet["pz"]])]
        )
    return np.array(rows)


def yardstick_seconds() -> float:
    """CPU time of a fixed zlib job, which was also timed beside the rivals."""
    data, best = bytes(random.Random(1).choices(range(64), k=8_000_000)), float("inf")
    for _ in range(5):
        start = time.process_time()
        zlib.compress(data, 6)
        best = min(best, time.process_time() - start)
    return best


def rival_seconds(sample: str, rival: str, yardstick: float) -> float:
    """An estimate of a rival's CPU time for one event on the machine of this yardstick."""
    timings = json.loads((SHARED / "rivals/timings.json").read_text())
    milliseconds = timings["ms_per_event"][sample.removesuffix("_a")][rival]
    return milliseconds * 1e-3 * yardstick / timings["yardstick_seconds"]
