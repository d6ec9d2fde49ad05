import pytest

from billfish.conditions.interval import ALWAYS, Interval, point
from billfish.errors import BillfishError


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("0,0,-1,-1", [(0, 0), (0, -1), (2**40, 2**40)], []),
        ("3,10,-1,-1", [(3, 10), (4, 0)], [(3, 9), (2, 99)]),
        ("3,10,5,-1", [(5, 4_000_000_000), (4, 0)], [(6, 0), (3, 9)]),
        ("-1,-1,5,7", [(0, 0), (5, 7), (4, 8)], [(5, 8)]),
        (" 0, 0010, 0, 0010", [(0, 10)], [(0, 8), (0, 11), (1, 10)]),
    ],
)
def test_bounds_are_inclusive_and_ordered_by_experiment(text, inside, outside):
    interval = Interval.parse(text)
    covered = [run for run in inside + outside if interval.first <= point(*run) <= interval.last]
    assert covered == inside
    assert Interval.parse(str(interval)) == interval


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("-1,-1,-1,-1", "is empty"),
        ("0,5,0,4", "ends before it starts"),
        ("-1,3,0,4", "without its experiment"),
        ("0,0,-1,4", "without its experiment"),
        ("0,0,0,4294967296", "out of range"),
        ("0,1,5", "is no interval"),
        ("0,1,0,-2", "is no interval"),
    ],
)
def test_senseless_intervals_are_refused(text, cause):
    with pytest.raises(BillfishError, match=cause):
        Interval.parse(text)


@pytest.mark.parametrize(
    ("runs", "bounds", "words"),
    [
        ("5", "2,5,2,5", "experiment 2 run 5"),
        ("0-0", "2,0,2,0", "experiment 2 run 0"),
        ("1-5", "2,1,2,5", "experiment 2 runs 1-5"),
        ("7-", "2,7,2,-1", "experiment 2 run 7 to the end of experiment 2"),
    ],
)
def test_ranges_of_runs(runs, bounds, words):
    interval = Interval.of_runs(runs, experiment=2)
    assert (str(interval), interval.in_words()) == (bounds, words)
    assert str(ALWAYS) == "0,0,-1,-1"
