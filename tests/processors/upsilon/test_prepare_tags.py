import numpy as np
from support import b_events as b

import billfish as bf

PION = 0.13957039


def event(pdg=521, probability=0.1, mass=5.279, gain=0.0, rest_axis=(0, 1, 0), stray=()):
    """A B of two tracks along x in the CMS, and two more tracks along `rest_axis`."""
    energy = b.SQRT_S / 2 + gain
    momentum = np.sqrt(b.SQRT_S**2 / 4 - mass**2)
    own = b.two_body(np.array([0, 0, momentum, energy]), PION, PION, (1, 0, 0))
    rest = [b.on_shell(np.multiply(rest_axis, sign), PION) for sign in (1, -1)]
    final = [b.charged(b.boost_from(b.BEAMS) @ four, 211) for four in (*own, *rest)]
    tag = b.composite(pdg, *final[:2], extra_info={"SignalProbability": probability})
    lists = {"B+:feiHadronic": [], "B0:feiHadronic": []}
    lists["B+:feiHadronic" if abs(pdg) == 521 else "B0:feiHadronic"].append(tag)
    return b.event([*final, *stray], **lists)


def test_each_cut_of_the_preselection_and_shapes_only_with_a_tag():
    along_the_b = b.on_shell((4, 0, 1), PION)
    events = [
        event(),
        event(pdg=-511, mass=5.231, gain=0.099),
        event(stray=[b.charged(along_the_b, 211, start=b.SPOT + [0, 21, 0])]),
        event(stray=[b.photon(b.on_shell((4, 0, 1), 0), clusterTiming=201)]),
        event(stray=[b.charged(along_the_b, 211), b.charged(along_the_b, 211)]),
        event(rest_axis=(1, 0.4, 0)),
        event(probability=0.001),
        event(mass=5.229),
        event(gain=0.101),
        event(gain=-0.151),
    ]
    result = bf.testing.run([{"include": "prepare-tags"}], events)
    counts = [result.batch[name].counts.tolist() for name in ("B+:tag", "B0:tag", "B:tag")]
    assert counts == [[1, 0, 1, 1] + [0] * 6, [0, 1] + [0] * 8, [1] * 4 + [0] * 6]
    assert ["sphericity" in each.extra_info for each in result.events] == [True] * 4 + [False] * 6
    assert not any(result.skipped)
