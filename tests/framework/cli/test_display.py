"""`billfish display` on files: which event, which vertices, and where the picture goes."""

import math
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.drawn import in_space, track_through, words
from support.jobs import billfish, write_events, write_steering
from support.lcio_writer import Event, charged, dst_event, write_lcio
from typer.testing import CliRunner

import billfish as bf
from billfish.cli.main import app
from billfish.display import draw_event

DECAY = (3.0, 1.0, 0.5)


def pion(point, azimuth, tan_lambda):
    helix = track_through(point, azimuth, 2.99792458e-4 * 3.5 / 5, tan_lambda)
    return charged(5.0, helix.phi, tan_lambda, d0=helix.d0, z0=helix.z0)


@pytest.fixture(scope="module")
def dst(tmp_path_factory):
    """Its first event has one decay of three exact tracks; the others are empty."""
    pions = [pion((0, 0, 0), 2.6 + 0.2 * i, 0.3 * (-1) ** i) for i in range(6)]
    pions += [pion(DECAY, *heading) for heading in ((0.1, 0.0), (0.3, 0.4), (0.6, 0.1))]
    events = [
        dst_event(*zip(*pions, strict=True), run=1, number=7),
        dst_event(run=1, number=9),
        Event(run=2, number=9),
    ]
    path = tmp_path_factory.mktemp("display") / "é [1] $x_{$.slcio"
    write_lcio(path, events)
    return path


@pytest.fixture
def bare(tmp_path):
    """An event file without tracks or truth, whose runs hold the events 5, 6 and 7, 8."""
    return write_events(tmp_path / "in.root", 4, runs=[1, 1, 2, 2], first=5)


def test_a_raw_file_is_vertexed_and_tracks_leave_their_fitted_vertex(dst):
    figure = draw_event(dst, event=7)
    primary, decay = np.vstack(in_space(figure, "vertex"))
    assert_allclose([primary, decay], [(0, 0, 0), DECAY], atol=1e-4)
    starts = [path[0] for path in in_space(figure, "track")]
    assert_allclose(starts, [primary] * 6 + [decay] * 3, atol=1e-4)
    assert "no truth; vertices found by find-vertices" in words(figure)


@pytest.mark.parametrize("entry", [1, 2])
def test_empty_events(dst, entry):
    assert "no tracks" in words(draw_event(dst, entry=entry))


def test_stored_vertices_are_drawn_unless_a_steering_is_asked_for(dst, tmp_path):
    stored = tmp_path / "stored.root"
    bf.run("find-vertices", dst, stored, set={"format": "events", "Jets.njets": 3})
    figure = draw_event(stored)
    assert "stored PrimaryVertex, Vertices" in words(figure)
    assert len(in_space(figure, "jet")) == 3
    again = draw_event(stored, set={"Jets.njets": 2}, compare="Vertices")
    assert "found by find-vertices" in words(again)
    assert len(in_space(again, "jet")) == 2
    assert_allclose(np.vstack(in_space(again, "vertex"))[1:], [DECAY, DECAY], atol=1e-4)


def test_a_steering_sees_one_event_and_writes_nothing(bare, tmp_path):
    steering = write_steering(
        tmp_path, "output: out.root\nmax_events: 0\nprocessors: [{type: Filter, cut: event > 7}]"
    )
    assert "skipped" in words(draw_event(bare, event=7, steering=steering))
    assert "skipped" not in words(draw_event(bare, event=8, steering=steering))
    assert not (tmp_path / "out.root").exists()


@pytest.mark.parametrize(
    ("choice", "title"),
    [
        ({}, "run 1, event 5 (entry 0)"),
        ({"entry": 3}, "run 2, event 8 (entry 3)"),
        ({"event": 6}, "run 1, event 6 (entry 1)"),
        ({"run": 2}, "run 2, event 7 (entry 2)"),
        ({"run": 2, "event": 8}, "run 2, event 8 (entry 3)"),
    ],
)
def test_choosing_the_event(bare, choice, title):
    assert draw_event(bare, **choice).get_suptitle() == f"in.root: {title}"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"entry": 3}, "no entry 3. Its entries are 0 to 2"),
        ({"entry": -1}, "no entry -1"),
        ({"event": 10**30}, "no event has the number"),
        ({"event": 1}, "no event has the number 1. The numbers are 7, 9. .* give --entry"),
        ({"event": 7, "run": 2}, "no event has the number 7 in run 2"),
        ({"run": 3}, "no run 3. Its runs are 1, 2"),
        ({"event": 9}, r"2 events have the number 9. .*--entry \(1, 2\), or a run with --run"),
        ({"event": 7, "entry": 0}, "not by both"),
        ({"steering": "simulate-z"}, "Generator makes events"),
        ({"set": "Jets.njet=3"}, "Did you mean 'njets'"),
    ],
)
def test_a_wrong_choice_is_explained_and_leaves_no_file(dst, tmp_path, options, message):
    with pytest.raises(bf.BillfishError, match=message):
        draw_event(dst, tmp_path / "e.png", **options)
    assert not list(tmp_path.iterdir())


def test_files_without_events(bare, tmp_path):
    bf.run({"tables": {"events": {}}}, bare, tmp_path / "tables.root")
    result = billfish("display", "tables.root", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stderr.startswith("billfish: error: tables.root: this file holds flat tables")
    with pytest.raises(bf.BillfishError, match="holds no events"):
        draw_event(write_events(tmp_path / "none.root", 0))


@pytest.mark.parametrize(
    ("name", "start"), [("e.png", b"\x89PNG"), ("e.PDF", b"%PDF"), ("é e.svg", b"<?xml")]
)
def test_the_suffix_chooses_the_format(dst, tmp_path, name, start):
    arguments = ["display", str(dst), "--event", "9", "--run", "2", "-o", str(tmp_path / name)]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.stdout.endswith(": run 2, event 9 (entry 2)\n")
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert (tmp_path / name).read_bytes().startswith(start)


def test_no_file_is_replaced_unasked_and_an_input_never(bare, tmp_path):
    picture = shutil.copy(bare, tmp_path / "e.png")
    with pytest.raises(bf.BillfishError, match="exists. Give --overwrite"):
        draw_event(bare, picture)
    with pytest.raises(bf.BillfishError, match="also an input"):
        draw_event(picture, picture, overwrite=True)
    with pytest.raises(bf.BillfishError, match="must end in one of .png, .pdf, .svg"):
        draw_event(bare, bare, overwrite=True)
    assert picture.read_bytes() == bare.read_bytes()
    draw_event(bare, picture, overwrite=True)
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_the_old_dst_beside_its_own_vertices(shared):
    path = shared / "data/lcio/DST01-06_ppr004_bbcsdu.slcio"
    figure = draw_event(path, event=36, set={"Jets.njets": 6}, compare="ZVRESVertices_6Jets")
    assert "stored ZVRESVertices_6Jets: 3, 1 with no ellipse*" in words(figure)
    assert len(in_space(figure, "jet")) == 6


def test_lcfiplus_vertices_lie_on_their_tracks_and_on_the_true_decays(shared):
    figure = draw_event(shared / "data/lcio/test_DST.slcio", entry=3, vertices="BuildUpVertex")
    assert "stored PrimaryVertex, BuildUpVertex" in words(figure)
    for vertex, count in zip(np.vstack(in_space(figure, "vertex"))[1:], (4, 2), strict=True):
        assert sum(math.dist(path[0], vertex) < 0.1 for path in in_space(figure, "track")) == count
        assert min(math.dist(line[1], vertex) for line in in_space(figure, "flight")) < 0.03


def test_a_mini_dst_has_no_tracks_to_vertex(shared):
    figure = draw_event(shared / "data/lcio/test_miniDST.slcio", jets="Refined2Jets")
    assert "no tracks; stored PrimaryVertex" in words(figure)
    assert len(in_space(figure, "jet")) == 2
