"""Rates against the jet's energy and angle."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from billfish.report import drawing
from billfish.report.content import Row, Section
from billfish.report.samples import Sample
from billfish.report.statistics import Sums, share
from billfish.report.taggers import Tagger

_BINS = 10
#: A bin of fewer jets is in the CSV file, but would only set the picture's scale.
_MIN_DRAWN = 10
_AXES = {"energy": "jet energy, GeV", "cos_theta": "|cos θ|"}


class Trend(NamedTuple):
    """One line: the share of `jets` that `passed`."""

    sample: Sample
    jets: np.ndarray
    passed: np.ndarray
    #: Its name in the legend, and the first cells of its rows in the CSV file.
    label: str
    identity: Row


def tag_trends(taggers: Sequence[Tagger], section: Section) -> None:
    """Each tag at its medium cut, which is the same in all bins."""
    target, lines = taggers[0].target, dict[str, list[Trend]]()
    for tagger in taggers:
        if np.isnan(cut := tagger.cut("medium")):
            continue
        passed = tagger.sample.columns[tagger.column] >= cut
        for name in filter(tagger.has, target.classes):
            title = f"{name} {'efficiency' if name == target.signal else 'mistag'}"
            trend = Trend(
                tagger.sample, tagger.classes[name], passed, tagger.label, tagger.identity
            )
            lines.setdefault(title, []).append(trend)
    labels = [tagger.label for tagger in taggers]
    add_trends(section, f"{target.name}-trends", "Rates at the medium cut", lines, labels)


def add_trends(
    section: Section,
    name: str,
    caption: str,
    lines: Mapping[str, Sequence[Trend]],
    labels: Sequence[str],
) -> None:
    """A column of panels for each rate in `lines`, with a style for each of `labels`."""
    edges = _edges([trend.sample for trends in lines.values() for trend in trends])
    if not edges:
        return
    styles = {label: drawing.line_style(index) for index, label in enumerate(labels)}
    figure, grid = drawing.panels(len(edges), len(lines), styles)
    numbers = section.numbers.setdefault("trends", [])
    for row, (variable, bounds) in zip(grid, edges.items(), strict=True):
        for axes, (title, trends) in zip(row, lines.items(), strict=True):
            for trend in (each for each in trends if variable in each.sample.kinematics):
                bins = _binned(trend, variable, bounds)
                numbers += [{**trend.identity, "rate": title, **each} for each in bins]
                drawn = [each for each in bins if each["jets"] >= _MIN_DRAWN]
                x, y, error = ([each[key] for each in drawn] for key in ("mean", "value", "error"))
                style = styles[trend.label] | {"marker": "o", "markersize": 3, "elinewidth": 0.8}
                axes.errorbar(x, 100 * np.array(y), 100 * np.array(error), **style)
            axes.set(xlabel=_AXES[variable], ylabel=f"{title}, %")
            axes.set_ylim(0, min(102, axes.get_ylim()[1] * 1.05))
    caption = f"{caption}, against {' and '.join(_AXES[variable] for variable in edges)}:"
    section.blocks += [caption.replace(", GeV", ""), drawing.picture(name, caption, figure)]


def _edges(samples: Sequence[Sample]) -> dict[str, np.ndarray]:
    """Bins are equally wide, but the outer ones in energy reach on over a percent of the jets."""
    distinct, edges = {each.label: each.kinematics for each in samples}.values(), {}
    energies = np.concatenate([[], *(each.get("energy", []) for each in distinct)])
    if len(energies := energies[np.isfinite(energies)]) and np.ptp(energies):
        low, high = np.quantile(energies, [0.01, 0.99])
        inner = np.linspace(low, high, _BINS + 1)[1:-1]
        edges["energy"] = np.unique([energies.min(), *inner, energies.max()])
    if any("cos_theta" in each for each in distinct):
        edges["cos_theta"] = np.arange(_BINS + 1) / _BINS
    return edges


def _binned(trend: Trend, variable: str, edges: np.ndarray) -> list[Row]:
    values = trend.sample.kinematics[variable]
    jets, size = trend.jets & np.isfinite(values), len(edges) - 1
    values, weights, passed = values[jets], trend.sample.weights[jets], trend.passed[jets]
    bins = np.searchsorted(edges[1:-1], values, "right")
    part, whole = Sums.binned(bins[passed], weights[passed], size), Sums.binned(bins, weights, size)
    (value, error), sums = share(part, whole), np.bincount(bins, values, size)
    return [
        {"variable": variable, "low": edges[i], "high": edges[i + 1]}
        | {"mean": sums[i] / whole.rows[i], "value": value[i], "error": error[i]}
        | {"passed": part.rows[i], "jets": whole.rows[i]}
        for i in np.flatnonzero(whole.weight > 0)
    ]
