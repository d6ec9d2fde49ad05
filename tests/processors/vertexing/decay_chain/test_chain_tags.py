"""Nine nets that take the finder's further inputs."""

from pathlib import Path

import numpy as np
import pytest
from support.jobs import table

import billfish as bf
from billfish.mva import train
from billfish.mva.weightfile import Weightfile
from billfish_processors.vertexing.decay_chain.names import CHAIN_INPUTS

SAMPLE = Path(__file__).parents[4] / "examples/z-events.root"


def test_training_takes_the_odds_and_tagging_needs_them(tmp_path):
    described = bf.Steering().include("simulate-z").include("find-vertices-chain")
    bf.run(described.add("FlavourTagInputs"), output=tmp_path / "jets.root", max_events=2500)
    nets = train("flavour-nets-chain", [tmp_path / "jets.root"], {"network.epochs": 1})
    nets.save(tmp_path / "nets.weights")
    net = Weightfile.load(tmp_path / "nets.weights")["c_net-2vtx"]
    assert set(CHAIN_INPUTS) < set(net.features)

    payloads = {"testing_payloads": {"flavour-nets-chain": str(tmp_path / "nets.weights")}}
    steering = bf.Steering(conditions=payloads).include("flavour-tag-chain")
    bf.run(steering, SAMPLE, tmp_path / "out.root")
    jets = {key: np.array(values) for key, values in table(tmp_path / "out.root", "jets").items()}
    two = jets["NumVertices"] == 2
    np.testing.assert_allclose(jets["CTag"][two], net.evaluate(jets)[two], atol=1e-5)

    steering = bf.Steering(conditions=payloads).include("flavour-tag")
    with pytest.raises(bf.BillfishError, match="takes Chain.*which these jets lack"):
        bf.run(steering, SAMPLE, set={"FlavourTag.weights": "flavour-nets-chain"})
