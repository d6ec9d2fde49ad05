"""LCIO files: everything is read, now and then with salvage, or written to LCIO again."""

import random
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from support.lcio_cases import full_event, hits_event
from support.lcio_writer import RunHeader, lcio_bytes, record, records_of

import billfish as bf
from billfish.io.formats import open_reader, open_writer
from billfish.io.options import ReadOptions

SUFFIX = ".slcio"


def seeds() -> list[bytes]:
    events = [RunHeader(parameters={"BField": [3.5]}), full_event(), full_event()]
    files = [lcio_bytes(events, version, index=True) for version in ((1, 11), (2, 15), (2, 22))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "seed.slcio")
        path.write_bytes(files[-1])
        _copy(_read(path, salvage=False), path)
        return [*files, lcio_bytes([hits_event()]), path.with_stem("copy").read_bytes()]


def mutate(data: bytes, rng: random.Random, damage: Callable[[bytes], bytes]) -> bytes:
    """Mostly one record's content is damaged and then compressed, which gets it past zlib."""
    if rng.random() < 0.15:
        return damage(data)
    records = [(name, content) for _, name, content in records_of(data)]
    place = rng.choices(range(len(records)), [len(content) for _, content in records])[0]
    records[place] = records[place][0], damage(records[place][1])
    return b"".join(record(name, content, compress=True) for name, content in records)


def run(path: Path) -> None:
    choice = zlib.crc32(path.read_bytes()) % 8
    batch = _read(path, salvage=choice < 2)
    if choice % 4 == 0:
        _copy(batch, path)


def _read(path: Path, salvage: bool) -> bf.Batch:
    reader = open_reader(path, options=ReadOptions(salvage=salvage))
    batch = reader.read(range(len(reader)))
    for collection in batch.inputs.values():
        _use(collection)
    list(batch.parameters.values())
    with suppress(bf.BillfishError):
        _ = batch.file.magnetic_field
    return batch


def _copy(batch: bf.Batch, path: Path) -> None:
    for collection in batch.inputs.values():
        collection.extra_info["Mark"] = 1
    if "PandoraPFOs" in batch:
        batch["Jets"] = batch["PandoraPFOs"]
    writer = open_writer(path.with_stem("copy"), format="events", overwrite=True)
    try:
        writer.write(batch)
        writer.close({})
    finally:
        writer.discard()


def _use(collection: bf.Collection) -> None:
    for name in collection.stored_columns:
        collection[name]
    for link in collection.stored_links.values():
        for name in link.target.stored_columns:
            link.target[name]
    collection.verify()
    list(collection.extra_info)
