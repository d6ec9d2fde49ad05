"""Figures of a fixed layout, which is several times quicker than a fitted one."""

import io
import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullLocator

from billfish.report.content import Picture, printable

Style = dict[str, Any]

#: In inches, at 100 pixels each.
WIDTH = 12.0
FLAVOUR_COLOURS = {"b": "#d62728", "c": "#009e73", "light": "#0072b2", "no truth": "#444444"}
_COLOURS = (
    *("#0072b2", "#d62728", "#009e73", "#e67e00", "#9440c8"),
    *("#00b0c8", "#e048a8", "#8c564b", "#7f9a00", "#333333"),
)
_DASHES = ("-", "--", ":", "-.")
_PANEL_HEIGHT, _LEGEND_ROW, _LEGEND_COLUMNS, _LONGEST_LABEL = 3.1, 0.22, 3, 46
_SETTINGS = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    # A fixed height spares working out every tick twice.
    "axes.titley": 1.0,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ed",
    "lines.linewidth": 1.4,
}


@contextmanager
def report_style() -> Iterator[None]:
    """Whatever the user's matplotlibrc says, so that no name is ever read as TeX."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def line_style(index: int) -> Style:
    return {"color": _COLOURS[index % len(_COLOURS)], "linestyle": dashes(index // len(_COLOURS))}


def dashes(index: int) -> str:
    return _DASHES[index % len(_DASHES)]


def short(name: str) -> str:
    half = _LONGEST_LABEL // 2
    return printable(name if len(name) <= _LONGEST_LABEL else f"{name[:half]}…{name[1 - half :]}")


def figure_with_legend(height: float, lines: Mapping[str, Style]) -> Figure:
    """So many inches are free for panels, below a legend of these lines."""
    columns = _LEGEND_COLUMNS * (2 if all(len(name) < 20 for name in lines) else 1)
    legend_height = _LEGEND_ROW * math.ceil(len(lines) / columns) + 0.15
    figure = Figure(figsize=(WIDTH, height + legend_height), dpi=100)
    handles = [Line2D([], [], **style) for style in lines.values()]
    # matplotlib would leave out a label that starts with an underscore.
    labels = [f" {short(name)}" for name in lines]
    figure.legend(handles, labels, loc="upper center", ncols=columns, frameon=False)
    return figure


def panels(rows: int, columns: int, lines: Mapping[str, Style]) -> tuple[Figure, np.ndarray]:
    """A figure and its table of axes."""
    figure = figure_with_legend(rows * _PANEL_HEIGHT, lines)
    height = figure.get_figheight()
    layout = {
        "left": 0.06,
        "right": min(0.985, 0.45 * columns),
        "bottom": 0.5 / height,
        "top": (rows * _PANEL_HEIGHT - 0.3) / height,
        "wspace": 0.2 + 0.03 * columns,
        "hspace": 0.36,
    }
    return figure, figure.subplots(rows, columns, squeeze=False, gridspec_kw=layout)


def logarithmic(axes: Any, lowest: float, highest: float = 100) -> None:
    """For rates in percent, from the power of ten below `lowest` to that above `highest`."""
    bottom = math.floor(math.log10(min(lowest, 1.0)))
    axes.set_ylim(10**bottom, 10 ** max(math.ceil(math.log10(highest)), bottom + 1))
    axes.set_yscale("log", nonpositive="mask")
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: _power_of_ten(value)))
    axes.yaxis.set_minor_locator(NullLocator())


def _power_of_ten(value: float) -> str:
    """In at most five characters, for which the layout has room."""
    return f"{value:g}" if value > 5e-4 else f"1e{round(math.log10(value))}"


def picture(name: str, description: str, figure: Figure) -> Picture:
    png = io.BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None})
    return Picture(name, description, png.getvalue())
