"""Finds a processor class by registered name, by `file.py:Class` or by module path."""

import functools
import hashlib
import importlib
import importlib.util
import sys
from importlib import metadata
from pathlib import Path
from types import ModuleType

from billfish.errors import suggestion
from billfish.processor import Processor
from billfish.steering.nodes import Text

ENTRY_POINT_GROUP = "billfish.processors"


@functools.cache
def registered() -> dict[str, list[str]]:
    """Each installed processor's name, with the module paths that claim it. Imports none."""
    paths: dict[str, list[str]] = {}
    for point in metadata.entry_points(group=ENTRY_POINT_GROUP):
        paths[point.name] = sorted({*paths.get(point.name, []), point.value})
    return dict(sorted(paths.items()))


def default_name(reference: str) -> str:
    """The class's own name, which a processor has unless steering gives another."""
    return _split(reference)[1]


def processor_class(reference: Text) -> type[Processor]:
    """Load the class. A file or module is sought beside the steering that names it."""
    origin, name = _split(reference)
    if reference.endswith(".py"):
        raise reference.place.error(f"name the class too, as in {reference}:MyProcessor.")
    if not origin:
        origin, name = _split(_registered_path(reference))
        module = importlib.import_module(origin)
    elif origin.endswith(".py"):
        module = file_module(reference.place.path(origin), reference)
    else:
        module = named_module(origin, reference)
    found = getattr(module, name, None)
    if not _is_processor(found):
        classes = [key for key, member in vars(module).items() if _is_processor(member)]
        raise reference.place.error(
            f"{origin} has no subclass of bf.Processor named {name!r}. {suggestion(name, classes)}"
        )
    return found  # type: ignore[return-value]


def reference_to(cls: type[Processor]) -> str:
    """What to write as `type:` to get this class from any folder."""
    path = f"{cls.__module__}:{cls.__name__}"
    for name, paths in registered().items():
        if paths == [path]:
            return name
    module = sys.modules.get(cls.__module__)
    file = getattr(module, "__file__", None)
    in_package = bool(getattr(module, "__package__", None))
    return path if in_package or not file else f"{Path(file).absolute()}:{cls.__name__}"


def _split(reference: str) -> tuple[str, str]:
    origin, _, name = reference.rpartition(":" if ":" in reference else ".")
    return origin, name


def _is_processor(member: object) -> bool:
    return isinstance(member, type) and issubclass(member, Processor)


def _registered_path(name: Text) -> str:
    paths = registered().get(name)
    if not paths:
        raise name.place.error(
            f"no processor {str(name)!r}. {suggestion(name, registered())} "
            "One of your own is named as file.py:Class."
        )
    if len(paths) > 1:
        raise name.place.error(f"two packages register {name}. Write {' or '.join(paths)}.")
    return paths[0]


def _search_last(folder: Path) -> None:
    """Let a processor import its neighbours, which never hide an installed package."""
    if (entry := str(folder.absolute())) not in sys.path:
        sys.path.append(entry)


def named_module(name: str, reference: Text) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise reference.place.error(f"{name!r} is neither a .py file nor a module path.")
    _search_last(reference.place.folder)
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise reference.place.error(
            f"no module {error.name!r} is installed or lies beside the steering."
        ) from None


def file_module(path: Path, reference: Text) -> ModuleType:
    if not path.is_file():
        neighbours = [file.name for file in path.parent.glob("*.py")]
        raise reference.place.error(f"no file {path}. {suggestion(path.name, neighbours)}")
    path, source = path.resolve(), path.read_bytes()
    # Named for its content, so that a notebook's next job sees an edit.
    name = f"processors_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        _search_last(path.parent)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            # Not through the loader, whose bytecode cache misses an edit made within a second.
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
