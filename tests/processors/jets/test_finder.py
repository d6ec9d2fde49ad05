import itertools

import numpy as np
import pytest

import billfish as bf
from billfish.store.jagged import offsets_from_counts
from billfish_processors.jets.finder import JetFinder


def jets_of(events, njets, **parameters):
    momenta = np.concatenate([np.reshape(event, (-1, 4)) for event in events])
    columns = dict(zip(("px", "py", "pz", "energy"), momenta.T, strict=True))
    offsets = offsets_from_counts([len(event) for event in events])
    batch = bf.Batch(
        range(len(events)), {"Particles": bf.Collection(bf.Particle, offsets, columns)}
    )
    JetFinder(njets=njets, **parameters).process_batch(batch)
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


def textbook_anti_kt(momenta, radius):
    def distance(pair):
        a, b = (clusters[i] for i in pair)
        softness = min(1 / (p[0] ** 2 + p[1] ** 2) for p in (a, b))
        if pair[0] == pair[1]:
            return softness
        turn = np.angle((a[0] + 1j * a[1]) / (b[0] + 1j * b[1]))
        rise = np.arctanh(a[2] / a[3]) - np.arctanh(b[2] / b[3])
        return softness * (turn**2 + rise**2) / radius**2

    clusters, jets = list(momenta), []
    while clusters:
        pairs = itertools.combinations_with_replacement(range(len(clusters)), 2)
        first, second = min(pairs, key=distance)
        if first == second:
            jets.append(clusters.pop(first))
        else:
            clusters[first] = clusters[first] + clusters.pop(second)
    return sorted(jets, key=lambda jet: -np.hypot(*jet[:2]))


@pytest.mark.parametrize(("min_pt", "max_eta"), [(0, 10), (5, 1), (1000, 1)])
def test_anti_kt_jets_equal_a_textbook_clustering(min_pt, max_eta):
    random = np.random.default_rng(6)
    events = [massless(random, count) for count in (0, 25, 1, 0, 18, 0)]
    cuts = {"algorithm": "anti_kt", "radius": 0.7, "min_pt": min_pt, "max_eta": max_eta}
    for momenta, jets in zip(events, jets_of(events, 2, **cuts), strict=True):
        expected = [
            jet
            for jet in textbook_anti_kt(momenta, 0.7)
            if (pt := np.hypot(*jet[:2])) > min_pt and abs(np.arcsinh(jet[2] / pt)) < max_eta
        ]
        np.testing.assert_allclose([(j.px, j.py, j.pz, j.energy) for j in jets], expected)
        for jet in jets:
            assert sum(part.energy for part in jet.daughters) == pytest.approx(jet.energy)


def test_events_without_particles_have_no_anti_kt_jets():
    assert [len(jets) for jets in jets_of([[], []], 2, algorithm="anti_kt")] == [0, 0]
