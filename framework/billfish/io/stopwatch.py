"""Columns are decoded when a processor first uses them; this keeps that time apart from its own."""

import functools
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class _Stopwatch(threading.local):
    seconds = 0.0


_STOPWATCH = _Stopwatch()


def decoding_seconds() -> float:
    """All that this thread has spent in functions marked `decodes`."""
    return _STOPWATCH.seconds


def decodes(function: Function) -> Function:
    @functools.wraps(function)
    def timed(*arguments: Any, **options: Any) -> Any:
        before, start = _STOPWATCH.seconds, time.perf_counter()
        try:
            return function(*arguments, **options)
        finally:
            # Not added to, so that calls inside this one count once.
            _STOPWATCH.seconds = before + time.perf_counter() - start

    return cast(Function, timed)
