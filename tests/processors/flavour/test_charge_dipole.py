import numpy as np
import pytest
from support.toy_decays import processed, spray, toy_batch
from support.toy_jets import AXIS

import billfish as bf
from billfish.steering.job import load_job
from billfish_processors.flavour.charge import ChargeDipole, VertexCharge
from billfish_processors.vertexing.ip_fit import BeamSpot, IPFit
from billfish_processors.vertexing.zvkin import ZVKIN


def charges(at_b, at_d, **parameters):
    """BCharge and ChargeDipole of a jet with tracks of these charges 2 and 5 mm from the IP."""
    random = np.random.default_rng(1)
    tracks = [
        (*spray(random, flight * AXIS, AXIS, 1, momentum=(1.5, 3))[0][:2], charge)
        for flight, vertex in ((0, [1, 1, -1]), (2, at_b), (5, at_d))
        for charge in vertex
    ]
    batch, size = toy_batch([tracks]), len(tracks)
    momentum = dict(
        zip(("px", "py", "pz", "energy"), 40 * np.append(AXIS, 1)[:, None], strict=True)
    )
    daughters = bf.Link(batch["Particles"], np.arange(size), [0, size])
    batch["Jets"] = bf.Collection(bf.Particle, [0, 1], momentum, {"daughters": daughters})
    ip = IPFit(tracks="Tracks", fitter="none", beam_spot=BeamSpot(size=(0.003, 0.003, 0.003)))
    steps = (
        ZVKIN(tracks="Tracks"),
        VertexCharge(tracks="Tracks"),
        ChargeDipole(tracks="Tracks", **parameters),
    )
    jets = processed(batch, ip, *steps)["Jets"]
    return jets.extra_info["BCharge"][0], jets.extra_info["ChargeDipole"][0]


@pytest.mark.parametrize(
    ("at_b", "at_d", "expected"),
    [
        ([-1], [1, 1, -1], (0, 3)),  # anti-B⁰, which holds a b quark, to D⁺ π⁻
        ([1, 1, -1], [-1], (0, -3)),
        ([-1], [1, -1], (-1, 0)),
        ([1, -1], [1, -1], (0, 0)),
        ([], [1, -1], (0, 0)),
    ],
)
def test_the_dipole_speaks_where_the_vertex_charge_is_zero(at_b, at_d, expected):
    assert charges(at_b, at_d) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("cut", [{"min_separation": 4}, {"max_separation": 2}, {"max_d_mass": 0.3}])
def test_each_cut_removes_the_dipole(cut):
    assert charges([-1], [1, 1, -1], **cut) == (0, 0)


def test_setting_one_member_of_a_group_keeps_the_other_tuned_values():
    job = load_job({"processors": ["VertexCharge"]}, ["VertexCharge.bottom.max_miss=1"])
    expected = VertexCharge().bottom.model_dump() | {"max_miss": 1}
    assert job.steps[0].processor.bottom.model_dump() == expected
