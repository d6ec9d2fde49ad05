"""Between collections and the records that the detector's kernels work on."""

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

import billfish as bf
from billfish.store.jagged import keep_items, offsets_from_counts
from billfish_processors.simulation import layout
from billfish_processors.simulation.event_record import DECAYED, SECONDARY
from billfish_processors.simulation.family import true_particles

_MOVING = ("pdg", "px", "py", "pz", "energy", "mass", "charge")
_HELIX = ("d0", "phi", "omega", "z0", "tan_lambda")


def generated_records(generated: bf.Collection, owner: str) -> np.ndarray:
    records = np.zeros(len(generated), layout.TRUTH)
    for name in (*_MOVING, "time"):
        records[name] = generated[name]
    records["x"], records["y"], records["z"] = generated["vertex"].T
    records["status"] = generated["generator_status"]
    records["flight"] = np.linalg.norm(generated["endpoint"] - generated["vertex"], axis=1)
    records["source"] = np.arange(len(generated))
    records["parent"] = generated.link("parents").nth(0).rows
    if fault := _fault(generated):
        raise bf.BillfishError(f"{owner}: cannot simulate {generated.name!r}: {fault}.")
    return records


def _fault(generated: bf.Collection) -> str:
    parents = generated.link("parents")
    status = generated["generator_status"]
    if np.any(status == SECONDARY):
        return "it has particles of generator_status 0, so it has been through a detector already"
    if len(parents.rows) and (
        parents.target is not generated or np.any(parents.rows >= parents.sources)
    ):
        return "each particle's parents must come before it in the same collection"
    needed = [generated[name] for name in (*_MOVING, "vertex")]
    if not all(np.isfinite(v).all() for v in (*needed, generated["endpoint"][status == DECAYED])):
        return "a momentum, mass, charge, vertex or decay point is missing or not finite"
    return ""


def round_to_single(records: np.ndarray) -> None:
    """Round every real number in place to what 32 bits hold, which files store in half the room."""
    for name in records.dtype.names or ():
        if records[name].dtype == np.float64:
            records[name] = records[name].astype(np.float32)


def truth_collection(
    records: np.ndarray, offsets: np.ndarray, generated: bf.Collection
) -> tuple[bf.Collection, np.ndarray]:
    """The true particles that came to exist, and the row there of each record."""
    exists = records["fate"] != layout.UNBORN
    rows = offsets_from_counts(exists)[:-1]
    is_generated = records["source"] >= 0
    record_of_source, secondary = np.flatnonzero(is_generated), np.flatnonzero(~is_generated)
    parents = generated.link("parents")
    child = np.concatenate([record_of_source[parents.sources], secondary])
    parent = np.concatenate([record_of_source[parents.rows], records["parent"][secondary]])
    linked = exists[child] & exists[parent]

    records = records.compress(exists)
    columns = {name: records[name] for name in (*_MOVING, "time")}
    columns["generator_status"] = records["status"]
    columns["vertex"] = structured_to_unstructured(records[["x", "y", "z"]])
    columns["endpoint"] = structured_to_unstructured(records[["end_x", "end_y", "end_z"]])
    kept_offsets = keep_items(offsets, exists)
    return true_particles(kept_offsets, columns, rows[child[linked]], rows[parent[linked]]), rows


def track_collection(records: np.ndarray, offsets: np.ndarray) -> bf.Collection:
    columns = {name: records[name] for name in layout.TRACK.names or () if name != "truth"}
    columns.update(zip(_HELIX, columns.pop("parameters").T, strict=True))
    columns["reference_point"] = np.zeros((len(records), 3))
    return bf.Collection(bf.Track, offsets, columns)


def particle_collection(
    records: np.ndarray, offsets: np.ndarray, tracks: bf.Collection
) -> bf.Collection:
    has_track = records["track"] >= 0
    link = bf.Link(tracks, records["track"][has_track], offsets_from_counts(has_track))
    columns = {name: records[name] for name in _MOVING}
    return bf.Collection(bf.Particle, offsets, columns, {"tracks": link})
