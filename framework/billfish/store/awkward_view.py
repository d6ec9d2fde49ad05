"""A collection as an awkward array that shares its memory."""

from collections.abc import Sequence

import awkward as ak

from billfish.store.collection import Collection
from billfish.store.jagged import Jagged


def awkward_view(collection: Collection, names: Sequence[str]) -> ak.Array:
    """A list of records for each event. Missing ExtraInfo is NaN."""
    fields = list(dict.fromkeys(names))
    contents = [_content(collection, name) for name in fields]
    records = ak.contents.RecordArray(contents, fields, length=len(collection))
    return ak.Array(ak.contents.ListOffsetArray(ak.index.Index64(collection.offsets), records))


def _content(collection: Collection, name: str) -> ak.contents.Content:
    may_be_key = name in collection.extra_info or not len(collection)
    is_key = may_be_key and name not in collection.type.fields
    data = collection.extra_info[name] if is_key else collection[name]
    if isinstance(data, Jagged):
        values = ak.contents.NumpyArray(data.values)
        return ak.contents.ListOffsetArray(ak.index.Index64(data.offsets), values)
    return ak.contents.NumpyArray(data)
