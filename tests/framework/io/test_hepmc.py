import gzip

import numpy as np
import pyhepmc
import pytest
from numpy.testing import assert_allclose
from support.content import batches_of, content

import billfish as bf
from billfish.io.formats import provenance_of
from billfish.io.hepmc import text

HEAD = "HepMC::Version 3.02.06\nHepMC::Asciiv3-START_EVENT_LISTING\nW nominal\\|up\n"
FOOT = "HepMC::Asciiv3-END_EVENT_LISTING\n\n"
#: The kaon's daughters come before it. Its own vertex is not listed, and so is the event's.
EVENT = """E {number} 2 4 @ 0.1 0 0 0
U MEV CM
W {number}.5 7
A 0 GenCrossSection {number}.0e+00 1e-1 -1 -1
P 1 0 23 0 0 0 900 900 2
V -2 0 [4] @ 1.1 0 0 29.9792458
P 2 -2 211 300 200 0 386.6 139.57 1
P 3 -2 -211 300 -200 0 386.6 139.57 1
P 4 1 310 600 0 0 779.5 497.6 2
"""


def listing(n=5):
    return HEAD + "".join(EVENT.format(number=number) for number in range(1, n + 1)) + FOOT


def saved(folder, data):
    (folder / "events").write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder / "events"


def test_units_points_weights_and_order(tmp_path):
    file = bf.open(saved(tmp_path, listing()))
    assert file.sample == {"cross_section": 5000, "cross_section_error": 100}
    assert [(e.event, e.weight, e.extra_info["weight_up"]) for e in file][1] == (2, 2.5, 7)
    z, kaon, plus, minus = file[3]["GeneratorParticles"]
    assert [(p.pdg, p.charge) for p in (kaon, plus, minus)] == [(310, 0), (211, 1), (-211, -1)]
    assert (kaon.parents, kaon.daughters, plus.parents) == ([z], [plus, minus], [kaon])
    assert_allclose([kaon.vertex, kaon.endpoint, plus.vertex], [[1, 0, 0], [11, 0, 0], [11, 0, 0]])
    assert_allclose([kaon.px, plus.time], [0.6, 1])
    assert np.isnan(plus.endpoint).all()


@pytest.mark.parametrize(
    "change",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.rstrip(),
        gzip.compress,
        lambda data: gzip.compress(data[:500]) + gzip.compress(data[500:]),
        lambda data: data.replace(b"E 3 ", f"{FOOT}{HEAD}E 3 ".encode()),
    ],
)
def test_other_ways_to_save_it_give_the_same_events(tmp_path, change):
    wanted = content(batches_of(saved(tmp_path, listing())))
    assert content(batches_of(saved(tmp_path, change(listing().encode())), 2)) == wanted


def test_a_gzipped_file_can_be_read_in_any_order(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_READ_BYTES", 64)
    monkeypatch.setattr(text, "_BYTES_BETWEEN_PLACES", 5000)
    file = bf.open(saved(tmp_path, gzip.compress(listing(400).encode())))
    assert [file[entry].weight for entry in (399, 0, 250, 120)] == [400.5, 1.5, 251.5, 121.5]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[4]", "[5]", "a particle that it lacks"),
        ("P 2 -2", "P 2 -7", "a vertex that it lacks"),
        ("P 3 -2 -211 300", "P 3 -2 -211 3x0", "invalid value"),
        ("P 4 1 310 600 0 0 779.5 497.6 2\n", "", "another number of particles"),
        ("U MEV", "U TEV", "U has the wrong form"),
        ("P 3", "P 9", "not numbered in order"),
    ],
)
def test_damage_names_the_last_good_event(tmp_path, old, new, cause):
    third = EVENT.format(number=3)
    path = saved(tmp_path, listing().replace(third, third.replace(old, new)))
    with pytest.raises(bf.BillfishError, match=f"entry 2.*{cause}.*last good event is number 2"):
        list(bf.open(path))
    assert [event.event for event in bf.open(path, salvage=True)] == [1, 2]


def test_a_cut_file_is_refused_or_salvaged(tmp_path):
    data = listing(300).encode()
    for cut in (data[:-60], gzip.compress(data)[:-200]):
        with pytest.raises(bf.BillfishError, match="cut short.*last good event.*salvage"):
            bf.open(saved(tmp_path, cut))
        file = bf.open(saved(tmp_path, cut), salvage=True)
        assert 200 < len(file) < 300
        assert len(file[-1]["GeneratorParticles"]) == 4


def test_limits_and_other_formats(tmp_path, monkeypatch):
    for data, message in (
        ("\nHepMC::Version 2.06\nHepMC::IO_GenEvent-START_EVENT_LISTING\n", "HepMC2"),
        (gzip.compress(b"something else"), "wrong format"),
    ):
        with pytest.raises(bf.BillfishError, match=message):
            bf.open(saved(tmp_path, data))
    monkeypatch.setattr(text, "MAX_EVENT_BYTES", 1 << 20)
    with pytest.raises(bf.BillfishError, match="longer than the limit"):
        bf.open(saved(tmp_path, gzip.compress(listing(1)[:-40].encode() + bytes(1 << 25))))


def test_changed_bytes_give_a_message_or_valid_events(tmp_path):
    random, data = np.random.default_rng(2), np.frombuffer(listing(3).encode(), np.uint8)
    for _ in range(200):
        changed = data.copy()
        changed[random.integers(0, len(data), 2)] = random.choice(list(b"0123-, \nEPV@[e\0"), 2)
        try:
            for batch in bf.open(saved(tmp_path, changed.tobytes())).batches():
                batch["GeneratorParticles"].verify()
        except bf.BillfishError:
            continue
        parents = batch["GeneratorParticles"].link("parents")
        assert (parents.rows < parents.sources).all()


def test_the_makers_library_reads_the_same(shared):
    def mine(p):
        return p.pdg, p.generator_status, [p.px, p.py, p.pz, p.energy], p.vertex

    def other(p):
        return p.pid, p.status, list(p.momentum), list(p.production_vertex.position)[:3]

    def families(particles, plain):
        return sorted((plain(p), sorted(map(plain, p.parents))) for p in particles)

    path = shared / "data/hepmc/events.eeH.hepmc3.gz"
    with pyhepmc.open(path) as theirs:
        for ours, event in zip(bf.open(path)[:20], theirs, strict=False):
            assert families(ours["GeneratorParticles"], mine) == families(event.particles, other)


def test_simulation_keeps_weights_and_cross_section(tmp_path):
    bf.run("simulate-hepmc", saved(tmp_path, listing()), tmp_path / "out.root")
    file = bf.open(tmp_path / "out.root")
    assert [event.weight for event in file] == [1.5, 2.5, 3.5, 4.5, 5.5]
    assert sum(len(event["Tracks"]) for event in file) >= 8
    assert file.sample["cross_section"] == 5000
    assert "5000" in str(provenance_of(tmp_path / "out.root")["inputs"])
