import numpy as np
import pytest
import uproot
from numpy.testing import assert_allclose, assert_array_equal

import billfish as bf
from billfish.io.formats import open_writer

RNG = np.random.default_rng(3)
COUNTS = RNG.poisson(3, 2000)
EVENT = np.repeat(np.arange(len(COUNTS)), COUNTS)
WEIGHT = RNG.uniform(0.5, 2, len(COUNTS))
ENERGY, PX = RNG.exponential(10, len(EVENT)), RNG.normal(0, 1, len(EVENT))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generic")
    offsets = np.concatenate([[0], np.cumsum(COUNTS)])
    particles = bf.Collection(bf.Particle, offsets, {"energy": ENERGY, "px": PX})
    writer = open_writer(folder / "in.root", format="events")
    writer.write(bf.Batch(np.arange(len(COUNTS)), {"P": particles}, weight=WEIGHT))
    writer.close({})

    def run(*processors, tables=None, **options):
        steering = {"processors": processors, "tables": tables or {}}
        output = folder / "out.root"
        bf.run(steering, folder / "in.root", output, overwrite=True, progress=False, **options)
        return uproot.open(output)

    return run


def ntuple(**keys):
    return {"type": "Ntuple", "name": "rows", "collection": "P", "columns": ["E"], **keys}


def test_ntuple_numbers_the_candidates_that_pass(run):
    rows = run(ntuple(cut="E > 5"), batch_size=300)["rows"].arrays(library="np")
    events = EVENT[ENERGY > 5]
    assert_array_equal(rows["E"], ENERGY[ENERGY > 5])
    assert_array_equal(rows["weight"], WEIGHT[events])
    assert_array_equal(rows["ncandidates"], np.bincount(events)[events])
    assert_array_equal(rows["candidate"], np.arange(len(events)) - np.searchsorted(events, events))


def test_ntuple_sees_events_that_are_dropped_later(run):
    columns = {"n": "nParticlesInList(P)"}
    before = {"type": "Ntuple", "name": "before", "columns": columns}
    file = run(before, {"type": "Filter", "cut": "event < 7"}, tables={"after": {}})
    assert_array_equal(file["before"]["n"].array(library="np"), COUNTS)
    assert file["before"]["n"].typename == "int64_t"
    assert file["after"].num_entries == 7


def test_an_ntuple_that_never_runs_is_an_empty_table(run):
    table = run(ntuple(**{"if": "false"}))["rows"]
    assert (table.num_entries, "E" in table) == (0, True)


def test_prescaling_keeps_the_weighted_total_whatever_the_batch_size(run):
    step = ntuple(prescale="conditionalVariableSelector(E < 20, 4, 1)")
    rows = run(step)["rows"].arrays(library="np")
    assert_array_equal(rows["E"][rows["E"] >= 20], ENERGY[ENERGY >= 20])
    soft = WEIGHT[EVENT[ENERGY < 20]]
    assert np.sum(rows["E"] < 20) == pytest.approx(
        len(soft) / 4, abs=4 * (len(soft) * 3 / 16) ** 0.5
    )
    error = np.sqrt(3 * np.sum(soft**2))
    assert rows["weight"].sum() == pytest.approx(WEIGHT[EVENT].sum(), abs=4 * error)
    assert_array_equal(run(step, batch_size=77)["rows"]["E"].array(library="np"), rows["E"])


def test_histograms_agree_with_numpy(run):
    x = {"variable": "E", "bins": 10, "low": 1, "high": 31}
    y = {"variable": "px", "edges": [-1, 0, 0.5, 3]}
    one = {"type": "Histogram", "name": "one", "collection": "P", "x": x, "cut": "px > 0"}
    two = {"type": "Histogram", "name": "two", "collection": "P", "x": x, "y": y, "weight": "1"}
    file, edges = run(one, two, batch_size=300), np.linspace(1, 31, 11)
    energy, weight = ENERGY[PX > 0], WEIGHT[EVENT][PX > 0]
    flow = [-np.inf, *edges, np.inf]
    assert_allclose(file["one"].values(flow=True), np.histogram(energy, flow, weights=weight)[0])
    assert_allclose(file["one"].variances(), np.histogram(energy, edges, weights=weight**2)[0])
    assert_array_equal(file["two"].values(), np.histogram2d(ENERGY, PX, [edges, y["edges"]])[0])


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (ntuple(columns=["enrgy"]), "Did you mean 'energy'"),
        (ntuple(columns={"candidate": "index"}), "has a column 'candidate'"),
        (ntuple(columns={"run": "index"}), "every table has"),
        (ntuple(prescale="0.5"), "1 or more"),
        ({"type": "Histogram", "x": {"variable": "run"}}, "either low and high, or edges"),
        ({"type": "Histogram", "x": {"variable": "run", "edges": [1, 1]}}, "above the last"),
    ],
)
def test_mistakes_are_named(run, step, cause):
    with pytest.raises(bf.BillfishError, match=cause):
        run(step)
