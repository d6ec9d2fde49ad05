"""Opens every input once before the first event, to check it and to choose its events."""

import contextlib
import logging
from collections.abc import Sequence

from billfish.errors import BillfishError
from billfish.io.base import Reader, Writer
from billfish.io.batches import plan_batches
from billfish.io.formats import open_reader
from billfish.io.input_path import InputPath
from billfish.loop.choice import Choice
from billfish.loop.feeds import Feed
from billfish.loop.inputs import (
    MAX_BATCH_BYTES,
    BadFile,
    FileSource,
    GeneratedSource,
    Source,
    reachable,
)
from billfish.loop.paths import input_paths
from billfish.steering.job import Job
from billfish.steering.nodes import Location

_log = logging.getLogger(__name__)


def open_sources(
    job: Job,
    paths: Sequence[Location],
    resources: contextlib.ExitStack,
    writer: Writer | None = None,
) -> Sequence[Source]:
    """The job's files, or its generated events. `resources` closes what is left open."""
    generators = [step.processor.name for step in job.steps if step.processor.generates]
    if paths and generators:
        raise job.root.place_of("input").error(
            f"{generators[0]} makes events, so it takes no input."
        )
    if not paths and not generators:
        raise BillfishError(f"{job.root.place.source}: no input. Give -i FILE, or the key input:.")
    return _survey(job, paths, resources, writer) if paths else [_generated(job)]


def sources_to_check(
    job: Job, with_files: bool, resources: contextlib.ExitStack
) -> Sequence[Source]:
    """The sources for `billfish check`, which opens files only if asked."""
    if with_files:
        return open_sources(job, input_paths(job)[0], resources)
    Choice(job)  # checks the picks
    generates = any(step.processor.generates for step in job.steps)
    return [GeneratedSource(job.settings, 1)] if generates else []


def _survey(
    job: Job, paths: Sequence[Location], resources: contextlib.ExitStack, writer: Writer | None
) -> list[Source]:
    settings, choice = job.settings, Choice(job)
    sources: list[Source] = []
    loaded: set[type] = set()
    for index, location in enumerate(paths):
        with contextlib.ExitStack() as this_file:
            try:
                path = InputPath(location)
                reader = open_reader(path, index, settings.read_options)
                this_file.callback(reader.close)
                if settings.skip_bad_inputs:
                    _read_through(reader)
            except BillfishError as error:
                if not settings.skip_bad_inputs:
                    raise
                _log.warning("Leaving out %s", error)
                sources.append(BadFile(str(location), index, str(error)))
                continue
            sources.append(source := FileSource(path, reader, choice.entries(reader), settings))
            if source.n_planned and writer:
                writer.expect(reader)
            if source.n_planned and not loaded:
                # The first file to be read stays open.
                source.feed.surveyed = reader
                this_file.pop_all()
                resources.callback(_close_unread, source.feed)
            if source.n_planned and type(reader) not in loaded:
                loaded.add(type(reader))
                reader.load_kernels()
    if all(isinstance(source, BadFile) for source in sources):
        raise BillfishError(f"none of the {len(paths)} inputs can be read.")
    places = [each.feed.path for each in sources if isinstance(each, FileSource)]
    if repeated := len(places) - len({path.resolved for path in places if path}):
        _log.warning("%d of the inputs repeat an earlier one, and are read again.", repeated)
    choice.warn_of_surprises()
    return sources


def _read_through(reader: Reader) -> None:
    """Damage must be found now: half a file could not be taken back out of the results."""
    for entries in plan_batches(reader, range(len(reader)), 1000, MAX_BATCH_BYTES):
        batch = reader.read(entries)
        list(batch.extra_info), list(batch.parameters.values())
        for collection in reachable(batch):
            list(collection.extra_info), [collection[name] for name in collection.stored_columns]


def _generated(job: Job) -> GeneratedSource:
    settings, place = job.settings, job.root.place
    if settings.max_events is None:
        raise BillfishError(f"{place.source}: say how many events to make, with -n or max_events:.")
    if settings.pick_events:
        raise job.root.place_of("pick_events").error(
            "generated events cannot be picked. Choose a range with --skip and -n."
        )
    return GeneratedSource(settings, settings.max_events)


def _close_unread(feed: Feed) -> None:
    if feed.surveyed is not None:
        feed.surveyed.close()
