import itertools

import fastjet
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


def clustered(events, **parameters):
    made = [
        {"Particles": [bf.Particle.new(px=x, py=y, pz=z, energy=e) for x, y, z, e in event]}
        for event in events
    ]
    return bf.testing.run(JetFinder(**parameters), made).events


def four_momenta(jets):
    return np.reshape([(jet.px, jet.py, jet.pz, jet.energy) for jet in jets], (-1, 4))


def by_fastjet(momenta, definition):
    sequence = fastjet.ClusterSequence([fastjet.PseudoJet(*row) for row in momenta], definition)
    return sequence, lambda jets: sorted(([j.px(), j.py(), j.pz(), j.E()] for j in jets), key=_soft)


def _soft(jet):
    return -jet[3]


@pytest.mark.parametrize("y_cut", [1e-4, 0.004, 0.05, 3])
def test_the_y_cut_and_the_y_values_equal_fastjets(y_cut):
    random = np.random.default_rng(7)
    events = [massless(random, count) for count in (60, 3, 25, 1)]
    for momenta, event in zip(events, clustered(events, y_cut=y_cut), strict=True):
        durham = fastjet.JetDefinition0Param(fastjet.ee_kt_algorithm)
        sequence, ordered = by_fastjet(momenta.tolist(), durham)
        expected = ordered(sequence.exclusive_jets_ycut(y_cut))
        np.testing.assert_allclose(four_momenta(event["Jets"]), expected, atol=1e-9)
        assert event.extra_info["njets"] == len(expected)
        for n in range(1, 10):
            assert event.extra_info[f"y{n}{n + 1}"] == pytest.approx(sequence.exclusive_ymerge(n))


def test_kt_with_beam_jets_equals_fastjets():
    random = np.random.default_rng(8)
    events = [massless(random, count) for count in (50, 12, 30)]
    found = clustered(events, algorithm="kt", radius=0.9, beam_jets=True, njets=4)
    for momenta, event in zip(events, found, strict=True):
        kt = fastjet.JetDefinition(fastjet.kt_algorithm, 0.9)
        sequence, ordered = by_fastjet(momenta.tolist(), kt)
        expected = np.array(ordered(sequence.exclusive_jets(4)))
        np.testing.assert_allclose(four_momenta(event["Jets"]), expected, atol=1e-9)
        lost = momenta[:, 3].sum() - expected[:, 3].sum()
        assert event.extra_info["beam_jet_energy"] == pytest.approx(lost)


def textbook_with_beams(momenta, njets, power, radius, to_beam):
    def distance(pair):
        a, b = (clusters[i] for i in pair)
        if pair[0] == pair[1]:
            return a[3] ** power * to_beam(a[2] / np.linalg.norm(a[:3]))
        cosine = a[:3] @ b[:3] / np.linalg.norm(a[:3]) / np.linalg.norm(b[:3])
        return 2 * min(a[3], b[3]) ** power * (1 - cosine) / radius**2

    clusters = list(momenta)
    while len(clusters) > njets:
        pairs = itertools.combinations_with_replacement(range(len(clusters)), 2)
        first, second = min(pairs, key=distance)
        gone = clusters.pop(second)
        if first != second:
            clusters[first] = clusters[first] + gone
    return sorted(clusters, key=_soft)


@pytest.mark.parametrize(
    ("parameters", "measure"),
    [
        ({"alpha": 1.5}, (2, 1, lambda cosine: 2 * 1.5**2 * (1 - abs(cosine)))),
        (
            {"algorithm": "valencia", "radius": 1.2, "beta": 0.8, "gamma": 0.7},
            (1.6, 1.2, lambda cosine: (1 - cosine**2) ** 0.7),
        ),
    ],
)
def test_beam_jets_equal_a_textbook_clustering(parameters, measure):
    random = np.random.default_rng(9)
    events = [massless(random, count) for count in (24, 2, 18)]
    found = clustered(events, njets=3, beam_jets=True, **parameters)
    for momenta, event in zip(events, found, strict=True):
        expected = textbook_with_beams(momenta, 3, *measure)
        np.testing.assert_allclose(four_momenta(event["Jets"]), expected, atol=1e-9)
    assert found[0].extra_info["beam_jet_energy"] > 0


def test_too_few_particles_give_fewer_jets_and_a_flag():
    random = np.random.default_rng(10)
    found = clustered([massless(random, count) for count in (0, 3, 4, 9)], njets=4, prefix="a_")
    assert [len(event["Jets"]) for event in found] == [0, 3, 4, 4]
    assert [event.extra_info["a_too_few_jets"] for event in found] == [1, 1, 0, 0]
    assert [event.extra_info["a_y45"] > 0 for event in found] == [False, False, False, True]


@pytest.mark.parametrize("algorithm", ["durham", "valencia", "kt"])
def test_particles_at_rest_along_the_beam_or_alike_all_end_in_jets(algorithm):
    awkward = [[0, 0, 0, 0], [0, 0, 5, 5], [0, 0, -5, 5], [1, 0, 0, -1], *[[1, 2, 2, 3]] * 300]
    for event in clustered([awkward, [[0, 0, 0, 0]] * 5], algorithm=algorithm):
        assert len(event["Jets"]) == 2
        assert sum(len(jet.daughters) for jet in event["Jets"]) == len(event["Particles"])
        assert np.isfinite(list(event.extra_info.values())).all()


def test_a_y_cut_is_refused_where_it_would_do_nothing():
    with pytest.raises(bf.BillfishError, match="do not go with anti_kt"):
        JetFinder(algorithm="anti_kt", y_cut=0.1)
