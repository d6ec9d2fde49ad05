"""What `billfish report` does."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from billfish.conditions.catalogue import Catalogue
from billfish.conditions.tag import checked_name
from billfish.errors import BillfishError, suggestion
from billfish.mva.recipes.results import create_tag
from billfish.report.files import DEFAULT_NAME, page_path, write_files
from billfish.report.outline import all_sections, gaps_in
from billfish.report.samples import read_samples
from billfish.report.taggers import taggers_of
from billfish.report.tags import find_tags
from billfish.report.working_points import working_points


def write_report(
    files: Sequence[str | Path],
    output: str | Path = DEFAULT_NAME,
    *,
    labels: Sequence[str] = (),
    merge: bool = False,
    tags: Sequence[str] = (),
    table: str = "jets",
    category: str | None = None,
    max_cos_theta: float | None = None,
    globaltag: str | None = None,
    payload: str = "working-points",
    overwrite: bool = False,
) -> tuple[list[Path], list[str]]:
    """Return the files written, the page last, and sentences on what the report cannot show."""
    with page_path(output, overwrite) as page:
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
        title = f"Tagging report: {', '.join(sample.label for sample in samples)}"
        written = write_files(page, title, sections, overwrite)
    if globaltag is not None:
        create_tag(database, globaltag, payload, points, "Working points from billfish report.")
    return written, gaps
