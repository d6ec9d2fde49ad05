"""The collections that an output has beside those that it copies from its inputs."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Part
from billfish.io.edm4hep.description import Listed
from billfish.io.edm4hep.dialect import Dialect
from billfish.io.edm4hep.filling import Filled, Filler, Group, user_data
from billfish.io.edm4hep.layout import FIELD, HEADER
from billfish.io.edm4hep.members import OWN_ALGORITHM
from billfish.io.edm4hep.metadata import hashed_id
from billfish.io.edm4hep.trees import entries
from billfish.io.edm4hep.trees.branch import Branch, vector_branch
from billfish.io.edm4hep.trees.tree import TreeWriter
from billfish.store.jagged import list_indices
from billfish.variables.tables import branch_name

#: podio's PIDHandler numbers an algorithm by the hash of its name.
_ALGORITHM_TYPE = int(np.array(hashed_id(OWN_ALGORITHM), np.uint32).view(np.int32))


class OwnCollections:
    """A collection is empty in the events of the batches that lack it."""

    def __init__(self, tree: TreeWriter, dialect: Dialect, carried: Mapping[str, Listed]) -> None:
        self.dialect, self.n_events = dialect, 0
        self.listed: dict[str, Listed] = {}
        #: For the frame of metadata, as `collection__name`.
        self.parameters: dict[str, list[Any]] = {}
        self.has_frame_parameters = dialect.has_frame_parameters
        self._tree, self._carried = tree, carried
        self._filler = Filler(dialect, self._id_of)
        self._ids: dict[str, int] = {}
        self._never_filled: dict[str, Part] = {}
        self._branches: dict[str, Branch] = {}

    def append(self, part: Part) -> None:
        groups: dict[str, Group] = {}
        for name, filled in self._collections(part):
            self._list(name, filled)
            groups |= filled.groups
        for name, group in groups.items():
            if name not in self._branches:
                self._branches[name] = vector_branch(name, group.element, self.dialect.structs)
                self._tree.branches.append(self._branches[name])
                self._fill(self._branches[name], _nothing(self.n_events))
        for name, branch in self._branches.items():
            if part["events"]:
                self._fill(branch, groups.get(name) or _nothing(part["events"]))
        self.n_events += part["events"]

    @property
    def names(self) -> set[str]:
        return {*self.listed, *map(_safe, self._never_filled)}

    def finish(self) -> None:
        """Add the collections that have had no object. Even a file without events has a header."""
        header: Part = {"leaves": {}, "extra_info": {}}
        empty = {n: each for n, each in self._never_filled.items() if _safe(n) not in self.listed}
        self.append({"events": 0, "header": header, "collections": empty, "changed": {}})

    def _collections(self, part: Part) -> Iterator[tuple[str, Filled]]:
        one_each = np.arange(part["events"] + 1)
        if HEADER not in self._carried or not self._carried[HEADER].type:
            header = _bare("EventHeader", one_each) | {"leaves": part["header"]["leaves"]}
            yield HEADER, self._filler.collection(HEADER, header)[0]
        yield from _numbers(HEADER, one_each, part["header"]["extra_info"])
        if part.get("field") is not None:
            yield FIELD, user_data(FIELD, one_each, np.full(part["events"], part["field"], "f4"))
        for given, each in part["collections"].items():
            # Only objects show whether a collection is a subset.
            if part["events"] and not each["offsets"][-1]:
                self._never_filled[given] = each
                continue
            filled, rest = self._filler.collection(name := _safe(given), each)
            yield name, filled
            yield from _numbers(name, each["offsets"], rest)
            yield from self._extra_info(False, name, each)
            for key, values in each.get("parameters", {}).items():
                self.parameters.setdefault(f"{name}__{key}", values)
        for name, each in part["changed"].items():
            if name not in self.names:
                yield from self._extra_info(True, name, each)

    def _extra_info(self, is_carried: bool, name: str, part: Part) -> Iterator[tuple[str, Filled]]:
        """A particle's is a ParticleID, where podio can name its parameters."""
        keys, offsets = part.get("extra_info"), part["offsets"]
        if not keys:
            return
        if part["kind"] != "ReconstructedParticle" or not self.has_frame_parameters:
            yield from _numbers(name, offsets, keys)
            return
        ids, size = f"{name}_PID_{OWN_ALGORITHM}", offsets[-1]
        self.parameters[f"{ids}__AlgoName"] = [OWN_ALGORITHM]
        self.parameters[f"{ids}__AlgoType"] = [_ALGORITHM_TYPE]
        names = self.parameters.setdefault(f"{ids}__ParameterNames", [])
        names += [key for key in keys if key not in names]
        values = np.column_stack([keys.get(key, np.full(size, np.nan)) for key in names])
        positions = np.arange(size) - offsets[list_indices(offsets)]
        link = {
            "targets": [[is_carried, name]],
            "place": np.zeros(size, int),
            "position": positions,
        }
        given = {
            "columns": {"algorithm": np.full(size, _ALGORITHM_TYPE)},
            "lists": {"parameters": [len(names) * np.arange(size + 1), values.reshape(-1)]},
            "links": {"particle": link},
        }
        yield ids, self._filler.collection(ids, _bare("ParticleID", offsets) | given)[0]

    def _id_of(self, is_carried: bool, name: str) -> int:
        if is_carried:
            return self._carried[name].id
        if (name := _safe(name)) not in self._ids:
            taken = {*self._ids.values(), *(each.id for each in self._carried.values())}
            self._ids[name] = self.dialect.new_id(name, taken)
        return self._ids[name]

    def _list(self, name: str, filled: Filled) -> None:
        storage = f"std::vector<{next(iter(filled.groups.values())).element}>"
        version = 1 if filled.type.startswith("podio::") else self.dialect.version
        new = Listed(
            self._id_of(False, name), name, filled.type, filled.is_subset, version, storage
        )
        if self.listed.setdefault(name, new) != new:
            raise BillfishError(
                f"an EDM4hep file has one type under each name, but {name} is a subset in only "
                f"some events, or both {self.listed[name].type} and {new.type}."
            )

    def _fill(self, branch: Branch, group: Group) -> None:
        for each in branch.walk():
            leaf = each.name.removeprefix(branch.name)[1:].partition("[")[0]
            self._tree.fill(each, entries.of_numbers(each, group.offsets, group.leaves.get(leaf)))


def _safe(name: str) -> str:
    """podio takes any name, but ROOT's tools do not."""
    return branch_name(name).lstrip("_")


def _bare(kind: str, offsets: np.ndarray) -> Part:
    return {"kind": kind, "offsets": offsets, "ends": None, "columns": {}, "lists": {}, "links": {}}


def _nothing(n_events: int) -> Group:
    return Group("", np.zeros(n_events + 1, np.int64), {})


def _numbers(
    owner: str, offsets: np.ndarray, columns: Mapping[str, np.ndarray]
) -> Iterator[tuple[str, Filled]]:
    for key, values in columns.items():
        name = f"{owner}_{branch_name(key)}"
        yield name, user_data(name, offsets, values)
