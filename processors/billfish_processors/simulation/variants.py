"""Cards that name a `base`, and only what differs from it."""

from typing import Any

from billfish.steering.nodes import Items, Section, Text, is_null

_LAYER_LISTS = ("barrels", "discs")


def changed(base: Any, changes: Any) -> Any:
    """Mappings change key by key, and all else is replaced. Each value keeps its file and line."""
    if not (isinstance(base, Section) and isinstance(changes, Section)):
        return changes
    merged = {key: value for key, value in base.items() if key not in changes}
    for key, value in changes.items():
        if key in _LAYER_LISTS and isinstance(value, Section):
            merged[key] = _changed_layers(base.items_of(key), value, key)
        else:
            merged[key] = changed(base.get(key), value)
    return Section(merged, changes.place)


def _changed_layers(base: Items, changes: Section, kind: str) -> Items:
    """Layers count from 1. Null removes one, and a number that the base lacks adds one there."""
    layers: dict[float, Any] = dict(enumerate(base, 1))
    for key, value in changes.items():
        number = _number(key, kind)
        if not is_null(value):
            layers[number] = changed(layers.get(number), value)
        elif layers.pop(number, None) is None:
            raise key.place.error(f"{kind}: the base has {len(base)}, so no {key} to remove.")
    return Items((layers[number] for number in sorted(layers)), changes.place)


def _number(key: Text, kind: str) -> float:
    if not key.replace(".", "", 1).isdecimal():
        raise key.place.error(
            f"{kind}: takes a whole list, or changes by each layer's number from 1, "
            f"as in {{1: {{radius: 25}}}}. {str(key)!r} is no such number."
        )
    return float(key)
