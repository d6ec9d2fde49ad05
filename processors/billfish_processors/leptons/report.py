"""The page that `billfish report` makes of the output of electron-id."""

import itertools
from collections.abc import Sequence

import numpy as np

from billfish.report.content import Row, Section, Table, percent, with_error
from billfish.report.kinds import ReportKind, origin_of
from billfish.report.samples import Sample
from billfish.report.statistics import Sums, rate
from billfish_processors.leptons import names, pictures
from billfish_processors.leptons.performance import (
    ALL,
    CUTS,
    SCORES,
    TRUTH,
    Candidates,
    gini_gain,
    working_points,
)
from billfish_processors.leptons.types import Origin

#: Columns that are neither ranked nor drawn as variables.
_OTHERS = {
    *("experiment", "run", "event", "file", "entry", "weight", "et", "eta", "phi", "charge"),
    *("Sample", "Slice", "TrueOrigin", TRUTH, CUTS, *SCORES, *names.POSITION),
}
_MOST_DRAWN = 24
#: The fakes that are hard pass the cut that keeps this share of the electrons.
_LOOSEST = 0.98


def sections(
    electrons: list[Sample], events: list[Sample], true: list[Sample], vetoed: list[Sample]
) -> tuple[list[Section], list[str]]:
    every = [Candidates(*tables) for tables in itertools.zip_longest(electrons, events)]
    samples = [each for each in every if each.electrons.any() and each.fakes.any()]
    gaps = [
        f"{each.table.label} lacks candidates with {TRUTH} 1, or with 0, so it has no rates. "
        "--merge joins files of electrons and of jets."
        for each in every
        if each not in samples
    ]
    if not any(table.among("HasCandidate", [0, 1]).any() for table in true):
        gaps.append("Without rows in a table true_electrons there is no preselection efficiency.")
    found = [_overview(every, vetoed, gaps)]
    if samples:
        found += [_efficiency(samples, true), _fake_rates(samples), _variables(samples)]
    return found, gaps


def _overview(samples: Sequence[Candidates], vetoed: list[Sample], gaps: list[str]) -> Section:
    shown: list[Row] = []
    for candidates, aside in itertools.zip_longest(samples, vetoed):
        table = candidates.table
        kinds: dict[str, tuple[str, int]]
        if "TrueOrigin" in table.columns:
            kinds = {each.name.lower().replace("_", " "): ("TrueOrigin", each) for each in Origin}
        else:
            kinds = {"electron": (TRUTH, 1), "fake": (TRUTH, 0)}
        for name, (column, code) in kinds.items():
            rows = table.among(column, [code])
            row = {"Sample": table.label, "Origin": name, "Candidates": f"{rows.sum():,}"}
            if aside is not None:
                row["Vetoed by a muon"] = f"{aside.among(column, [code]).sum():,}"
            if CUTS in table.columns:
                row["Pass IsEM"] = f"{np.sum(rows & (table.columns[CUTS] == 0)):,}"
            shown.append(row)
    note = "Rates use the event weights, and errors are one standard deviation."
    origins = [origin_of(each.table) for each in samples]
    return Section("Samples", [*origins, Table("Unweighted counts", shown, 2), *gaps, note])


def _efficiency(samples: Sequence[Candidates], true: list[Sample]) -> Section:
    numbers: list[Row] = []
    section = Section("Efficiency", numbers={"efficiency": numbers})
    found = {
        t.label: (t, t.among("HasCandidate", [0, 1]), t.among("HasCandidate", [1])) for t in true
    }
    if found := {f"{label}: preselection": line for label, line in found.items() if line[1].any()}:
        section.blocks += [
            "Preselection: true electrons above 10 GeV and within |η| < 2.5 with a candidate.",
            pictures.trends("preselection", found, numbers),
        ]
    lines = {
        f"{each.table.label}: {method} {point}": (each.table, each.electrons, passed)
        for each in samples
        for method, point, _, passed in each.selections()
        if point in ("", "medium")
    }
    section.blocks += [
        "Identification: the candidates of true electrons that pass.",
        pictures.trends("identification", lines, numbers),
    ]
    return section


def _fake_rates(samples: Sequence[Candidates]) -> Section:
    curves: list[Row] = []
    points: list[Row] = []
    section = Section("Fake rates", numbers={"curves": curves, "working-points": points})
    for number, each in enumerate(samples, 1):
        shown = []
        for method, point, cut, passed in each.selections():
            efficiency = rate(passed[each.electrons], each.weights[each.electrons])
            for events, group in each.groups.items():
                sums = Sums.of(each.weights[passed & group.fakes])
                value, error = map(float, each.fake_rate(sums, group))
                points.append(
                    {"sample": each.table.label, "method": method, "point": point, "cut": cut}
                    | {"efficiency": efficiency[0], "efficiency_error": efficiency[1]}
                    | {"events": events, "fakes": sums.rows, "fake_rate": value, "error": error}
                )
                if events == ALL:
                    shown.append(
                        {"Method": method, "Point": point, "Cut": f"{cut:.9g}"}
                        | {"Efficiency, %": percent(*efficiency), "Fakes": f"{sums.rows:,}"}
                        | {f"Per 1,000 {each.unit}s": with_error(1e3 * value, 1e3 * error)}
                    )
        section.blocks += [
            Table(f"Working points of {each.table.label}", shown, 2),
            pictures.curves(f"curves-{number}", each, curves),
        ]
    return section


def _variables(samples: Sequence[Candidates]) -> Section:
    numbers: list[Row] = []
    text = (
        "A variable's gain is the share of the Gini impurity that its best single cut removes, "
        "with electrons and fakes of equal weight. The hard fakes are those that BDT passes at "
        f"{_LOOSEST:.0%} efficiency."
    )
    section = Section("Variables", [text], {"ranking": numbers})
    for number, each in enumerate(samples, 1):
        labelled = each.electrons | each.fakes
        parts = {"gain": labelled}
        if "BDT" in each.scores:
            parts["hard_gain"] = labelled & (each.columns["BDT"] >= each.cut("BDT", _LOOSEST))
        gains = {
            name: {
                part: gini_gain(values[rows], each.electrons[rows], each.weights[rows])
                for part, rows in parts.items()
                if rows.any()
            }
            for name, values in each.columns.items()
            if name not in _OTHERS and np.isfinite(values).any()
        }
        ranked = sorted(gains, key=lambda name: -gains[name]["gain"])
        numbers += [{"sample": each.table.label, "variable": n, **gains[n]} for n in ranked]
        titles = {"gain": "Gain, %", "hard_gain": "Against hard fakes, %"}
        shown = [
            {"Variable": name} | {titles[k]: f"{100 * v:.1f}" for k, v in gains[name].items()}
            for name in ranked
        ]
        if ranked:
            section.blocks += [
                Table(f"The variables of {each.table.label}", shown),
                pictures.distributions(f"variables-{number}", each, ranked[:_MOST_DRAWN]),
            ]
    return section


REPORT = ReportKind(
    "Electron identification",
    ("electrons",),
    sections,
    optional_tables=("events", "true_electrons", "vetoed_electrons"),
    working_points=working_points,
)
