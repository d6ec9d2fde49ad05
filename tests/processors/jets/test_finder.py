import itertools

import numpy as np
import pytest

import billfish as bf
from billfish.store.jagged import offsets_from_counts
from billfish_processors.jets.finder import JetFinder


def jets_of(events, njets):
    momenta = np.concatenate([np.reshape(event, (-1, 4)) for event in events])
    columns = dict(zip(("px", "py", "pz", "energy"), momenta.T, strict=True))
    offsets = offsets_from_counts([len(event) for event in events])
    batch = bf.Batch(
        range(len(events)), {"Particles": bf.Collection(bf.Particle, offsets, columns)}
    )
    JetFinder(njets=njets).process_batch(batch)
    return [event["Jets"] for event in batch.events()]


def massless(random, count):
    momenta = random.normal(0, 3, (count, 3))
    return np.column_stack([momenta, np.linalg.norm(momenta, axis=1)])


def textbook_durham(momenta, njets):
    def distance(pair):
        a, b = (clusters[i] for i in pair)
        cosine = a[:3] @ b[:3] / np.linalg.norm(a[:3]) / np.linalg.norm(b[:3])
        return min(a[3], b[3]) ** 2 * (1 - cosine)

    clusters = list(momenta)
    while len(clusters) > njets:
        first, second = min(itertools.combinations(range(len(clusters)), 2), key=distance)
        clusters[first] = clusters[first] + clusters.pop(second)
    return sorted(clusters, key=lambda jet: -jet[3])


@pytest.mark.parametrize("njets", [1, 2, 6])
def test_jets_equal_a_textbook_clustering_also_of_sparse_events(njets):
    random = np.random.default_rng(4)
    events = [massless(random, count) for count in (15, 0, 1, 2, 6, 7, 20, 0)]
    for momenta, jets in zip(events, jets_of(events, njets), strict=True):
        found = [(jet.px, jet.py, jet.pz, jet.energy) for jet in jets]
        np.testing.assert_allclose(found, textbook_durham(momenta, njets), atol=1e-9)
        for jet in jets:
            assert sum(part.energy for part in jet.daughters) == pytest.approx(jet.energy)
        assert len({part for jet in jets for part in jet.daughters}) == len(momenta)


def test_a_particle_with_a_nan_is_left_out_and_one_at_rest_is_kept():
    momenta = massless(np.random.default_rng(5), 8)
    spoilt = np.vstack([[np.nan, 0, 1, 1], momenta, [0, 0, 0, 0]])
    (jets,) = jets_of([spoilt], 2)
    assert [jet.energy for jet in jets] == pytest.approx(
        [j[3] for j in textbook_durham(momenta, 2)]
    )
    assert sum(len(jet.daughters) for jet in jets) == 9
