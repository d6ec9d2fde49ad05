"""podio's description of a file: each collection's number, name and type."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from billfish.io.edm4hep.dialect import Dialect
from billfish.io.edm4hep.trees import entries
from billfish.io.edm4hep.trees.branch import COUNTER, Branch, object_branch, vector_branch
from billfish.io.edm4hep.trees.structs import vector_of
from billfish.io.edm4hep.trees.tree import TreeWriter
from billfish.io.tables.baskets import entries_of
from billfish.io.tables.table import Table

#: What each member means, in the tuples of podio before 1.3 and in the struct since.
_FIELDS = {
    **dict.fromkeys(["_0", "collectionID"], "id"),
    **dict.fromkeys(["_1", "dataType"], "type"),
    **dict.fromkeys(["_2", "isSubset"], "is_subset"),
    **dict.fromkeys(["_3", "schemaVersion"], "schema_version"),
    "name": "name",
    "storageType": "storage_type",
}
_ID_TABLE, _TYPE_INFO = "idTable", "CollectionTypeInfo"
#: Before podio had frames, these described the events.
_LEGACY = {"CollectionIDs": _ID_TABLE, _TYPE_INFO: _TYPE_INFO}


@dataclass
class Listed:
    id: int
    name: str = ""
    #: Empty for a collection that has a number but is not in the file.
    type: str = ""
    is_subset: bool = False
    schema_version: int = 1
    storage_type: str = ""


def role_of(branch: str) -> tuple[str, str]:
    """The category that a branch describes and what it says of it, or else empty texts."""
    category, _, role = branch.rpartition("___")
    if branch in _LEGACY:
        return "events", _LEGACY[branch]
    return (category, role) if role in (_ID_TABLE, _TYPE_INFO) else ("", "")


def listed_in(branch: Branch, stored: Any) -> list[Listed]:
    """What uproot's branch of type information holds."""
    columns = {
        _field_of(child): entries.objects_in(child, entries_of(theirs, 0, 1).values.tobytes())
        for child, theirs in zip(branch.children, stored.branches, strict=True)
    }
    return _rows(columns)


def listed_in_rntuple(table: Table) -> list[Listed]:
    """Nothing before podio 1.3, when it said no more than the branches do."""
    branches = {field: f"events___{_TYPE_INFO}.{member}" for member, field in _FIELDS.items()}
    present = {field: name for field, name in branches.items() if name in table.branches}
    return _rows({field: table.plain(name, range(1))[0] for field, name in present.items()})


def _rows(columns: dict[str, list[Any]]) -> list[Listed]:
    columns["id"] = [number & 0xFFFFFFFF for number in columns.get("id", ())]
    rows = zip(*columns.values(), strict=True)
    return [Listed(**dict(zip(columns, row, strict=True))) for row in rows]


def new_branches(category: str, dialect: Dialect) -> list[Branch]:
    number = dialect.id_type
    table = dialect.declare(
        "podio::CollectionIDTable", f"vector<{number}> m_collectionIDs; vector<string> m_names"
    )
    row = dialect.declare(
        f"tuple<{number},string,bool,unsigned int>",
        f"unsigned int _3; bool _2; string _1; {number} _0",
    )
    return [
        object_branch(f"{category}___{_ID_TABLE}", table),
        vector_branch(f"{category}___{_TYPE_INFO}", row.name, dialect.structs),
    ]


def add_version(tree: TreeWriter, dialect: Dialect, version: tuple[int, int, int]) -> None:
    struct = dialect.declare("podio::version::Version", "unsigned short major minor patch")
    tree.branches.append(branch := object_branch("PodioBuildVersion", struct))
    for child, number in zip(branch.children, version, strict=True):
        tree.fill(child, entries.of_values("unsigned short", [number]))


def fill(tree: TreeWriter, branch: Branch, listed: Sequence[Listed]) -> None:
    """A branch that has a role."""
    tree.branches.append(branch)
    if branch.type == COUNTER:
        rows = [each for each in listed if each.type]
        tree.fill(branch, entries.of_objects(branch, rows))
        for child in branch.children:
            values = [getattr(row, _field_of(child)) for row in rows]
            tree.fill(child, entries.of_objects(child, values))
        return
    for child in branch.children:
        kind, field = ("string", "name") if "names" in child.name else ("unsigned int", "id")
        values = [getattr(each, field) for each in listed]
        tree.fill(child, entries.of_values(vector_of(kind), [values]))


def _field_of(member: Branch) -> str:
    return _FIELDS[member.name.rpartition(".")[2]]
