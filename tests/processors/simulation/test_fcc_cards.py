"""The CLD and IDEA cards against FCC-ee's files. docs/detector-cards.md says what differs."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from billfish.io.formats import open_reader
from billfish_processors.simulation.card import load_card

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "track_errors.py"))


def compared(shared, name, card, prompt):
    reader = open_reader(shared / "data" / "edm4hep" / name)
    real = BENCHMARK["Sample"](reader.read(range(len(reader))), prompt)
    chosen = np.flatnonzero(real.is_prompt)
    binned = BENCHMARK["error_ratios"](real, chosen, BENCHMARK["twins_of"](real, chosen, card))
    names = BENCHMARK["PARAMETERS"]
    return real, {k: dict(zip(names, np.median(v, axis=0), strict=True)) for k, v in binned.items()}


def test_idea_against_its_fast_simulation(shared):
    real, ratios = compared(shared, "test_FCC_Winter2023.root", "idea", 1e-3)
    for label, own in ratios.items():
        assert [own["d0"], own["phi"]] == pytest.approx([1, 1], abs=0.1), label
    assert list(ratios["p 15-250"].values()) == pytest.approx([1] * 5, abs=0.2)
    widths = real.collision_points().std(axis=0)
    assert widths == pytest.approx(load_card("idea").beam_spot.size, rel=3 / np.sqrt(2 * 100))


def test_cld_against_one_event_of_full_simulation(shared):
    ratios = compared(shared, "output_jettags.root", "cld", 15)[1]["all"]
    del ratios["omega"]
    assert list(ratios.values()) == pytest.approx([1] * 4, abs=0.25)
