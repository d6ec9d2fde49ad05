"""All that must be the same for one job to go on from another's work."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pydantic

from billfish.conditions.resolver import Conditions
from billfish.loop.inputs import FileSource, Source
from billfish.loop.job_conditions import declared_payloads
from billfish.loop.user_code import source_files
from billfish.steering.job import Job

#: For each kind of thing, such as "input": each one's name and a digest of it.
Identity = dict[str, dict[str, str]]


def identity_of(
    job: Job, setup: Mapping[str, Any], sources: Sequence[Source], conditions: Conditions
) -> Identity:
    """`setup` is what the output records of the job."""
    steering = dict(setup["steering"])
    del steering["log_level"], steering["input"]
    for number, entry in enumerate(steering.pop("processors"), 1):
        steering[f"processors: {entry.get('name') or entry['group']}"] = number, entry
    runs = sorted({run for source in sources for run in source.runs})
    found: dict[str, Mapping[str, Any]] = {
        "the release of": {"billfish": setup["version"]},
        "the file": {str(path.resolve()): _content(path) for path in files_of(job)},
        "the steering's": steering,
        "input": {f"{each.file.index}, {_name(each)},": _state(each) for each in sources},
        "the payload": {
            name: [conditions.checksum_of(name, *run) for run in runs]
            for name in declared_payloads(job)
        },
    }
    return {
        kind: {name: _digest(value) for name, value in things.items()}
        for kind, things in found.items()
    }


def files_of(job: Job) -> list[Path]:
    """The users' source files, and the files that parameters name."""
    modules = source_files(type(step.processor).__module__ for step in job.steps)
    return [*modules.values(), *_paths([step.processor.parameter_values() for step in job.steps])]


def difference(old: Identity, new: Identity) -> str | None:
    """The first thing that is not the same, in words."""
    for kind, now in new.items():
        then = old[kind]
        for name in {**now, **then}:
            if now.get(name) != then.get(name):
                how = "is new" if name not in then else "has changed" if name in now else "is gone"
                return f"{kind} {name} {how}"
    return None


def _name(source: Source) -> str:
    path = source.feed.path if isinstance(source, FileSource) else None
    return path.resolved if path else source.file.name


def _state(source: Source) -> Any:
    path = source.feed.path if isinstance(source, FileSource) else None
    return source.n_planned, path and (path.size, path.version)


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, pydantic.BaseModel | Mapping):
        yield from _paths(list(dict(value).values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _paths(item)


def _content(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
