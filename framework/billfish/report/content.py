"""What a report is made of. All text in it is plain: the writers escape it."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

Row = Mapping[str, Any]

#: A spreadsheet takes a cell that starts with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@")


class Picture(NamedTuple):
    name: str
    description: str
    png: bytes


class Table(NamedTuple):
    """Rows for the page. Its first `labels` columns say what a row is about."""

    caption: str
    rows: Sequence[Row]
    labels: int = 1


@dataclass
class Section:
    title: str
    #: Text is a paragraph.
    blocks: list[str | Picture | Table] = field(default_factory=list)
    #: The rows of CSV files by name. Sections that use one name share the file.
    numbers: dict[str, list[Row]] = field(default_factory=dict)


def columns_of(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def rows_of(start: Row, columns: Mapping[str, np.ndarray]) -> list[Row]:
    """The columns row by row, each after the cells of `start`."""
    values = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [{**start, **dict(zip(columns, row, strict=True))} for row in values]


def printable(text: str) -> str:
    """Without control characters, and without the bytes of a file name that are no UTF-8."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def with_error(value: float, error: float) -> str:
    """Both, rounded to the error's second digit."""
    if not math.isfinite(value):
        return "–"
    digits = min(max(1 - math.floor(math.log10(error)), 0), 6) if error > 0 else 4
    return f"{value:.{digits}f} ± {error:.{digits}f}"


def percent(value: float, error: float) -> str:
    return with_error(100 * value, 100 * error)


def csv_bytes(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    writer, names = csv.writer(text), columns_of(rows)
    writer.writerow(names)
    writer.writerows([_cell(row.get(name, "")) for name in names] for row in rows)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return "" if math.isnan(value) else value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
