"""The TTrees and RNTuples of a ROOT file, as tables."""

# pyproject.toml pins uproot to the releases that were tried, as these files use more than its
# documented interface:
# - here and baskets.py: `header_bytes`, `source.chunk`, `Cursor`, `compression.decompress`
# - rntuple.py and edm4hep/source.py: an RNTuple's field, column and cluster records,
#   `page_link_list` and `read_cluster_range`
# - edm4hep/trees/tree.py: a directory's `_cascading` (free segments, `add_object`), the file's
#   `sink`, `RawStreamerInfo` and `compression.compress`
# - edm4hep/trees/branch.py: the member `@fBits`
# - root/container.py: the models' `known_versions`

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import uproot
from uproot.interpretation.jagged import AsJagged
from uproot.interpretation.numerical import AsDtype

from billfish.io.input_path import InputPath
from billfish.io.root import container
from billfish.io.tables.baskets import entries_of, is_free, without_headers
from billfish.io.tables.containers import entry_value
from billfish.io.tables.rntuple import RNTuple
from billfish.io.tables.table import Reopened, Table, check_size
from billfish.io.tables.values import Values, from_awkward
from billfish.store.jagged import Jagged

_TREES = ("TTree", "TNtuple", "TNtupleD")
_RNTUPLES = ("ROOT::RNTuple", "ROOT::Experimental::RNTuple")
_DIMENSIONS = re.compile(r"(\[\d+\])+$")


class RootFile:
    """Any program's ROOT file. `header` is empty unless billfish wrote it."""

    def __init__(self, path: InputPath, salvage: bool = False) -> None:
        self.path = path
        with container.opened(path, foreign=True) as (directory, self.header):
            self.classes: dict[str, str] = directory.classnames(cycle=False)
            is_cut = path.size < directory.file.fEND
        self.table_names = [n for n, kind in self.classes.items() if kind in _TREES + _RNTUPLES]
        self._tables: dict[str, Table] = {}
        self._directory: Any = None
        if is_cut:
            self._refuse_cut(salvage)

    def _refuse_cut(self, salvage: bool) -> None:
        """Some writers, such as uproot, put a tree's index ahead of its last baskets."""
        tables = [self.table(name) for name in self.table_names]
        main = max(tables, key=lambda table: table.n_rows, default=None)
        with container.opened(self.path, foreign=True):
            good, what = main.first_loss(self.path.size) if main else (0, "")
        if main is None or not good:
            raise container.index_lost(self.path)
        if not salvage:
            raise main.damaged(f"{what}: the file is truncated at byte {self.path.size}", good)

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
    """Its branches go by their names without a size such as [21], or else as `object/member`."""

    def __init__(self, path: InputPath, name: str, tree: Any) -> None:
        self.stored = tree
        self.leaves: dict[str, Any] = {}
        #: For `branch.leaf` of a list of leaves, such as x/F:y/F, that leaf.
        self._listed: dict[str, str] = {}
        pending = [("", each) for each in reversed(tree.branches)]
        while pending:
            parent, branch = pending.pop()
            pending += [(f"{branch.name}/", each) for each in reversed(branch.branches)]
            if not branch.branches:
                own = _DIMENSIONS.sub("", branch.name)
                self._add(own if "." in own else parent + own, branch)
        super().__init__(path, name, tree.num_entries, self.leaves)
        self._bounds: dict[str, np.ndarray] = {}
        self.holds_objects = all(b.classname == "TBranchElement" for b in self.leaves.values())

    def _add(self, name: str, branch: Any) -> None:
        leaves = [leaf.member("fName") for leaf in branch.member("fLeaves")]
        listed = {f"{name}.{leaf}": leaf for leaf in leaves} if len(leaves) > 1 else {}
        self._listed |= listed
        for each in listed or [name]:
            self.leaves.setdefault(each, branch)

    def _numbers(self, branch: str, data: Any, kind: Any) -> np.ndarray:
        values = np.frombuffer(data, kind.from_dtype).astype(kind.to_dtype.base)
        return values[self._listed[branch]] if branch in self._listed else values

    def bounds(self, branch: str) -> np.ndarray:
        if branch not in self._bounds:
            bounds = np.array(self.leaves[branch].entry_offsets, np.int64)
            if bounds[0] or (np.diff(bounds) < 0).any():
                raise ValueError("its baskets are out of order")
            self._bounds[branch] = bounds
        return self._bounds[branch]

    def bytes_of(self, branches: Iterable[str]) -> int:
        return sum(self.leaves[name].member("fTotBytes") for name in branches)

    def first_loss(self, byte: int) -> tuple[int, str]:
        losses = [(self.n_rows, 0, "what follows it")]
        for name, leaf in self.leaves.items():
            starts = leaf.member("fBasketSeek")
            for n in np.flatnonzero(starts + leaf.member("fBasketBytes") > byte)[:1]:
                basket = f"the basket of {name!r} at byte {starts[n]}"
                losses.append((self.bounds(name).item(n), starts[n], basket))
        return min(losses)[::2]

    def plain(self, branch: str, rows: range, type_name: str = "") -> list[Any]:
        leaf, bounds, found = self.leaves[branch], self.bounds(branch).tolist(), []
        if not type_name and _is_plain(leaf.interpretation):
            return super().plain(branch, rows)
        # uproot would build the objects of whole baskets, however few rows are wanted.
        for number, (start, stop) in enumerate(pairwise(bounds)):
            if mine := range(max(rows.start, start) - start, min(rows.stop, stop) - start):
                entries, kind = entries_of(leaf, number, stop - start), type_name or leaf.typename
                data, offsets = entries.values.tobytes(), entries.offsets.tolist()
                found += [entry_value(kind, data[offsets[n] : offsets[n + 1]]) for n in mine]
        return found

    def _unpack(self, branch: str, piece: int) -> Values:
        leaf, (start, stop) = self.leaves[branch], self.bounds(branch)[piece : piece + 2].tolist()
        if not _is_plain(kind := leaf.interpretation):
            if is_free(leaf, piece):
                check_size(leaf.basket_key(piece).data_uncompressed_bytes)
            return from_awkward(leaf.array(entry_start=start, entry_stop=stop, array_cache=None))
        # Straight from the basket, which spares two copies and the import of awkward.
        entries = entries_of(leaf, piece, stop - start)
        if isinstance(kind, AsDtype):
            return self._numbers(branch, entries.values, kind)
        entries = without_headers(entries, kind.header_bytes)
        offsets, left = np.divmod(entries.offsets, kind.content.itemsize)
        if left.any():
            raise ValueError("an entry ends within a number")
        return Jagged(offsets, self._numbers(branch, entries.values, kind.content))

    def _no_rows(self, branch: str) -> Values:
        leaf = self.leaves[branch]
        if not _is_plain(kind := leaf.interpretation):
            import awkward as ak

            return from_awkward(ak.Array(kind.awkward_form(leaf.file).length_zero_array()))
        if isinstance(kind, AsDtype):
            return self._numbers(branch, b"", kind)
        return Jagged(np.zeros(1, np.int64), self._numbers(branch, b"", kind.content))


def _is_plain(kind: Any) -> bool:
    return type(kind.content if isinstance(kind, AsJagged) else kind) is AsDtype
