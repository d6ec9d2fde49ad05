"""What passes between the main process and a worker."""

import logging
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from billfish.conditions.run import Payload
    from billfish.io.base import Encoder
    from billfish.loop.feeds import Planned
    from billfish.loop.keys import KeyUse
    from billfish.loop.parallel.changes import Changes
    from billfish.loop.recorder import Call
    from billfish.steering.job import Job
    from billfish.variables.named import Variable


@dataclass
class Setup:
    """All that a worker needs once. The job's processors have not yet begun."""

    job: "Job"
    watched_keys: list["KeyUse"]
    encoder: "Encoder | None"
    #: The bytes of the declared payloads, by checksum.
    payloads: dict[str, bytes]
    #: The users' own, each after the name of its type and its name.
    variables: list[tuple[str | None, str, "Variable"]] = field(default_factory=list)


@dataclass
class Task:
    """Consecutive batches."""

    batches: list["Planned"]
    #: For each of their runs, every payload that covers it. One that nobody has asked for yet is
    #: None, and one that came with the setup has no data.
    payloads: dict[tuple[int, int], dict[str, "Payload | None"]]


@dataclass
class Processed:
    """One batch's effects, for the main process to apply in order."""

    file: dict[str, Any]
    weights: np.ndarray
    calls: list["Call"]
    totals: dict[str, Any]
    changes: list["Changes"]
    payloads_used: list[str]
    log: list[logging.LogRecord]


@dataclass
class Outcome:
    """The batches of a task that were processed, and why the next one was not."""

    processed: list[Processed] = field(default_factory=list)
    seconds: float = 0.0
    #: As it was sent.
    n_bytes: int = 0
    #: A payload that a processor asked for without declaring it.
    needs_payload: str | None = None
    #: State that workers cannot share, in words.
    obstacle: str | None = None
    #: The exception, and what `describe` made of it.
    error: tuple[Exception, str] | None = None
