"""What `billfish report` does."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from billfish.conditions.catalogue import Catalogue
from billfish.conditions.tag import checked_name
from billfish.errors import BillfishError, suggestion
from billfish.io.input_path import InputPath
from billfish.mva.recipes.results import create_tag
from billfish.report.drawing import report_style
from billfish.report.files import DEFAULT_NAME, page_path, write_files
from billfish.report.kinds import ReportKind, registered_kinds
from billfish.report.outline import all_sections, gaps_in
from billfish.report.samples import Sample, read_samples, tables_in
from billfish.report.taggers import taggers_of
from billfish.report.tags import find_tags
from billfish.report.working_points import working_points

_JETS = "jets"


def write_report(
    files: Sequence[str | Path],
    output: str | Path = DEFAULT_NAME,
    *,
    labels: Sequence[str] = (),
    merge: bool = False,
    tags: Sequence[str] = (),
    table: str | None = None,
    category: str | None = None,
    max_cos_theta: float | None = None,
    globaltag: str | None = None,
    payload: str = "working-points",
    overwrite: bool = False,
) -> tuple[list[Path], list[str]]:
    """Return the files written, the page last, and sentences on what the report cannot show."""
    with page_path(output, overwrite) as page:
        kinds = registered_kinds()
        if table is None:
            held = tables_in(InputPath(files[0]))
            table = next((name for name in (_JETS, *kinds) if name in held), _JETS)
        if table in kinds:
            if tags or (category, max_cos_theta, globaltag) != (None, None, None):
                raise BillfishError(
                    f"{files[0]}: --tag, --category, --max-cos-theta and --globaltag are for "
                    f"reports on jets, and this one is on the table {table}."
                )
            return _write_kind(kinds[table].load(), page, files, labels, merge, overwrite)
        samples = read_samples(files, table, labels, merge)
        columns = dict.fromkeys(name for sample in samples for name in sample.columns)
        if category is not None:
            if category not in columns:
                hint = suggestion(category, columns)
                raise BillfishError(f"--category {category}: no such column. {hint}")
            samples = [replace(sample, category_columns=(category,)) for sample in samples]
        notes = []
        if max_cos_theta is not None:
            samples = [sample.central(max_cos_theta) for sample in samples]
            notes.append(f"Only jets with |cos θ| below {max_cos_theta:g} are used.")
        found = find_tags(columns, tags)
        taggers, unjudged = taggers_of(samples, found)
        gaps = [gap for sample in samples for gap in gaps_in(sample)] + unjudged
        if globaltag is not None:
            if len(samples) > 1:
                raise BillfishError("working points come from one sample: one file, or --merge.")
            database = Catalogue().database_for_new(checked_name(globaltag, "globaltag"))
            checked_name(payload, "payload")
            points = working_points(taggers).to_bytes()
        sections = all_sections(samples, found, taggers, notes + gaps)
        written = write_files(page, _title("Tagging report", samples), sections, overwrite)
    if globaltag is not None:
        create_tag(database, globaltag, payload, points, "Working points from billfish report.")
    return written, gaps


def _write_kind(
    kind: ReportKind,
    page: Path,
    files: Sequence[str | Path],
    labels: Sequence[str],
    merge: bool,
    overwrite: bool,
) -> tuple[list[Path], list[str]]:
    tables = [read_samples(files, table, labels, merge) for table in kind.tables]
    with report_style():
        sections, gaps = kind.sections(*tables)
    return write_files(page, _title(kind.title, tables[0]), sections, overwrite), gaps


def _title(start: str, samples: Sequence[Sample]) -> str:
    return f"{start}: {', '.join(sample.label for sample in samples)}"
