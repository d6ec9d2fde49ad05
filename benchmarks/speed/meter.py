"""CPU time, and the part of it that is spent inside bare calls of kernels and libraries."""

import functools
import gc
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import cramjam
import deflate
import fastjet
import numpy as np
import onnxruntime
import pyarrow.parquet
import pythia8mc
import uproot
from numba.core.registry import CPUDispatcher

BARE_CALLS = {
    "kernels": [(CPUDispatcher, "__call__")],
    "onnxruntime": [(onnxruntime.InferenceSession, "run")],
    "fastjet": [(fastjet.ClusterSequence, "__init__")],
    "Pythia": [(pythia8mc.Pythia, "nextBatch")],
    "sorting": [(np, "lexsort")],
    "zstd": [(cramjam.zstd, "compress"), (cramjam.zstd, "decompress_into")],
    "zlib": [(deflate, "zlib_compress"), (deflate, "zlib_decompress")],
    "uproot": [(uproot.WritableDirectory, "mktree"), (uproot.WritableTree, "extend")],
    "pyarrow": [(pyarrow.parquet.ParquetWriter, "write_table")],
}


@dataclass
class Cost:
    seconds: float = 0.0
    bare: Counter[str] = field(default_factory=Counter)

    @property
    def floor(self) -> float:
        return self.bare.total()

    @property
    def kind(self) -> str:
        """The calls that make up a tenth of the floor or more."""
        return ", ".join(n for n, s in self.bare.most_common() if s >= 0.1 * self.floor)


_open: list[Cost] = []
_inside = False


def install() -> None:
    """Put a stopwatch on each bare call, and make the jobs' own clocks show CPU time."""
    time.perf_counter = time.process_time
    for kind, calls in BARE_CALLS.items():
        for owner, name in calls:
            setattr(owner, name, _booked(kind, getattr(owner, name)))


def _booked(kind: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        global _inside
        if _inside or not _open:
            return function(*arguments, **options)
        _inside, start = True, time.process_time()
        try:
            return function(*arguments, **options)
        finally:
            _open[-1].bare[kind] += time.process_time() - start
            _inside = False

    return call


@contextmanager
def metered() -> Iterator[Cost]:
    _open.append(cost := Cost())
    start = time.process_time()
    try:
        yield cost
    finally:
        cost.seconds = time.process_time() - start
        _open.pop()


def best_cost(work: Callable[[], object], tries: int = 3) -> Cost:
    costs = []
    # Or each collection would search all that the benchmark has imported.
    gc.freeze()
    for _ in range(tries):
        gc.collect()
        with metered() as cost:
            work()
        costs.append(cost)
    gc.unfreeze()
    return min(costs, key=lambda cost: cost.seconds)
