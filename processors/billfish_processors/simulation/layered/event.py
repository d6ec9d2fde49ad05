"""Events through the layered calorimeter and the transition-radiation tracker."""

import math

import numpy as np

import billfish as bf
from billfish.kernels import kernel
from billfish.store.jagged import offsets_from_counts
from billfish_processors.leptons.types import CaloTower, EMCluster
from billfish_processors.maths.counting import ZERO
from billfish_processors.simulation import particle_data as data
from billfish_processors.simulation.layered import readout
from billfish_processors.simulation.layered.cells import COVERAGE, empty_cells
from billfish_processors.simulation.layered.radiation import ROOM, bend_track, cascade
from billfish_processors.simulation.layered.readout import find_clusters, read_towers
from billfish_processors.simulation.layered.showers import shower
from billfish_processors.simulation.layout import ABSORBED, CROSSING, Calorimeters, Detector


def simulate_events(
    seeds: np.ndarray,
    truth: np.ndarray,
    offsets: np.ndarray,
    tracks: np.ndarray,
    surfaces: np.ndarray,
    detector: Detector,
    min_et: float,
) -> tuple[np.ndarray, bf.Collection, bf.Collection]:
    """Correct `tracks` in place. Returns their high-threshold hits, the clusters and the towers."""
    track_rows, hits = np.full(len(truth), -1), np.zeros(len(tracks), np.int64)
    track_rows[tracks["truth"]] = np.arange(len(tracks))
    crossings = np.zeros(2 * len(surfaces), CROSSING)
    scratch = (crossings, np.zeros((ROOM, 7)), np.zeros((ROOM, 2)), empty_cells())
    room = np.zeros(readout.MOST_CLUSTERS, readout.CLUSTER)
    towers = np.zeros((len(seeds) + 1, readout.TOWER_ROWS, readout.TOWER_SECTORS))
    shared, found = (tracks, hits, surfaces, detector, scratch, min_et, room), []
    # An empty event comes last, so that a batch of none loads the kernel too.
    bounds = [*offsets.tolist(), len(truth)]
    for event, seed in enumerate([*seeds.tolist(), 0]):
        own = slice(bounds[event], bounds[event + 1])
        count = _simulate_event(seed, truth[own], track_rows[own], *shared, towers[event])
        found.append(room[:count].copy())
    cluster_offsets = offsets_from_counts([len(each) for each in found[:-1]])
    clusters = _clusters(np.concatenate(found), cluster_offsets, detector.calorimeters)
    return hits, clusters, _towers(towers[:-1])


def _clusters(records: np.ndarray, offsets: np.ndarray, face: Calorimeters) -> bf.Collection:
    columns = {name: records[name] for name in records.dtype.names or ()}
    slope = np.sinh(records["eta"])
    radius = np.minimum(face.radius, face.half_length / abs(slope))
    x, y = radius * np.cos(records["phi"]), radius * np.sin(records["phi"])
    columns = _in_single_precision(columns | {"x": x, "y": y, "z": radius * slope})
    true_energy = columns.pop("true_em")
    clusters = bf.Collection(EMCluster, offsets, columns)
    clusters.extra_info["TrueEMEnergy"] = true_energy
    return clusters


def _towers(grids: np.ndarray) -> bf.Collection:
    event, row, sector = np.nonzero(grids)
    columns = {
        "et": grids[event, row, sector],
        "eta": ((row + 0.5) / readout.TOWER_ROWS * 2 - 1) * COVERAGE,
        "phi": ((sector + 0.5) / readout.TOWER_SECTORS * 2 - 1) * np.pi,
    }
    offsets = offsets_from_counts(np.bincount(event, minlength=len(grids)))
    return bf.Collection(CaloTower, offsets, _in_single_precision(columns))


def _in_single_precision(columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Event files store such values in half the room."""
    return {name: values.astype(np.float32).astype(np.float64) for name, values in columns.items()}


@kernel
def _simulate_event(
    seed: int,
    truth: np.ndarray,
    track_rows: np.ndarray,
    tracks: np.ndarray,
    high_threshold_hits: np.ndarray,
    surfaces: np.ndarray,
    detector: Detector,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    min_et: float,
    clusters: np.ndarray,
    towers: np.ndarray,
) -> int:
    """Fill `clusters` and `towers`, correct the tracks, and return the number of clusters.

    `track_rows` has the row in `tracks` of each true particle of this event, or -1.
    """
    crossings, stack, kinks, cells = scratch
    np.random.seed(seed)
    for cell in range(len(cells)):
        cells[cell] = 0.0
    for row in range(len(truth)):
        true, track = truth[row], track_rows[row]
        if true["fate"] == ABSORBED and abs(true["pdg"]) == data.ELECTRON:
            count = cascade(true, surfaces, detector, crossings, stack, kinks, cells)
            if count and track >= 0:
                bend_track(true, tracks[track], kinks[:count], surfaces, detector, crossings)
        elif true["fate"] == ABSORBED:
            shower(cells, true["pdg"], true["energy"], true["end_x"], true["end_y"], true["end_z"])
        if track >= 0:
            chance = _high_threshold_chance(true["energy"] / true["mass"])
            for _ in range(tracks[track]["tracker_hits"]):
                high_threshold_hits[track] += np.random.random() < chance
    read_towers(cells, towers)
    return find_clusters(cells, min_et, clusters, ZERO)


@kernel
def _high_threshold_chance(gamma: float) -> float:
    """Ionisation rises slowly with the Lorentz factor; transition radiation sets in near 2,000."""
    decades = math.log10(gamma)
    return 0.04 + 0.007 * decades + 0.13 / (1 + math.exp((3.3 - decades) / 0.27))
