"""CPU time of the vertex finders on crowded jets, and its growth with the number of tracks.

python benchmarks/finder_speed.py [FINDER]...

The finders take turns, and the best of several rounds counts. Prints Markdown.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from billfish_processors.vertexing.find_api import FINDERS, find_vertices

SIZES = (25, 50, 100, 200)
IP = {"position": (0, 0, 0), "size": (0.004, 0.004, 0.005)}


def best_seconds(calls: dict[str, Callable[[], object]], rounds: int) -> list[float]:
    seconds = np.empty((rounds, len(calls)))
    for turn, (column, call) in (
        (t, each) for t in range(rounds) for each in enumerate(calls.values())
    ):
        start = time.process_time()
        call()
        seconds[turn, column] = time.process_time() - start
    return list(seconds.min(axis=0))


def crowded_jet(kind: str, size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Helices, covariances and starting points of a jet along x."""
    pt, points = 0.3 + random.exponential(2.0, size), np.zeros((size, 3))
    phi, tan_lambda = random.normal(0, 0.2, (2, size))
    if kind == "mixed":
        # A tenth each from a B and its D, and a twentieth from anywhere nearby.
        tenth = size // 10
        points[: 2 * tenth] = np.repeat([[2.0, 0.05, 0.0], [4.0, 0.1, 0.1]], tenth, axis=0)
        points[-(size // 20) :] = random.normal(0, 0.5, (size // 20, 3))
    elif kind == "coplanar":
        # The worst case: each pair crosses at a point of its own.
        points[:, 0], points[:, 1], tan_lambda = 10.0, random.normal(0, 1.0, size), 0 * phi
    impact, omega = np.hypot(0.003, 0.01 / pt), random.choice([-1, 1], size) * 1.05e-3 / pt
    errors = np.column_stack([impact, impact / 20, 1e-3 * abs(omega), impact, impact / 20])
    helices = np.column_stack([0 * pt, phi, omega, 0 * pt, tan_lambda]) + random.normal(0, errors)
    return [helices, errors[:, None] ** 2 * np.eye(5), points]


def print_row(label: str, values: list[str]) -> None:
    print(f"| {label} | {' | '.join(values)} |", flush=True)


def main() -> None:
    names = sys.argv[1:] or list(FINDERS)
    finders = {name: FINDERS[name]() for name in names}
    print_row("Jets", names)
    print_row("---", ["---"] * len(names))
    for kind in ("prompt", "mixed", "coplanar"):
        times = {}
        for size in SIZES:
            random, count = np.random.default_rng(size), 400 // size
            jets = [crowded_jet(kind, size, random) for _ in range(count)]
            tracks, covariance, points = map(np.array, zip(*jets, strict=True))
            find = partial(
                find_vertices,
                tracks,
                covariance,
                reference_points=points,
                magnetic_field=3.5,
                primary_vertex=IP,
                jet_momenta=[100, 0, 0, 100],
            )
            calls = {name: partial(find, finder=finder) for name, finder in finders.items()}
            times[size] = np.array(best_seconds(calls, 2)) / count
        print_row(f"100 {kind} tracks, ms", [f"{1e3 * s:.1f}" for s in times[100]])
        powers = np.polyfit(np.log(SIZES), np.log(list(times.values())), 1)[0]
        print_row("its power of N, from 25 to 200", [f"{power:.1f}" for power in powers])


if __name__ == "__main__":
    main()
