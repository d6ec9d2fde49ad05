"""The page that `billfish report` makes of the output of mode-selector."""

from collections.abc import Sequence

import numpy as np

import billfish
from billfish.report.content import Picture, Row, Section, Table, percent, rows_of, with_error
from billfish.report.kinds import ReportKind, origin_of
from billfish.report.samples import Sample
from billfish.report.statistics import Sums, rate
from billfish_processors.upsilon.mode_selector import names, pictures
from billfish_processors.upsilon.mode_selector.performance import FEI, METHODS, SECTORS, Tags
from billfish_processors.upsilon.mode_selector.raw_features import predicts_charged

_CATEGORIES = names.CLASSES["category"]


def sections(candidates: list[Sample], events: list[Sample]) -> tuple[list[Section], list[str]]:
    samples = [Tags(*tables) for tables in zip(events, candidates, strict=True)]
    simulated = [tags for tags in samples if tags.has_truth]
    gaps = [
        f"{tags.events.label} has no BB events with {names.TRUE_CATEGORY} and isSignal, so it has "
        "no efficiency, purity, confusion matrix or crossfeed."
        for tags in samples
        if not tags.has_truth
    ]
    found = [_overview(samples, gaps), _peaks(samples, simulated)]
    if simulated:
        found += [_purity(simulated), _confusion(simulated), _crossfeed(simulated)]
    return found, gaps


def _overview(samples: Sequence[Tags], gaps: Sequence[str]) -> Section:
    shown: list[Row] = []
    for tags in samples:
        kinds = {name: tags.category == code for code, name in enumerate(_CATEGORIES)}
        for name, events in (kinds | {"no truth": np.isnan(tags.category)}).items():
            if (sums := Sums.of(weights := tags.events.weights[events])).rows:
                tagged = ~np.isnan(_categories(tags)[events, 0])
                shown.append(
                    {"Sample": tags.events.label, "Category": name, "Events": f"{sums.rows:,}"}
                    | {"Summed weights": f"{sums.weight:,.7g}"}
                    | {"With candidates, %": percent(*rate(tagged, weights))}
                )
    note = (
        "Rates use the event weights, and errors are one standard deviation. Efficiencies count "
        "the BB events in the file, so they are too high if a skim has dropped some. "
        f"Made by billfish {billfish.__version__}."
    )
    origins = [origin_of(tags.events) for tags in samples]
    return Section("Samples", [*origins, Table("Events by true category", shown, 2), *gaps, note])


def _peaks(samples: Sequence[Tags], simulated: Sequence[Tags]) -> Section:
    numbers: list[Row] = []
    section = Section("Mbc and ΔE", numbers={"peaks": numbers})
    section.blocks += [
        f"The rank-1 candidate of the predicted type, where |BplusScore| ≥ {pictures.PEAK_CUT:g}. "
        "A wrong tag is in an event of its own type, and crossfeed in one of the other B type.",
        pictures.peaks(samples, numbers),
    ]
    if any(np.any(tags.category == names.CONTINUUM) for tags in simulated):
        section.blocks += [
            "A score that is independent of Mbc leaves the background one shape in all its bands.",
            pictures.background_shapes(simulated),
        ]
    return section


def _purity(samples: Sequence[Tags]) -> Section:
    numbers: dict[str, list[Row]] = {"cuts": [], "calibration": [], "first-ranks": []}
    shown = []
    for tags in samples:
        for sector in SECTORS:
            found = tags.first_ranks(sector)
            numbers["first-ranks"].append({"sample": tags.events.label, "list": sector, **found})
            shown.append(
                {"Sample": tags.events.label, "List": sector}
                | {f"{k}, %": percent(found[k], found[f"{k}_error"]) for k in (*METHODS, "gain")}
            )
    blocks: list[str | Picture | Table] = [
        "Each score is cut on for its own first candidate of the list. Purity is the share of "
        "correct tags in all events that pass, over the whole range of Mbc.",
        pictures.curves(samples, "purity", numbers["cuts"]),
        Table("BB events whose first candidate in a list is correct, before any cut", shown, 2),
        pictures.calibration(samples, numbers["calibration"]),
    ]
    return Section("Efficiency and purity", blocks, numbers)


def _confusion(samples: Sequence[Tags]) -> Section:
    numbers: list[Row] = []
    shown = []
    for tags in samples:
        categories = _categories(tags)
        found = {f"likeliest {n}": categories.argmax(1) == i for i, n in enumerate(_CATEGORIES)}
        found["predicted type B+"] = predicts_charged(categories)
        for code, true in enumerate(_CATEGORIES):
            events = (tags.category == code) & ~np.isnan(categories[:, 0])
            rates = {k: rate(v[events], tags.events.weights[events]) for k, v in found.items()}
            start = {"sample": tags.events.label, "true": true}
            numbers += [start | {"found": k, "share": v, "error": e} for k, (v, e) in rates.items()]
            shown.append(
                {"Sample": tags.events.label, "True category": true}
                | {f"{name}, %": percent(*each) for name, each in rates.items()}
            )
    table = Table("What the category network makes of events with candidates", shown, 2)
    return Section("Confusion matrix", [table], {"confusion": numbers})


def _crossfeed(samples: Sequence[Tags]) -> Section:
    numbers = [
        row
        for tags in samples
        for sector in SECTORS
        for row in rows_of(
            {"sample": tags.events.label, "list": sector}, tags.at_equal_efficiency(sector)
        )
    ]
    shown = [
        {"Sample": row["sample"], "List": row["list"]}
        | {"Efficiency, %": percent(row[f"{FEI}_efficiency"], row[f"{FEI}_efficiency_error"])}
        | {f"{method} cut": f"{row[f'{method}_cut']:.3g}" for method in METHODS}
        | {f"{method} events": f"{row[f'{method}_crossfeed_events']:,}" for method in METHODS}
        | {"Ratio": with_error(row["ratio"], row["ratio_error"])}
        for row in numbers
        if not np.isnan(row["ratio"])
    ]
    blocks: list[str | Picture | Table] = [
        "Crossfeed is a tag in an event of the other B type. The ratio is what BplusScore leaves "
        "over what SignalProbability leaves, at equal efficiency for correct tags.",
        pictures.curves(samples, "crossfeed", []),
        Table("Crossfeed at equal efficiency", shown, 2),
    ]
    return Section("Crossfeed", blocks, {"crossfeed": numbers})


def _categories(tags: Tags) -> np.ndarray:
    return np.column_stack([tags.events.columns[key] for key in names.CATEGORY_KEYS])


REPORT = ReportKind("B tags", ("candidates", "events"), sections)
