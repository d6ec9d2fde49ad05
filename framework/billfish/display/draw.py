"""`draw_event`, which is also all that `billfish display` does."""

import contextlib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from billfish.display.scene import build_scene, names_of, only_jet
from billfish.display.source import find_entry, reconstruct
from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.formats import open_reader
from billfish.io.output_path import OutputPath
from billfish.steering.job import Job, SteeringLike, load_job
from billfish.store.batch import Batch
from billfish.store.event import Event
from billfish.store.record import is_kind_of
from billfish.store.types import Vertex

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_STEERING = "find-vertices"
_PRIMARY, _SECONDARY = "PrimaryVertex", "Vertices"
_SUFFIXES = (".png", ".pdf", ".svg")


def draw_event(
    source: str | os.PathLike[str] | Event,
    output: str | os.PathLike[str] | None = None,
    *,
    entry: int | None = None,
    run: int | None = None,
    event: int | None = None,
    steering: SteeringLike | None = None,
    set: Mapping[str, Any] | Iterable[str] = (),
    globaltags: str | Sequence[str] = (),
    vertices: str | Sequence[str] = (),
    compare: str | Sequence[str] = (),
    jets: str | None = None,
    jet: int | None = None,
    range: float | None = None,
    sigmas: float = 3.0,
    magnify: float | None = None,
    overwrite: bool = False,
) -> "Figure":
    """Do what `billfish display` does, and return the figure. It is saved if `output` is given.

    `source` is a file, or an event, which is drawn as it is. The other arguments are the command's
    options; `steering`, `set` and `globaltags` take what they take in `bf.run`.
    """
    from billfish.display.figure import figure_of

    _check_sizes(range=range, sigmas=sigmas, magnify=magnify)
    names, tags = _listed(vertices), _listed(globaltags)
    job = None
    if steering is not None or set or tags:
        job = load_job(steering or DEFAULT_STEERING, set, {"globaltags": tags})
    with contextlib.ExitStack() as resources:
        inputs = [Path(source.batch.file.name if isinstance(source, Event) else source)]
        inputs += job.files if job else []
        picture = None if output is None else _open_picture(output, overwrite, inputs, resources)
        if not isinstance(source, Event):
            reader = (
                open_reader(source, 0, job.settings.read_options) if job else open_reader(source)
            )
            resources.callback(reader.close)
            chosen = _read(reader, find_entry(reader, entry, run, event), job, names)
        elif job or (entry, run, event) != (None, None, None):
            raise BillfishError("to choose an event or to run a steering, give a file's name.")
        else:
            chosen = source
        names = _with_primary(chosen, names) if names else _usual_vertices(chosen.batch)
        scene = build_scene(chosen, names, _listed(compare), jets)
        scene = scene if jet is None else only_jet(scene, jet)
        scene.notes += _origin(chosen, names, steering)
        figure = figure_of(scene, _title(chosen), range, sigmas, magnify)
        if picture is not None:
            with picture.explained():
                figure.savefig(picture.file, format=Path(str(picture)).suffix[1:].lower())
                picture.publish()
    return figure


def _check_sizes(**sizes: float | None) -> None:
    for name, size in sizes.items():
        if size is not None and not 1e-6 <= size <= 1e6:
            raise BillfishError(f"{name} must be between 1e-6 and 1e6, not {size}.")


def _listed(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _open_picture(
    output: str | os.PathLike[str], overwrite: bool, inputs: list[Path], stack: contextlib.ExitStack
) -> OutputPath:
    path = Path(output)
    if path.suffix.lower() not in _SUFFIXES:
        raise BillfishError(f"{path}: a picture's name must end in one of {', '.join(_SUFFIXES)}.")
    picture = OutputPath(path, overwrite, inputs, path.suffix.lower())
    stack.callback(picture.discard)
    return picture


def _read(reader: Reader, entry: int, job: Job | None, wanted: list[str]) -> Event:
    batch = reader.read(range(entry, entry + 1))
    if job or _needs_vertexing(reader, wanted):
        reconstruct(job or load_job(DEFAULT_STEERING), reader, batch)
    return Event(batch, 0)


def _needs_vertexing(reader: Reader, wanted: list[str]) -> bool:
    """Whether the default steering can run, and the file lacks the vertices to be drawn."""
    if not {"Tracks", "Particles"} <= {*reader.collections, *reader.aliases}:
        return False
    stored = [name for name, kind in reader.collections.items() if is_kind_of(kind, "Vertex")]
    if wanted:
        return any(name not in stored for name in wanted)
    # Other programs store many collections, of no one meaning; those are drawn when asked for.
    return not stored or not reader.provenance


def _usual_vertices(batch: Batch) -> list[str]:
    if found := names_of(Vertex, batch.written):
        return found
    stored = names_of(Vertex, batch.inputs)
    return [_PRIMARY, _SECONDARY] if {_PRIMARY, _SECONDARY} <= {*stored} else stored


def _with_primary(event: Event, names: list[str]) -> list[str]:
    """Decays are measured from the primary vertex, so it comes along if these hold none."""
    known = names_of(Vertex, {name: event.batch[name] for name in event.batch.names})
    has_one = any(vertex.is_primary for name in names if name in known for vertex in event[name])
    return names if has_one or _PRIMARY not in known else [_PRIMARY, *names]


def _origin(event: Event, names: list[str], steering: SteeringLike | None) -> list[str]:
    """Says whether the vertices were found just now or come from the file."""
    notes = []
    if any(name in event.batch.written for name in names):
        named = isinstance(steering, str | os.PathLike | None)
        finder = Path(str(steering or DEFAULT_STEERING)).name if named else "the steering"
        notes.append(f"vertices found by {finder}")
    if stored := [name for name in names if name not in event.batch.written]:
        notes.append(f"stored {', '.join(stored)}")
    if not event.batch.active[event.index]:
        notes.append("a processor skipped this event")
    return notes


def _title(event: Event) -> str:
    # Fonts cannot take the surrogates that stand for a name's undecodable bytes.
    name = Path(event.batch.file.name).name.encode(errors="replace").decode()
    return f"{name}: run {event.run}, event {event.event} (entry {event.entry})"
