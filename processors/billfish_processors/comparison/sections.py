"""The report of a comparison."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import LogLocator, NullLocator

from billfish.report import drawing
from billfish.report.content import Picture, Row, Section, Table
from billfish.report.statistics import Scores
from billfish_processors.comparison.figures import (
    CONTESTS,
    MISTAGS,
    Contest,
    Efficiencies,
    Outcome,
    resolution,
)

_MOMENTUM_EDGES = (0.2, 0.35, 0.6, 1, 2, 3.5, 6, 10, 20, 50, 250)
_COS_THETA_EDGES = (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.99)
#: Each curve of resolutions: its miss, its variable and that one's bins.
_RESOLUTIONS = (
    ("d0", "p", _MOMENTUM_EDGES),
    ("z0", "p", _MOMENTUM_EDGES),
    ("d0", "cos_theta", _COS_THETA_EDGES),
    ("z0", "cos_theta", _COS_THETA_EDGES),
)
_AXES = {"p": "momentum, GeV", "cos_theta": "|cos θ|"}
_CURVE_POINTS = np.linspace(0.2, 0.99, 80)
_CURVE_ERRORS = ("statistical_error", "seed_error")


def comparison_sections(
    outcomes: Sequence[Outcome], values: Efficiencies, differences: Efficiencies
) -> list[Section]:
    labels = [each.label for each in outcomes]
    widths = [row for each in outcomes for row in _resolution_rows(each)]
    curves = [row for each in outcomes for contest in CONTESTS for row in _curve(each, contest)]
    overview = Section("Resolution and tagging", numbers={"resolution": widths, "curves": curves})
    overview.blocks += [
        _overview(labels, widths, curves),
        "Above: 68.3% of the selected tracks from the collision point miss it by less than this. "
        "Below: means over the trainings. A band holds the statistical error and the spread "
        "between training seeds.",
    ]
    numbers: list[Row] = [
        {"card": label, **contest._asdict(), "mistag": mistag}
        | {name: float(each[at]) for name, each in _columns(values, differences).items()}
        for at, label, contest, mistag in _cells(labels)
    ]
    tables = Section("Efficiencies", numbers={"efficiencies": numbers})
    tables.blocks += [
        "The first error is statistical, from resampling the test events. The second is the "
        "standard deviation between trainings that differ in their seed.",
        _table("Efficiency at a fixed mistag rate, %", labels, values, first=0),
    ]
    if labels[1:]:
        tables.blocks.append(_table(f"Difference from {labels[0]}, %", labels, differences, 1))
    return [overview, tables]


def _columns(values: Efficiencies, differences: Efficiencies) -> dict[str, np.ndarray]:
    return {
        name + ending: column
        for name, figures in (("efficiency", values), ("difference", differences))
        for ending, column in zip(("", "_statistical_error", "_seed_error"), figures, strict=True)
    }


def _cells(labels: Sequence[str]) -> Iterator[tuple[tuple[int, int, int], str, Contest, float]]:
    for card, contest, point in np.ndindex(len(labels), len(CONTESTS), len(MISTAGS)):
        yield (card, contest, point), labels[card], CONTESTS[contest], MISTAGS[point]


def shown(figures: Efficiencies, at: tuple[int, int, int]) -> str:
    value, statistical, seed = (100 * each[at] for each in figures)
    return f"{value:.2f} ± {statistical:.2f} ± {seed:.2f}"


def _table(caption: str, labels: Sequence[str], figures: Efficiencies, first: int) -> Table:
    rows: dict[tuple[int, int], dict[str, str]] = {}
    for at, label, contest, mistag in _cells(labels):
        if at[0] >= first:
            start = {"Tag": f"{contest.signal} against {contest.background}", "Card": label}
            rows.setdefault(at[1::-1], start)[f"at {100 * mistag:g}%"] = shown(figures, at)
    return Table(caption, [rows[key] for key in sorted(rows)], 2)


def _resolution_rows(outcome: Outcome) -> Iterator[Row]:
    columns = outcome.residuals.columns
    for miss, variable, edges in _RESOLUTIONS:
        along = abs(columns[variable])
        for low, high in itertools.pairwise(edges):
            inside = (along >= low) & (along < high)
            width, error = resolution(1000 * columns[miss][inside])
            if np.isfinite(width):
                curve = {"card": outcome.label, "miss": miss, "variable": variable}
                place = {"low": low, "high": high, "median": np.median(along[inside])}
                yield curve | place | {"tracks": inside.sum(), "microns": width, "error": error}


def _curve(outcome: Outcome, contest: Contest) -> Iterator[Row]:
    """The mistag rate at each efficiency."""
    rates = []
    for jets in outcome.jets:
        signal, other = (Scores(jets.columns[contest.tag][jets.flavours[f]]) for f in contest[1:])
        rates.append(other.rates([*map(signal.cut_keeping, _CURVE_POINTS)]))
    (mistag, statistical), seed = np.mean(rates, axis=0), np.std(rates, axis=0, ddof=1)[0]
    for at, efficiency in enumerate(_CURVE_POINTS):
        point = {"efficiency": round(efficiency, 2), "mistag": mistag[at]}
        errors = {"statistical_error": statistical[at], "seed_error": seed[at]}
        yield {"card": outcome.label, **contest._asdict()} | point | errors


def _overview(labels: Sequence[str], widths: Sequence[Row], curves: Sequence[Row]) -> Picture:
    # Dashes keep a card visible where it lies on another.
    styles = {
        label: drawing.line_style(index) | {"linestyle": drawing.dashes(index)}
        for index, label in enumerate(labels)
    }
    figure, (above, below) = drawing.panels(2, len(CONTESTS), styles)
    for label, style in styles.items():
        for axes, (miss, variable, _) in zip(above, _RESOLUTIONS, strict=True):
            rows = _where(widths, card=label, miss=miss, variable=variable)
            axes.errorbar(*_arrays(rows, "median", "microns", "error"), marker=".", **style)
        for axes, contest in zip(below, CONTESTS, strict=True):
            rows = _where(curves, card=label, **contest._asdict())
            x, y, *errors = 100 * _arrays(rows, "efficiency", "mistag", *_CURVE_ERRORS)
            band = np.maximum(y - np.hypot(*errors), 1e-9), y + np.hypot(*errors)
            axes.plot(x, y, **style)
            axes.fill_between(x, *band, where=y > 0, color=style["color"], alpha=0.2, linewidth=0)
    for axes, (miss, variable, _) in zip(above, _RESOLUTIONS, strict=True):
        axes.set(xlabel=_AXES[variable], ylabel=f"{miss} resolution, µm", yscale="log")
        axes.set_xscale("log" if variable == "p" else "linear")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_minor_locator(NullLocator())
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
    for axes, (tag, signal, other) in zip(below, CONTESTS, strict=True):
        axes.set(xlabel=f"{signal} efficiency, %", ylabel=f"{other} mistag, %", title=tag)
        axes.set_xlim(50 if signal == "b" else 20, 100)
        drawing.logarithmic(axes, 0.01 if other == "light" else 0.1)
    return drawing.picture("overview", "Impact-parameter resolution and mistag rates", figure)


def _where(rows: Sequence[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if wanted.items() <= row.items()]


def _arrays(rows: Sequence[Row], *names: str) -> np.ndarray:
    return np.array([[row[name] for row in rows] for name in names], float)
