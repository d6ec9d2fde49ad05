"""What the main process asks of a set of workers."""

import contextlib
import pickle
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from billfish.errors import BillfishError

if TYPE_CHECKING:
    from billfish.loop.parallel.messages import Outcome, Task


class ClusterFault(BillfishError):
    """The scheduler or its workers have failed, and not the job."""


class Pool(ABC):
    #: Whether the main process may do the work itself where workers would get it wrong.
    may_fall_back: bool

    @abstractmethod
    def start(self, setup: bytes, first: "Task", n_batches: int) -> list["Outcome"]:
        """Let the workers begin the job. `first` tells them which reader they will need."""

    @abstractmethod
    def size(self) -> int:
        """How many tasks can run at once."""

    @abstractmethod
    def submit(self, task: "Task") -> Any:
        """Queue a task, and return its ticket."""

    @abstractmethod
    def result(self, ticket: Any) -> "Outcome":
        """Wait for a task. One whose worker is killed is given to another."""

    @abstractmethod
    def close(self) -> None:
        """Abandon all tasks, and end or release the workers."""


def outcome_from(sent: bytes) -> "Outcome":
    outcome: Outcome = pickle.loads(sent)
    outcome.n_bytes = len(sent)
    return outcome


def open_pool(workers: int, scheduler: Any, resources: contextlib.ExitStack) -> Pool | None:
    """None for a job that runs in this process alone."""
    pool: Pool
    if type(workers) is not int or workers < 1:
        raise BillfishError(f"the number of workers must be 1 or more, not {workers!r}.")
    if scheduler is not None:
        if workers > 1:
            raise BillfishError("give -j or --scheduler, not both: a cluster has its own workers.")
        from billfish.loop.parallel.cluster import Cluster

        pool = Cluster(scheduler)
    elif workers > 1:
        from billfish.loop.parallel.processes import Processes

        pool = Processes(workers)
    else:
        return None
    resources.callback(pool.close)
    return pool
