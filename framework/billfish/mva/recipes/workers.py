"""Running the parts of a training side by side."""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from billfish.errors import BillfishError


def in_parallel(
    function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], workers: int, title: str
) -> list[Any]:
    """The result of each call, in order. A terminal gets a progress bar, and a log gets lines."""
    from rich.console import Console
    from rich.progress import track

    results, is_terminal = {}, sys.stderr.isatty()
    finished = _finished(function, calls, min(workers, len(calls)))
    shown = track(
        finished, title, len(calls), console=Console(stderr=True), disable=not is_terminal
    )
    try:
        for index, result in shown:
            results[index] = result
            if not is_terminal:
                print(f"{title}: {len(results)} of {len(calls)}", file=sys.stderr)
    finally:
        finished.close()
    return [results[index] for index in range(len(calls))]


def _finished(function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], workers: int) -> Any:
    if workers <= 1:
        return ((index, function(*call)) for index, call in enumerate(calls))
    return _from_workers(function, calls, workers)


def _from_workers(
    function: Callable[..., Any], calls: Sequence[tuple[Any, ...]], workers: int
) -> Iterator[tuple[int, Any]]:
    others, context = set(multiprocessing.active_children()), multiprocessing.get_context("spawn")
    # Ctrl-C is for the main process, which ends its workers.
    pool = ProcessPoolExecutor(workers, context, signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        futures = {pool.submit(function, *call): index for index, call in enumerate(calls)}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BrokenProcessPool:
        raise BillfishError("A worker was killed, perhaps for its memory. Try -j 1.") from None
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
