"""The section on how often jets have vertices."""

from collections.abc import Sequence

import numpy as np

from billfish.report.content import Row, Section, Table, percent
from billfish.report.samples import ALL, Sample
from billfish.report.statistics import rate
from billfish.report.trends import Trend, add_trends


def vertex_section(samples: Sequence[Sample]) -> Section:
    section, shown, lines = Section("Vertices"), [], dict[str, list[Trend]]()
    for sample in samples:
        for flavour, jets in sample.flavours.items():
            identity, cells = {"sample": sample.label, "flavour": flavour}, {}
            for name, mine in sample.categories.items():
                if name != ALL:
                    row = rate_row(identity | {"category": name}, sample, jets, mine)
                    section.numbers.setdefault("categories", []).append(row)
                    cells[f"{name}, %"] = percent(row["value"], row["error"])
            if cells:
                shown.append({"Sample": sample.label, "Flavour": flavour} | cells)
            if sample.has_vertex is not None:
                trend = Trend(sample, jets, sample.has_vertex, sample.label, identity)
                title = f"{flavour} jets with a vertex".removeprefix("no truth ")
                lines.setdefault(title, []).append(trend)
    if shown:
        section.blocks.append(Table("Jets by category", shown, 2))
    caption = "Jets with a secondary vertex"
    add_trends(section, "vertex-trends", caption, lines, [each.label for each in samples])
    return section


def rate_row(start: Row, sample: Sample, jets: np.ndarray, passed: np.ndarray) -> Row:
    value, error = rate(passed[jets], sample.weights[jets])
    counts = {"passed": passed[jets].sum(), "jets": jets.sum()}
    return {**start, "value": value, "error": error, **counts}
