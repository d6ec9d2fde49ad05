"""Every column by flavour and category.

A table has hundreds of such panels, and matplotlib needs 30 ms for a pair of axes. So they are
drawn as lines and text on one pair of axes, whose unit is the inch.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import LineCollection

from billfish.report import drawing
from billfish.report.binning import Binning, binning_for
from billfish.report.content import Picture, Row, Section
from billfish.report.samples import ALL, Sample
from billfish.report.statistics import Sums, share

_ROWS_IN_A_PICTURE = 12
# The layout, in inches.
_LEFT, _GAP, _PANEL, _ABOVE, _BELOW = 0.55, 0.26, 1.0, 0.26, 0.24
_ROW = _ABOVE + _PANEL + _BELOW
_FRAME = {"color": "#8a93a0", "linestyle": "-", "linewidth": 0.6}
_GRID = {"color": "#e6e9ed", "linestyle": "-", "linewidth": 0.6}


class _Group(NamedTuple):
    """The jets of one sample, flavour and category, which make one line in a panel."""

    sample: Sample
    flavour: str
    category: str
    rows: np.ndarray
    #: The flavour's jets in all categories.
    whole: Sums
    style: drawing.Style


class _Histogram(NamedTuple):
    group: _Group
    shares: np.ndarray


def distribution_section(title: str, columns: Sequence[str], samples: Sequence[Sample]) -> Section:
    section, groups = Section(title), _groups(samples)
    if not columns:
        return section
    numbers = section.numbers["distributions"] = []
    section.blocks.append(
        "Each bin shows its share of that flavour's jets, so the categories add up to the first "
        "panel. The outer bins take what lies beyond them, and missing values are left out."
    )
    for number, start in enumerate(range(0, len(columns), _ROWS_IN_A_PICTURE), 1):
        rows = {
            column: _fill(column, groups, numbers)
            for column in columns[start : start + _ROWS_IN_A_PICTURE]
        }
        section.blocks.append(_picture(f"{title.lower()}-{number}", rows, groups, len(samples) > 1))
    return section


def _groups(samples: Sequence[Sample]) -> list[_Group]:
    return [
        _Group(
            sample,
            flavour,
            name,
            np.flatnonzero(jets & mine),
            Sums.of(sample.weights[jets]),
            {"color": drawing.FLAVOUR_COLOURS[flavour], "linestyle": drawing.dashes(index)},
        )
        for index, sample in enumerate(samples)
        for name, mine in sample.categories.items()
        for flavour, jets in sample.flavours.items()
    ]


def _fill(
    column: str, groups: Sequence[_Group], numbers: list[Row]
) -> tuple[Binning, list[_Histogram]]:
    """The histograms of a column, whose filled bins are also added to `numbers`."""
    groups = [group for group in groups if column in group.sample.columns]
    columns = {group.sample.label: group.sample.columns[column] for group in groups}
    binning, histograms = binning_for(np.concatenate(list(columns.values()))), []
    edges, size = binning.edges.tolist(), len(binning.edges) - 1
    bins = {label: np.where(np.isnan(x), size, binning.bins(x)) for label, x in columns.items()}
    for group in groups:
        sample = group.sample
        sums = Sums.binned(bins[sample.label][group.rows], sample.weights[group.rows], size + 1)
        value, error = share(sums, group.whole)
        histograms.append(_Histogram(group, value[:size]))
        start = {"sample": sample.label, "column": column}
        start |= {"flavour": group.flavour, "category": group.category}
        numbers += [
            {**start, "low": edges[i], "high": edges[i + 1], "share": value[i], "error": error[i]}
            | {"jets": sums.rows[i]}
            for i in np.flatnonzero(sums.rows[:size])
        ]
    return binning, histograms


class _Sheet:
    """Collects lines, so as to draw them all at once."""

    def __init__(self, axes: Any) -> None:
        self._axes = axes
        self._lines: list[tuple[np.ndarray, drawing.Style]] = []

    def line(self, x: Any, y: Any, style: drawing.Style) -> None:
        self._lines.append((np.column_stack([x, y]), style))

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        self._axes.text(x, y, text, **{"fontsize": 8, "color": "#444444"} | style)

    def finish(self) -> None:
        lines, styles = zip(*self._lines, strict=True)
        collection = LineCollection(
            lines,
            colors=[style["color"] for style in styles],
            linestyles=[style["linestyle"] for style in styles],
            linewidths=[style.get("linewidth", 1.1) for style in styles],
        )
        self._axes.add_collection(collection, autolim=False)


def _picture(
    name: str,
    rows: dict[str, tuple[Binning, list[_Histogram]]],
    groups: Sequence[_Group],
    name_samples: bool,
) -> Picture:
    legend = {
        f"{group.sample.label}: {group.flavour}" if name_samples else group.flavour: group.style
        for group in groups
    }
    figure = drawing.figure_with_legend(_ROW * len(rows), legend)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, drawing.WIDTH), ylim=(0, figure.get_figheight()))
    axes.set_axis_off()
    sheet, categories = _Sheet(axes), list(dict.fromkeys(group.category for group in groups))
    step = (drawing.WIDTH - _LEFT) / max(len(categories), 2)
    decades = min(max(math.ceil(math.log10(max(each.whole.rows for each in groups))), 2), 4)
    for place, (column, (binning, histograms)) in enumerate(reversed(rows.items())):
        bottom = place * _ROW + _BELOW
        heading = bottom + _PANEL + 0.06
        sheet.text(_LEFT, heading, drawing.short(column), weight="bold", fontsize=9, color="black")
        for power in range(0, decades + 1, 2):
            height = bottom + _PANEL * (1 - power / decades)
            sheet.text(_LEFT - 0.05, height - 0.04, f"{10.0 ** (2 - power):g}%", ha="right")
        for index, category in enumerate(categories):
            box = _LEFT + index * step, bottom, step - _GAP
            mine = [each for each in histograms if each.group.category == category]
            _panel(sheet, box, decades, binning, mine)
            if category != ALL:
                sheet.text(box[0] + box[2], heading, drawing.short(category), ha="right")
    sheet.finish()
    return drawing.picture(name, f"Distributions of {', '.join(rows)}", figure)


def _panel(
    sheet: _Sheet,
    box: tuple[float, float, float],
    decades: int,
    binning: Binning,
    histograms: Sequence[_Histogram],
) -> None:
    left, bottom, width = box
    right, top = left + width, bottom + _PANEL
    for height in np.linspace(bottom, top, decades + 1)[1:-1]:
        sheet.line([left, right], [height, height], _GRID)
    for tick, x in zip(binning.ticks, left + width * binning.place(binning.ticks), strict=True):
        sheet.line([x, x], [bottom - 0.04, bottom], _FRAME)
        sheet.text(x, bottom - 0.16, f"{tick + 0.0:g}", ha="center")
    steps = np.repeat(left + width * binning.place(binning.edges), 2)
    for group, shares in histograms:
        heights = 1 + np.log10(np.nan_to_num(shares).clip(10.0**-decades, 1)) / decades
        sheet.line(steps, bottom + _PANEL * np.pad(np.repeat(heights, 2), 1), group.style)
    sheet.line([left, right, right, left, left], [bottom, bottom, top, top, bottom], _FRAME)
