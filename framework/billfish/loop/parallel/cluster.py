"""Workers of a Dask scheduler, for `--scheduler`."""

import ctypes
import functools
import gc
import logging
import threading
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from billfish.errors import BillfishError
from billfish.loop.garbage import BatchCollector
from billfish.loop.parallel.messages import Outcome, Task
from billfish.loop.parallel.pool import ClusterFault, Pool, outcome_from
from billfish.loop.parallel.worker import Worker

_CONNECT_SECONDS = 10
#: How often to ask the scheduler whether workers have come or gone, s.
_RECOUNT_SECONDS = 5
#: A thread keeps this many jobs begun, for clients that share a cluster.
_JOBS_KEPT = 2
#: From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

_log = logging.getLogger(__name__)
_threads = threading.local()


class Cluster(Pool):
    may_fall_back = False

    def __init__(self, scheduler: Any) -> None:
        """`scheduler` is an address, or a client that stays the caller's."""
        try:
            import distributed
        except ImportError:
            raise BillfishError(
                "a scheduler needs Dask: pip install 'billfish[cluster]'."
            ) from None
        self._job = uuid.uuid4().hex
        self._futures: set[Any] = set()
        self._counted = 0.0, 0
        self._owns_client = not isinstance(scheduler, distributed.Client)
        self._name = f"scheduler {getattr(scheduler, 'scheduler_address', scheduler)}"
        if not self._owns_client:
            self._client, self._name = scheduler, "the client's scheduler"
            with self._explained():
                self.size()
            return
        try:
            self._client = distributed.Client(
                scheduler, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError) as error:
            raise BillfishError(
                f"cannot reach the {self._name}: {error.__cause__ or error}. "
                "Give a running one as tcp://HOST:PORT."
            ) from None

    def start(self, setup: bytes, first: Task, n_batches: int) -> list[Outcome]:
        with self._explained(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # A task's result can be made again when its worker dies; scattered data cannot.
            self._setup = self._client.submit(bytes, setup, key=f"billfish-setup-{self._job}")
            if not self._client.nthreads():
                _log.info("Waiting for a worker to join %s.", self._name)
                self._client.wait_for_workers(1)
            threads = [w for w, n in self._client.nthreads().items() for _ in range(n)]
        tickets = [
            self._submit(first, True, workers=[worker], allow_other_workers=True)
            for worker in threads[:n_batches]
        ]
        return [self.result(ticket) for ticket in tickets]

    def size(self) -> int:
        if time.monotonic() > self._counted[0] or not self._counted[1]:
            with self._explained():
                threads = sum(self._client.nthreads().values())
            self._counted = time.monotonic() + _RECOUNT_SECONDS, threads
        return max(self._counted[1], 1)

    def submit(self, task: Task) -> Any:
        return self._submit(task, False)

    def result(self, ticket: Any) -> Outcome:
        future, task = ticket
        with self._explained(f" on entries from {task.batches[0].start}"):
            outcome = future.result()
        self._futures.discard(future)
        future.release()
        return outcome_from(outcome)

    def close(self) -> None:
        with suppress(Exception):
            self._client.cancel(list(self._futures))
        self._futures.clear()
        self._setup = None
        if self._owns_client:
            self._client.close()

    def _submit(self, task: Task, only_begin: bool, **placement: Any) -> Any:
        key = f"billfish-{uuid.uuid4().hex}"
        with self._explained():
            future = self._client.submit(
                _work, self._job, self._setup, _Opaque(task), only_begin, key=key, **placement
            )
        self._futures.add(future)
        return future, task

    @contextmanager
    def _explained(self, where: str = "") -> Iterator[None]:
        """A task reports its own errors, so these are the cluster's."""
        try:
            yield
        except BillfishError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {' '.join(str(error).split())}"
            raise ClusterFault(f"{self._name} has failed{where}: {cause}") from None


class _Opaque:
    """Keeps Dask from searching a task's arguments for futures."""

    def __init__(self, task: Task) -> None:
        self.task = task


def _work(job: str, setup: bytes, argument: _Opaque, only_begin: bool) -> bytes:
    """Runs in one of a worker's threads, each of which has processors of its own."""
    jobs: dict[str, Worker] = vars(_threads).setdefault("jobs", {})
    jobs[job] = jobs.pop(job) if job in jobs else Worker(setup, BatchCollector().collect)
    for old in list(jobs)[:-_JOBS_KEPT]:
        del jobs[old]
    outcome = jobs[job].work(argument.task, only_begin)
    _settle_process()
    return outcome


@functools.cache
def _settle_process() -> None:
    """Without these, a Dask worker takes two thirds longer for each batch."""
    # Dask has glibc hand back all freed memory at once, so each array's pages would fault anew.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)
    # Collections then pass over all that the first task has imported.
    gc.collect()
    gc.freeze()
