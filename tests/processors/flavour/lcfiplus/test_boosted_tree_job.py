from pathlib import Path

import numpy as np
import pytest
import uproot

import billfish as bf
from billfish.mva.weightfile import Weightfile
from billfish.report.statistics import auc
from billfish_processors.flavour.lcfiplus.names import FORESTS, PAYLOAD
from billfish_processors.flavour.lcfiplus.samples import gather_jets
from billfish_processors.flavour.lcfiplus.training import fit_forests

EXAMPLE = Path(__file__).parents[4] / "examples/z-events.root"
STEPS = [{"type": "trees", "trees": 10, "leaves": 4, "min_leaf_rows": 5}]


def tagged(output, *settings, **options):
    bf.run("flavour-tag-bdt", EXAMPLE, output, set=settings, **options)
    with uproot.open(output) as file:
        return file["jets"].arrays(library="np")


def with_forests(forests, folder):
    forests.save(folder / "own.weights")
    setting = f"conditions={{testing_payloads: {{{PAYLOAD}: {folder / 'own.weights'}}}}}"
    return tagged(folder / "own.root", setting)


@pytest.fixture(scope="module")
def jets():
    return gather_jets(EXAMPLE, 2, "find-vertices-chain")


@pytest.fixture(scope="module")
def forests(jets):
    return fit_forests([jets, jets], STEPS, seed=1)


def test_the_shipped_forests_separate_flavours_whatever_the_batch_size(tmp_path):
    table = tagged(tmp_path / "a.root")
    assert auc(table["BTag"], table["TrueJetFlavour"] == 5) > 0.94
    assert auc(table["CTag"], table["TrueJetFlavour"] == 4) > 0.85
    np.testing.assert_allclose(table["BTag"] + table["CTag"] + table["OTag"], 1, atol=1e-5)
    assert {"BCTag", "BCharge", "CCharge", "NumVertices", "_1vtxprob"} <= table.keys()
    few = tagged(tmp_path / "b.root", batch_size=1, max_events=12)
    np.testing.assert_allclose(few["BTag"], table["BTag"][:24], atol=1e-5)


def test_training_sees_the_variables_of_a_job_and_needs_no_light_jet_with_two_vertices(
    jets, forests, tmp_path
):
    table = with_forests(forests, tmp_path)
    for name in ("trk1d0sig", "vtxmasspc", "nelectron", "Category"):
        np.testing.assert_array_equal(table[name], jets.columns[name])
    assert auc(table["BTag"], table["TrueJetFlavour"] == 5) > 0.9
    assert 1 not in table["TrueJetFlavour"][table["Category"] == 3]
    assert table["OTag"][table["Category"] == 3].max() < 0.01
    assert {name: tuple(forest.features) for name, forest in forests.items()} == FORESTS


def test_a_template_of_another_shape_is_refused(forests, tmp_path):
    tables = forests.tables | {"prompt_tail": np.ones(3)}
    with pytest.raises(bf.BillfishError, match=r"prompt_tail has the shape \(3,\)"):
        with_forests(Weightfile(forests, tables=tables), tmp_path)


def test_a_sample_without_truth_is_refused(jets):
    unlabelled = jets.columns | {"TrueJetFlavour": np.nan * jets.columns["weight"]}
    with pytest.raises(bf.BillfishError, match="need events with truth"):
        fit_forests([jets._replace(columns=unlabelled)], STEPS, seed=1)
