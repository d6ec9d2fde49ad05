import struct

import pytest
from support.lcio_writer import Col, Event, Obj, RunHeader, lcio_bytes, record, records_of

import billfish as bf
from billfish.io.formats import open_reader
from billfish.io.options import ReadOptions

EVENTS = [Event({"C": Col("Cluster", [Obj(energy=n)])}, run=7, number=100 + n) for n in range(40)]
WHOLE = lcio_bytes([RunHeader(7), *EVENTS], index=True)
#: The header and the event of entry 25.
HEADER, EVENT = records_of(WHOLE)[51:53]


def replaced(old, new):
    return WHOLE[: old[0]] + new + WHOLE[old[0] + len(record(*old[1:], compress=True)) :]


def flipped(at):
    return WHOLE[:at] + bytes([WHOLE[at] ^ 1]) + WHOLE[at + 1 :]


def with_size(size):
    huge = bytearray(record("LCEvent", bytes(2 << 20)))
    struct.pack_into(">I", huge, 8, 1)
    struct.pack_into(">I", huge, 16, size)
    return replaced(EVENT, huge)


DAMAGED = {
    "cut": (WHOLE[: EVENT[0] + 40], f"LCEvent record at byte {EVENT[0]}: the file is truncated"),
    "cut after a header": (WHOLE[: EVENT[0]], f"LCEventHeader record at byte {HEADER[0]}"),
    "marker": (flipped(HEADER[0] + 5), f"record at byte {HEADER[0]}: it does not begin"),
    "header": (flipped(HEADER[0] + 60), f"LCEventHeader record at byte {HEADER[0]}: its compr"),
    "event": (flipped(EVENT[0] + 50), f"LCEvent record at byte {EVENT[0]}: its compressed"),
    "count": (
        replaced(EVENT, record("LCEvent", EVENT[2][:40] + b"\x7f" + EVENT[2][41:], True)),
        f"LCEvent record at byte {EVENT[0]}: 'C' does not fit",
    ),
    "size": (with_size(2**30 + 4), "above the limit of 1024 MiB"),
}


def energies(path, salvage):
    reader = open_reader(path, options=ReadOptions(salvage=salvage))
    return reader.read(range(len(reader)))["C"]["energy"].tolist()


@pytest.mark.parametrize("case", DAMAGED)
def test_damage_is_named_and_what_precedes_it_salvaged(tmp_path, caplog, case):
    path, (data, cause) = tmp_path / "bad.slcio", DAMAGED[case]
    path.write_bytes(data)
    with pytest.raises(bf.BillfishError, match="Give --salvage") as error:
        energies(path, salvage=False)
    assert energies(path, salvage=True) == list(range(25))
    for message in (str(error.value), caplog.text):
        assert cause in message
        assert "25 complete events; the last good one is run 7, event 124" in message
    assert len(caplog.records) == 1


def test_the_first_of_several_faults_ends_the_file(tmp_path):
    path = tmp_path / "bad.slcio"
    path.write_bytes(flipped(records_of(WHOLE)[8][0] + 50)[: EVENT[0] + 40])
    assert energies(path, salvage=True) == [0, 1, 2]


def test_a_sound_file_loses_nothing(tmp_path, caplog):
    (tmp_path / "good.slcio").write_bytes(WHOLE)
    assert energies(tmp_path / "good.slcio", salvage=True) == list(range(40))
    assert not caplog.records
