"""What DecayChainFinder adds to the properties that test_find_api.py asks of every finder."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.chain_jets import toy_jets
from support.jobs import table
from support.toy_decays import spray, two_body
from support.toy_jets import AXIS, chain, found_in, smeared

import billfish as bf
from billfish.mva.weightfile import Weightfile
from billfish.report.statistics import auc
from billfish_processors.settings import kernel_settings
from billfish_processors.vertexing.decay_chain import search
from billfish_processors.vertexing.decay_chain.assembly import ChainSettings
from billfish_processors.vertexing.decay_chain.examples import read_examples
from billfish_processors.vertexing.decay_chain.finder import DecayChainFinder
from billfish_processors.vertexing.decay_chain.learning import fit_network, prepare_lessons
from billfish_processors.vertexing.decay_chain.names import CHAIN_INPUTS
from billfish_processors.vertexing.decay_chain.network import shipped_network
from billfish_processors.vertexing.search import nothing_found

SAMPLE = Path(__file__).parents[4] / "examples/z-events.root"
JET = [*(40 * AXIS), 40.0]


def tables(folder, steering="find-vertices-chain", **arguments):
    bf.run(steering, SAMPLE, folder / "out.root", overwrite=True, **arguments)
    return read(folder / "out.root")


def read(path):
    found = (table(path, name) for name in ("jets", "vertices"))
    return [{key: np.array(values) for key, values in each.items()} for each in found]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return tables(tmp_path_factory.mktemp("chain"))


def with_several_tracks(jets, vertices):
    owners = (2 * vertices["entry"] + vertices["jet"])[vertices["ntracks"] > 1]
    return np.isin(np.arange(len(jets["jet"])), owners)


def test_a_b_decay_of_one_track_is_found_before_its_d():
    random, jets = np.random.default_rng(1), []
    for _ in range(200):
        lepton, meson = two_body(random, 30 * AXIS, 4.5, 0.1, 1.865)
        kaon, pion = two_body(random, meson, 1.865, 0.494, 0.140)
        b = 3.0 * AXIS
        d = b + 3.0 * meson / np.linalg.norm(meson)
        decays = [(b, lepton, -1), (d, kaon, -1), (d, pion, 1)]
        jets.append(smeared(random, decays + spray(random, (0, 0, 0), AXIS, 4, 0.2, (0.5, 3))))
    found = found_in(jets, "chain", jet_momenta=JET)
    owner = found.track_vertex.reshape(len(jets), -1) - found.offsets[:-1, None]
    right = (owner[:, :3] == [0, 1, 1]).all(axis=1) & (np.diff(found.offsets) == 2)
    assert right.mean() > 0.7
    singles = found.offsets[:-1][right]
    assert (found.ndf[singles] == 1).all()
    miss = found.position[singles] - b
    chi2 = np.einsum("vi,vij,vj->v", miss, np.linalg.inv(found.covariance[singles]), miss)
    assert np.mean(chi2 < 14) > 0.95
    assert np.median(np.linalg.norm(miss, axis=1)) < 1.5, "halfway to the D"
    without = found_in(jets, "chain", jet_momenta=JET, min_single_probability=1)
    assert np.bincount(without.track_vertex + 1)[1:].min() == 2


def test_a_jet_of_a_hundred_tracks_keeps_its_decay():
    random, point = np.random.default_rng(2), 3.0 * AXIS
    found = found_in([chain(random, (point, 4), prompt=96) for _ in range(10)], "chain")
    assert np.sum(np.linalg.norm(found.position - point, axis=1) < 0.2) >= 8


def test_as_many_heavy_jets_get_a_vertex_as_with_zvres_and_no_more_light_ones(found, tmp_path):
    ours = with_several_tracks(*found)
    zvres = with_several_tracks(*tables(tmp_path, "find-vertices"))
    flavour = found[0]["TrueJetFlavour"]
    assert ours[flavour > 1].sum() > 0.95 * zvres[flavour > 1].sum()
    assert ours[flavour == 1].sum() <= zvres[flavour == 1].sum()
    assert auc(found[0]["ChainBottomOdds"], flavour == 5) > 0.93


def test_it_beats_lcfiplus_at_the_z_pole(shared, tmp_path):
    bf.run("find-vertices-chain", shared / "rivals/zpole_a.slcio", tmp_path / "out.root")
    jets, vertices = read(tmp_path / "out.root")
    ours = with_several_tracks(jets, vertices)
    rival = np.genfromtxt(shared / "rivals/zpole_a.jets.csv", delimiter=",", names=True)
    more = {
        code: ours[jets["TrueJetFlavour"] == code].sum()
        - np.sum(rival["lcfiplus_nvtx"][rival["true_flavour"] == code] > 0)
        for code in (5, 4, 1)
    }
    assert more[5] > 0
    assert more[4] > 0
    assert more[1] <= 0


@pytest.mark.parametrize("momentum", [[0, 0, 0, 0], [0, 0, 40, 40], [np.nan] * 4, [1e20] * 4])
def test_odd_jets_and_tracks_give_finite_results(momentum):
    random = np.random.default_rng(3)
    on_axis = smeared(random, [((0, 0, 0), 5 * AXIS, 1)])
    far = chain(random, (2000 * AXIS, 3), (-3.0 * AXIS, 3), prompt=0)
    twins = np.repeat(chain(random, (AXIS, 1), prompt=0), 4, axis=0)
    jets = toy_jets([on_axis, far, np.empty((0, 5)), twins, chain(random, (AXIS, 4))], momentum)
    found = nothing_found(jets)
    settings = kernel_settings(ChainSettings, DecayChainFinder())
    inputs, origins = search.find_chains(jets, shipped_network(), settings, found)
    assert np.isfinite(inputs).all()
    assert np.isfinite(origins).all()
    vertices = found.vertices[: found.offsets[-1]]
    assert all(np.isfinite(vertices[name]).all() for name in vertices.dtype.names)


def test_pieces_and_batches_change_nothing(found, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_PAIRS_AT_ONCE", 200)
    jets, vertices = tables(tmp_path, batch_size=17, max_events=100)
    for name in CHAIN_INPUTS:
        assert_allclose(jets[name], found[0][name][:200], atol=1e-4)
    for name in ("x", "ntracks", "jet"):
        assert_allclose(vertices[name], found[1][name][found[1]["entry"] < 100])


def test_a_retrained_network_learns_and_is_swapped_in(found, tmp_path):
    nets = fit_network(*prepare_lessons(read_examples(SAMPLE, 2)), epochs=25, seed=1)
    Weightfile(nets).save(tmp_path / "mine.weights")
    payloads = {"testing_payloads": {"mine": str(tmp_path / "mine.weights")}}
    steering = bf.Steering(conditions=payloads).include("find-vertices-chain")
    jets, _ = tables(tmp_path, steering, set={"DecayChainFinder.network": "mine"})
    assert auc(jets["ChainBottomOdds"], jets["TrueJetFlavour"] == 5) > 0.9
    assert not np.allclose(jets["ChainBottomOdds"], found[0]["ChainBottomOdds"], atol=0.1)

    Weightfile(nets | {"track": nets["pair"]}).save(tmp_path / "mine.weights")
    with pytest.raises(bf.BillfishError, match="the net track does not have the features"):
        tables(tmp_path, steering, set={"DecayChainFinder.network": "mine"})
