import os
import random
import struct
import zlib

import numpy as np
import pytest
import uproot
from support.content import batches_of, content, write_events
from support.lcio_cases import full_event
from support.lcio_writer import (
    Col,
    Event,
    Obj,
    RunHeader,
    block,
    dst_event,
    lcio_bytes,
    record,
    write_lcio,
)

import billfish as bf
from billfish.io.formats import open_writer
from billfish.io.root import container


@pytest.fixture
def path(tmp_path):
    return tmp_path / "bad.slcio"


def refusal(path, data=None):
    if data is not None:
        path.write_bytes(data)
    with pytest.raises(bf.BillfishError) as error:
        read_all(path)
    assert str(error.value).startswith(str(path))
    return str(error.value)


def read_all(path):
    for batch in batches_of(path):
        for collection in batch.inputs.values():
            list(collection.extra_info)
            for name in collection.stored_columns:
                collection[name]
            list(collection.stored_links.values())
        list(batch.parameters.values())


def test_what_is_not_an_event_file(path, tmp_path):
    assert "no such file" in refusal(path)
    assert "directory" in refusal(tmp_path)
    assert "empty" in refusal(path, b"")
    assert "wrong format" in refusal(path, b"input: [events.slcio]\n")
    os.mkfifo(tmp_path / "pipe")
    assert "pipe" in refusal(tmp_path / "pipe")


def test_root_files_without_our_events(tmp_path):
    with uproot.recreate(tmp_path / "foreign.root") as file:
        file.mktree("ntuple", {"x": float})
    assert "holds flat tables (ntuple)" in refusal(tmp_path / "foreign.root")
    writer = open_writer(tmp_path / "tables.root", format="tables")
    writer.add_rows("jets", {"x": [1.0]})
    writer.close({})
    assert "flat tables (jets)" in refusal(tmp_path / "tables.root")


def test_a_newer_event_file_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(container, "VERSION", container.VERSION + 1)
        write_events(tmp_path / "new.root", [])
    assert "Upgrade" in refusal(tmp_path / "new.root")


def test_a_file_of_no_events_is_not_damaged(path):
    file = bf.open(write_lcio(path, [RunHeader()]))
    assert (list(file), file.runs, file.sample) == ([], {}, {})


def test_every_truncation_is_found_on_opening(path):
    whole = lcio_bytes([dst_event(), dst_event()])
    first = len(lcio_bytes([dst_event()]))
    for length in set(range(8, len(whole))) - {first}:
        path.write_bytes(whole[:length])
        with pytest.raises(
            bf.BillfishError, match=f"truncated at byte {length}.* {length // first} complete"
        ):
            bf.open(path)


def test_corrupt_data_are_reported_with_their_offset(path):
    data = bytearray(lcio_bytes([dst_event()] * 60))
    data[-12] ^= 1
    start = data.rindex(b"\xab\xad\xca\xfe") - 4
    assert f"byte {start}: its compressed data are corrupt" in refusal(path, data)


def test_records_out_of_order(path):
    event = lcio_bytes([Event()], compress=False)
    header = event[: -len(record("LCEvent", b""))]
    assert "no header" in refusal(path, record("LCEvent", b""))
    assert "not followed" in refusal(path, header + event)
    assert "record marker" in refusal(path, event + bytes(100))


def test_a_record_cannot_unpack_to_more_than_it_states_or_the_limit(path):
    header = lcio_bytes([Event()])[: -len(record("LCEvent", b"", True))]
    bomb = bytearray(record("LCEvent", bytes(4 << 20), True))
    for size, cause in ((1024, "corrupt"), (2**31, "cannot unpack")):
        struct.pack_into(">I", bomb, 16, size)
        assert cause in refusal(path, header + bomb)
    assert "limit of 16 MiB" in refusal(path, record("LCEventHeader", bytes(17 << 20), True))


@pytest.mark.parametrize(
    ("version", "count", "cause"),
    [
        ((2, 17), 2**31 - 1, "does not fit"),
        ((2, 17), -1, "does not fit"),
        ((2, 30), 1, "LCIO 2.30"),
        ((0, 7), 0, "LCIO 0.7"),
    ],
)
def test_a_block_that_does_not_fit_its_layout(path, version, count, cause):
    event = lcio_bytes([Event({"C": Col("Cluster", [])})], compress=False)
    header = event[: event.rindex(b"\xab\xad\xca\xfe") - 4]
    content = block("C", bytes(20) + struct.pack(">i", count), version)
    assert cause in refusal(path, header + record("LCEvent", content))


def test_a_name_that_changes_its_type_is_left_out(path, caplog):
    events = [Event({"C": Col(kind, [])}) for kind in ("Cluster", "Track")]
    assert not bf.open(write_lcio(path, events)).collections
    assert "C (several types)" in caplog.text


def test_particles_from_before_their_first_release_are_refused(path):
    assert "from 1.3" in refusal(path, lcio_bytes([dst_event([Obj()])], version=(1, 2)))


def test_a_file_that_changes_while_it_is_read(path):
    file = bf.open(write_lcio(path, [dst_event()]))
    write_lcio(path, [dst_event()] * 2)
    with pytest.raises(bf.BillfishError, match="changed"):
        file[0]


def damaged_copies(data, count):
    rng = random.Random(zlib.crc32(b"damage"))
    for _ in range(count):
        copy = bytearray(data)
        for _ in range(rng.choice([1, 1, 4])):
            copy[rng.randrange(len(data))] ^= rng.choice([1, 4, 0x80, 0xFF])
        yield copy


@pytest.mark.filterwarnings("error")
def test_flipped_bytes_without_a_checksum_never_crash(path):
    refused = 0
    for data in damaged_copies(lcio_bytes([RunHeader(), full_event()], compress=False), 300):
        path.write_bytes(data)
        try:
            read_all(path)
        except bf.BillfishError:
            refused += 1
    assert 30 < refused < 270


@pytest.mark.parametrize("suffix", ["slcio", "root"])
def test_flipped_bytes_under_a_checksum_never_change_the_content(path, suffix):
    good = write_lcio(path.with_stem("good"), [full_event(), full_event()])
    if suffix == "root":
        good = write_events(path.with_name("good.root"), batches_of(good))
    expected, refused = content(batches_of(good)), 0
    for data in damaged_copies(good.read_bytes(), 60):
        path.write_bytes(data)
        try:
            assert content(batches_of(path)) == expected
        except bf.BillfishError:
            refused += 1
    assert refused > 12


def test_a_truncated_event_file(path):
    good = write_events(path.with_name("good.root"), batches_of(write_lcio(path, [full_event()])))
    data = good.read_bytes()
    for length in np.geomspace(5, len(data) - 1, 20).astype(int):
        assert "truncated" in refusal(path, data[:length])
