"""Packs a job for workers, which may have neither its source files nor its working folder.

Pickles pass only between the processes of one job, and are never stored.
"""

import importlib
import importlib.abc
import importlib.util
import io
import pickle
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import cloudpickle

from billfish.errors import BillfishError
from billfish.loop.parallel.messages import Setup
from billfish.loop.recorder import Recorder
from billfish.loop.resume.plain_data import as_record, read_record
from billfish.loop.user_code import is_users_module, source_files
from billfish.variables.named import Variable, all_variables, replace_variable

#: A module's file name and its text.
Sources = Mapping[str, tuple[str, bytes]]


def packed(setup: Setup) -> bytes:
    processors = [step.processor for step in setup.job.steps]
    for processor in processors:
        try:
            _pickled(processor)
        except Exception as error:
            raise BillfishError(
                f"{processor.name} cannot be sent to workers: {error}. Make such objects in "
                "begin(self), which each worker calls, or run without -j and --scheduler."
            ) from None
    variables = [each for each in all_variables() if is_users_module(_module_of(each[2]))]
    modules = [cls.__module__ for each in processors for cls in type(each).__mro__]
    files = source_files([*modules, *(_module_of(each) for *_, each in variables)])
    # A script's own classes travel by value: importing it would run it.
    files.pop("__main__", None)
    sources = {name: (str(path), path.read_bytes()) for name, path in files.items()}
    values = {name: _plain_variables(sys.modules[name]) for name in files if name in sys.modules}
    sendable = []
    for of, name, variable in variables:
        # A program may have others than the job uses. One that is missed is reported by name.
        with suppress(Exception):
            sendable.append((of, name, _pickled(variable)))
    return pickle.dumps((metadata.version("billfish"), sources, values, sendable, _pickled(setup)))


def unpacked(data: bytes) -> Setup:
    version, sources, values, variables, setup = pickle.loads(data)
    if version != (own := metadata.version("billfish")):
        raise BillfishError(
            f"a worker has billfish {own}, and this job {version}. Install the same."
        )
    _SENT.add(sources)
    # An earlier job on this worker may have defined the same names in other files.
    for of, name, _ in variables:
        replace_variable(of, name, None)
    try:
        job = cast(Setup, pickle.loads(setup))
    except ImportError as error:
        raise BillfishError(f"a worker cannot load the job: {error}. Install it there.") from None
    for name, records in values.items():
        # The job may do without it, as without the module of a class that was sent by value.
        with suppress(ImportError):
            _set_variables(importlib.import_module(name), records)
    for of, name, variable in variables:
        with suppress(Exception):
            job.variables.append((of, name, pickle.loads(variable)))
    return job


def _plain_variables(module: ModuleType) -> dict[tuple[str, str], bytes]:
    """Its own and its classes', as they are now: a script may have set `mine.CUT = 5`."""
    return {
        (owner, name): record
        for owner, holder in _holders(module).items()
        for name, value in vars(holder).items()
        if not name.startswith("__") and (record := as_record(value))
    }


def _set_variables(module: ModuleType, records: Mapping[tuple[str, str], bytes]) -> None:
    holders = _holders(module)
    for (owner, name), record in records.items():
        if owner in holders and as_record(vars(holders[owner]).get(name, module)) != record:
            setattr(holders[owner], name, read_record(io.BytesIO(record), len(record)))


def _holders(module: ModuleType) -> dict[str, Any]:
    """Enumerations and models keep tables of their own, and so are left alone."""
    classes = {name: each for name, each in vars(module).items() if type(each) is type}
    return {"": module} | {n: c for n, c in classes.items() if c.__module__ == module.__name__}


def _module_of(variable: Variable) -> str:
    return getattr(variable.compute, "__module__", "")


def _pickled(value: Any) -> bytes:
    _Pickler(buffer := io.BytesIO()).dump(value)
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Path):
            return Path, (str(value.absolute()),)
        if isinstance(value, Recorder):
            # An instance that an earlier job has used still holds that job's output.
            return type(None), ()
        return super().reducer_override(value)


class _SentModules(importlib.abc.MetaPathFinder, importlib.abc.SourceLoader):  # type: ignore[misc]
    """Imports the job's source files from the text that came with it."""

    def __init__(self) -> None:
        self._sources: dict[str, tuple[str, bytes]] = {}

    def add(self, sources: Sources) -> None:
        # A cluster's worker outlives a job, and may hold an earlier version of a module.
        if any(self._sources.get(name, source) != source for name, source in sources.items()):
            for name in self._sources:
                sys.modules.pop(name, None)
        self._sources |= sources
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in self._sources:
            return importlib.util.spec_from_file_location(
                name, self.get_filename(name), loader=self
            )
        # A folder without __init__.py has no file to send.
        is_folder = any(each.startswith(f"{name}.") for each in self._sources)
        return ModuleSpec(name, None, is_package=True) if is_folder else None

    def get_filename(self, name: str) -> str:
        return self._sources[name][0]

    def is_package(self, name: str) -> bool:
        return Path(self.get_filename(name)).name == "__init__.py"

    def get_data(self, path: str) -> bytes:
        for file, text in self._sources.values():
            if file == path:
                return text
        return Path(path).read_bytes()


_SENT = _SentModules()
