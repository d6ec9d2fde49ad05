"""The pictures of the report on B tags."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from billfish.report import drawing
from billfish.report.content import Picture, Row, rows_of
from billfish.report.statistics import Sums, share
from billfish_processors.upsilon.mode_selector.performance import METHODS, SECTORS, SELECTOR, Tags

#: The peaks are drawn for tags whose BplusScore is at least this large.
PEAK_CUT = 0.1
_EDGES = {"Mbc": np.linspace(5.23, 5.29, 41), "deltaE": np.linspace(-0.15, 0.1, 41)}
_AXES = {"Mbc": "Mbc, GeV", "deltaE": "ΔE, GeV"}
_KIND_COLOURS = {"all": "#333333", "correct": "#d62728", "wrong": "#0072b2"}
_KIND_COLOURS |= {"crossfeed": "#e67e00", "continuum": "#009e73"}
_CUTS = np.geomspace(1e-3, 1, 91)
_SCORE_EDGES = np.array([0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0])
_BANDS = ((0.0, 0.003), (0.003, 0.03), (0.03, 1.0))
#: Purities of fewer correct tags than this are in the numbers, but are not drawn.
_FEWEST_DRAWN = 5


def peaks(samples: Sequence[Tags], numbers: list[Row]) -> Picture:
    lines = {kind: {"color": colour} for kind, colour in _KIND_COLOURS.items()}
    lines = lines if any(tags.has_truth for tags in samples) else {"all": lines["all"]}
    figure, grid = drawing.panels(len(SECTORS), len(_EDGES), lines | _sample_lines(samples))
    for row, sector in zip(grid, SECTORS, strict=True):
        for axes, (variable, edges) in zip(row, _EDGES.items(), strict=True):
            for index, tags in enumerate(samples):
                choice = tags.choices[sector, SELECTOR]
                kinds = {"all": True} | (tags.kinds(sector, SELECTOR) if tags.has_truth else {})
                for kind, events in kinds.items():
                    chosen = events & (choice.score >= PEAK_CUT)
                    sums = _binned(getattr(choice, variable), edges, tags, chosen)
                    axes.stairs(sums.weight, edges, linestyle=drawing.dashes(index), **lines[kind])
                    start = _start(tags, sector) | {"variable": variable, "tags": kind}
                    columns = {"low": edges[:-1], "high": edges[1:], "weight": sums.weight}
                    numbers += rows_of(start, columns | {"error": np.sqrt(sums.squares)})
            axes.set(title=sector, xlabel=_AXES[variable], ylabel="events", xlim=edges[[0, -1]])
    return drawing.picture("peaks", "Mbc and ΔE of the chosen tags", figure)


def background_shapes(samples: Sequence[Tags]) -> Picture:
    bands = {f"{low:g} to {high:g}": drawing.line_style(i) for i, (low, high) in enumerate(_BANDS)}
    figure, grid = drawing.panels(1, len(SECTORS), bands | _sample_lines(samples))
    edges = _EDGES["Mbc"][::4]
    for axes, sector in zip(grid[0], SECTORS, strict=True):
        for index, tags in enumerate(samples):
            choice, continuum = (
                tags.choices[sector, SELECTOR],
                tags.kinds(sector, SELECTOR)["continuum"],
            )
            for (low, high), style in zip(_BANDS, bands.values(), strict=True):
                events = continuum & (choice.score >= low) & (choice.score < high)
                whole = Sums.of(tags.events.weights[events])
                value, error = share(_binned(choice.Mbc, edges, tags, events), whole)
                style = style | {"linestyle": drawing.dashes(index)}
                _band(axes, (edges[1:] + edges[:-1]) / 2, 100 * value, 100 * error, style)
        axes.set(title=sector, xlabel=_AXES["Mbc"], ylabel="share of continuum tags, %", ylim=0)
    return drawing.picture("background", "Mbc of continuum tags in bands of the score", figure)


def curves(samples: Sequence[Tags], quantity: str, numbers: list[Row]) -> Picture:
    """`quantity` is purity or crossfeed."""
    figure, grid = drawing.panels(1, len(SECTORS), _method_lines(samples))
    for axes, sector in zip(grid[0], SECTORS, strict=True):
        rates: list[float] = []
        for tags, method, style in _lines(samples):
            scan = tags.scan(sector, method, _CUTS)
            numbers += rows_of(_start(tags, sector) | {"score": method}, scan)
            drawn = (scan["correct_events"] >= _FEWEST_DRAWN) & (scan[quantity] > 0)
            keys = ("efficiency", quantity, f"{quantity}_error")
            x, y, error = (100 * scan[key][drawn] for key in keys)
            _band(axes, x, y, error, style)
            rates += y[np.isfinite(y)].tolist()
        axes.set(title=sector, xlabel="correct tags per BB event, %", xlim=0)
        if quantity == "purity":
            axes.set(ylabel="purity, %", ylim=(0, 100))
        else:
            drawing.logarithmic(axes, min(rates, default=0.01), max(rates, default=100))
            axes.set(ylabel="crossfeed per BB event, %")
    return drawing.picture(quantity, f"The {quantity} of tags against their efficiency", figure)


def calibration(samples: Sequence[Tags], numbers: list[Row]) -> Picture:
    figure, grid = drawing.panels(1, len(SECTORS), _method_lines(samples))
    for axes, sector in zip(grid[0], SECTORS, strict=True):
        for tags, method, style in _lines(samples):
            score, correct = tags.choices[sector, method][:2]
            known = ~np.isnan(tags.category)
            value, error = share(*(_binned(score, _SCORE_EDGES, tags, e) for e in (correct, known)))
            low, high = _SCORE_EDGES[:-1], _SCORE_EDGES[1:]
            _band(axes, (low + high) / 2, 100 * value, 100 * error, style)
            columns = {"low": low, "high": high, "correct": value, "error": error}
            numbers += rows_of(_start(tags, sector) | {"score": method}, columns)
        axes.plot([0, 1], [0, 100], color="#8a93a0", linewidth=0.6)
        axes.set(title=sector, xlabel="score", ylabel="correct tags, %", xlim=(0, 1), ylim=(0, 100))
    return drawing.picture("calibration", "The share of correct tags against each score", figure)


def _binned(values: np.ndarray, edges: np.ndarray, tags: Tags, events: np.ndarray) -> Sums:
    inside = events & (values >= edges[0]) & (values <= edges[-1])
    bins = np.searchsorted(edges[1:-1], values[inside], "right")
    return Sums.binned(bins, tags.events.weights[inside], len(edges) - 1)


def _band(axes: Any, x: np.ndarray, y: np.ndarray, error: np.ndarray, style: drawing.Style) -> None:
    axes.plot(x, y, **style)
    low = np.maximum(y - error, 1e-9)
    axes.fill_between(x, low, y + error, color=style["color"], alpha=0.15, linewidth=0)


def _start(tags: Tags, sector: str) -> dict[str, str]:
    return {"sample": tags.events.label, "list": sector}


def _lines(samples: Sequence[Tags]) -> list[tuple[Tags, str, drawing.Style]]:
    return [
        (tags, method, drawing.line_style(colour) | {"linestyle": drawing.dashes(index)})
        for index, tags in enumerate(samples)
        for colour, method in enumerate(METHODS)
    ]


def _method_lines(samples: Sequence[Tags]) -> dict[str, drawing.Style]:
    return {method: style for _, method, style in _lines(samples[:1])} | _sample_lines(samples)


def _sample_lines(samples: Sequence[Tags]) -> dict[str, drawing.Style]:
    return {
        f"sample {tags.events.label}": {"color": "#8a93a0", "linestyle": drawing.dashes(index)}
        for index, tags in enumerate(samples if len(samples) > 1 else ())
    }
