"""`billfish conditions`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from billfish.errors import BillfishError, suggestion

if TYPE_CHECKING:
    from billfish.conditions.catalogue import Catalogue
    from billfish.conditions.interval import Interval
    from billfish.conditions.run import Payload

app = typer.Typer(help="List, edit, share and verify globaltags.", no_args_is_help=True)

_MODEL_SUFFIXES = (".xml", ".root", ".onnx", ".json", ".ubj", ".txt")

Tag = Annotated[str, typer.Argument(metavar="TAG")]
NewTag = Annotated[str, typer.Argument(metavar="NEW")]
Tags = Annotated[list[str], typer.Argument(metavar="TAG...")]
SomeTags = Annotated[list[str] | None, typer.Argument(metavar="[TAG]...", help="By default, all.")]
PayloadName = Annotated[str, typer.Argument(metavar="PAYLOAD")]
Sources = Annotated[
    list[str] | None,
    typer.Option("--source", metavar="PLACE", help="Also look in this folder, database or URL."),
]
DatabaseFile = Annotated[
    Path | None,
    typer.Option("--database", metavar="FILE", help="Use this database in place of your own."),
]
Description = Annotated[str, typer.Option("--description", "-d", help="What the tag is for.")]
Runs = Annotated[str | None, typer.Option(metavar="5|1-5|7-", help="Runs of one experiment.")]
Run = Annotated[int | None, typer.Option(metavar="N", min=0, help="Only what is valid for it.")]
Experiment = Annotated[
    int | None, typer.Option(metavar="N", min=0, help="The experiment of those runs; 0 if unsaid.")
]
Bounds = Annotated[
    str | None,
    typer.Option("--iov", metavar="E,R,E,R", help="First and last experiment and run; -1 is open."),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is there.")]


@app.command("list")
def list_(sources: Sources = None, database: DatabaseFile = None) -> None:
    """List the globaltags."""
    from billfish.conditions.listing import list_tags

    _print(list_tags(open_catalogue(sources, database)))


@app.command()
def show(
    tag: Tag,
    run: Run = None,
    experiment: Experiment = None,
    sources: Sources = None,
    database: DatabaseFile = None,
) -> None:
    """Show a globaltag's payloads and their intervals."""
    from billfish.conditions.listing import show_tag

    found, source = open_catalogue(sources, database).find(tag)
    _print(show_tag(found, source, found.during(_selected(run, experiment))))


@app.command()
def create(tag: NewTag, description: Description = "", database: DatabaseFile = None) -> None:
    """Create an empty, open globaltag."""
    target = open_catalogue(None, database, creating=True).database_for_new(tag)
    target.create(tag, description)
    _print([f"Created {tag} in {target.location}."])


@app.command()
def clone(
    tags: Tags,
    new: NewTag,
    description: Description = "",
    sources: Sources = None,
    database: DatabaseFile = None,
) -> None:
    """Copy a globaltag to a new, open one. Several are merged, the first ranking highest."""
    catalogue = open_catalogue(sources, database, creating=True)
    bases = [catalogue.find(name) for name in tags]
    target = catalogue.database_for_new(new)
    target.create(new, description or f"Cloned from {', '.join(tags)}.", bases)
    _print([f"Created {new} in {target.location}."])


@app.command()
def add(
    tag: Tag,
    payload: PayloadName,
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    runs: Runs = None,
    experiment: Experiment = None,
    bounds: Bounds = None,
    overwrite: Overwrite = False,
    database: DatabaseFile = None,
) -> None:
    """Add a file as a payload, for all runs unless some are given."""
    from billfish.conditions.files import read_file
    from billfish.mva.weightfile import Weightfile, is_weightfile

    catalogue = open_catalogue(None, database)
    target = catalogue.database_holding(tag)
    interval, data = _interval(runs, experiment, bounds), read_file(file)
    if is_weightfile(data):
        Weightfile.load(file, contracts=None)
    elif not data:
        raise BillfishError(f"{file}: the file is empty.")
    (entry,) = target.add(tag, payload, {interval: data}, overwrite=overwrite)
    _print([f"{tag} serves {payload} revision {entry.revision} for {interval.in_words()}."])
    shipped = catalogue.shipped_payloads()
    if payload not in shipped and (hint := suggestion(payload, shipped)).endswith("?"):
        _print([f"No shipped globaltag has a payload of this name. {hint}"])


@app.command()
def remove(
    tag: Tag,
    payload: PayloadName,
    runs: Runs = None,
    experiment: Experiment = None,
    bounds: Bounds = None,
    database: DatabaseFile = None,
) -> None:
    """Take a payload out of an open globaltag, for all runs unless some are given."""
    interval = _interval(runs, experiment, bounds)
    open_catalogue(None, database).database_holding(tag).remove(tag, payload, interval)
    _print([f"{tag} no longer serves {payload} for {interval.in_words()}."])


@app.command()
def modify(tag: Tag, description: Description, database: DatabaseFile = None) -> None:
    """Change an open globaltag's description."""
    open_catalogue(None, database).database_holding(tag).set_description(tag, description)


@app.command()
def delete(tag: Tag, database: DatabaseFile = None) -> None:
    """Delete an open globaltag."""
    open_catalogue(None, database).database_holding(tag).delete(tag)
    _print([f"Deleted {tag}."])


@app.command()
def publish(tag: Tag, database: DatabaseFile = None) -> None:
    """Publish a globaltag, after which it never changes."""
    state(tag, "published", database)


@app.command()
def state(
    tag: Tag, new: Annotated[str, typer.Argument(metavar="STATE")], database: DatabaseFile = None
) -> None:
    """Make a globaltag open, testing, running, published or invalid."""
    from billfish.conditions.tag import State

    open_catalogue(None, database).database_holding(tag).set_state(tag, State.named(new))
    _print([f"{tag} is {new.lower()}."])


@app.command()
def diff(
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: NewTag,
    sources: Sources = None,
    database: DatabaseFile = None,
) -> None:
    """Show what differs between two globaltags."""
    from billfish.conditions.listing import diff_tags

    catalogue = open_catalogue(sources, database)
    _print(diff_tags(catalogue.find(old)[0], catalogue.find(new)[0]))


@app.command()
def export(
    tags: Tags,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PLACE", help="A folder, or a .sqlite file.")
    ],
    overwrite: Overwrite = False,
    sources: Sources = None,
    database: DatabaseFile = None,
) -> None:
    """Copy globaltags and their payloads out, for git, a web server or a colleague."""
    from billfish.conditions.database import Database
    from billfish.conditions.folder import export_tags

    catalogue = open_catalogue(sources, database)
    found = [catalogue.find(name) for name in tags]
    if output.suffix in (".sqlite", ".db"):
        Database(output).import_tags(found, overwrite)
    else:
        export_tags(output, found, overwrite)
    _print([f"Exported {', '.join(tags)} to {output}."])


@app.command("import")
def import_(
    place: Annotated[str, typer.Argument(metavar="PLACE", help="A folder, database or URL.")],
    tags: SomeTags = None,
    overwrite: Overwrite = False,
    database: DatabaseFile = None,
) -> None:
    """Copy globaltags into your database, where every job finds them."""
    if Path(place).is_file() and Path(place).suffix in _MODEL_SUFFIXES:
        raise BillfishError(f"{place}: for a model, use: billfish conditions import-weights")
    catalogue = open_catalogue(None, database, creating=True)
    names = catalogue.import_from(place, tags or (), overwrite)
    _print([f"Imported {', '.join(names) or 'nothing'} into {catalogue.database.location}."])


@app.command("import-weights")
def import_weights(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE|FOLDER...")],
    globaltag: Annotated[
        str | None, typer.Option(metavar="TAG", help="An open globaltag, made if need be.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.weights", help="Write it here.")
    ] = None,
    payload: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, named after the file.")
    ] = None,
    features: Annotated[
        str | None, typer.Option(metavar="A,B|FILE", help="The model's inputs, in order.")
    ] = None,
    outputs: Annotated[
        str | None, typer.Option(metavar="A,B|FILE", help="Names for its scores.")
    ] = None,
    preprocess: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Of a network over particles.")
    ] = None,
    runs: Runs = None,
    experiment: Experiment = None,
    bounds: Bounds = None,
    overwrite: Overwrite = False,
    database: DatabaseFile = None,
) -> None:
    """Convert models of TMVA, basf2, LCFIVertex, ONNX, XGBoost or LightGBM, or a database.txt."""
    from billfish.mva.importers import payloads, storing

    if globaltag is None and output is None:
        raise BillfishError("Give --globaltag TAG or -o FILE.weights, or the result is lost.")
    names = payloads.listed_names(features), payloads.listed_names(outputs)
    interval = _interval(runs, experiment, bounds)
    found = payloads.import_paths(paths, payloads.Options(*names, preprocess, payload is not None))
    storing.adjust(found, payload, interval)
    if output is not None:
        storing.check_output(found, output, overwrite)
    if globaltag is not None:
        catalogue = open_catalogue(None, database, creating=True)
        _print(storing.into_tag(found, catalogue, globaltag, paths, overwrite))
    if output is not None:
        _print(storing.into_file(found[0], output))


@app.command()
def verify(tags: SomeTags = None, sources: Sources = None, database: DatabaseFile = None) -> None:
    """Check intervals, digests, checksums, and each weightfile's check values."""
    from billfish.conditions.verification import find_faults
    from billfish.mva.weightfile import Weightfile, is_weightfile

    def check(payload: "Payload") -> None:
        if is_weightfile(payload.data):
            Weightfile.load(payload, contracts=None)

    catalogue = open_catalogue(sources, database, cached=False)
    names = tags or sorted(catalogue.holders)
    if faults := find_faults(catalogue, names, check):
        raise BillfishError("\n".join(faults))
    _print([f"{name}: sound" for name in names] or ["There are no globaltags."])


@app.command()
def extract(
    tag: Tag,
    payload: PayloadName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")],
    run: Run = None,
    experiment: Experiment = None,
    overwrite: Overwrite = False,
    sources: Sources = None,
    database: DatabaseFile = None,
) -> None:
    """Write a payload to a file."""
    from billfish.conditions.files import write_file

    if output.exists() and not overwrite:
        raise BillfishError(f"{output}: exists already. Replace it with --overwrite.")
    found = open_catalogue(sources, database).payload(tag, payload, _selected(run, experiment))
    write_file(output, found.data)
    _print([f"Wrote {found} to {output}."])


@app.command()
def describe(
    file_or_tag: Annotated[str, typer.Argument(metavar="FILE|TAG")],
    payload: Annotated[str | None, typer.Argument(metavar="[PAYLOAD]")] = None,
    run: Run = None,
    experiment: Experiment = None,
    sources: Sources = None,
    database: DatabaseFile = None,
) -> None:
    """Show a weightfile's models, features and training: a file's, or a tag's payload's."""
    from billfish.mva import description
    from billfish.mva.importers import load_any
    from billfish.mva.weightfile import Weightfile, is_weightfile

    if payload is None:
        if not Path(file_or_tag).exists():
            raise BillfishError(f"{file_or_tag}: no such file. After a globaltag, name a payload.")
        _print(description.describe(load_any(file_or_tag, contracts=None)))
        return
    found = open_catalogue(sources, database).payload(
        file_or_tag, payload, _selected(run, experiment)
    )
    _print([f"The {found}: {len(found.data)} bytes, SHA-256 {found.checksum}"])
    if is_weightfile(found.data):
        _print(description.describe(Weightfile.load(found, contracts=None)))


def open_catalogue(
    sources: list[str] | None, database: Path | None, *, creating: bool = False, cached: bool = True
) -> "Catalogue":
    from billfish.conditions.catalogue import Catalogue

    if database and not creating and not database.exists():
        raise BillfishError(f"{database}: no such conditions database.")
    return Catalogue(sources or (), database=database, cached=cached)


def _interval(runs: str | None, experiment: int | None, bounds: str | None) -> "Interval":
    from billfish.conditions.interval import ALWAYS, Interval

    if runs is None and experiment is None:
        return ALWAYS if bounds is None else Interval.parse(bounds)
    if bounds is not None:
        raise BillfishError("Give --iov, or --runs and --experiment, but not both.")
    return Interval.of_runs("0-" if runs is None else runs, experiment or 0)


def _selected(run: int | None, experiment: int | None) -> "Interval":
    return _interval(None if run is None else str(run), experiment, None)


def _print(lines: Iterable[str]) -> None:
    # Descriptions are other people's text, whose control characters must not reach a terminal.
    for line in lines:
        print(line if line.isprintable() else repr(line)[1:-1])
