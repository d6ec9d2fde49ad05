"""What `billfish report` does."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from billfish.conditions.catalogue import Catalogue
from billfish.conditions.tag import checked_name
from billfish.errors import BillfishError, suggestion
from billfish.io.input_path import InputPath
from billfish.mva.recipes.results import create_tag
from billfish.mva.weightfile import Weightfile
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
            kind = kinds[table].load()
            given = {
                "--tag": bool(tags),
                "--category": category is not None,
                "--max-cos-theta": max_cos_theta is not None,
                "--globaltag": globaltag is not None and kind.working_points is None,
            }
            for option in filter(given.get, given):
                raise BillfishError(
                    f"{files[0]}: {option} is for reports on jets, and this one is on the table "
                    f"{table}."
                )
            return _write_kind(kind, page, files, labels, merge, overwrite, globaltag, payload)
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
            store = _storing(samples, globaltag, payload)
            points = working_points(taggers)
        sections = all_sections(samples, found, taggers, notes + gaps)
        written = write_files(page, _title("Tagging report", samples), sections, overwrite)
    if globaltag is not None:
        store(points)
    return written, gaps


def _storing(
    samples: Sequence[Sample], globaltag: str, payload: str
) -> Callable[[Weightfile], object]:
    """Check that working points can be stored under these names, and return what does it."""
    if len(samples) > 1:
        raise BillfishError("working points come from one sample: one file, or --merge.")
    database = Catalogue().database_for_new(checked_name(globaltag, "globaltag"))
    checked_name(payload, "payload")
    note = "Working points from billfish report."
    return lambda points: create_tag(database, globaltag, payload, points.to_bytes(), note)


def _write_kind(
    kind: ReportKind,
    page: Path,
    files: Sequence[str | Path],
    labels: Sequence[str],
    merge: bool,
    overwrite: bool,
    globaltag: str | None,
    payload: str,
) -> tuple[list[Path], list[str]]:
    tables = [read_samples(files, table, labels, merge) for table in kind.tables]
    for table in kind.optional_tables:
        is_held = all(table in tables_in(InputPath(file)) for file in files)
        found = read_samples(files, table, labels, merge, may_be_empty=True) if is_held else []
        tables.append(found)
    if globaltag is not None and kind.working_points:
        store, points = _storing(tables[0], globaltag, payload), kind.working_points(tables[0][0])
    with report_style():
        sections, gaps = kind.sections(*tables)
    written = write_files(page, _title(kind.title, tables[0]), sections, overwrite)
    if globaltag is not None:
        store(points)
    return written, gaps


def _title(start: str, samples: Sequence[Sample]) -> str:
    return f"{start}: {', '.join(sample.label for sample in samples)}"
