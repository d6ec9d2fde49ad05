"""The section on the charge of a jet's hadron and of its quark."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from billfish.report.content import Row, Section, Table, percent
from billfish.report.samples import VERTICES, Sample
from billfish.report.statistics import rate
from billfish.report.trends import Trend, add_trends
from billfish.report.vertices import rate_row

_TRUE_CHARGE = "TrueHadronCharge"
#: Each flavour's vertex charge, and the tag that must exceed _MIN_TAG.
_CHARGES = {"b": ("BCharge", "BTag"), "c": ("CCharge", "CTag")}
_MIN_TAG = 0.7
_SIGNS = {-1: "negative", 0: "neutral", 1: "positive"}
#: Estimates of the sign of a quark's electric charge, and the flavours that each is meant for.
QUARK_CHARGES = {"QuarkCharge": "bc", "BQuarkCharge": "b", "CQuarkCharge": "c"}
#: The sign of each quark's charge. TruePartonCharge is 1 for a quark and -1 for an antiquark.
_QUARK_SIGNS, _TRUE_QUARK = {"b": -1, "c": 1}, "TruePartonCharge"
_MIN_CONFIDENCES = (0.0, 0.25, 0.5, 0.75)


class _Charges(NamedTuple):
    """The signs of a vertex charge and of the truth, and the jets in which they are compared."""

    sample: Sample
    flavour: str
    column: str
    jets: np.ndarray
    found: np.ndarray
    true: np.ndarray


def charge_section(samples: Sequence[Sample]) -> Section:
    section, shown, lines = Section("Charge"), [], dict[str, list[Trend]]()
    for sample, flavour, column, jets, found, true in _charges(samples):
        label, identity = f"{sample.label}: {column}", {"sample": sample.label, "tag": column}
        for sign, word in _SIGNS.items():
            mine, cells = jets & (true == sign), {}
            for other, outcome in _SIGNS.items():
                start = identity | {"true": word, "found": outcome}
                row = rate_row(start, sample, mine, found == other)
                section.numbers.setdefault("charge", []).append(row)
                cells[f"found {outcome}, %"] = percent(row["value"], row["error"])
            shown.append({"Charge": label, "True hadron": word, "Jets": f"{mine.sum():,}"} | cells)
        leakage = Trend(sample, jets & (true != 0), found != true, sample.label, identity)
        lines.setdefault(f"{flavour} charge leakage", []).append(leakage)
    if shown:
        section.blocks += [
            f"BCharge is judged on b jets with a vertex and BTag above {_MIN_TAG}, and CCharge on "
            "c jets likewise with CTag.",
            Table("Vertex charge against the hadron's", shown, 2),
        ]
    caption = "Leakage, the share of charged hadrons that do not get their sign"
    add_trends(section, "charge-trends", caption, lines, [each.label for each in samples])
    if numbers := [row for sample in samples for row in _quark_charges(sample)]:
        section.numbers["quark-charge"] = numbers
        section.blocks.append(_quark_table(numbers))
    return section


def _charges(samples: Sequence[Sample]) -> Iterator[_Charges]:
    for sample in samples:
        columns = sample.columns
        for flavour, (column, tag) in _CHARGES.items():
            if flavour in sample.flavours and {column, tag, VERTICES, _TRUE_CHARGE} <= set(columns):
                jets = (
                    sample.flavours[flavour] & (columns[tag] > _MIN_TAG) & (columns[VERTICES] > 1)
                )
                signs = np.sign(columns[column]), np.sign(columns[_TRUE_CHARGE])
                yield _Charges(sample, flavour, column, jets, *signs)


def _quark_charges(sample: Sample) -> Iterator[Row]:
    """Tagging power, efficiency × (1 - 2 × wrong rate)², of the estimates above each size."""
    if _TRUE_QUARK not in sample.columns:
        return
    for column in filter(sample.columns.__contains__, QUARK_CHARGES):
        found = sample.columns[column]
        for flavour in filter(sample.flavours.__contains__, QUARK_CHARGES[column]):
            true = _QUARK_SIGNS[flavour] * sample.columns[_TRUE_QUARK]
            jets = sample.flavours[flavour] & (abs(true) == 1)
            for cut in _MIN_CONFIDENCES:
                tagged = jets & (abs(found) > cut)
                kept, kept_error = rate(tagged[jets], sample.weights[jets])
                wrong, wrong_error = rate((found * true < 0)[tagged], sample.weights[tagged])
                dilution = 1 - 2 * wrong
                error = np.hypot(dilution**2 * kept_error, 4 * kept * dilution * wrong_error)
                yield (
                    {"sample": sample.label, "tag": column, "flavour": flavour, "cut": cut}
                    | {"efficiency": kept, "efficiency_error": kept_error}
                    | {"wrong": wrong, "wrong_error": wrong_error}
                    | {"power": kept * dilution**2, "power_error": error}
                )


def _quark_table(numbers: Sequence[Row]) -> Table:
    headings = {"Efficiency": "efficiency", "Wrong sign": "wrong", "Tagging power": "power"}
    rows = [
        {"Charge": f"{row['sample']}: {row['tag']} of {row['flavour']} jets"}
        | {"Size above": f"{row['cut']:g}"}
        | {f"{name}, %": percent(row[key], row[f"{key}_error"]) for name, key in headings.items()}
        for row in numbers
    ]
    return Table("The sign of the quark's charge", rows)
