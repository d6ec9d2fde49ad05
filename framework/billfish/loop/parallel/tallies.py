"""A processor's `counts` in a worker, which like an accumulator only notes what is added."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

#: For each key, the amounts in the order in which they were added.
Additions = dict[Any, list[Any]]


class _Unknown(int):
    """The job's count so far, which no worker has."""

    def __iadd__(self, amount: Any) -> Any:  # type: ignore[misc]
        return _Raised(amount)

    def __isub__(self, amount: Any) -> Any:  # type: ignore[misc]
        return _Raised(-amount)


@dataclass
class _Raised:
    """The unknown count plus an amount."""

    amount: Any


def _reading(method: Callable[..., Any]) -> Any:
    def read(self: "NotedTallies", *arguments: Any) -> Any:
        self._other_uses += 1
        return method(self, *arguments)

    return read


class NotedTallies(Counter[Any]):
    """Tells `counts[key] += n` from any other use, whose result would be a worker's own."""

    def __init__(self) -> None:
        self._additions: Additions = {}
        self._other_uses = 0

    def take_additions(self) -> Additions | None:
        """Those since the last call, or None if anything but adding was done."""
        additions = None if self._other_uses else self._additions
        self._additions, self._other_uses = {}, 0
        return additions

    def __getitem__(self, key: Any) -> int:
        self._other_uses += 1
        return _Unknown()

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(value) is not _Raised:
            self._other_uses += 1
            return
        # The reading was that of +=.
        self._other_uses -= 1
        amount, amounts = value.amount, self._additions.setdefault(key, [])
        if amounts and isinstance(amount, int | np.integer) and type(amount) is type(amounts[-1]):
            amounts[-1] += amount
        else:
            amounts.append(amount)

    def update(self, more: Any = None, /, **named: int) -> None:
        for key, amount in Counter(more, **named).items():
            self[key] += amount

    def __reduce__(self) -> Any:
        return Counter, ()

    get = _reading(dict.get)
    __iter__ = _reading(dict.__iter__)
    __len__ = _reading(dict.__len__)
    __contains__ = _reading(dict.__contains__)
    keys = _reading(dict.keys)
    values = _reading(dict.values)
    items = _reading(dict.items)
    clear = _reading(dict.clear)


def add_to(tallies: Counter[Any], additions: Mapping[Any, list[Any]]) -> None:
    """One by one, so that sums of weights are rounded as in one process."""
    for key, amounts in additions.items():
        total = tallies[key]
        for amount in amounts:
            total = total + amount
        tallies[key] = total
