import numpy as np
import pytest
from support.upsilon_events import Trees, collide

import billfish as bf
from billfish_processors.simulation.upsilon.decayer import Decayer
from billfish_processors.simulation.upsilon.samples import simulate_samples
from billfish_processors.upsilon.fei.channels import load_channels

COUNT = 20_000


@pytest.fixture(scope="module")
def enriched():
    batch = collide(COUNT, events="BB", enrichment=0.8)
    return Trees(batch["GeneratorParticles"]), batch.weight


def listed_modes(name):
    decays = load_channels().particles[name].decays
    return [tuple(sorted(each.species.pdg for each in decay.daughters)) for decay in decays]


def assert_mean(values, expected, allowance=0.0):
    error = np.std(values) / np.sqrt(len(values))
    assert np.mean(values) == pytest.approx(expected, abs=4 * error + allowance * expected)


def test_the_weights_average_to_one(enriched):
    assert_mean(enriched[1], 1.0)


def test_weighted_chains_have_the_product_of_their_fractions(enriched):
    """B+ → D̄0 π+ and B0 → D*- π+, each down to K+ π-: a generic sample would hold 3 and 1."""
    trees, weights = enriched

    def takes(row, *modes):
        charm = [end for end in trees.ends(row) if abs(trees.pdg[end]) > 400]
        return trees.mode(row) == modes[0] and (len(modes) == 1 or takes(charm[0], *modes[1:]))

    for modes, fraction in (
        ([(-421, 211), (-321, 211)], 2 * 0.514 * 4.61e-3 * 0.0383),
        ([(-413, 211), (211, 421), (-321, 211)], 2 * 0.486 * 2.66e-3 * 0.677 * 0.0383),
    ):
        counts = np.array([sum(takes(row, *modes) for row in pair) for pair in trees.mesons])
        assert counts.sum() > 25
        assert_mean(weights * counts, fraction)


def test_weighted_distributions_are_the_generic_ones(enriched):
    generic = collide(COUNT, events="BB", steering={"seed": 2})["GeneratorParticles"]
    trees, weights = enriched
    for code in (211, 321, 111, 310, 421, 413, 443, 13):
        plain, forced = (
            np.bincount(truth.event_index, np.abs(truth["pdg"]) == code)
            for truth in (generic, trees.truth)
        )
        mean = np.average(forced, weights=weights)
        error = np.linalg.norm(weights * (forced - mean)) / weights.sum()
        assert abs(mean - plain.mean()) < 4 * np.hypot(error, plain.std() / np.sqrt(COUNT))
    # Without weights the muons, counted last, are far off.
    assert plain.mean() - forced.mean() > 8 * error


def test_every_listed_mode_can_occur_and_nearly_all_do(enriched):
    trees, table = enriched[0], Decayer([], "test").table
    found = {(abs(trees.pdg[row]), trees.mode(row)) for row in trees.mesons.ravel()}
    modes = [
        (code, mode) for code, name in ((521, "B+"), (511, "B0")) for mode in listed_modes(name)
    ]
    assert len(modes) == 68
    for code, mode in modes:
        routes = table.routes(code, frozenset(mode), len(mode))
        assert sum(r.fraction for r in routes if tuple(sorted(r.leaves)) == mode) > 5e-5
    assert len(set(modes) - found) <= 2


def test_samples_are_thinned_with_weights_and_used_again(tmp_path):
    options = {"collisions": 3000, "events": "BB", "enrichment": 0.8}
    [(path, _)] = simulate_samples(tmp_path, 1, **options)
    weights = np.concatenate([batch.weight for batch in bf.open(path).batches()])
    assert len(weights) < 2000
    assert weights.sum() == pytest.approx(3000, abs=4 * np.linalg.norm(weights))
    written = path.stat().st_mtime_ns
    assert list(simulate_samples(tmp_path, 1, **options)) == [(path, None)]
    assert path.stat().st_mtime_ns == written
