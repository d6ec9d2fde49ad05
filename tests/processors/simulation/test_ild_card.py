"""The ILD card against ILD's full simulation, through the benchmark's own comparison."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from billfish.io.formats import open_reader

BENCHMARK = Path(__file__).parents[3] / "benchmarks" / "track_errors.py"


@pytest.mark.parametrize("name", ["DST01-06_ppr004_bbcsdu.slcio", "test_DST.slcio"])
def test_track_errors_are_within_a_fifth(shared, name):
    benchmark = runpy.run_path(str(BENCHMARK))
    reader = open_reader(shared / "data" / "lcio" / name)
    real = benchmark["Sample"](reader.read(range(len(reader))))
    chosen = np.flatnonzero(real.is_prompt)
    binned = benchmark["error_ratios"](real, chosen, benchmark["twins_of"](real, chosen, "ild"))
    # docs/simulation.md lists the bins beyond this range that differ by more, and why.
    labels = [label for label in binned if label.startswith("cos")]
    for label in ("all", "p 0.5-1", "p 1-2", "p 2-5", *labels):
        np.testing.assert_allclose(np.median(binned[label], axis=0), 1, atol=0.2, err_msg=label)
