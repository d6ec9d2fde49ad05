"""The TTrees and RNTuples of a ROOT file, as tables."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import uproot
from uproot.interpretation.jagged import AsJagged
from uproot.interpretation.numerical import AsDtype

from billfish.io.input_path import InputPath
from billfish.io.root import container
from billfish.io.tables.table import Reopened, Table, check_size
from billfish.io.tables.values import Values, from_awkward
from billfish.store.jagged import Jagged

_TREES = ("TTree", "TNtuple", "TNtupleD")
_RNTUPLES = ("ROOT::RNTuple", "ROOT::Experimental::RNTuple")
_DIMENSIONS = re.compile(r"(\[\d+\])+$")
_NUMPY = uproot.interpretation.library._regularize_library("np")


class RootFile:
    """Any program's ROOT file. `header` is empty unless billfish wrote it."""

    def __init__(self, path: InputPath) -> None:
        self.path = path
        with container.opened(path, foreign=True) as (directory, self.header):
            self.classes: dict[str, str] = directory.classnames(cycle=False)
        self.table_names = [n for n, kind in self.classes.items() if kind in _TREES + _RNTUPLES]
        self._tables: dict[str, Table] = {}
        self._directory: Any = None

    def stored(self, name: str) -> Any:
        """uproot's view of an object."""
        with container.opened(self.path, foreign=True):
            if self._directory is None:
                self._directory = uproot.ReadOnlyFile(
                    Reopened(self.path), object_cache=None, array_cache=None, use_threads=False
                ).root_directory
            return self._directory[name]

    def provenance(self) -> dict[str, Any]:
        if not self.header:
            return {}
        with container.opened(self.path) as (directory, _):
            return container.provenance_in(directory)

    def table(self, name: str) -> Table:
        if name not in self._tables:
            kind = Tree if self.classes[name] in _TREES else RNTuple
            with container.opened(self.path, foreign=True):
                self._tables[name] = kind(self.path, name, self.stored(name))
        return self._tables[name]


class Tree(Table):
    """Its branches go by their own names, without a fixed size such as [21]."""

    def __init__(self, path: InputPath, name: str, tree: Any) -> None:
        self.stored = tree
        self.leaves: dict[str, Any] = {}
        pending = list(reversed(tree.branches))
        while pending:
            branch = pending.pop()
            pending += reversed(branch.branches)
            if not branch.branches:
                self.leaves.setdefault(_DIMENSIONS.sub("", branch.name), branch)
        super().__init__(path, name, tree.num_entries, self.leaves)
        self._bounds: dict[str, np.ndarray] = {}
        self.holds_objects = all(b.classname == "TBranchElement" for b in self.leaves.values())

    def bounds(self, branch: str) -> np.ndarray:
        if branch not in self._bounds:
            bounds = np.array(self.leaves[branch].entry_offsets, np.int64)
            if bounds[0] or (np.diff(bounds) < 0).any():
                raise ValueError("its baskets are out of order")
            self._bounds[branch] = bounds
        return self._bounds[branch]

    def bytes_of(self, branches: Iterable[str]) -> int:
        return sum(self.leaves[name].member("fTotBytes") for name in branches)

    def plain(self, branch: str, rows: range) -> list[Any]:
        return plain_rows(self.leaves[branch], rows)

    def _unpack(self, branch: str, piece: int) -> Values:
        leaf = self.leaves[branch]
        if piece < leaf.member("fWriteBasket") and leaf.member("fBasketSeek")[piece]:
            check_size(leaf.basket_key(piece).data_uncompressed_bytes)
        if not _is_plain(kind := leaf.interpretation):
            start, stop = self.bounds(branch)[piece : piece + 2].tolist()
            return from_awkward(leaf.array(entry_start=start, entry_stop=stop, array_cache=None))
        # Straight from the basket, which spares two copies and the import of awkward.
        basket = leaf.basket(piece)
        found = kind.basket_array(
            basket.data, basket.byte_offsets, basket, leaf, leaf.context, 0, _NUMPY, {}
        )
        if isinstance(kind, AsDtype):
            return found.astype(kind.to_dtype.base)
        offsets = found.offsets.astype(np.int64)
        if offsets[0] or offsets[-1] != len(found.content) or (offsets[1:] < offsets[:-1]).any():
            raise ValueError("its lists overlap")
        return Jagged(offsets, found.content.astype(kind.content.to_dtype.base))

    def _no_rows(self, branch: str) -> Values:
        leaf = self.leaves[branch]
        if not _is_plain(kind := leaf.interpretation):
            import awkward as ak

            return from_awkward(ak.Array(kind.awkward_form(leaf.file).length_zero_array()))
        if isinstance(kind, AsDtype):
            return np.empty(0, kind.to_dtype)
        return Jagged(np.zeros(1, np.int64), np.empty(0, kind.content.to_dtype))


def plain_rows(branch: Any, rows: range) -> list[Any]:
    """Rows of uproot's branch or field, as Python lists."""
    if not rows:
        return []
    # Where numpy can do it, the import of awkward is spared.
    library = "np" if isinstance(branch, uproot.TBranch) else "ak"
    found = branch.array(
        entry_start=rows.start, entry_stop=rows.stop, library=library, array_cache=None
    )
    return _listed(found)


def _listed(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_listed(each) for each in value] if isinstance(value, list) else value


def _is_plain(kind: Any) -> bool:
    return type(kind.content if isinstance(kind, AsJagged) else kind) is AsDtype


class RNTuple(Table):
    """Its branches are the fields that hold no others, such as `Jets.momentum.x`."""

    def __init__(self, path: InputPath, name: str, ntuple: Any) -> None:
        self.stored = ntuple
        keys = ntuple.keys()
        parents = {key.rpartition(".")[0] for key in keys}
        leaves = dict.fromkeys(key for key in keys if key not in parents)
        super().__init__(path, name, ntuple.num_entries, leaves)
        self.holds_objects = any(field.checksum is not None for field in ntuple.field_records)
        starts = [cluster.num_first_entry for cluster in ntuple.cluster_summaries]
        self._bounds = np.array([*starts, self.n_rows], np.int64)

    def bounds(self, branch: str) -> np.ndarray:
        return self._bounds

    def bytes_of(self, branches: Iterable[str]) -> int:
        # The format records no unpacked sizes; physics data shrink to about half.
        return 2 * self.path.size * len(list(branches)) // max(len(self.branches), 1)

    def plain(self, branch: str, rows: range) -> list[Any]:
        return plain_rows(self.stored[branch], rows)

    def _unpack(self, branch: str, piece: int) -> Values:
        return self._array(branch, *self._bounds[piece : piece + 2].tolist())

    def _no_rows(self, branch: str) -> Values:
        return self._array(branch, 0, 0)

    def _array(self, branch: str, start: int, stop: int) -> Values:
        field = self.stored[branch]
        return from_awkward(field.array(entry_start=start, entry_stop=stop, array_cache=None))
