"""Encoded collections, as the values of one dialect's branches."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from billfish.io.base import Part
from billfish.io.edm4hep import members
from billfish.io.edm4hep.dialect import OBJECT_ID, Dialect, Side
from billfish.io.edm4hep.layout import NUMBERS, RENAMED, SUBSET
from billfish.io.edm4hep.trees.branch import vector_branch

#: podio's position of a reference that leads nowhere.
_INVALID = -2


@dataclass
class Group:
    """A top-level branch: its items' type and offsets, and each leaf's values. "" is no leaf."""

    element: str
    offsets: np.ndarray
    leaves: dict[str, np.ndarray]


@dataclass
class Filled:
    """A collection's type as podio's metadata gives it, and its branches by name."""

    type: str
    groups: dict[str, Group]
    is_subset: bool = False


def user_data(name: str, offsets: np.ndarray, values: np.ndarray) -> Filled:
    element = {"f": "double" if values.itemsize == 8 else "float"}.get(values.dtype.kind, "int")
    kind = f"podio::UserDataCollection<{'int32_t' if element == 'int' else element}>"
    return Filled(kind, {name: Group(element, offsets, {"": values})})


class Filler:
    """`id_of` gives a collection's number from whether it is the input's, and its name."""

    def __init__(self, dialect: Dialect, id_of: Callable[[bool, str], int]) -> None:
        self._dialect, self._id_of = dialect, id_of

    def collection(self, name: str, part: Part) -> tuple[Filled, dict[str, np.ndarray]]:
        """Also the columns that this dialect has no member for."""
        kind, offsets = part["kind"], part["offsets"]
        if kind == NUMBERS:
            return user_data(name, offsets, part["values"]), {}
        if kind == SUBSET:
            group = Group(OBJECT_ID, part["members"]["offsets"], self._references(part["members"]))
            groups = {self._dialect.subset_branch(name): group}
            return Filled(f"edm4hep::{part['of']}Collection", groups, True), {}
        ends = part["ends"] and (part["ends"][0], part["ends"][1])
        struct, type_name = self._dialect.data_struct(kind, ends)
        leaves, rest = self._leaves(kind, struct.name, part["columns"])
        groups = {name: Group(struct.name, offsets, leaves | part.get("leaves", {}))}
        for side in self._dialect.sides(name, kind, struct, ends):
            spans, items = self._side(side, part)
            if side.is_list:
                first = np.repeat(spans[offsets[:-1]], np.diff(offsets))
                groups[name].leaves[f"{side.member}_begin"] = spans[:-1] - first
                groups[name].leaves[f"{side.member}_end"] = spans[1:] - first
            groups[side.name] = Group(side.element, spans[offsets], items)
        return Filled(type_name, groups), rest

    def _leaves(
        self, kind: str, struct: str, columns: Mapping[str, np.ndarray]
    ) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        children = vector_branch("", struct, self._dialect.structs).children
        have = {child.name[1:].partition("[")[0] for child in children}
        leaves: dict[str, np.ndarray] = {}
        rest, known = {}, members.COLUMNS.get(kind, {})
        for name, values in columns.items():
            member = known.get(name, members.Member(()))
            if name == "is_primary":
                bits = np.where(values, members.PRIMARY_BIT, members.SECONDARY_BIT)
                leaves |= {"primary": values, "type": bits}
            elif member.parts:
                # EDM4hep's mark for an unknown point is the origin.
                known_values = np.nan_to_num(values).T
                leaves |= {
                    f"{member.names[0]}.{p}": known_values[i] for i, p in enumerate(member.parts)
                }
            elif leaf := next((each for each in member.names if each in have), None):
                leaves[leaf] = values
                if (kind, name) == ("Vertex", "ndf"):
                    leaves[leaf], rest[name] = np.nan_to_num(values).round(), values
            elif values.ndim == 1 and not np.isnan(values).all():
                rest[name] = values
        return leaves, rest

    def _side(self, side: Side, part: Part) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The offsets of each object's items, and their leaves."""
        size, member = part["offsets"][-1], RENAMED.get(side.member, side.member)
        if member == "trackStates":
            offsets, columns = part["states"]
            return offsets, self._leaves("TrackState", side.element, columns)[0]
        if member in part["lists"]:
            return part["lists"][member][0], {"": part["lists"][member][1]}
        link = part["links"].get(member)
        if side.is_list:
            return (
                (link["offsets"], self._references(link)) if link else (np.zeros(size + 1, int), {})
            )
        nowhere = {"targets": [], "place": np.full(size, -1), "position": _INVALID}
        return np.arange(size + 1), self._references(link or nowhere)

    def _references(self, link: Mapping[str, Any]) -> dict[str, np.ndarray]:
        none = _INVALID if self._dialect.is_numbered else 0
        ids = np.array([*(self._id_of(*target) for target in link["targets"]), none])
        positions = np.where(link["place"] >= 0, link["position"], _INVALID)
        return {"index": positions, "collectionID": ids[link["place"]]}
