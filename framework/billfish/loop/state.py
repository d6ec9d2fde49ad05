"""Finds what a processor keeps from event to event: its accumulators, and all else that changes."""

import functools
import hashlib
import io
import logging
import pickle
import secrets
import sys
import types
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy.random  # noqa: F401  (numpy would load it on first use, which looks like a change)

from billfish.loop.accumulators import Accumulator
from billfish.loop.blame import is_own_module
from billfish.loop.user_code import is_users_module
from billfish.processor import Processor

#: Where an accumulator is: an attribute's name, and then keys and list positions.
Place = tuple[Any, ...]

#: The name under which `digests` has a processor's class attributes and its module's variables.
SHARED = "a variable of its class or module, or a global random generator"

_BOOKKEEPING = {"_Processor__generator", "draws_random_numbers"}
#: Objects from these change only their caches, or are the loop's.
_SERVICES = tuple(
    f"billfish.{part}" for part in ("conditions", "mva", "variables", "loop.recorder")
)
#: The loop's, unless the processor holds something of another type under that name.
_LENT = {"log": logging.Logger, "counts": Counter}
#: The functions of these modules draw from one generator for the whole process.
_RANDOM_MODULES = ("random", "numpy.random")
_MAX_DEPTH = 6


def accumulators(processor: Processor) -> dict[Place, Accumulator]:
    """Those among its attributes, and in dicts, lists and tuples there."""
    found = {id(each): (place, each) for place, each in _within(vars(processor), ())}
    return dict(found.values())


def accumulator_at(processor: Processor, place: Place) -> Accumulator | None:
    """Without a search, which would take ever longer as the processor's lists grow."""
    value: Any = vars(processor)
    for key in place:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list | tuple) and isinstance(key, tuple) and key[1] == len(value):
            value = value[key[0]]
        else:
            return None
    return value if isinstance(value, Accumulator) else None


def accumulators_in(values: dict[str, Any]) -> list[Accumulator]:
    return [each for _, each in _within(values, ())]


def _within(value: Any, place: Place) -> Iterator[tuple[Place, Accumulator]]:
    if isinstance(value, Accumulator):
        yield place, value
    elif len(place) < _MAX_DEPTH and isinstance(value, dict):
        # Not its own method, which for a worker's `counts` would pass for the processor's reading.
        for key, item in dict.items(value):
            if isinstance(item, Accumulator | dict | list | tuple):
                yield from _within(item, (*place, key))
    elif len(place) < _MAX_DEPTH and isinstance(value, list | tuple):
        for index, item in enumerate(value):
            if isinstance(item, Accumulator | dict | list | tuple):
                # With the length, since a position in a list that grows says nothing elsewhere.
                yield from _within(item, (*place, (index, len(value))))


def merges(processor: Processor) -> bool:
    return callable(getattr(processor, "merge", None))


def is_stateless(processor: Processor) -> bool:
    """A built-in without `merge` has only settings and caches, beside its accumulators."""
    return is_own_module(type(processor).__module__) and not merges(processor)


def attributes(processor: Processor) -> dict[str, Any]:
    """Those that may be state."""
    if is_stateless(processor):
        return {}
    ignored = _BOOKKEEPING | _inherited_caches(type(processor).__mro__)
    return {
        name: value
        for name, value in vars(processor).items()
        if name not in ignored and not isinstance(value, _LENT.get(name, ()))
    }


@functools.lru_cache(maxsize=256)
def _inherited_caches(classes: tuple[type, ...]) -> set[str]:
    """The private names that the built-ins among these use, and the others do not."""
    names: dict[bool, set[str]] = {True: set(), False: set()}
    for base in classes:
        is_built_in = is_own_module(base.__module__) and not hasattr(base, "merge")
        for member in vars(base).values():
            if code := getattr(getattr(member, "fget", member), "__code__", None):
                names[is_built_in].update(_names(code))
    return {name for name in names[True] - names[False] if name.startswith("_")}


def digests(processor: Processor, tracked: Collection[Accumulator]) -> dict[str, bytes]:
    """A digest of each attribute, which changes with all but the content of `tracked`."""
    known = {id(processor), *map(id, tracked)}
    found = {name: _digest(value, known) for name, value in attributes(processor).items()}
    classes = [cls for cls in type(processor).__mro__ if is_users_module(cls.__module__)]
    return found | {SHARED: _digest(classes, known)} if classes else found


def described(attribute: str) -> str:
    return attribute if attribute == SHARED else f"self.{attribute}"


def changed(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> list[str]:
    return [name for name in {**before, **after} if before.get(name) != after.get(name)]


def _digest(value: Any, known: set[int]) -> bytes:
    digest = hashlib.sha1()
    try:
        _Describer(types.SimpleNamespace(write=digest.update), known).dump(value)
    except Exception:
        # What cannot be compared, because it is too deep for instance, counts as changed.
        return secrets.token_bytes()
    return digest.digest()


class _Describer(pickle.Pickler):
    """Describes any object, in bytes that are compared and never loaded."""

    def __init__(self, file: Any, known: set[int]) -> None:
        super().__init__(file, protocol=5)
        self._known = known

    def reducer_override(self, value: Any) -> Any:
        if value is str:
            return NotImplemented
        label = (str(id(value)),)
        if id(value) in self._known or isinstance(value, types.ModuleType | logging.Logger):
            return str, label
        if isinstance(value, type | types.FunctionType):
            return str, label, _reach(value) if is_users_module(value.__module__) else None
        if isinstance(value, io.IOBase):
            # What is written to a file is state too.
            return str, label, not value.closed and value.seekable() and value.tell()
        if isinstance(value, types.GeneratorType):
            return str, label, (frame := value.gi_frame) and (frame.f_lasti, dict(frame.f_locals))
        library = type(value).__module__
        if library.startswith(_SERVICES) or (callable(value) and not is_users_module(library)):
            return str, label, _wrapped(value)
        try:
            return value.__reduce_ex__(5)
        except Exception:
            return str, label, getattr(value, "__dict__", None)


def _wrapped(function: Any) -> Any:
    """What a library's callable leads to: a bound method's object, or a partial's arguments."""
    if isinstance(function, types.MethodType | types.BuiltinMethodType):
        return function.__self__, getattr(function, "__func__", None)
    return getattr(function, "args", None)


def _reach(code: type | types.FunctionType) -> Any:
    """A class's attributes, or the variables that a function can change."""
    if isinstance(code, type):
        members = {n: m for n, m in vars(code).items() if not n.startswith(("__", "_abc"))}
        return {name: getattr(member, "__func__", member) for name, member in members.items()}
    names = list(_names(code.__code__))
    variables = {name: code.__globals__[name] for name in names if name in code.__globals__}
    modules = [each.__name__ for each in variables.values() if isinstance(each, types.ModuleType)]
    if "numpy" in modules and "random" in names:
        modules.append("numpy.random")
    # Those of another module that it names, as in `totals.count += 1` or `np.random.normal()`.
    for module in modules:
        if module in _RANDOM_MODULES or is_users_module(module):
            members = getattr(sys.modules.get(module), "__dict__", {})
            variables |= {f"{module}.{name}": members[name] for name in names if name in members}
    cells = [cell.cell_contents for cell in code.__closure__ or () if cell != types.CellType()]
    return variables, cells, code.__defaults__, vars(code)


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)
