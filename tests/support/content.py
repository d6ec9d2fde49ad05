"""The content of events as plain Python data, read through the per-event views alone."""

import math

from billfish.io.batches import plan_batches
from billfish.io.formats import open_reader, open_writer
from billfish.store.record import Derived, LinkToMany, LinkToOne


def batches_of(path, size=1000, entries=None):
    reader = open_reader(path)
    plan = plan_batches(reader, range(len(reader)) if entries is None else entries, size, 1 << 26)
    return (reader.read(piece) for piece in plan)


def write_events(path, batches, provenance=None, **options):
    writer = open_writer(path, format="events", **options)
    for batch in batches:
        writer.write(batch)
    writer.close(provenance or {})
    return path


def content(batches):
    """A dictionary for each event, equal for equal content however it was batched or stored."""
    return [_event(event) for batch in batches for event in batch.events()]


def _event(event):
    batch = event.batch
    parameters = {name: batch.parameters[name].row(event.index) for name in batch.parameters}
    return {
        "numbers": (event.experiment, event.run, event.event, event.weight),
        "aliases": batch.aliases,
        "extra_info": _plain(dict(event.extra_info)),
        "parameters": _plain({name: values for name, values in parameters.items() if values}),
        "collections": {
            name: [
                _whole(record) if record.collection.name == name else _reference(record)
                for record in event[name]
            ]
            for name in batch.names
            if name in event
        },
    }


def _whole(record):
    found = {"type": type(record).__name__, "extra_info": _plain(dict(record.extra_info))}
    for name, field in record.fields.items():
        if isinstance(field, LinkToMany):
            found[name] = list(map(_reference, getattr(record, name)))
            if record.collection.link(name).weights is not None:
                found[name] = list(zip(found[name], record.link_weights(name), strict=True))
        elif isinstance(field, LinkToOne):
            found[name] = _reference(getattr(record, name))
        elif not isinstance(field, Derived):
            found[name] = _plain(getattr(record, name))
    return found


def _reference(record):
    if record is None:
        return None
    owner = record.collection
    if not owner.name:
        return _whole(record)
    return owner.name, record.row - owner.offsets.item(owner.event_index[record.row])


def _plain(value):
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return "NaN" if isinstance(value, float) and math.isnan(value) else value
