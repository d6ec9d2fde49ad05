"""The event and run headers of a batch."""

from contextlib import suppress
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.lcio import conventions, layouts, own_forms
from billfish.io.lcio.encoding import words
from billfish.io.lcio.encoding.carried import Carried
from billfish.io.lcio.encoding.events import EventBlocks
from billfish.io.lcio.encoding.packing import Packer, Values, stored_values
from billfish.io.lcio.encoding.parameter_sets import in_every_event, owned_by, parameter_values
from billfish.store.batch import Batch
from billfish.store.jagged import Jagged, offsets_from_counts

#: Where it goes among the batch's events, its place among the input's, its run, and its content.
RunHeader = tuple[int, int, int, bytes]


def event_headers(
    batch: Batch, carried: Carried | None, blocks: EventBlocks, version: int
) -> Jagged:
    numbers, detector, _, *sections = layouts.EVENT_HEADER.steps
    parameters = {}
    for key in sorted(batch.extra_info):
        column, present = batch.extra_info.masked(key)
        parameters[key] = Jagged(offsets_from_counts(present), column[present])
    if carried:
        if (batch.weight != carried.index.weight[batch.entry]).any():
            parameters |= _weights(batch)
        values = stored_values(carried.headers, [numbers, detector])
        values |= parameter_values(parameters, len(batch), carried.headers)
    else:
        values = _own_header(batch)
        stored = _stated(batch) | owned_by("", batch.parameters) | _weights(batch)
        values |= parameter_values(stored | parameters, len(batch))
    packer = Packer(values, version)
    content = [
        *packer.parts([numbers, detector], len(batch)),
        *(words.of_integers(blocks.counts), blocks.listed),
        *packer.parts(sections, len(batch)),
    ]
    return words.blocks("EventHeader", version, content)


def carried_run_headers(carried: Carried, entries: np.ndarray) -> list[RunHeader]:
    """The input's that stand before each event with no other event between, and after its last."""
    records = carried.index.records
    following = np.searchsorted(records.headers["start"], records.runs["start"])
    latest, events = np.unique(carried.index.run_header[entries], return_index=True)
    groups = dict(zip(following[latest[latest >= 0]].tolist(), events[latest >= 0], strict=True))
    if entries[-1] == len(carried.index) - 1:
        groups[len(carried.index)] = len(entries)
    chosen = np.flatnonzero(np.isin(following, list(groups)))
    runs, contents = carried.index.runs(chosen).values("run"), records.unpack(records.runs[chosen])
    return [
        (int(groups[following[place]]), int(place), int(run), bytes(content))
        for place, run, content in zip(chosen, runs, contents, strict=True)
    ]


def own_run_header(batch: Batch, version: int) -> RunHeader:
    """With what the batch's first event knows of one, if it once came from LCIO."""
    stored = {key: each.row(0) for key, each in owned_by("run header", batch.parameters).items()}
    subdetectors = stored.pop("subdetectors", [])
    values: Values = {
        "run": np.array([batch.run]),
        "detector": stored.pop("detector", None) or ["unknown"],
        "description": stored.pop("description", None) or [""],
        "subdetectors": np.array([0, len(subdetectors)]),
        "subdetector": subdetectors,
    }
    values |= parameter_values(in_every_event(stored, 1), 1)
    content = Packer(values, version).parts(layouts.RUN_HEADER.steps, 1)
    block = words.blocks("RunHeader", version, content).values
    return 0, batch.run, batch.run, block.astype(">i4").tobytes()


def _own_header(batch: Batch) -> Values:
    for name, numbers in (("run", np.array([batch.run])), ("event", batch.event)):
        if len(wrong := numbers[numbers != numbers.astype(np.int32)]):
            raise BillfishError(
                f"{batch.file.name}: the {name} number {wrong[0]} does not fit LCIO's 32 bits. "
                "Write these events to a .root file."
            )
    values: Values = {"run": np.array([batch.run]), "event": batch.event}
    stored = owned_by("event header", batch.parameters)
    for field, key in (("time_stamp", "time"), ("detector", "detector")):
        if key in stored and (np.diff(stored[key].offsets) == 1).all():
            values[field] = stored[key].values
    return values


def _stated(batch: Batch) -> dict[str, Jagged]:
    """What other formats know of a whole file, and LCIO only as parameters of each event."""
    stated: dict[str, list[Any]] = conventions.sample_parameters(batch.file.sample)
    with suppress(BillfishError):
        stated[own_forms.MAGNETIC_FIELD] = [float(batch.file.magnetic_field)]
    if batch.experiment:
        stated[own_forms.EXPERIMENT] = [batch.experiment]
    return in_every_event(stated, len(batch))


def _weights(batch: Batch) -> dict[str, Jagged]:
    # LCIO reads a weight of 0 as 1, so the smallest normal float stands in.
    weights = np.where(batch.weight == 0, np.finfo(np.float32).tiny, batch.weight)
    return {"_weight": Jagged(offsets_from_counts(weights != 1), weights[weights != 1])}
