import numpy as np
import pytest
import uproot
from hypothesis import given, settings
from hypothesis import strategies as st
from support.jobs import write_events

import billfish as bf


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(0, 200))
def test_merged_parts_equal_numpys_histogram_of_the_whole(seed, split):
    x, y, weights = np.random.default_rng(seed).normal(size=(3, 200))
    first, second = (bf.Histogram((4, -1, 1), [-1, 0, 2]) for _ in range(2))
    first.fill(x[:split], y[:split], weight=weights[:split])
    for entry in zip(x[split:], y[split:], weights[split:], strict=True):
        second.fill(*entry[:2], weight=entry[2])
    first.merge(second)
    bins = [[-9, -1, -0.5, 0, 0.5, 1, 9], [-9, -1, 0, 2, 9]]
    for found, power in ((first.counts, 1), (first.sumw2, 2)):
        expected = np.histogram2d(x, y, bins, weights=weights**power)[0]
        np.testing.assert_allclose(found, expected, atol=1e-12)


def test_edges_infinities_and_nan():
    histogram = bf.Histogram((2, 0, 1))
    histogram.fill([-np.inf, 0, 0.5, 1, np.inf, np.nan])
    assert (histogram.counts.tolist(), histogram.nans) == ([1, 1, 1, 2], 1)


def test_other_bins_do_not_merge_and_bad_axes_are_refused():
    with pytest.raises(ValueError, match="different bins"):
        bf.Histogram((2, 0, 1)).merge(bf.Histogram((2, 0, 2)))
    for axis in ([1], [0, 0], (2, 1, 0), (0.0, 0.5, 1.0)):
        with pytest.raises(ValueError, match="an axis is"):
            bf.Histogram(axis)


def test_counters_merge():
    first, second = bf.Counter(), bf.Counter()
    first += np.int64(2)
    second.add()
    first.merge(second)
    assert (first.value, type(first.value), f"{first:3d}", int(first)) == (3, int, "  3", 3)


def test_each_instance_has_its_own_and_can_write_it(tmp_path):
    class Spectrum(bf.Processor):
        energies: bf.Histogram = bf.Histogram((3, 5, 35))

        def process(self, event):
            self.energies.fill([jet.energy for jet in event["Jets"]])

        def end(self):
            self.energies.write(self.output, self.name)

    steering = bf.Steering().add(Spectrum, name="all").add(Spectrum, name="few", if_="event < 3")
    bf.run(steering, write_events(tmp_path / "in.root", 8), tmp_path / "out.root")
    with uproot.open(tmp_path / "out.root") as file:
        assert (file["all"].values().tolist(), file["few"].values().tolist()) == (
            [6, 4, 2],
            [2, 1, 0],
        )
