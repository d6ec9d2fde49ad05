"""The fitters' time, resolution and pulls, and the reconstructor on an event with pile-up."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import numpy as np
from rivals import SHARED

import billfish as bf
from billfish.report.statistics import bootstrap, half_width
from billfish_processors.vertexing import fit_vertices, reconstruct_vertices, vertex_gun
from billfish_processors.vertexing.fitters.options import Fitter

VERTICES = 5000
#: multi_vertex is for several vertices at once.
FITTERS = [name for name in get_args(Fitter) if name != "multi_vertex"]


def timed(function: Callable[..., Any], **arguments: Any) -> tuple[Any, float]:
    """The result, and the median CPU seconds of five calls after the first."""
    seconds = []
    for _ in range(6):
        start = time.process_time()
        result = function(**arguments)
        seconds.append(time.process_time() - start)
    return result, float(np.median(seconds[1:]))


def with_error(values: np.ndarray, width: Callable[[np.ndarray], Any], digits: int) -> str:
    value, error = bootstrap(lambda rows: float(width(values[rows])), len(values), rounds=50)
    return f"{value:.{digits}f} ± {error:.{digits}f}"


def print_table(
    title: str, arguments: dict[str, Any], truth: np.ndarray, width: Callable[[np.ndarray], Any]
) -> None:
    print(f"\n{title}\n")
    print("| Fitter | µs a fit | Failed | x, µm | Pull x | z, µm | Pull z |")
    print("|---|---|---|---|---|---|---|")
    for fitter in FITTERS:
        fits, seconds = timed(fit_vertices, fitter=fitter, **arguments)
        cells = [fitter, f"{1e6 * seconds / len(truth):.1f}", f"{100 * np.mean(~fits.ok):.1f}%"]
        for axis in (0, 2):
            miss = (fits.position - truth)[fits.ok, axis]
            pull = miss / np.sqrt(fits.covariance[fits.ok, axis, axis])
            cells += [with_error(1e3 * miss, width, 1), with_error(pull, width, 2)]
        print(f"| {' | '.join(cells)} |")


def gun_tables() -> None:
    for sample in ("mild", "wild"):
        shots = vertex_gun(VERTICES, sample)
        arguments = {"tracks": shots.tracks, "covariance": shots.covariance}
        print_table(f"25 tracks and 5 {sample} outliers; RMS", arguments, shots.position, np.std)
    shots = vertex_gun(VERTICES, "wild", good=20)
    arguments = {"tracks": shots.tracks, "covariance": shots.covariance, "magnetic_field": 4.0}
    print()
    for fitter in ("adaptive", "annealed"):
        seconds = timed(fit_vertices, fitter=fitter, **arguments)[1]
        print(f"{fitter}, 20 tracks and 5 wild outliers: {1e6 * seconds / VERTICES:.1f} µs a fit")
    seconds = timed(lambda: fit_vertices(**arguments).mass_error)[1]
    print(f"adaptive, with refitted momenta and mass: {1e6 * seconds / VERTICES:.0f} µs a fit")


def event_table(name: str, quarks: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        steps = [
            {"type": "EventGenerator", "energy": 100.0, "quarks": quarks},
            {"type": "DetectorSimulation"},
            {"type": "TrackSelector", "max_d0": 5.0, "max_z0": 10.0},
        ]
        output = Path(folder) / "events.root"
        steering = {"processors": steps, "format": "events"}
        bf.run(steering, output=output, max_events=VERTICES, progress=False)
        batches = list(bf.open(output).batches())
        tracks = [batch["SelectedTracks"] for batch in batches]
        columns = ("d0", "phi", "omega", "z0", "tan_lambda")
        arguments = {
            "tracks": np.concatenate([own.stack(*columns) for own in tracks]),
            "covariance": np.concatenate([own["covariance"] for own in tracks]),
            "offsets": np.cumsum(np.concatenate([[0], *(own.counts for own in tracks)])),
        }
        truths = (batch["MCParticles"] for batch in batches)
        truth = np.concatenate([own["vertex"][own.offsets[:-1]] for own in truths])
    size = arguments["offsets"][-1] / VERTICES
    print_table(
        f"{name} at 100 GeV, {size:.0f} tracks; 68% half-widths", arguments, truth, half_width
    )


def pile_up(folder: Path) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support.acts_event import acts_event

    arguments, reference = acts_event(folder)
    found, seconds = timed(reconstruct_vertices, **arguments)
    misses = (abs(found.position[:, None] - reference["position"]) / reference["error"]).max(axis=2)
    nearest = misses.min(axis=0)[reference["tracks"] >= 5]
    print(
        f"\nPile-up event: {len(found.position)} vertices in {1e3 * seconds:.1f} ms, of which "
        f"{np.sum(misses.min(axis=1) > 1)} match no reference vertex. {np.sum(nearest < 1)} of the "
        f"{len(nearest)} of five tracks or more are found within their errors in x, y and z; the "
        f"largest difference is {nearest.max():.2f} σ."
    )


def main() -> None:
    gun_tables()
    event_table("cc̄", ["c"])
    event_table("qq̄ of u, d and s", ["u", "d", "s"])
    if (folder := SHARED / "data/acts").is_dir():
        pile_up(folder)


if __name__ == "__main__":
    main()
