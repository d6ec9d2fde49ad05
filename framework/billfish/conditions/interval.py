"""Intervals of validity over experiment and run."""

import re
from typing import NamedTuple

from billfish.errors import BillfishError

# A point is experiment * 2**32 + run, so that integer order is (experiment, run) order.
# The highest value of each part stands for "no end".
_RUNS = 2**32
_EXPERIMENTS = 2**31
_FOUR_NUMBERS = re.compile(",".join([r"\s*(-1|[0-9]{1,18})\s*"] * 4))
_RUN_RANGE = re.compile(r"\s*([0-9]{1,18})\s*(?:(-)\s*([0-9]{1,18})?)?\s*")


def point(experiment: int, run: int) -> int:
    """A run's place in the order of all runs. Numbers out of range count as the nearest end."""
    experiment = min(max(int(experiment), 0), _EXPERIMENTS - 1)
    return experiment * _RUNS + min(max(int(run), 0), _RUNS - 1)


class Interval(NamedTuple):
    """The points from `first` to `last`, both included."""

    first: int
    last: int

    @classmethod
    def parse(cls, text: str) -> "Interval":
        """From "firstExperiment,firstRun,lastExperiment,lastRun", with -1 for an open end."""
        match = _FOUR_NUMBERS.fullmatch(text)
        if not match:
            raise BillfishError(
                f"{text!r} is no interval. Give firstExperiment,firstRun,lastExperiment,lastRun, "
                "with -1 for an open end: 0,0,-1,-1 is always."
            )
        return cls.between(*map(int, match.groups()))

    @classmethod
    def of_runs(cls, text: str, experiment: int = 0) -> "Interval":
        """From "5", "1-5" or "7-", within one experiment."""
        match = _RUN_RANGE.fullmatch(text)
        if not match:
            raise BillfishError(f"{text!r} is no range of runs. Write it as 5, 1-5 or 7-.")
        first, dash, last = match.groups()
        return cls.between(experiment, int(first), experiment, int(last or -1 if dash else first))

    @classmethod
    def between(
        cls, first_experiment: int, first_run: int, last_experiment: int, last_run: int
    ) -> "Interval":
        """From the four bounds, with -1 for an open end."""
        bounds = (first_experiment, first_run, last_experiment, last_run)
        experiments, runs = bounds[::2], bounds[1::2]
        interval = cls(
            point(first_experiment, first_run),
            last_experiment % _EXPERIMENTS * _RUNS + last_run % _RUNS,
        )
        if min(bounds) < -1 or max(experiments) > _EXPERIMENTS - 2 or max(runs) > _RUNS - 2:
            fault = f"is out of range: experiments end at {_EXPERIMENTS - 2}, runs at {_RUNS - 2}"
        elif max(bounds) == -1:
            fault = "is empty; 0,0,-1,-1 is always"
        elif (first_experiment == -1 != first_run) or (last_experiment == -1 != last_run):
            fault = "gives a run without its experiment"
        elif interval.first > interval.last:
            fault = "ends before it starts"
        else:
            return interval
        raise BillfishError(f"The interval {','.join(map(str, bounds))} {fault}.")

    def bounds(self) -> tuple[int, int, int, int]:
        experiment, run = divmod(self.last, _RUNS)
        return (
            *divmod(self.first, _RUNS),
            -1 if experiment == _EXPERIMENTS - 1 else experiment,
            -1 if run == _RUNS - 1 else run,
        )

    def __str__(self) -> str:
        return "{},{},{},{}".format(*self.bounds())

    def in_words(self) -> str:
        experiment, run, last_experiment, last_run = self.bounds()
        start = f"experiment {experiment} run {run}"
        if self == ALWAYS:
            return "all runs"
        if last_experiment == -1:
            return f"{start} onwards"
        if self.first == self.last:
            return start
        if last_experiment == experiment and last_run != -1:
            return f"experiment {experiment} runs {run}-{last_run}"
        if last_run == -1:
            return f"{start} to the end of experiment {last_experiment}"
        return f"{start} to experiment {last_experiment} run {last_run}"


ALWAYS = Interval.between(0, 0, -1, -1)
