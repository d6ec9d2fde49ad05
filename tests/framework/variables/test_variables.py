import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_allclose
from support.small_batch import small_batch

import billfish as bf
from billfish.store.types import TextVector
from billfish.variables import named
from billfish.variables.expression import Expression, Holder

TRACK_PT = 0.299792458 * 2 * np.array([1, 0.5, 2])  # 0.3 B R, with R in m


@pytest.mark.parametrize(
    ("collection", "text", "expected"),
    [
        (None, "event + run + experiment + file", [24, 25, 26]),
        (None, "eventExtraInfo(thrust)", [0.9, nan, 0.7]),
        (None, "nParticlesInList(Particles)", [3, 0, 1]),
        (None, "countInList(Jets, extraInfo(BTag) > 0.5)", [1, 0, 1]),
        (None, "sumValueInList(Particles, E)", [16, 0, 2]),
        (None, "maxValueInList(Particles, E)", [13, nan, 2]),
        (None, "averageValueInList(Jets, E)", [8, nan, 1]),
        (None, "valueInList(Vertices, 1, dr)", [5, nan, nan]),
        ("Particles", "InvM", [12, 3**0.5, 0, 0]),
        ("Particles", "PDG", [211, -211, 22, 11]),
        ("Particles", "index + 10 * nCandidates", [30, 31, 32, 10]),
        ("Particles", "E / sumValueInList(Particles, E)", [13 / 16, 2 / 16, 1 / 16, 1]),
        ("Particles", "weight * eventExtraInfo('thrust')", [0.45, 0.45, 0.45, 1.4]),
        ("Particles", "tracks[0].d0", [0.1, -0.2, nan, 0.3]),
        ("Particles", "tracks[0]", [0, 1, -1, 0]),
        ("Particles", "matchedMC(PDG)", [13, 321, nan, -11]),
        ("Jets", "extraInfo(BTag)", [0.9, 0.2, nan, 0.85]),
        ("Jets", "nDaughters", [2, 1, 0, 1]),
        ("Jets", "daughter(1, charge)", [-1, nan, nan, nan]),
        ("Jets", "daughter(0, matchedMC(PDG))", [13, nan, nan, -11]),
        ("Jets", "daughterSumOf(E)", [15, 1, nan, 2]),
        ("Jets", "daughterProductOf(E)", [26, 1, nan, 2]),
        ("Jets", "daughterLowest(E)", [2, 1, nan, 2]),
        ("Jets", "sumOf(daughters, count(tracks))", [2, 0, 0, 1]),
        ("Jets", "countDaughters(charge < 0)", [1, 0, 0, 1]),
        ("Vertices", "jet", [-1, 0, 1]),
        ("Vertices", "jet.extraInfo(BTag)", [nan, 0.9, 0.85]),
        ("Vertices", "jet.daughters[0].(px + py)", [nan, 7, 2]),
        ("Vertices", "count(jet, E > 10)", [0, 1, 0]),
        ("Vertices", "ntracks", [0, 2, 1]),
        ("Tracks", "covariance[2]", [2, 17, 32]),
        ("Tracks", "z0Err ** 2", [9, 24, 39]),
        ("Tracks", "pt", TRACK_PT),
        ("Tracks", "p", TRACK_PT * [1.25, 1, 2**0.5]),
        ("Tracks", "py", TRACK_PT * [0, 1, 0]),
        ("Tracks", "cosTheta - cos(theta)", [0, 0, 0]),
        ("Tracks", "charge", [-1, 1, -1]),
        ("Tracks", "mcPDG", [13, 321, -11]),
    ],
)
def test_values_worked_out_by_hand(collection, text, expected):
    batch, expression = small_batch(), Expression(text)
    expression.check(collection and batch[collection].type)
    assert_allclose(expression.evaluate(batch, collection), expected, atol=1e-12)


def test_a_subset_has_its_own_positions_and_its_owners_truth():
    batch = small_batch()
    batch["Negative"] = batch["Particles"].select(batch["Particles"]["charge"] < 0)
    assert Expression("index").evaluate(batch, "Negative").tolist() == [0, 0]
    assert Expression("matchedMC(PDG)").evaluate(batch, "Negative").tolist() == [321, -11]
    assert Expression("isInList(Negative)").passes(batch, "Particles").tolist() == [0, 1, 0, 1]


def test_truth_is_nan_on_data():
    assert np.isnan(Expression("matchedMC(E)").evaluate(small_batch(False), "Particles")).all()


def test_return_values_by_name_and_key():
    returned = {"TwoB": np.array([True, False, True]), "Two-C.n": np.array([1, 2, nan])}
    batch = small_batch()
    assert Expression("!TwoB || 'Two-C'.n > 0").passes(batch, None, returned).tolist() == [1, 1, 0]
    assert Expression("TwoB").evaluate(batch, "Vertices", returned).tolist() == [1, 1, 1]
    with pytest.raises(bf.BillfishError, match="Did you mean 'count'"):
        Expression("TwoB.cont").check(None, ["TwoB.count"])
    with pytest.raises(bf.BillfishError, match="Did you mean 'TwoB'"):
        Expression("TowB.key").check(None, ["TwoB"])


@pytest.mark.parametrize(
    ("of", "text", "cause"),
    [
        (
            bf.Particle,
            "costheta > 0",
            "Particle has no variable 'costheta'. Did you mean 'cosTheta'",
        ),
        (bf.Particle, "BTag > 0", r"For ExtraInfo write extraInfo\(BTag\)"),
        (bf.Particle, "daughter(0, tracks[0].omgea)", "Track has no variable 'omgea'"),
        (bf.Particle, "matchedMC(generator_stats)", "Did you mean 'generator_status'"),
        (bf.Particle, "tracks.d0", "leads to many objects"),
        (bf.Particle, "covariance", "holds several numbers"),
        (bf.Particle, "covariance[10]", "elements 0 to 9"),
        (bf.Particle, "px[0]", "single number"),
        (bf.Track, "daughter(0, p)", "Track has no link 'daughters'"),
        (TextVector, "values[0]", "does not hold numbers"),
        (bf.Record, "enrgy", "Did you mean 'energy'"),
        (None, "px > 0", "an event has no variable 'px'"),
        (None, "extraInfo(BTag)", "is about an object"),
        (None, "countInList(Jets, ndf > 0)", "Particle has no variable 'ndf'"),
    ],
)
def test_mistakes_are_found_without_data(of, text, cause):
    with pytest.raises(bf.BillfishError, match=cause):
        Expression(text).check(of, collections={"Jets": bf.Particle})


def test_an_expression_knows_what_it_uses():
    expression = Expression(
        "abs(own) + jet.extraInfo(a) + daughter(0, extraInfo(b) * eventExtraInfo(c))"
        " + countInList(K+:good, extraInfo(d))",
        {"own": "extraInfo(PID.e)"},
    )
    assert expression.collections == {"K+:good"}
    assert dict(expression.keys) == {
        "PID.e": Holder.OBJECTS,
        "a": Holder.LINKED,
        "b": Holder.LINKED,
        "c": Holder.EVENT,
        "d": "K+:good",
    }


class Pad(bf.Record):
    signal = bf.Column(dtype=np.float32)
    samples = bf.ListColumn()


def test_a_users_type_has_its_columns_in_float64():
    samples = bf.Jagged(np.array([0, 2, 3]), np.array([1.0, 2, 3]))
    pads = bf.Collection(Pad, [0, 2], {"signal": np.array([0.1, 0.05]), "samples": samples})
    batch = bf.Batch([0], {"Pads": pads})
    in_views = [pad.signal > 0.1 for pad in pads.records(0)]
    assert Expression("signal > 0.1").passes(batch, pads).tolist() == in_views == [True, False]
    assert_allclose(Expression("samples[1]").evaluate(batch, pads), [2, nan])


def test_users_register_variables(monkeypatch):
    monkeypatch.setattr(named, "_VARIABLES", {k: dict(v) for k, v in named._VARIABLES.items()})

    @bf.variable(bf.Particle)
    def share(particles, batch):
        return particles["energy"] / particles["energy"].max()

    @bf.variable(name="odd", dtype=int)
    def _(batch):
        return batch.event % 2

    Expression("share + odd").check(bf.Particle)
    assert Expression("daughter(0, share)").evaluate(small_batch(), "Jets")[0] == 1
    assert Expression("odd").evaluate(small_batch()).tolist() == [0, 1, 0]
    for taken in ("E", "px", "run"):
        with pytest.raises(bf.BillfishError, match="standard variable"):
            bf.variable(bf.Particle, name=taken)(share)


def test_a_two_body_decay_in_its_rest_frame():
    """Two photons from a mass M have the energy M / 2 there, and are back to back."""
    momenta = np.random.default_rng(5).normal(0, 3, (40, 3))
    four = np.column_stack([momenta, np.linalg.norm(momenta, axis=1)])
    names, summed = ("px", "py", "pz", "energy"), four[0::2] + four[1::2]
    photons = bf.Collection(bf.Particle, [0, 10, 40], dict(zip(names, four.T, strict=True)))
    daughters = {"daughters": bf.Link(photons, np.arange(40), np.arange(0, 41, 2))}
    pairs = bf.Collection(
        bf.Particle, [0, 5, 20], dict(zip(names, summed.T, strict=True)), daughters
    )
    batch = bf.Batch([0, 1], {"Photons": photons, "Pairs": pairs})
    for text in (
        "useRestFrame(daughter(1, p)) - InvM / 2",
        "useRestFrame(daughterSumOf(cosTheta))",
        "useRestFrame(E) - InvM",
        "useRestFrame(daughter(1, index)) - daughter(1, index)",
        "useRestFrame(countDaughters(isInList(Photons))) - 2",
    ):
        Expression(text).check(bf.Particle)
        assert_allclose(Expression(text).evaluate(batch, pairs), 0, atol=1e-9)


def test_truth_and_track_momenta_of_a_real_file(shared):
    with bf.open(shared / "data/lcio/DST01-06_ppr004_bbcsdu.slcio") as file:
        (batch,) = file.batches(size=50)
        cut = Expression("count(tracks) == 1 and abs(mcPDG) == 11")
        electrons = batch["Particles"].select(cut.passes(batch, "Particles"))
        assert len(electrons) == 129  # as the file's description counts them
        assert_allclose(
            np.median(Expression("tracks[0].p / p").evaluate(batch, electrons)), 1, 1e-3
        )
