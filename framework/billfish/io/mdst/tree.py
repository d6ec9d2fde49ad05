"""The tree of an mdst file: arrays of objects split into members, and relations between them."""

from typing import Any, NamedTuple

import numpy as np

from billfish.io.input_path import InputPath
from billfish.io.tables.baskets import is_free
from billfish.io.tables.root_tables import Tree
from billfish.io.tables.table import check_size
from billfish.io.tables.values import Values
from billfish.store.jagged import Jagged, list_indices, offsets_from_counts

#: The members of a relation that hold a vector for each element, with their types.
_VECTORS = {"m_to": np.uint32, "m_weights": np.float32}
#: A byte count and a version come before the vectors of an entry.
_HEADER_BYTES = 6
#: basf2 sets this bit of a relation that an event lacks, and leaves an earlier event's content.
_INVALID_OBJECT = 1 << 13
#: Objects in one array of one event. Real events have a few hundred.
MAX_OBJECTS = 100_000


class Pairs(NamedTuple):
    """The entries of a relation, as rows that count through the batch."""

    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


class MdstTree(Tree):
    """Its branches go by their array and member, such as `TracksToMCParticles.m_to`."""

    def __init__(self, path: InputPath, name: str, tree: Any) -> None:
        super().__init__(path, name, tree)
        self.leaves.clear()
        for top in tree.branches:
            array = top.name.partition(".")[0]
            for branch in (top, *top.itervalues(recursive=True)):
                if not branch.branches:
                    member = branch.name.partition("[")[0].rpartition(".")[2]
                    self.leaves.setdefault(f"{array}.{member}", branch)

    def members(self, array: str, names: str, entries: range) -> tuple[np.ndarray, list[Any]]:
        """The offsets of an array's objects in these entries, and the values of each member."""
        columns = [self.read(f"{array}.{name}", entries) for name in names.split()]
        if not all(isinstance(column, Jagged) for column in columns):
            raise self.damaged(f"{array}, which is no array of objects", 0)
        counts = np.diff(columns[0].offsets)
        self.require(counts <= MAX_OBJECTS, entries, f"{array}: over the limit of {MAX_OBJECTS:,}")
        for column in columns:
            self.require(np.diff(column.offsets) == counts, entries, f"{array}: unequal members")
        return columns[0].offsets, [column.values for column in columns]

    def pairs(self, name: str, entries: range, sources: np.ndarray, targets: np.ndarray) -> Pairs:
        """A relation between the arrays with these offsets; empty if the file lacks it."""
        if any(f"{name}.{member}" not in self.leaves for member in ("m_from", *_VECTORS)):
            return Pairs(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
        offsets, (start, ends, weights) = self.members(name, "m_from m_to m_weights", entries)
        entry = list_indices(offsets)
        same = np.diff(ends.offsets) == np.diff(weights.offsets)
        self.require(same, entries, f"{name}: unequal members", entry)
        element = list_indices(ends.offsets)
        valid = np.ones(len(element), bool)
        if f"{name}.fBits" in self.leaves and len(element):
            bits = self.read(f"{name}.fBits", entries).astype(np.int64)
            valid = (bits & _INVALID_OBJECT == 0)[entry[element]]
        entry = entry[element[valid]]
        return Pairs(
            self.rows(start[element[valid]], entry, sources, entries, name),
            self.rows(ends.values[valid], entry, targets, entries, name),
            weights.values[valid].astype(np.float64),
        )

    def rows(
        self, indices: np.ndarray, entry: np.ndarray, offsets: np.ndarray, entries: range, name: str
    ) -> np.ndarray:
        """Indices within their entries, checked, as rows of the array with these offsets."""
        indices = indices.astype(np.int64)
        inside = (indices >= 0) & (indices < np.diff(offsets)[entry])
        self.require(inside, entries, f"{name}: an index out of range", entry)
        return offsets[entry] + indices

    def require(
        self, good: np.ndarray, entries: range, what: str, entry: np.ndarray | None = None
    ) -> None:
        """`good` has a value for each entry, or for each object of the given `entry`."""
        if not good.all():
            first = int(np.argmin(good))
            raise self.damaged(what, entries.start + int(first if entry is None else entry[first]))

    def _unpack(self, branch: str, piece: int) -> Values:
        if (kind := _VECTORS.get(branch.partition(".")[2])) is None:
            return super()._unpack(branch, piece)
        # uproot would build these one by one in Python.
        leaf = self.leaves[branch]
        if is_free(leaf, piece):
            check_size(leaf.basket_key(piece).data_uncompressed_bytes)
        basket = leaf.basket(piece)
        return _vectors(np.asarray(basket.data), basket.byte_offsets.astype(np.int64), kind)

    def _no_rows(self, branch: str) -> Values:
        if (kind := _VECTORS.get(branch.partition(".")[2])) is None:
            return super()._no_rows(branch)
        return _vectors(np.zeros(0, np.uint8), np.zeros(1, np.int64), kind)


def _vectors(data: np.ndarray, bounds: np.ndarray, kind: type) -> Jagged:
    """Entries that each hold a header, and then vectors as a length and so many 32-bit words."""
    sizes = np.diff(bounds)
    header = np.where(sizes > 0, _HEADER_BYTES, 0)
    if bounds[0] or bounds[-1] > len(data) or np.any((sizes < header) | ((sizes - header) % 4 > 0)):
        raise ValueError("its entries do not hold whole numbers")
    is_body = np.ones(bounds[-1], bool)
    is_body[bounds[:-1][sizes > 0, None] + np.arange(_HEADER_BYTES)] = False
    words = data[: bounds[-1]][is_body].view(">u4").astype(np.uint32)
    entries = offsets_from_counts((sizes - header) // 4)
    # All entries step from one length to the next together.
    is_length, place, end = np.zeros(len(words), bool), entries[:-1], entries[1:]
    for _ in range(MAX_OBJECTS + 1):
        if np.any(place > end):
            raise ValueError("a vector runs past its entry")
        place, end = place[place < end], end[place < end]
        if len(place) == 0:
            vectors = Jagged(offsets_from_counts(words[is_length]), words[~is_length].view(kind))
            return Jagged(offsets_from_counts(is_length)[entries], vectors)  # type: ignore[arg-type]
        is_length[place] = True
        place = place + 1 + words[place]
    raise ValueError(f"over the limit of {MAX_OBJECTS:,} relations in an event")
