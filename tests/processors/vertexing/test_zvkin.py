import numpy as np
from numpy.testing import assert_allclose
from support.toy_decays import spray
from support.toy_jets import AXIS, chain, found_in, smeared

B, D = 3.0 * AXIS, 6.0 * AXIS


def jet_momenta(random, jets, error):
    """Jet axes that miss the true flight by this angle."""
    return np.column_stack([40 * (AXIS + random.normal(0, error, (jets, 3))), np.full(jets, 41)])


def test_the_ghost_turns_from_the_jet_axis_to_find_a_one_prong_decay_with_unit_pulls():
    random, jets = np.random.default_rng(1), 400
    tracks = [chain(random, (B, 1), (D, 3)) for _ in range(jets)]
    # The toy's decays lie exactly on one line.
    found = found_in(
        tracks, "zvkin", jet_momenta=jet_momenta(random, jets, 0.03), stray=0, min_width=1e-4
    )
    owner = found.track_vertex.reshape(jets, -1)
    lone = owner[(owner[:, 4] >= 0) & (np.sum(owner == owner[:, 4:5], axis=1) == 1), 4]
    assert len(lone) > 0.9 * jets
    assert (found.ndf[lone] == 1).all()
    errors = np.sqrt(np.diagonal(found.covariance[lone], axis1=1, axis2=2))
    pulls = (found.position[lone] - B) / errors
    assert np.median(errors) < 0.05
    assert_allclose(np.median(pulls, axis=0), 0, atol=0.25)
    assert_allclose(np.quantile(abs(pulls), 0.683, axis=0), 1, atol=0.2)


def test_two_one_prong_decays_fix_the_ghost_between_them():
    random = np.random.default_rng(2)
    prongs = [(B, 4 * (AXIS + [0.2, -0.2, 0]), 1), (D, 4 * (AXIS + [-0.1, -0.1, 0.3]), -1)]
    tracks = smeared(random, spray(random, (0, 0, 0), AXIS, 4) + prongs)
    momenta = jet_momenta(random, 1, 0.02)
    assert not len(found_in([tracks], "zvres", jet_momenta=momenta).position)
    found = found_in([tracks], "zvkin", jet_momenta=momenta)
    assert found.track_vertex.tolist() == [-1, -1, -1, -1, 0, 1]
    assert_allclose(found.position, [B, D], atol=0.15)
    assert not len(found_in([tracks], "zvkin", jet_momenta=momenta, max_lone_miss=0).position)


def test_a_lone_track_has_the_error_that_the_jet_axis_leaves():
    random, jets = np.random.default_rng(3), 400
    prong = (B, 4 * (AXIS + [0.3, -0.3, 0]), 1)
    tracks = [smeared(random, [*spray(random, (0, 0, 0), AXIS, 3), prong]) for _ in range(jets)]
    momenta = jet_momenta(random, jets, 0.02)
    found = found_in(tracks, "zvkin", jet_momenta=momenta, jet_axis_error=0.02, stray=0)
    lone = found.track_vertex[3::4]
    assert (lone >= 0).all()
    pulls = (found.position[lone, 0] - B[0]) / np.sqrt(found.covariance[lone, 0, 0])
    assert abs(np.quantile(abs(pulls), 0.683) - 1) < 0.2
