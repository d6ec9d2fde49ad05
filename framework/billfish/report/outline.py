"""The sections of a report, in order."""

import re
from collections.abc import Iterable, Sequence

import billfish
from billfish.report.charges import QUARK_CHARGES, charge_section
from billfish.report.content import Row, Section, Table
from billfish.report.distributions import distribution_section
from billfish.report.drawing import report_style
from billfish.report.kinds import origin_of
from billfish.report.performance import performance_section
from billfish.report.samples import Sample
from billfish.report.statistics import Sums
from billfish.report.taggers import Tagger
from billfish.report.tags import TARGETS
from billfish.report.vertices import vertex_section

#: These say which jet a row is, and nothing about it.
_IDENTITY = ("experiment", "run", "event", "file", "entry", "weight", "jet")
_TRUTH = re.compile("(^|_)True[A-Z]")
#: Results of a tagger that are not judged as tags.
_OTHER_OUTPUTS = ("OTag", "LightTag", "BCharge", "CCharge", "ChargeDipole", *QUARK_CHARGES)


def all_sections(
    samples: Sequence[Sample],
    tags: Iterable[str],
    taggers: Sequence[Tagger],
    notes: Sequence[str],
) -> list[Section]:
    columns = dict.fromkeys(name for sample in samples for name in sample.columns)
    outputs = [name for name in dict.fromkeys((*tags, *_OTHER_OUTPUTS)) if name in columns]
    inputs = [n for n in columns if n not in (*outputs, *_IDENTITY) and not _TRUTH.search(n)]
    with report_style():
        sections = [_overview(samples, notes)]
        for target in TARGETS.values():
            if alike := [tagger for tagger in taggers if tagger.target == target]:
                sections.append(performance_section(alike))
        sections += [
            vertex_section(samples),
            charge_section(samples),
            distribution_section("Outputs", outputs, samples),
            distribution_section("Inputs", inputs, samples),
        ]
    return [section for section in sections if section.blocks]


def gaps_in(sample: Sample) -> list[str]:
    """A sentence on each part of the report that a sample's columns do not allow."""
    gaps = []
    if "no truth" in sample.flavours:
        unlabelled = sample.flavours["no truth"].sum()
        gaps.append(
            f"{sample.label}: {unlabelled:,} of {len(sample.weights):,} jets have no true flavour. "
            "They are in the distributions and vertex rates, but cannot test a tag or a charge."
        )
    if len(sample.categories) == 1:
        column = " or ".join(sample.category_columns)
        gaps.append(f"{sample.label} has no column {column}, so it is not split by category.")
    for name in sorted({"energy", "cos_theta"} - sample.kinematics.keys()):
        gaps.append(f"{sample.label} has no column {name}, so there is no trend with it.")
    return gaps


def _overview(samples: Sequence[Sample], notes: Sequence[str]) -> Section:
    numbers: list[Row] = []
    for sample in samples:
        for flavour, jets in sample.flavours.items():
            sums = Sums.of(sample.weights[jets])
            numbers.append(
                {"sample": sample.label, "flavour": flavour, "jets": sums.rows}
                | {"summed_weights": sums.weight, "effective_jets": sums.effective}
            )
    shown = [
        {"Sample": row["sample"], "Flavour": row["flavour"], "Jets": f"{row['jets']:,}"}
        | {"Summed weights": f"{row['summed_weights']:,.7g}"}
        | {"Effective jets": f"{row['effective_jets']:,.0f}"}
        for row in numbers
    ]
    section = Section("Samples", numbers={"samples": numbers})
    section.blocks += [
        *map(origin_of, samples),
        Table("Jets by true flavour", shown, 2),
        *notes,
        "Rates use the event weights, and a jet passes if its tag is at least the cut. Errors are "
        f"one standard deviation. Made by billfish {billfish.__version__}.",
    ]
    return section
