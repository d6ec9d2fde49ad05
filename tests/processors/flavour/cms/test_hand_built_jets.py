"""The CMS taggers on jets whose tracks and vertices are placed by hand."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support.toy_decays import ERRORS, PION, toy_batch

import billfish as bf
from billfish import testing
from billfish.mva.weightfile import Weightfile
from billfish.store.jagged import offsets_from_counts
from billfish_processors.flavour.cms.calibration import Calibration, CategoryLimits
from billfish_processors.flavour.cms.contents import jet_contents
from billfish_processors.flavour.cms.taggers import CmsUntrainedTaggers
from billfish_processors.flavour.cms.truth import TrueConeFlavour

POINT_LIKE = [1e-14, 0, 1e-14, 0, 0, 1e-14]
#: Every category's significance is even between 0 and 10.
EVEN = Calibration(CategoryLimits(), np.tile(10 * (1 - np.linspace(1, 0.005, 200)), (9, 1)))


def track(significance, angle=0.1, pt=10.0):
    """In the plane z = 0, from the point of the x axis that gives it this significance."""
    start = significance * ERRORS[0] / abs(math.sin(angle))
    return np.array([start, 0, 0]), pt * np.array([math.cos(angle), math.sin(angle), 0]), 1


def jets_along_x(events, vertices=(), pdg=None):
    """One jet an event. A vertex is (event, position, mass, rows of tracks), with 0.1 mm errors."""
    toy, one_each, size = toy_batch(events, field=0.01), np.arange(len(events) + 1), len(events)
    tracks, old = toy["Tracks"], toy["Particles"]
    columns = {**old.stored_columns, "pdg": np.array(pdg or [211] * len(old))}
    particles = bf.Collection(bf.Particle, old.offsets, columns, old.stored_links)
    columns = {"px": np.full(size, 50.0), "py": np.zeros(size), "pz": np.zeros(size)}
    daughters = {"daughters": bf.Link(particles, np.arange(len(old)), old.offsets)}
    jets = bf.Collection(bf.Particle, one_each, columns | {"energy": columns["px"]}, daughters)
    columns = dict.fromkeys("xyz", np.zeros(size)) | {"covariance": np.tile(POINT_LIKE, (size, 1))}
    primaries = bf.Collection(bf.Vertex, one_each, columns)
    event, points, masses, members = ([vertex[i] for vertex in vertices] for i in range(4))
    columns = dict(zip("xyz", np.reshape(points, (-1, 3)).T, strict=True))
    columns["covariance"] = np.tile([0.01, 0, 0.01, 0, 0, 0.01], (len(event), 1))
    links = {
        "jet": bf.Link(jets, event),
        "tracks": bf.Link(tracks, sum(members, []), offsets_from_counts([*map(len, members)])),
    }
    found = bf.Collection(
        bf.Vertex, np.searchsorted(event, one_each), columns | {"mass": np.array(masses)}, links
    )
    collections = {"Jets": jets, "VertexTracks": tracks, "PrimaryVertex": primaries}
    return bf.Batch(range(size), collections | {"CandidateVertices": found}, file=toy.file)


def contents(*arguments, **keywords):
    return jet_contents(jets_along_x(*arguments, **keywords), CmsUntrainedTaggers(), Counter())


def joint(probabilities):
    product = math.prod(probabilities)
    terms = ((-math.log(product)) ** k / math.factorial(k) for k in range(len(probabilities)))
    return product * sum(terms)


def test_track_counting_takes_the_second_and_third_track_from_either_end():
    tags = contents([[track(s) for s in (2, -4, 9, -1, 5, -7)], [track(3), track(8)], []]).tags
    assert tags["TrackCountingHighEff"] == pytest.approx([5, 3, -100], rel=1e-4)
    assert tags["TrackCountingHighPur"] == pytest.approx([2, -100, -100], rel=1e-4)
    assert tags["NegativeTrackCountingHighEff"] == pytest.approx([4, -8, -100], rel=1e-4)
    assert tags["NegativeTrackCountingHighPur"] == pytest.approx([1, -100, -100], rel=1e-4)


@pytest.mark.parametrize(
    ("second", "counts"),
    [
        (track(6, pt=1.1), True),
        (track(6, pt=0.9), False),
        (track(6, angle=0.49), True),
        (track(6, angle=0.51), False),
        (track(80, angle=0.01), True),  # from 48 mm
        (track(87, angle=0.01), False),  # from 52 mm
        ((np.array([1, 0, 0.69]), *track(1)[1:]), True),
        ((np.array([1, 0, 0.71]), *track(1)[1:]), False),
    ],
)
def test_each_track_cut_acts_at_its_published_value(second, counts):
    assert (contents([[track(3), second]]).tags["TrackCountingHighEff"][0] > 0) == counts


def test_jet_probabilities_follow_their_closed_forms():
    wide = track(9, angle=0.35)
    jets = [[*(track(s) for s in (1, 8, -3, 5, 40, 2, -6)), wide], [track(-2)], []]
    tags = contents(jets).probability_tags(EVEN)
    positive, negative = [0.005, 0.2, 0.5, 0.8, 0.9], [0.7, 0.4]
    expected = {
        "JetProbability": [-math.log10(joint(positive)), 0, 0],
        "NegativeJetProbability": [-math.log10(joint(negative)), -math.log10(0.8), 0],
        "JetBProbability": [
            -math.log(joint(positive + negative) * joint(positive[:4])),
            -math.log(0.8),
            0,
        ],
        "NegativeJetBProbability": [-2 * math.log(joint(negative)), -2 * math.log(0.8), 0],
    }
    for name, values in expected.items():
        assert 4 * tags[name] == pytest.approx(values, rel=1e-3), name


def test_jet_probability_is_floored():
    tags = contents([[track(30)] * 20]).probability_tags(EVEN)
    assert tags["JetProbability"] == pytest.approx(30 / math.log(10) / 4)


def test_each_category_is_calibrated_by_its_own_tracks_and_a_thin_one_by_all():
    sizes = abs(np.random.default_rng(1).normal(size=40_010))
    category = np.repeat([3, 4, 1], [20_000, 20_000, 10])
    fitted = Calibration.fit(CategoryLimits(), category, sizes * np.where(category == 3, 2, 1))
    stored = Weightfile.load(Weightfile(tables=fitted.tables()).to_bytes())
    tracks = contents([[track(1.5, pt=4)], [track(1.5, pt=12)], [track(1.5)]]).core_tracks.table
    tracks["pixel_hits"][2] = 2
    soft, hard = 2 * stats.norm.sf([0.75, 1.5])
    chances = Calibration.from_weightfile(stored).probabilities(tracks)
    assert chances == pytest.approx([soft, hard, (soft + hard) / 2], abs=0.01)


def test_a_calibration_needs_tracks_and_a_payload_of_its_own_shape():
    with pytest.raises(bf.BillfishError, match="the sample has 5"):
        Calibration.fit(CategoryLimits(), np.zeros(5), np.ones(5))
    with pytest.raises(bf.BillfishError, match="no calibration of jet probability"):
        Calibration.from_weightfile(Weightfile(tables=EVEN.tables() | {"quantiles": np.ones(3)}))


def test_the_simple_vertex_tag_takes_the_most_significant_vertex_on_each_side():
    vertices = [
        (0, (2, 0, 0), 1.0, [0, 1, 2]),
        (0, (4, 0, 0.3), 1.0, [3, 4]),
        (0, (-0.7, 0, 0), 1.0, [5, 6]),
        (1, (3, 3, 0), 1.0, [7, 8]),
    ]
    tags = contents([[track(1)] * 7, [track(1)] * 2], vertices).tags
    assert tags["SimpleSecondaryVertex"] == pytest.approx([math.log1p(math.hypot(40, 3)), -1])
    assert tags["SimpleSecondaryVertexHighPur"] == pytest.approx([math.log(21), -1])
    assert tags["NegativeSimpleSecondaryVertex"] == pytest.approx([math.log(8), -1])


def test_the_combined_inputs_of_each_category():
    decay = [track(9, 0.1), track(7, -0.06), track(0.5, 0.2, pt=5)]
    inputs = contents([decay, decay, decay[1:], []], [(0, (2, 0, 0), 1.2, [0, 1])]).combined
    energy, nan = math.hypot(10, PION), math.nan
    missing = 10 * (math.sin(0.1) - math.sin(0.06))
    pair_mass = 2 * math.sqrt(energy**2 - (10 * math.cos(0.08)) ** 2)
    share = 2 * energy / (2 * energy + math.hypot(5, PION))
    expected = {
        "VertexCategory": [0, 1, 2, 2],
        "VertexMass": [math.hypot(1.2, missing) + missing, pair_mass, nan, nan],
        "VertexTracks": [2, 2, nan, nan],
        "VertexEnergyShare": [share, share, nan, nan],
        "VertexDeltaR": [0, 0.02, nan, nan],
        "FlightSignificance": [20, nan, nan, nan],
        "CharmSignificance": [7, 7, 0.5, -1],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(inputs[name], values, rtol=1e-4, err_msg=name)
    rapidities = [math.atanh(10 * math.cos(angle) / energy) for angle in (0.1, 0.06)]
    assert inputs["TrackRapidity"].tolist() == [pytest.approx(rapidities)] * 2 + [[], []]
    assert inputs["TrackSignificance"].row(2) == pytest.approx([7, 0.5], rel=1e-4)


def test_pt_rel_is_the_largest_of_the_identified_leptons_in_the_cone():
    jet = [track(1, 0.1), track(1, -0.2), track(1, 0.45), track(1, 0.3), track(1, 0.35)]
    tags = contents([jet, jet], pdg=[13, -13, 13, -11, 211] + [0] * 5).tags
    assert tags["SoftMuonPtRel"] == pytest.approx([10 * math.sin(0.2), -1])
    assert tags["SoftElectronPtRel"] == pytest.approx([10 * math.sin(0.3), -1])


def test_a_cone_jet_is_labelled_by_the_heaviest_hard_hadron_near_it():
    def hadron(pdg, pt, phi):
        return bf.MCParticle.new(pdg=pdg, px=pt * math.cos(phi), py=pt * math.sin(phi), pz=0.0)

    truths = [
        [hadron(421, 20, 0.0), hadron(511, 20, 0.29)],
        [hadron(421, 20, 0.0), hadron(511, 20, 0.31)],
        [hadron(511, 4, 0.0)],
        [],
    ]
    events = [
        {"Jets": [bf.Particle.new(px=40.0, py=0.0, pz=0.0)], "MCParticles": truth}
        for truth in truths
    ]
    jets = testing.run(TrueConeFlavour, events).batch["Jets"]
    np.testing.assert_array_equal(jets.extra_info["TrueJetFlavour"], [5, 4, 1, np.nan])
