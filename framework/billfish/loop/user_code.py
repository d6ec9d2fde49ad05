"""The users' own source files, which workers cannot be expected to have installed."""

import ast
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from billfish.loop.blame import is_own_module

_INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def is_users_module(name: str | None) -> bool:
    """Whether it is neither part of Python, of billfish, nor of an installed library."""
    if name == "__main__":
        # A script's or a notebook's, also in a worker, whose own __main__ is an installed one.
        return True
    if not name or is_own_module(name) or name.partition(".")[0] in sys.stdlib_module_names:
        return False
    return not (getattr(sys.modules.get(name), "__file__", None) or "").startswith(_INSTALLED)


def source_files(modules: Iterable[str]) -> dict[str, Path]:
    """The files of these modules, and of all that they import from their own folders, by name."""
    found: dict[str, Path] = {}
    pending = [
        (name, Path(file).absolute())
        for name in modules
        if is_users_module(name) and (file := getattr(sys.modules.get(name), "__file__", None))
    ]
    while pending:
        name, path = pending.pop()
        if name in found or path.suffix != ".py" or not path.is_file():
            continue
        found[name] = path
        package = name.split(".") if path.name == "__init__.py" else name.split(".")[:-1]
        root = path.parents[len(package)]
        for parts in [package, *_imports(path, package)]:
            for depth in range(1, len(parts) + 1):
                base, imported = root.joinpath(*parts[:depth]), ".".join(parts[:depth])
                if is_users_module(imported):
                    pending += [
                        (imported, base.with_suffix(".py")),
                        (imported, base / "__init__.py"),
                    ]
    return found


def _imports(path: Path, package: list[str]) -> Iterator[list[str]]:
    """The dotted names that it imports anywhere, also inside functions."""
    try:
        nodes = ast.walk(ast.parse(path.read_bytes()))
    except SyntaxError:
        return  # reported if the file is ever imported
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else []
            start += node.module.split(".") if node.module else []
            yield from ([*start, alias.name] for alias in node.names)
