"""What an output records about the job that made it."""

import hashlib
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pydantic_core

from billfish.loop.blame import is_own_module
from billfish.loop.inputs import BadFile, Source
from billfish.steering.job import Job
from billfish.steering.nodes import Location
from billfish.steering.values import plain

if TYPE_CHECKING:
    from billfish.conditions.resolver import Conditions


def record_of_setup(job: Job, paths: Sequence[Location]) -> dict[str, Any]:
    """To be taken before `begin`, since parameters and source files may change while a job runs.

    It has no clock time and no output name, so that equal jobs write equal files.
    """
    return {
        "version": metadata.version("billfish"),
        "steering": job.resolved() | {"input": plain(paths), "output": None},
        "seed": job.settings.seed,
        "processor_files": {
            str(path): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in processor_files(job)
        },
    }


def record_of_use(sources: Sequence[Source], conditions: "Conditions") -> dict[str, Any]:
    """The payloads and events that the job has read."""
    return {
        "globaltags": list(conditions.globaltags),
        "payloads": list(conditions.used),
        "events_read": sum(source.events_read for source in sources),
        "inputs": [_input(source) for source in sources],
    }


def processor_files(job: Job) -> list[Path]:
    """The source files of the processors that are not billfish's own."""
    modules = {type(step.processor).__module__ for step in job.steps}
    users = [sys.modules.get(name) for name in sorted(modules) if not is_own_module(name)]
    paths = [Path(file) for module in users if (file := getattr(module, "__file__", None))]
    return [path.absolute() for path in paths if path.is_file()]


def _input(source: Source) -> dict[str, Any]:
    described = {
        "name": source.file.name,
        "entries": source.n_entries,
        "events_read": source.events_read,
        "sum_of_weights": source.sum_of_weights,
        "sum_of_squared_weights": source.sum_of_squared_weights,
        "sample": pydantic_core.to_jsonable_python(source.file.sample, fallback=_from_numpy),
    }
    if isinstance(source, BadFile):
        return described | {"left_out": source.cause}
    # An input that is itself a skim is normalised by what went into it.
    earlier = source.provenance.get("inputs")
    return described | {"made_from": earlier} if earlier else described


def _from_numpy(value: Any) -> Any:
    return value.tolist()
