import numpy as np
import pytest
from support.toy_decays import PACKED

import billfish as bf
from billfish_processors.tracks.packing import BAD_TRACKS
from billfish_processors.tracks.selector import TrackSelector

NEGATIVE_VARIANCE = PACKED * np.where(np.arange(15) == 9, -1, 1)
OVER_CORRELATED = PACKED * np.where(np.arange(15) == 1, 2, 1)


def track(**fields):
    helix = {"d0": 0.1, "phi": 1.0, "omega": 1e-3, "z0": 0.1, "tan_lambda": 0.2}
    rest = {"covariance": PACKED, "reference_point": (0, 0, 0), "vertex_hits": 6}
    return bf.Track.new(**helix | rest | {"chi2": 10.0, "ndf": 10} | fields)


def selected(tracks, particles=None, vertices=(), **parameters):
    selector = TrackSelector(particles=particles and "Particles", **parameters)
    event = {"Tracks": tracks, "Particles": particles or [], "IP": list(vertices)}
    batch = bf.testing.make_batch([event], magnetic_field=3.5)
    selector.process_batch(batch)
    return batch["SelectedTracks"].rows.tolist(), selector.counts


@pytest.mark.parametrize(
    "fault",
    [
        {"d0": np.nan},
        {"phi": np.inf},
        {"omega": 0.0},
        {"tan_lambda": np.nan},
        {"covariance": NEGATIVE_VARIANCE},
        {"covariance": OVER_CORRELATED},
        {"covariance": PACKED * np.nan},
        {"covariance": PACKED * 0},
    ],
)
def test_bad_tracks_are_left_out_and_counted(fault):
    rows, counts = selected([track(), track(**fault), track()])
    assert rows == [0, 2]
    assert counts[BAD_TRACKS] == 1


@pytest.mark.parametrize(
    ("cut", "failing"),
    [
        ({"max_d0": 1}, {"d0": -1.1}),
        ({"max_z0": 1}, {"z0": -1.1}),
        ({"max_d0_error": 0.01}, {"covariance": PACKED * 4}),
        ({"max_z0_error": 0.01}, {"covariance": PACKED * 4}),
        ({"max_chi2_per_ndf": 2}, {"chi2": 21.0}),
        ({"min_pt": 1}, {"omega": 1.1e-3}),
        ({"min_hits": {}}, {"vertex_hits": 2, "tracker_hits": 19, "forward_hits": 2}),
    ],
)
def test_each_cut(cut, failing):
    assert selected([track(**failing), track()], **cut)[0] == [1]


def test_hits_in_any_one_detector_or_unknown_hits_pass():
    tracks = [
        track(vertex_hits=0, tracker_hits=20),
        track(vertex_hits=0, forward_hits=3),
        track(vertex_hits=-1),
        track(vertex_hits=0, tracker_hits=-1),
    ]
    assert selected(tracks, min_hits={})[0] == [0, 1, 2, 3]


def test_only_the_first_track_of_a_charged_particle_counts():
    tracks = [track() for _ in range(5)]
    particles = [
        bf.Particle.new(charge=1.0, tracks=[tracks[1], tracks[0]]),
        bf.Particle.new(charge=0.0, tracks=tracks[2:4]),
        bf.Particle.new(charge=-1.0),
    ]
    rows, counts = selected(tracks, particles)
    assert rows == [1]
    assert counts["charged particles without a track"] == 1


def test_impact_parameters_are_measured_from_a_collision_point_far_from_the_origin():
    # Along x at y = 6, these tracks rise by 4 mm from their perigee to the collision point.
    through = {"phi": 0.0, "d0": 6.0, "z0": 11.0, "tan_lambda": 0.5}
    tracks = [track(**through | change) for change in ({}, {"d0": 0.0}, {"z0": 15.0}, {"d0": 6.9})]
    cuts = {"max_d0": 1, "max_z0": 1, "primary_vertex": "IP"}
    assert selected(tracks, vertices=[bf.Vertex.new(x=8.0, y=6.0, z=15.0)], **cuts)[0] == [0, 3]
