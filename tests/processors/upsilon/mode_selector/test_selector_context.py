from types import SimpleNamespace

import numpy as np
import pytest
from support import b_events as b

import billfish as bf
from billfish_processors.analysis.candidates.model import Candidate
from billfish_processors.upsilon.fei.rivals import rival_sums
from billfish_processors.upsilon.mode_selector.context import TagContext

_NO_ID = dict.fromkeys(("kaonID", "electronID", "muonID"), 0.0)


def test_rivals_are_sorted_by_the_tracks_that_they_share_with_the_tag():
    fields = {"event": int, "pdg": int, "sources": np.uint64, "probability": float}
    charm = [(0, -421, 0b1100, 0.5), (1, -421, 0b0011, 0.9), (1, 421, 0b1100, 0.2)]
    charm += [(1, 421, 0b11000, 0.3), (1, -421, 0b110000, 0.1), (1, 421, 0b101000, 0.05)]
    tags = [(1, -521, 0b0111, 0.7), (2, 521, 0b1, 0.7)]
    table = np.array(
        [(*row, row[3] == 0.05) for row in charm + tags], [*fields.items(), ("unflavoured", bool)]
    )
    lists = {"D0": SimpleNamespace(rows=np.arange(6)), "B+": SimpleNamespace(rows=np.arange(6, 8))}
    sums = rival_sums(SimpleNamespace(table=table, lists=lists), "B+")
    found = [sums[f"rival_{key}"] for key in ("D0_across", "D0_outside", "D0_outside_signed")]
    assert np.array(found) == pytest.approx(np.array([[0.2, 0], [0.45, 0], [-0.2, 0]]))
    assert sums["rival_Dstp_within"].tolist() == [0, 0]


def track(momentum, charge, z=0.0, x=0.0, **identity):
    four = b.boost_from(b.BEAMS) @ b.on_shell(momentum, 0.13957)
    return b.charged(four, 211 * charge, start=b.SPOT + [x, 0, z], track_info=_NO_ID | identity)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_rest_of_the_event_is_seen_from_the_tags_sign(sign):
    own = [track((2, 0, 0), sign), b.photon(b.on_shell((-2, 0, 1), 0))]
    rest = [
        track((0, 1.5, 0), -sign, z=0.3, muonID=0.9),
        track((0, -0.6, 0), -sign, z=0.3, kaonID=0.8),
        track((0, 0.1, 0), sign, z=0.3),
        track((0, 3, 0), sign, x=30),
    ]
    vertex = {"vertex": list(b.SPOT), "vertex_covariance": [0, 0, 0, 0, 0, 1e-3]}
    keys = {"preCut_rank": 2, "thrustOm": 0.8}
    tag = b.composite(521 * sign, *own, kind=Candidate, charge=sign, extra_info=keys, **vertex)
    events = [b.event([*own, *rest], **{"B:tag": [tag]}), b.event([], **{"B:tag": []})]
    (tag,) = bf.testing.run(TagContext, events, magnetic_field=1.5).events[0]["B:tag"]
    expected = {
        **{"nTracks": 1, "nPhotons": 1, "daughterP": 2, "roeTracks": 3, "roeFarTracks": 1},
        **{"roeCharge": 0, "roeKaonCharge": -0.8, "roeMomentumCharge": -2, "roeMomentum2": 2.62},
        **{"roeHardestUnlike": 1.5, "roeHardestLike": 0.1, "roeLeptonUnlike": 1.5},
        **{"roeLeptonLike": 0, "roeSlowLike": 1, "roeSlowUnlike": 0, "roeChi2": 0},
        **{"roeDzSignificance": 0.3 / np.sqrt(2e-3 / 3 + 1e-3), "roeShareAtTag": 0},
    }
    found = {key: tag.extra_info[f"context_{key}"] for key in expected}
    assert found == pytest.approx(expected, abs=1e-6)
