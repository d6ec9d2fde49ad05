"""From the arrays that users hold to those that kernels take."""

from typing import Any, NamedTuple

import numpy as np

from billfish.errors import BillfishError
from billfish.kernels import kernel, kernel_array
from billfish.store.jagged import keep_items, offsets_from_counts
from billfish_processors.tracks.packing import TrackGroups, pack_helices

HELIX_PARAMETERS = ("d0", "phi", "omega", "z0", "tan_lambda")


class TrackInput(NamedTuple):
    #: Its `rows` count through all the tracks given, group after group.
    usable: TrackGroups
    #: Group i was given as the tracks offsets[i]:offsets[i + 1].
    offsets: np.ndarray
    #: The groups' sizes, if the tracks came as a list of groups.
    counts: np.ndarray | None

    def for_each_track(self, values: np.ndarray, missing: float) -> np.ndarray:
        """Values of the usable tracks, spread out over all the tracks given."""
        if len(values) == self.offsets[-1]:
            return values
        spread = np.full((self.offsets[-1], *values.shape[1:]), missing, values.dtype)
        spread[self.usable.rows] = values
        return spread


def track_input(
    tracks: Any,
    covariance: Any = None,
    *,
    offsets: Any = None,
    reference_points: Any = None,
    magnetic_field: float | None = None,
    straight: bool = False,
) -> TrackInput:
    """Pack tracks given as one group, as a list of groups, or flat with `offsets`.

    A track is (d0, phi, omega, z0, tan_lambda), or an awkward record with those fields and perhaps
    `covariance` and `reference_point`. Without a field, momenta are those of 1 T.
    With `straight`, tracks of omega = 0 are usable, and so is a field of 0.
    """
    if fields := getattr(tracks, "fields", None):
        if covariance is None and "covariance" in fields:
            covariance = tracks["covariance"]
        if reference_points is None and "reference_point" in fields:
            reference_points = tracks["reference_point"]
        tracks = _side_by_side(tracks)
    if covariance is None:
        raise BillfishError("covariance: is needed, as 15 numbers or a 5×5 matrix for each track")
    parameters, counts = grouped_rows(tracks, "tracks", 5)
    bounds = _bounds(offsets, counts, len(parameters))
    packed = _packed(_along_tracks(covariance, "covariance", counts, len(parameters)))
    reference = np.zeros((len(parameters), 3))
    if reference_points is not None:
        reference = per_track(reference_points, "reference_points", counts, len(parameters), (3,))
    field = 1.0 if magnetic_field is None else per_group(magnetic_field, "magnetic_field", 1, ())[0]
    if field == 0.0 and not straight:
        raise BillfishError("magnetic_field: tracks have no momentum in a field of 0 T")
    helices, usable = pack_helices(parameters, packed, reference, field, straight=straight)
    helices["vertex_hits"] = -1
    if usable.all():
        return TrackInput(TrackGroups(helices, bounds, np.arange(len(helices))), bounds, counts)
    rows = np.flatnonzero(usable)
    return TrackInput(
        TrackGroups(helices.take(rows), keep_items(bounds, usable), rows), bounds, counts
    )


def per_group(values: Any, name: str, groups: int, shape: tuple[int, ...]) -> np.ndarray:
    """Finite numbers of this shape for each group, from those or from one set for all."""
    array = _numbers(values, name)
    if array.shape not in (shape, (groups, *shape)):
        raise BillfishError(f"{name}: has shape {array.shape}, not {shape} or {(groups, *shape)}")
    if not np.isfinite(array).all():
        raise BillfishError(f"{name}: holds a NaN or an infinity")
    return np.array(np.broadcast_to(array, (groups, *shape)), order="C")


def per_track(
    values: Any, name: str, counts: np.ndarray | None, total: int, shape: tuple[int, ...]
) -> np.ndarray:
    """Numbers of this shape for each track, from those or from one set for all."""
    if not total:
        return np.empty((0, *shape))
    if _depth(values) == len(shape):
        return np.broadcast_to(per_group(values, name, 1, shape), (total, *shape))
    array = _along_tracks(values, name, counts, total)
    if array.shape[1:] != shape:
        raise BillfishError(f"{name}: has shape {array.shape[1:]} for each track, not {shape}")
    return array


def grouped_rows(values: Any, name: str, width: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Rows of `width` numbers end to end, and how many each group has, if they came in groups."""
    counts = None
    if _depth(values) == 3:
        values, counts = _flattened(values, name)
    rows = _numbers(values, name)
    if not len(np.atleast_1d(rows)):
        return np.empty((0, width)), counts
    if rows.shape[1:] != (width,):
        raise BillfishError(
            f"{name}: needs rows of {width} numbers, in one list or in a list for each group, "
            f"but has shape {rows.shape}"
        )
    return rows, counts


def _is_awkward(values: Any) -> bool:
    return type(values).__module__.startswith("awkward")


def _depth(values: Any) -> int:
    if isinstance(values, list | tuple):
        filled = (item for item in values if not isinstance(item, list | tuple) or item)
        # Lists that are all empty are groups without tracks.
        return 1 + _depth(next(filled, np.empty((0, 0))) if values else 0.0)
    return getattr(values, "ndim", 0)


def _numbers(values: Any, name: str) -> np.ndarray:
    try:
        # Missing values of an awkward or masked array become NaN.
        array = values.to_numpy() if _is_awkward(values) else values
        if np.ma.isMaskedArray(array):
            return np.ma.filled(array.astype(np.float64), np.nan)
        return np.asarray(array, np.float64)
    except (TypeError, ValueError):
        raise BillfishError(f"{name}: is not numbers in rows of equal length") from None


def _side_by_side(records: Any) -> Any:
    import awkward as ak

    if lacking := [name for name in HELIX_PARAMETERS if name not in records.fields]:
        raise BillfishError(f"tracks: the records have no {', '.join(lacking)}")
    if records.ndim == 1:
        return np.column_stack([_numbers(records[name], name) for name in HELIX_PARAMETERS])
    return ak.unflatten(_side_by_side(ak.flatten(records)), ak.num(records))


def _flattened(groups: Any, name: str) -> tuple[Any, np.ndarray]:
    if _is_awkward(groups) and groups.ndim > 1:
        import awkward as ak

        return ak.flatten(groups), ak.fill_none(ak.num(groups), 0).to_numpy()
    if isinstance(groups, np.ndarray) and groups.ndim > 1:
        count, size, *rest = groups.shape
        return groups.reshape(count * size, *rest), np.full(count, size)
    try:
        filled = [_numbers(group, name) for group in groups if len(group)]
        return np.concatenate(filled or [np.empty(0)]), np.array(
            [len(group) for group in groups], np.int64
        )
    except (TypeError, ValueError):
        raise BillfishError(f"{name}: is not a list of groups with rows of equal length") from None


def _bounds(offsets: Any, counts: np.ndarray | None, total: int) -> np.ndarray:
    if offsets is None:
        return offsets_from_counts([total] if counts is None else counts)
    if counts is not None:
        raise BillfishError("offsets: the tracks are in groups already")
    bounds = _numbers(offsets, "offsets")
    spans = bounds.ndim == 1 and len(bounds) and (bounds[0], bounds[-1]) == (0, total)
    if not spans or (np.diff(bounds) < 0).any() or (bounds != np.round(bounds)).any():
        raise BillfishError(f"offsets: must be whole numbers that rise from 0 to {total} tracks")
    return bounds.astype(np.int64)


def _along_tracks(values: Any, name: str, counts: np.ndarray | None, total: int) -> np.ndarray:
    if counts is not None:
        values, own_counts = _flattened(values, name)
        if not np.array_equal(counts, own_counts):
            raise BillfishError(f"{name}: is not grouped as the tracks are")
    array = _numbers(values, name)
    if array.shape[:1] != (total,):
        raise BillfishError(f"{name}: has shape {array.shape}, but there are {total} tracks")
    return array


def _packed(covariance: np.ndarray) -> np.ndarray:
    if not len(covariance):
        return np.empty((0, 15))
    # EDM4hep appends six elements for time, which packing leaves unread.
    if covariance.shape[1:] in ((15,), (21,)):
        return covariance
    if covariance.shape[1:] != (5, 5):
        raise BillfishError(
            "covariance: needs 15 or 21 numbers or a 5×5 matrix for each track, "
            f"but has shape {covariance.shape[1:]} for each"
        )
    packed = np.empty((len(covariance), 15))
    if (track := _lower_triangles(kernel_array(covariance), packed)) >= 0:
        raise BillfishError(f"covariance: the matrix of track {track} is not symmetric")
    return packed


@kernel
def _lower_triangles(matrices: np.ndarray, packed: np.ndarray) -> int:
    """Fill `packed`, and give the first matrix that is not symmetric, or -1."""
    for track in range(len(matrices)):
        for i in range(5):
            for j in range(i + 1):
                lower = packed[track, i * (i + 1) // 2 + j] = matrices[track, i, j]
                scale = abs(matrices[track, i, i] * matrices[track, j, j])
                if (lower - matrices[track, j, i]) ** 2 > 1e-8 * scale > 0.0:
                    return track
    return -1
