"""Workers on this machine, for `-j`."""

import collections
import logging
import os
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, Pipe, wait

from billfish.errors import BillfishError
from billfish.loop.parallel.messages import Outcome, Task
from billfish.loop.parallel.pool import Pool, outcome_from

#: Each worker is one thread, where these libraries would start one for each core.
_THREAD_LIMITS = tuple(
    f"{library}_NUM_THREADS" for library in ("OPENBLAS", "MKL", "OMP", "NUMBA", "NUMEXPR")
)
#: A worker holds the task that it works on and the next, so that it never waits.
_TASKS_HELD = 2

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Ticket:
    task: Task
    only_begin: bool = False
    has_killed: bool = False
    outcome: bytes | None = None
    #: Raised when its turn comes, so that all batches before it are finished and saved.
    failure: BillfishError | None = None


@dataclass(eq=False)
class _Process:
    handle: subprocess.Popen[bytes]
    connection: Connection
    tickets: collections.deque[_Ticket] = field(default_factory=collections.deque)


class Processes(Pool):
    may_fall_back = True

    def __init__(self, size: int) -> None:
        self._size = size
        self._processes: list[_Process] = []
        self._waiting: collections.deque[_Ticket] = collections.deque()

    def start(self, setup: bytes, first: Task, n_batches: int) -> list[Outcome]:
        self._setup, self._size = setup, min(self._size, n_batches)
        self._waiting += (tickets := [_Ticket(first, only_begin=True) for _ in range(self._size)])
        return [self.result(ticket) for ticket in tickets]

    def size(self) -> int:
        return self._size

    def submit(self, task: Task) -> _Ticket:
        self._waiting.append(ticket := _Ticket(task))
        self._hand_out()
        return ticket

    def result(self, ticket: _Ticket) -> Outcome:
        while ticket.outcome is None:
            if ticket.failure:
                raise ticket.failure
            self._hand_out()
            ready = wait([process.connection for process in self._processes])
            for process in [each for each in self._processes if each.connection in ready]:
                try:
                    outcome = process.connection.recv_bytes()
                except (EOFError, OSError):
                    self._bury(process)
                else:
                    process.tickets.popleft().outcome = outcome
        self._hand_out()
        return outcome_from(ticket.outcome)

    def close(self) -> None:
        for process in self._processes:
            process.handle.kill()
        for process in self._processes:
            process.handle.wait()
            process.connection.close()
        self._processes.clear()

    def _hand_out(self) -> None:
        if self._waiting and len(self._processes) < self._size:
            # All are started before any is waited for.
            new = [_started() for _ in range(self._size - len(self._processes))]
            self._processes += new
            for process in new:
                _send(process, (sys.path, self._setup))
        while self._waiting:
            process = min(self._processes, key=lambda each: len(each.tickets))
            if len(process.tickets) >= _TASKS_HELD:
                return
            process.tickets.append(ticket := self._waiting.popleft())
            _send(process, (ticket.task, ticket.only_begin))

    def _bury(self, process: _Process) -> None:
        self._processes.remove(process)
        process.connection.close()
        process.handle.kill()
        code = process.handle.wait()
        how = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        if process.tickets:
            lost = process.tickets[0]
            work = f"entries from {lost.task.batches[0].start}"
            work = "begin" if lost.only_begin else work
            if lost.has_killed:
                process.tickets.popleft().failure = BillfishError(
                    f"a second worker {how} while it worked on {work}. The usual causes are too "
                    "little memory, and a processor that crashes."
                )
            else:
                _log.warning(
                    "A worker %s while it worked on %s. Another does that again.", how, work
                )
            lost.has_killed = True
        self._waiting.extendleft(reversed(process.tickets))


def _started() -> _Process:
    """Not through multiprocessing, which would run a user's script again in each worker."""
    ours, theirs = Pipe()
    command = [sys.executable, "-P", "-m", "billfish.loop.parallel.serve", str(theirs.fileno())]
    environment = os.environ | dict.fromkeys(_THREAD_LIMITS, "1")
    # The worker inherits this, so that Ctrl-C is for the main process alone.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        with theirs:
            handle = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()], env=environment
            )
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return _Process(handle, ours)


def _send(process: _Process, message: object) -> None:
    try:
        process.connection.send(message)
    except OSError:
        # Waiting for its answer finds it dead.
        process.handle.kill()
