import itertools

import numpy as np
import pytest
from numpy.polynomial.legendre import Legendre
from pytest import approx  # noqa: PT013
from support import b_events as b

import billfish as bf
from billfish.variables import Expression
from billfish_processors.analysis.shapes.continuum import ContinuumSuppression
from billfish_processors.analysis.shapes.event_shape import CROWDED, KEYS, EventShape


def in_laboratory(momentum, charge=0):
    four = b.boost_from(b.BEAMS) @ b.on_shell(momentum, 0.1)
    return b.particle(four, {0: 22, 1: 211, -1: -211}[charge], charge=charge)


def shapes(*groups):
    events = [b.event([in_laboratory(p) for p in group]) for group in groups]
    return [event.extra_info for event in bf.testing.run(EventShape(), events).events]


def thrust_by_all_signs(momenta):
    sums = np.array(list(itertools.product([1, -1], repeat=len(momenta)))) @ momenta
    longest = sums[np.argmax(np.linalg.norm(sums, axis=1))]
    size = np.linalg.norm(longest)
    return size / np.linalg.norm(momenta, axis=1).sum(), longest / size


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("on_a_grid", [False, True])
def test_the_thrust_is_the_best_of_all_partitions(dimensions, on_a_grid):
    rng = np.random.default_rng(dimensions)
    groups = []
    for count in [*range(1, 11)] * 4:
        own = rng.normal(0, 1, (count, dimensions))
        space = np.linalg.qr(rng.normal(size=(3, 3)))[0][:dimensions]
        groups.append((np.ceil(abs(own)) * np.sign(own) if on_a_grid else own) @ space)
    assert [each["thrust"] for each in shapes(*groups)] == approx(
        [thrust_by_all_signs(group)[0] for group in groups], rel=1e-9
    )


def test_closed_forms():
    jets, star, ball = shapes(
        [(0, 3, -4), (0, -3, 4)],
        [(np.cos(a), np.sin(a), 0) for a in np.arange(3) * 2 * np.pi / 3],
        [*np.eye(3), *-np.eye(3)],
    )
    names = "thrust", "sphericity", "aplanarity", "foxWolframR2", "foxWolframR1"
    assert [jets[name] for name in names] == approx([1, 0, 0, 1, 0], abs=1e-9)
    assert [star[name] for name in names] == approx([2 / 3, 0.75, 0, 0.25, 0], abs=1e-9)
    assert [ball[name] for name in names] == approx([3**-0.5, 1, 0.5, 0, 0], abs=1e-9)
    assert (jets["thrustAxisY"], jets["thrustAxisCosTheta"]) == approx((-0.6, 0.8))


def test_moments_agree_with_numpys_polynomials():
    momenta = np.random.default_rng(3).normal(0, 0.5, (9, 3))
    (found,), axis = shapes(momenta), thrust_by_all_signs(momenta)[1]
    size = np.linalg.norm(momenta, axis=1)
    unit = momenta / size[:, None]
    for order in range(1, 5):
        polynomial = Legendre.basis(order)
        ratio = size @ polynomial(unit @ unit.T) @ size / size.sum() ** 2
        harmonic = size @ polynomial(unit @ axis * np.sign(axis[2])) / b.SQRT_S
        assert found[f"foxWolframR{order}"] == approx(ratio)
        assert found[f"harmonicMomentThrust{order}"] == approx(harmonic)


def test_an_empty_event_has_no_shape_and_a_crowded_one_no_thrust():
    crowd = [in_laboratory(p) for p in np.random.default_rng(1).normal(size=(501, 3))]
    processor = EventShape(frame="laboratory", cut="E > 0")
    empty, crowded = bf.testing.run(processor, [b.event([]), b.event(crowd)]).events
    assert np.isnan([empty.extra_info[key] for key in KEYS]).all()
    assert np.isnan(crowded.extra_info["thrust"])
    assert 0 < crowded.extra_info["sphericity"] < 1
    assert processor.counts[CROWDED] == 1


@pytest.fixture(scope="module")
def suppressed():
    rng = np.random.default_rng(8)
    momenta, charges = rng.normal(0, 0.5, (10, 3)), np.array([1, -1, 0, 1, 1, -1, 0, 0, -1, 1])
    final = [in_laboratory(*each) for each in zip(momenta, charges, strict=True)]
    inner = b.composite(421, *final[:3])
    lists = {"D": [inner], "B": [b.composite(521, inner, final[3]), b.composite(521, *final)]}
    processor = ContinuumSuppression(candidates="B", moments=True)
    batch = bf.testing.run(processor, [b.event([]), b.event(final, **lists)]).batch
    return momenta, charges, lambda text: Expression(text).evaluate(batch, "B")


def test_a_candidates_thrust_against_that_of_the_rest(suppressed):
    momenta, _, values = suppressed
    (own, own_axis), (rest, rest_axis) = map(thrust_by_all_signs, (momenta[:4], momenta[4:]))
    assert values("cosTBTO") == approx([abs(own_axis @ rest_axis), np.nan], nan_ok=True)
    found = [values(name)[0] for name in ("cosTBz", "thrustBm", "thrustOm")]
    assert found == approx([abs(own_axis[2]), own, rest])
    assert values("R2") == approx([shapes(momenta)[0]["foxWolframR2"]] * 2)

    size = np.linalg.norm(momenta, axis=1)
    degrees = np.degrees(np.arccos(abs(momenta @ own_axis) / size))
    cones = np.histogram(degrees, 9, (0, 90), weights=size)[0]
    assert [values(f"CleoConeCS({n})")[0] for n in range(1, 10)] == approx(cones)


def test_ksfw_moments_follow_their_definition(suppressed):
    momenta, charges, values = suppressed
    four = np.array([b.on_shell(p, 0.1) for p in momenta])
    missing = np.array([0, 0, 0, b.SQRT_S]) - four.sum(axis=0)
    momenta, charges = np.vstack([momenta, missing[:3]]), np.append(charges, 0)
    size, scale = np.linalg.norm(momenta, axis=1), 2 * (b.SQRT_S - four[:4, 3].sum())

    def term(i, j, order):
        cos = momenta[i] @ momenta[j] / size[i] / size[j]
        return size[j] * Legendre.basis(order)(cos) * (charges[i] * charges[j]) ** (order % 2)

    expected = {
        "mm2": missing[3] * abs(missing[3]) - size[-1] ** 2,
        "et": np.hypot(*four[:, :2].T).sum(),
    }
    for order in range(5):
        pairs = itertools.combinations(range(4, 11), 2)
        expected[f"hoo{order}"] = sum(size[i] * term(i, j, order) for i, j in pairs) / scale**2
        for kind, rows in enumerate([(4, 5, 8, 9), (6, 7), (10,)][: 1 if order % 2 else 3]):
            total = sum(term(i, j, order) for i in range(4) for j in rows)
            expected[f"hso{kind}{order}"] = total / scale
    assert {name: values(f"KSFWVariables({name})")[0] for name in expected} == approx(expected)
