"""The one way to compile a kernel: numba without the GIL, cached in the user's directory.

Importing this module imports numba, so processor classes import their kernels inside methods.
"""

import functools
import hashlib
import logging
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event as numba_event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import ArrayLike, DTypeLike

from billfish.locations import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_log = logging.getLogger(__name__)
_IMPORT = re.compile(r"^(?:from ([\w.]+) import \(?([\w\s,]+?)\)?$|import ([\w.]+))", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` on its first call. Division by zero gives inf or NaN, as in numpy."""
    return _compiled(function)


def inline_kernel(function: Function) -> Function:
    """A kernel of a few lines that is called in hot loops, and so compiled into its callers."""
    return _compiled(function, forceinline=True)


def kernel_array(values: ArrayLike, dtype: DTypeLike = np.float64) -> np.ndarray:
    """`values` as a contiguous, writable array: any other kind would compile a kernel again."""
    return np.require(values, dtype, ["C", "W", "A"])


def _compiled(function: Function, **options: bool) -> Function:
    compile_lazily = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    compiled = compile_lazily(function)
    if not numba.config.DISABLE_JIT and (root := _writable_cache()):
        # numba reads this setting only while it makes a cache, so others' stays theirs.
        default = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(root / _source_key(function.__module__))
        try:
            compiled._cache = _QuickCache(function)
        finally:
            numba.config.CACHE_DIR = default
        # The hook imports every installed numba extension, which compiling does anyway.
        compiled._compilation_chain_init_hook = lambda: None
    return cast(Function, compiled)


class _QuickCache(FunctionCache):
    """Loads machine code without first importing all that compiling needs, which takes a second.

    This leans on numba's internals, so pyproject.toml admits only the releases it was tried with.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


@functools.cache
def _writable_cache() -> Path | None:
    root = cache_folder() / "kernels"
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError as error:
        _log.warning(
            "Cannot write to %s (%s), so every job compiles its kernels again. "
            "Set BILLFISH_CACHE to a writable folder.",
            root,
            error.strerror,
        )
        return None
    return root


@functools.cache
def _source_key(module: str) -> str:
    """A digest of a module and of all it imports from billfish, its own package or its folder.

    numba checks only a kernel's own file, and would miss an edit to a callee or a constant.
    """
    packages = {"billfish", "billfish_processors", module.partition(".")[0]}
    seen, pending = {module}, [module]
    while pending:
        new = {
            name
            for name in _imports(pending.pop()) - seen
            if name.partition(".")[0] in packages or _file(name).parent == _file(module).parent
        }
        seen |= new
        pending += new
    text = "".join(_source(name) for name in sorted(seen))
    return hashlib.sha256(f"{numba.config.BOUNDSCHECK}{text}".encode()).hexdigest()[:16]


@functools.cache
def _file(module: str) -> Path:
    return Path(getattr(sys.modules.get(module), "__file__", None) or os.devnull)


@functools.cache
def _source(module: str) -> str:
    return _file(module).read_text(encoding="utf-8", errors="replace")


@functools.cache
def _imports(module: str) -> frozenset[str]:
    names = set()
    for package, members, plain in _IMPORT.findall(_source(module)):
        names.add(package or plain)
        names.update(f"{package}.{member}" for member in re.findall(r"\w+", members))
    return frozenset(name for name in names if name in sys.modules)


class _CompileNotice(numba_event.Listener):
    """Says once why the first job is slow to start."""

    told = False

    def on_start(self, event: numba_event.Event) -> None:
        if not self.told and event.data["dispatcher"].__module__.startswith("billfish"):
            self.told = True
            _log.warning("Compiling kernels. This takes up to a minute, on the first run only.")

    def on_end(self, event: numba_event.Event) -> None:
        pass


numba_event.register("numba:compile", _CompileNotice())
