import numpy as np
import pytest
from support.toy_decays import processed, spray, toy_batch

from billfish.report.statistics import half_width
from billfish_processors.vertexing.ip_fit import IPFit


def collision(random, point, heavy=False):
    axis = random.normal(size=3) * [1, 1, 0.4]
    axis /= np.linalg.norm(axis)
    tracks = spray(random, point, axis, 5, 0.3, (0.4, 3)) + spray(
        random, point, -axis, 5, 0.3, (0.4, 3)
    )
    if heavy:
        tracks += spray(random, point + 3 * axis, axis, 5) + spray(
            random, point - 2 * axis, -axis, 4
        )
    return tracks


def fitted(events, random=None, **parameters):
    return processed(toy_batch(events, random), IPFit(tracks="Tracks", **parameters))


def pulls(batch, truth):
    found, errors = ([batch.extra_info[f"ip_{a}{end}"] for a in "xyz"] for end in ("", "_error"))
    return (np.transpose(found) - truth) / np.transpose(errors)


@pytest.mark.parametrize(
    ("fitter", "heavy"), [("adaptive", False), ("adaptive", True), ("kalman", False)]
)
def test_a_wandering_collision_point_has_unit_pulls(fitter, heavy):
    random = np.random.default_rng(6)
    truth = random.normal(0, [0.4, 0.4, 3.0], (1000, 3))
    pull = pulls(fitted([collision(random, p, heavy) for p in truth], random, fitter=fitter), truth)
    assert np.median(pull, axis=0) == pytest.approx([0, 0, 0], abs=0.15)
    assert half_width(pull) == pytest.approx(1, abs=0.1)
    assert np.mean(abs(pull) > 5) < 0.01


def test_a_beam_spot_narrows_the_fit_and_keeps_its_pulls():
    random = np.random.default_rng(7)
    centre, size = (0.1, -0.2, 1.0), (0.002, 0.002, 0.2)
    truth = random.normal(centre, size, (1000, 3))
    events = [collision(random, point) for point in truth]
    batch = fitted(events, random, beam_spot={"position": centre, "size": size})
    assert half_width(pulls(batch, truth)) == pytest.approx(1, abs=0.1)
    assert np.median(batch.extra_info["ip_x_error"]) < size[0]


@pytest.mark.parametrize("fitter", ["adaptive", "kalman"])
def test_events_that_allow_no_fit_are_flagged(fitter):
    one, other = spray(np.random.default_rng(8), (0.1, 0.2, 0.3), (1, 0, 0), 2)
    batch = fitted([[], [one], [one, one], [one, other]], fitter=fitter)
    assert batch.extra_info["ip_fitted"].tolist() == [0, 0, 0, 1]
    assert batch["PrimaryVertex"]["ntracks"].tolist() == [0, 0, 0, 2]
    np.testing.assert_allclose(batch.extra_info["ip_z"], [0, 0, 0, 0.3], atol=1e-4)
    assert batch.extra_info["ip_z_error"][:3].tolist() == [1, 1, 1]
