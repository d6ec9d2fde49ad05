import numpy as np
import pytest
from support.upsilon_events import OFF_RESONANCE, with_beams

import billfish as bf
from billfish.conditions.folder import write_tag
from billfish.conditions.interval import Interval
from billfish.variables.frames import to_rest_frame
from billfish_processors.upsilon.beams import BeamParameters


def beams_of(**steering):
    return dict(bf.testing.run(BeamParameters(), [{}], **steering).events[0].extra_info)


def root_s(info):
    return np.sqrt(info["beamE"] ** 2 - info["beamPx"] ** 2 - info["beamPz"] ** 2)


def test_the_shipped_beams_are_on_the_peak():
    info = beams_of(globaltags=["belle2"])
    assert [info["beamPx"], info["beamPy"], info["beamPz"]] == pytest.approx(
        [0.457, 0, 2.999], abs=1e-3
    )
    assert root_s(info) == pytest.approx(2 * np.sqrt(7.004 * 4.002) * np.cos(0.0415))


def test_a_globaltag_overrides_some_runs(tmp_path):
    payloads = {"beam-parameters": {Interval.of_runs("5-7"): OFF_RESONANCE.encode()}}
    write_tag(tmp_path, "scan", payloads, publish=True)
    keys = {"globaltags": ["scan", "belle2"], "conditions": {"sources": [str(tmp_path)]}}
    on, off = beams_of(run=4, **keys), beams_of(run=5, **keys)
    assert root_s(on) - root_s(off) == pytest.approx(0.06, abs=0.002)
    assert (on["IPX"], off["IPX"], off["IPZ"]) == (0, -0.5, 2)


def test_a_file_saved_on_windows_gives_the_same(tmp_path):
    clean = beams_of(**with_beams(OFF_RESONANCE, tmp_path))
    saved = OFF_RESONANCE.replace("\n", "\r\n").encode("utf-8-sig")
    assert beams_of(**with_beams(saved, tmp_path)) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format: 2\nbeams: []", ":1: format 2 is not the 1"),
        (OFF_RESONANCE.replace("6.964", "6964"), ":2: beams.electrons.energy"),
        (OFF_RESONANCE.replace("3.979", ".nan"), ":3: beams.positrons.energy"),
        (OFF_RESONANCE.replace("spot", "spto"), ":4: .*spot"),
        ("", "a mapping with 'electrons'"),
        (OFF_RESONANCE.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_faulty_payload_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(bf.BillfishError, match=f"beam-parameters.*{message}"):
        beams_of(**with_beams(text, tmp_path))


def test_the_boost_is_the_textbook_one():
    frame, (gamma, beta) = [0, 0, 3, 5], (1.25, 0.6)
    expected = [1, 2, gamma * (3 - beta * 4), gamma * (4 - beta * 3)]
    assert to_rest_frame([1, 2, 3, 4], frame) == pytest.approx(expected)
