"""What podio stores beside the events: collections' numbers, and parameters."""

from collections.abc import Iterator
from typing import Any

from billfish.io.tables.root_tables import RootFile
from billfish.io.tables.table import Table

#: The tree that describes the others, and its name before podio had frames.
DESCRIPTION, LEGACY_DESCRIPTION = "podio_metadata", "metadata"
#: The frame that holds collections' parameters, each as `collection__name`.
FRAME = "metadata"
#: Before podio had frames, this tree had an entry for each event.
EVENT_FRAMES = "evt_metadata"
PARAMETER_TYPES = ("Int", "Float", "Double", "String")

#: Each version's branches for the numbers and the names of collections.
_ID_TABLES = (
    ("events___CollectionTypeInfo.collectionID", "events___CollectionTypeInfo.name"),
    ("events___idTable/m_collectionIDs", "events___idTable/m_names"),
    ("events___idTable", "events_collectionNames"),
    ("CollectionIDs/m_collectionIDs", "CollectionIDs/m_names"),
)
_TYPE_NAMES = {
    "events___CollectionTypeInfo.name": "std::string[]",
    "m_collectionIDs": "std::vector<uint32_t>",
    "m_names": "std::vector<std::string>",
}
_MASK = 0xFFFFFFFF


def description_tree(file: RootFile) -> str | None:
    if DESCRIPTION in file.table_names:
        return DESCRIPTION
    legacy = LEGACY_DESCRIPTION in file.table_names
    return LEGACY_DESCRIPTION if legacy and "CollectionIDs" in file.stored(FRAME) else None


def stored_ids(file: RootFile) -> dict[int, str]:
    """Each collection's name by its number; empty where the file has lost them."""
    if (name := description_tree(file)) is None:
        return {}
    table = file.table(name)
    with table.explained("the table of collections"):
        for branches in _ID_TABLES:
            if table.n_rows and all(branch in table.branches for branch in branches):
                numbers, names = (
                    table.plain(each, range(1), _TYPE_NAMES.get(each.rpartition("/")[2], ""))[0]
                    for each in branches
                )
                return {n & _MASK: name for n, name in zip(numbers, names, strict=True)}
    return {}


def hashed_id(name: str) -> int:
    """The number that podio gives a collection from version 0.17 on: its name's MurmurHash3."""
    data, state = name.encode(), 0
    for start in range(0, len(data), 4):
        word = int.from_bytes(data[start : start + 4], "little")
        state ^= _rotated(word * 0xCC9E2D51, 15) * 0x1B873593 & _MASK
        if start + 4 <= len(data):
            state = (_rotated(state, 13) * 5 + 0xE6546B64) & _MASK
    state ^= len(data)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        state = (state ^ state >> shift) * factor & _MASK
    return state


def _rotated(word: int, bits: int) -> int:
    word &= _MASK
    return (word << bits | word >> 32 - bits) & _MASK


def frame_parameters(table: Table, rows: range) -> list[dict[str, list[Any]]]:
    """The parameters of each of these frames."""
    found: list[dict[str, list[Any]]] = [{} for _ in rows]
    for keys_branch, values_branch in _parameter_branches(table):
        with table.explained(f"the branch {keys_branch!r}", rows.start):
            if any(keys := table.plain(keys_branch, rows)):
                for frame, *pairs in zip(
                    found, keys, table.plain(values_branch, rows), strict=True
                ):
                    for key, values in zip(*pairs, strict=True):
                        frame[key] = frame.get(key, []) + values
    return found


def collection_parameters(file: RootFile) -> dict[str, dict[str, list[Any]]]:
    found: dict[str, dict[str, list[Any]]] = {}
    if FRAME in file.table_names and (table := file.table(FRAME)).n_rows:
        for key, values in frame_parameters(table, range(1))[0].items():
            collection, _, name = key.rpartition("__")
            found.setdefault(collection, {})[name] = values
    return found


def _parameter_branches(table: Table) -> Iterator[tuple[str, str]]:
    for kind in PARAMETER_TYPES:
        old = f"_{kind.lower()}Map"
        for pair in ((f"GP{kind}Keys", f"GP{kind}Values"), (f"{old}.first", f"{old}.second")):
            if pair[0] in table.branches and pair[1] in table.branches:
                yield pair
