"""Training samples: what a steering's tagger would see of some event files."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import PositiveInt

import billfish as bf
from billfish.loop.run import run_job
from billfish.steering.job import load_job

Tagger = TypeVar("Tagger", bound=bf.Processor)
Part = TypeVar("Part")
#: Event files, each with the number of Durham jets to find in its events.
Files = Iterable[tuple[Path, int]]


def simulate(
    folder: Path,
    steering: Literal["simulate-z", "simulate-ttbar-pp"],
    events: PositiveInt,
    seed: int,
) -> Files:
    """One file in the steering's own detector. One that `folder` already holds is used again."""
    output = folder / f"{steering}-{events}-{seed}-{bf.__version__}.root"
    if not output.exists():
        bf.run(steering, output=output, max_events=events, seed=seed, set={"log_level": "warning"})
    return [(output, 2)]


class _Gather(bf.Processor):
    def __init__(self, tagger: Any, describe: Callable[[bf.Batch, Any], Any], parts: list) -> None:
        super().__init__(tagger.name)
        self._tagger, self._describe, self._parts = tagger, describe, parts

    def process_batch(self, batch: bf.Batch) -> None:
        self._parts.append(self._describe(batch, self._tagger))


def gather(
    steering: str | Path,
    files: Files,
    kind: type[Tagger],
    describe: Callable[[bf.Batch, Tagger], Part],
    jets_per_file: int | None = None,
) -> list[Part]:
    """Run the steering without its processor of this kind, and `describe` each batch after it.

    So training takes the very parameters that tagging has, and needs none of that one's payloads.
    """
    parts: list[Part] = []
    for file, njets in files:
        events = None if jets_per_file is None else jets_per_file // njets
        options = {"input": [file], "max_events": events, "log_level": "error"}
        job = load_job(steering, {"Jets.njets": njets}, options)
        steps = [step for step in job.steps if isinstance(step.processor, kind)]
        if len(steps) != 1:
            raise bf.BillfishError(
                f"{steering}: this training needs one {kind.__name__} in it, not {len(steps)}."
            )
        job.steps.remove(steps[0])
        job.steps.append(replace(steps[0], processor=_Gather(steps[0].processor, describe, parts)))
        job.settings = job.settings.model_copy(update={"output": None})
        run_job(job, summary_path=None, overwrite=False, progress=False)
    if not parts:
        raise bf.BillfishError("The training files hold no events.")
    return parts
