import csv

import numpy as np
import pytest
import uproot

from billfish import BillfishError
from billfish.report.write import write_report

EACH = 200


def tables():
    """B0, B+ and continuum events with one B+ candidate each, which is correct in B+ events.

    Both scores are even from 0 to 1, except that BplusScore is halved where the tag is wrong.
    """
    category, even = np.repeat([0.0, 1, 2], EACH), np.tile(np.arange(1, EACH + 1) / EACH, 3)
    identity = {"file": np.zeros(3 * EACH), "entry": np.arange(3 * EACH)}
    events = identity | {"TrueCategory": category}
    events |= {"modeSelector_catB0": np.zeros(3 * EACH), "modeSelector_catBp": even}
    events["modeSelector_catCont"] = 1.001 - even
    candidates = identity | {"SignalProbability": even, "isSignal": 1.0 * (category == 1)}
    candidates["modeSelector_eqSigProb"] = np.where(category == 1, even, even / 2)
    constants = {"PDG": -521, "Mbc": 5.279, "deltaE": 0.001, "modeSelector_rank": 1}
    return events, candidates | {key: np.full(3 * EACH, each) for key, each in constants.items()}


def written(path, events, candidates):
    with uproot.recreate(path) as file:
        file.mktree("events", events)
        file.mktree("candidates", candidates)
    return path


def column(folder, name, key, **wanted):
    with (folder / f"report-{name}.csv").open(encoding="utf-8", newline="") as file:
        return [float(row[key]) for row in csv.DictReader(file) if wanted.items() <= row.items()]


def test_the_numbers_of_two_merged_jobs_equal_their_closed_forms(tmp_path):
    files = [written(tmp_path / f"{name}.root", *tables()) for name in "ab"]
    write_report(files, tmp_path, merge=True)
    shares = np.array(column(tmp_path, "crossfeed", "share", list="B+"))
    ratios = np.maximum(2 * shares - 1, 0) / shares
    assert column(tmp_path, "crossfeed", "ratio", list="B+") == pytest.approx(ratios, abs=0.01)
    for method in ("SignalProbability", "BplusScore"):
        found = column(tmp_path, "crossfeed", f"{method}_efficiency", list="B+")
        assert found == pytest.approx(shares / 2)
    purity = column(tmp_path, "cuts", "purity", list="B+", score="SignalProbability")
    assert purity == pytest.approx([1 / 3] * len(purity))
    assert column(tmp_path, "confusion", "share", found="likeliest B+") == [0.5] * 3
    assert column(tmp_path, "first-ranks", "BplusScore") == [0.5, 0]
    peak = column(tmp_path, "peaks", "weight", list="B+", variable="Mbc", tags="correct")
    assert max(peak) == sum(peak) == 2 * 181


def test_data_get_the_peaks_alone(tmp_path):
    events, candidates = tables()
    del events["TrueCategory"], candidates["isSignal"]
    paths, gaps = write_report([written(tmp_path / "a.root", events, candidates)], tmp_path)
    assert [each.name for each in paths] == ["report-peaks.png", "report-peaks.csv", "report.html"]
    assert "no efficiency, purity, confusion matrix or crossfeed" in gaps[0]


def test_tables_that_do_not_fit_are_refused(tmp_path):
    events, candidates = tables()
    fewer = {key: values[1:] for key, values in events.items()}
    with pytest.raises(BillfishError, match="must lead from each candidate"):
        write_report([written(tmp_path / "a.root", fewer, candidates)], tmp_path)
    del candidates["modeSelector_rank"]
    with pytest.raises(BillfishError, match="has no column modeSelector_rank"):
        write_report([written(tmp_path / "b.root", events, candidates)], tmp_path)
