"""What the figure of a hand-built event shows."""

import math
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.drawn import COVARIANCE, event_of, in_space, lines, track_through, vertex_at, words

import billfish as bf
from billfish.display import draw_event

pytestmark = pytest.mark.filterwarnings("error")

IP, B, D, OTHER = (0.0, 0.0, 0.2), (1.0, 2.0, 0.5), (1.5, 3.5, 0.7), (-1.0, -4.0, 0.0)
NOWHERE = [math.nan] * 3


def hadron(pdg, start, end, **fields):
    return bf.MCParticle.new(pdg=pdg, vertex=list(start), endpoint=list(end), **fields)


def two_jets(**more):
    """A decay in each jet. The primary fit also lists the first track of the first decay."""
    starts = [(B, 1.0), (B, 1.3), (OTHER, -1.7), (OTHER, -2.0), (IP, 1.1), (IP, -1.0)]
    tracks = [track_through(point, phi, 1e-3, 0.2, (3, -2, 1)) for point, phi in starts]
    particles = [bf.Particle.new(tracks=[track]) for track in tracks]
    jets = [
        bf.Particle.new(px=px, py=py, pz=0.0, energy=45.0, daughters=[particles[i] for i in own])
        for px, py, own in ((20.0, 40.0, (0, 1, 4)), (-10.0, -40.0, (2, 3, 5)))
    ]
    collections = {
        "Tracks": tracks,
        "Particles": particles,
        "Jets": jets,
        "PrimaryVertex": [vertex_at(IP, is_primary=True, tracks=[tracks[0], tracks[4]])],
        "Vertices": [
            vertex_at(B, tracks=tracks[:2], jet=jets[0], mass=1.5),
            vertex_at(OTHER, tracks=tracks[2:4], jet=jets[1]),
        ],
        "MCParticles": [hadron(513, IP, IP), hadron(511, IP, B), hadron(-411, B, D)],
    }
    return event_of(**collections | more)


def in_view(figure, point):
    def holds(axes):
        across, up = (point["xyz".index(a.get_label_text()[0])] for a in (axes.xaxis, axes.yaxis))
        (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
        return left < across < right and bottom < up < top

    return all(map(holds, figure.axes))


def test_tracks_start_at_their_vertex_and_have_its_colour():
    figure = draw_event(two_jets())
    starts = [path[0] for path in in_space(figure, "track")]
    assert_allclose(starts, [B, B, OTHER, OTHER, IP, IP], atol=1e-9)
    for axes in figure.axes:
        tracks = [line.get_color() for line in lines(axes, "track")]
        _, first, second = (line.get_color() for line in lines(axes, "vertex"))
        assert tracks[:4] == [first, first, second, second]
        assert len(set(tracks)) == 4
    assert "vertex 1: jet 0, 2 tracks, 2.26 mm, 1.50 GeV" in words(figure)
    assert "1 track of no vertex" in words(figure)


@pytest.mark.parametrize("options", [{}, {"sigmas": 1}, {"sigmas": 2, "magnify": 7}, {"range": 50}])
def test_ellipses_lie_at_the_stated_number_of_sigmas(options):
    figure = draw_event(two_jets(), **options)
    sigmas, factor = re.search(r"secondary ellipses: (\d)σ, \D*(\d*)", words(figure)).groups()
    assert int(sigmas) == options.get("sigmas", 3)
    assert int(factor or 1) == options.get("magnify", int(factor or 1))
    xx, xy, yy, _, yz, zz = COVARIANCE
    blocks = [[xx, xy], [xy, yy]], [[zz, yz], [yz, yy]]
    turns = np.linspace(0, 6, 20)
    for axes, block, centre in zip(figure.axes, blocks, (B[:2], B[:0:-1]), strict=True):
        outline = (
            axes.patches[1].get_patch_transform().transform(np.c_[np.cos(turns), np.sin(turns)])
        )
        offsets = (outline - centre) / int(factor or 1)
        assert_allclose(np.sum(offsets @ np.linalg.inv(block) * offsets, axis=1), int(sigmas) ** 2)


def test_ellipses_are_magnified_only_until_they_can_be_seen():
    assert "secondary ellipses: 3σ, true size" in words(draw_event(two_jets(), jet=0, range=2.5))
    wide = draw_event(two_jets(), range=100)
    assert 1 < wide.axes[0].patches[1].height < 10


def test_one_poor_vertex_holds_the_magnification_down():
    poor = vertex_at(D, [1.0, 0, 1, 0, 0, 1])
    figure = draw_event(two_jets(Vertices=[vertex_at(B), vertex_at(OTHER), poor]), range=20)
    assert "secondary ellipses: 3σ, true size" in words(figure)


def test_the_view_frames_the_decays_at_one_scale_but_not_a_far_v0():
    v0 = (30.0, 40.0, 0.0)
    figure = draw_event(two_jets(Vertices=[vertex_at(OTHER), vertex_at(v0)]))
    assert [in_view(figure, point) for point in (IP, B, D, OTHER, v0)] == [True] * 4 + [False]
    widths = [np.ptp(limits) for a in figure.axes for limits in (a.get_xlim(), a.get_ylim())]
    assert_allclose(widths, 1.3 * 7.5)
    assert "vertex 2: 50.00 mm, out of view" in words(figure)


def test_range_is_taken_from_the_collision_point():
    axes = draw_event(two_jets(), range=2).axes[1]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("z [mm]", "y [mm]")
    assert_allclose([axes.get_xlim(), axes.get_ylim()], [(-1.8, 2.2), (-2, 2)])


def test_the_longitudinal_view_takes_x_for_decays_along_x():
    assert draw_event(event_of(V=[vertex_at((3, 0.1, 0))])).axes[1].get_ylabel() == "x [mm]"


def test_jet_axes_run_from_the_collision_point_along_the_momentum():
    for line, momentum in zip(
        lines(draw_event(two_jets()).axes[0], "jet"), [(20, 40), (-10, -40)], strict=True
    ):
        start, end = line.get_xydata()
        assert_allclose(start, IP[:2])
        assert math.atan2(*end[::-1]) == pytest.approx(math.atan2(*momentum[::-1]))


def test_one_jet_alone():
    figure = draw_event(two_jets(), jet=1)
    assert_allclose([path[0] for path in in_space(figure, "track")], [OTHER, OTHER, IP], atol=1e-9)
    assert_allclose(np.vstack(in_space(figure, "vertex")), [IP, OTHER])
    assert not in_space(figure, "flight")
    assert not in_view(figure, D)
    with pytest.raises(bf.BillfishError, match="no jet 2. Its jets are 0 to 1"):
        draw_event(two_jets(), jet=2)


def test_only_heavy_hadrons_that_fly_are_drawn():
    pion = hadron(211, D, NOWHERE)
    charm = hadron(421, B, NOWHERE, daughters=[pion])
    misplaced = hadron(423, OTHER, NOWHERE, daughters=[charm])
    truth = [hadron(5, IP, B), hadron(-521, IP, B), misplaced, charm, pion, hadron(310, IP, D)]
    figure = draw_event(event_of(MCParticles=[*truth, hadron(4122, IP, NOWHERE)]))
    assert_allclose(in_space(figure, "flight"), [(IP, B), (B, D)])
    assert [text.get_text() for text in figure.axes[0].texts] == ["$B^{-}$", "$D^{0}$"]


def test_compared_vertices_take_no_tracks_and_may_lack_errors():
    stored = [vertex_at(D, [1, 2, 1, 0, 0, 1]), vertex_at(B)]
    figure = draw_event(two_jets(Old=stored), compare="Old")
    assert_allclose(np.vstack(in_space(figure, "vertex")), [IP, B, OTHER, D, B])
    assert len(figure.axes[0].patches) == 4
    assert "stored Old: 2, 1 with no ellipse*" in words(figure)
    assert "* covariance not positive definite" in words(figure)


def test_a_track_of_low_weight_is_not_the_vertexs_own():
    tracks = event_of(Tracks=[track_through(B, 1.0, 1e-3), track_through(B, 1.2, 0.0)]).batch
    link = bf.Link(tracks["Tracks"], [0, 1], [0, 2], np.array([0.9, 0.1]))
    columns = {axis: np.array([value]) for axis, value in zip("xyz", B, strict=True)}
    tracks["Vertices"] = bf.Collection(bf.Vertex, [0, 1], columns, {"tracks": link})
    assert "vertex 1: 1 track," in words(draw_event(next(tracks.events())))


def test_objects_with_a_nan_are_left_out_and_counted():
    event = event_of(
        Tracks=[bf.Track.new(), track_through(IP, 0.0, 0.0)],
        Vertices=[vertex_at(NOWHERE, is_primary=True)],
        Jets=[bf.Particle.new(), bf.Particle.new(px=0.0, py=0.0, pz=5.0)],
    )
    figure = draw_event(event)
    assert "vertices left out for a NaN: 1; tracks left out for a NaN: 1" in words(figure)
    assert [len(lines(axes, "jet")) for axes in figure.axes] == [0, 1]


def test_an_empty_event_says_so_and_shows_itself_in_a_notebook():
    figure = draw_event(event_of())
    assert "no tracks; no truth" in words(figure)
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_names_are_not_taken_for_mathtext(tmp_path):
    name = r"$\nonsense{$"
    draw_event(event_of(**{name: [vertex_at(B)]}), tmp_path / "e.svg", compare=name)
    assert name in (tmp_path / "e.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vertices": "Vertice"}, "no Vertex collection 'Vertice'. Did you mean 'Vertices'"),
        ({"compare": "Tracks"}, "no Vertex collection 'Tracks'"),
        ({"jets": "jets"}, "no Particle collection 'jets'. Did you mean 'Jets'"),
        ({"range": 0}, "range must be between"),
        ({"sigmas": math.nan}, "sigmas must be between"),
        ({"entry": 3}, "give a file's name"),
        ({"steering": []}, "give a file's name"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(bf.BillfishError, match=message):
        draw_event(two_jets(), **options)
