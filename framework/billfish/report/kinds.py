"""Reports on other things than jets, which packages register as entry points.

An entry point of the group `billfish.reports` is named after the table that calls for its report,
and leads to a `ReportKind`.
"""

from collections.abc import Callable
from importlib import metadata
from typing import NamedTuple

from billfish.mva.weightfile import Weightfile
from billfish.report.content import Section
from billfish.report.samples import Sample

ENTRY_POINT_GROUP = "billfish.reports"


class ReportKind(NamedTuple):
    title: str
    #: The tables that it reads. `sections` takes a list of samples for each, in this order.
    tables: tuple[str, ...]
    #: Returns the page's sections, and a sentence on each thing that the tables do not allow.
    sections: Callable[..., tuple[list[Section], list[str]]]
    #: Further tables, whose lists follow. One is empty unless every file has that table.
    optional_tables: tuple[str, ...] = ()
    #: Makes what --globaltag stores, from the first table of one sample.
    working_points: Callable[[Sample], Weightfile] | None = None


def registered_kinds() -> dict[str, metadata.EntryPoint]:
    """By the table that calls for each. Imports none."""
    points = metadata.entry_points(group=ENTRY_POINT_GROUP)
    return {name: points[name] for name in sorted(points.names)}


def origin_of(sample: Sample) -> str:
    """A sentence on a sample's files and the payloads that made them."""
    payloads = ", ".join(f"{name} ({digest[:12]})" for name, digest in sorted(sample.payloads))
    return f"{sample.label} is {', '.join(sample.files)}. Payloads: {payloads or 'none'}."
