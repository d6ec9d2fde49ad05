"""The command that runs a failed job again on just the events where a processor failed."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from billfish.loop.blame import marked_events
from billfish.loop.inputs import FileSource, Source
from billfish.steering.job import Job


@contextmanager
def with_replay_note(job: Job, sources: Sequence[Source]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if where := marked_events(error):
            error.add_note(_note(job, sources[where[0]], where[1]))
        raise


def _note(job: Job, source: Source, entries: range) -> str:
    inputs = ["-i", source.file.name] if isinstance(source, FileSource) else []
    choice = [*inputs, "--skip", str(entries.start), "-n", str(len(entries))]
    if job.arguments is None:
        given = f"input={source.file.name!r}, " if inputs else ""
        given += f"skip_events={entries.start}, max_events={len(entries)}"
        return f"To replay it, give bf.run {given} and another output."
    if job.output is not None:
        # Not the job's own output, which these few events must never replace.
        choice += ["-o", f"replay-{str(job.output).rpartition('/')[2]}"]
    return f"To replay it: {shlex.join(['billfish', 'run', *job.arguments, *choice])}"
