"""The pictures of the report on electrons. Each adds the numbers that it draws to a list."""

from typing import Any

import numpy as np

from billfish.report.content import Picture, Row
from billfish.report.drawing import line_style, logarithmic, panels, picture
from billfish.report.samples import Sample
from billfish.report.statistics import Sums, share
from billfish_processors.leptons.performance import ALL, CUTS, Candidates, Group

_EDGES = {
    "et": np.array([10, 15, 20, 25, 30, 35, 40, 50, 60, 80, 120, 200.0]),
    "eta": np.array([0, 0.3, 0.6, 0.8, 1.15, 1.37, 1.52, 1.8, 2.0, 2.25, 2.5]),
}
_AXES = {"et": "ET, GeV", "eta": "|η|"}
_EFFICIENCIES = np.linspace(0.5, 0.99, 50)
_COLUMNS, _BINS = 4, 40

#: A table, its rows to count, and those of them that pass.
Trend = tuple[Sample, np.ndarray, np.ndarray]


def trends(name: str, lines: dict[str, Trend], numbers: list[Row]) -> Picture:
    styles = {label: line_style(index) for index, label in enumerate(lines)}
    figure, axes = panels(1, 2, styles)
    for axis, (variable, edges) in zip(axes[0], _EDGES.items(), strict=True):
        axis.set(xlabel=_AXES[variable], ylabel="Efficiency, %", ylim=(0, 102))
        for label, (table, rows, passed) in lines.items():
            if variable not in table.columns:
                continue
            bins = np.searchsorted(edges, abs(table.columns[variable]), "right") - 1
            inside = rows & (bins >= 0) & (bins < len(edges) - 1)
            part, whole = (
                Sums.binned(bins[own], table.weights[own], len(edges) - 1)
                for own in (inside & passed, inside)
            )
            value, error = share(part, whole)
            centres = (edges[1:] + edges[:-1]) / 2
            axis.errorbar(centres, 100 * value, 100 * error, **styles[label])
            numbers += [
                {"line": label, "variable": variable, "low": low, "high": high}
                | {"efficiency": each, "error": its_error}
                for low, high, each, its_error in zip(edges, edges[1:], value, error, strict=False)
            ]
    return picture(name, "Efficiency against ET and |η|", figure)


def curves(name: str, candidates: Candidates, numbers: list[Row]) -> Picture:
    """Fake rate against efficiency, in a panel for each group of events."""
    styles = {score: line_style(index) for index, score in enumerate(candidates.scores, 1)}
    styles[CUTS] = line_style(0) | {"marker": "o", "linestyle": ""}
    rows = -(-len(candidates.groups) // _COLUMNS)
    figure, axes = panels(rows, _COLUMNS, styles)
    points = {
        score: [candidates.cut(score, each) for each in _EFFICIENCIES]
        for score in candidates.scores
    }
    everything = candidates.groups[ALL]
    # The rate that one fake stands for, in percent.
    lowest = 100 * float(candidates.fake_rate(Sums.of(np.empty(0)), everything)[1])
    for axis, (title, group) in zip(axes.flat, candidates.groups.items(), strict=False):
        axis.set(title=title, xlabel="Efficiency, %", ylabel=f"Fakes per {candidates.unit}, %")
        logarithmic(axis, lowest if 0 < lowest < np.inf else 0.01)
        axis.set_xlim(100 * _EFFICIENCIES[0], 100)
        for score, cuts in points.items():
            passing = candidates.ranked(score, group.fakes).passing(cuts)
            value, error = candidates.fake_rate(passing, group)
            axis.plot(100 * _EFFICIENCIES, 100 * value, **styles[score])
            band = np.where(value > 0, [np.maximum(value - error, 1e-12), value + error], np.nan)
            axis.fill_between(
                100 * _EFFICIENCIES, *100 * band, color=styles[score]["color"], alpha=0.15
            )
            numbers += [
                {"sample": candidates.table.label, "events": title, "method": score}
                | dict(zip(("efficiency", "cut", "fake_rate", "error"), row, strict=True))
                for row in zip(_EFFICIENCIES, cuts, value, error, strict=True)
            ]
        if CUTS in candidates.columns:
            _mark_cuts(axis, candidates, group, styles[CUTS])
    for axis in axes.flat[len(candidates.groups) :]:
        axis.set_axis_off()
    return picture(name, "Fake rate against efficiency", figure)


def _mark_cuts(axis: Any, candidates: Candidates, group: Group, style: dict[str, Any]) -> None:
    passed, weights = candidates.columns[CUTS] == 0, candidates.weights
    efficiency = np.average(passed[candidates.electrons], weights=weights[candidates.electrons])
    value, error = candidates.fake_rate(Sums.of(weights[passed & group.fakes]), group)
    axis.errorbar([100 * efficiency], [100 * value], [100 * error], **style)


def distributions(name: str, candidates: Candidates, variables: list[str]) -> Picture:
    classes = {"electrons": candidates.electrons, "fakes": candidates.fakes}
    styles = {label: line_style(index) for index, label in enumerate(classes)}
    figure, axes = panels(-(-len(variables) // _COLUMNS), _COLUMNS, styles)
    for axis, variable in zip(axes.flat, variables, strict=False):
        values = candidates.columns[variable]
        known = np.isfinite(values)
        edges = _edges_for(values[known])
        for label, rows in classes.items():
            inside = np.clip(values[rows & known], edges[0], edges[-1])
            counts, _ = np.histogram(inside, edges, weights=candidates.weights[rows & known])
            axis.stairs(100 * counts / candidates.weights[rows].sum(), edges, **styles[label])
        axis.set(xlabel=variable, ylabel="Candidates, %")
        logarithmic(axis, 0.01)
    for axis in axes.flat[len(variables) :]:
        axis.set_axis_off()
    return picture(name, "Each variable's distribution, with overflows in the end bins", figure)


def _edges_for(values: np.ndarray) -> np.ndarray:
    """Counts get a bin for each value."""
    low, high = np.quantile(values, [0.01, 0.97], method="nearest")
    if high - low <= _BINS and np.all(values == np.round(values)):
        return low - 0.5 + np.arange(high - low + 2)
    return np.histogram_bin_edges([], _BINS, (low, high))
