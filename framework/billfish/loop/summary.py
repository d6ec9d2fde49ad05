"""What a job did, for people and as JSON."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from billfish.io.output_path import OutputPath
from billfish.loop.accumulators import Counter
from billfish.processor import tallies_of

if TYPE_CHECKING:
    from billfish.loop.event_loop import EventLoop
    from billfish.loop.step import Step


class Summary(dict[str, Any]):
    """The content of `--summary`. Its keys are also attributes, and it prints as a table."""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(key)
        return self[key]

    @classmethod
    def of_earlier_job(cls, provenance: Mapping[str, Any], output: str) -> "Summary":
        """For a job that had nothing left to do."""
        seconds = dict.fromkeys(["loop_seconds", "read_seconds", "write_seconds"], 0.0)
        nothing: dict[str, Any] = {"events_written": 0, "stopped_by": None}
        nothing |= {"processors": {}, "messages": {}}
        resumed = provenance["events_read"]
        return cls(provenance, output=output, events_resumed=resumed, **seconds, **nothing)

    def save(self, output: OutputPath) -> None:
        with output.explained():
            output.file.write(f"{json.dumps(self, indent=2)}\n".encode())
            output.publish()

    def __repr__(self) -> str:
        if not self.loop_seconds:
            return f"{self.output} already holds the results of {self.events_read:,} events."
        rows = [
            ("(read)", self.events_read, 0, self.read_seconds),
            *((n, p["events"], p["skipped"], p["seconds"]) for n, p in self.processors.items()),
            *([("(write)", self.events_written, 0, self.write_seconds)] if self.output else []),
            ("total", self.events_read, self._skipped, self.loop_seconds),
        ]
        width = max(len(name) for name in ("processor", *(row[0] for row in rows)))
        lines = [f"{'processor':<{width}}     events    skipped    seconds   µs/event"]
        for name, events, skipped, seconds in rows:
            each = f"{1e6 * seconds / events:.1f}" if events else ""
            numbers = f"{events:>10,} {f'{skipped:,}' if skipped else '':>10} {seconds:>10.3f}"
            lines.append(f"{name:<{width}} {numbers} {each:>10}".rstrip())
        for name, processor in self.processors.items():
            lines += [f"{name}: {what}: {count:,}" for what, count in processor["counts"].items()]
        written = f", wrote {self.events_written:,} to {self.output}" if self.output else ""
        lines += [f"{kind.capitalize()} logged: {n:,}" for kind, n in self.messages.items() if n]
        lines += [f"Left out {each['left_out']}" for each in self.inputs if "left_out" in each]
        return "\n".join([*lines, f"Read {self.events_read:,} events{written}."])

    @property
    def _skipped(self) -> int:
        return sum(processor["skipped"] for processor in self.processors.values())


def summarise(loop: "EventLoop", seconds: float, **more: Any) -> Summary:
    return Summary(
        events_written=loop.events_written,
        loop_seconds=seconds,
        read_seconds=loop.read_seconds,
        write_seconds=loop.write_seconds,
        stopped_by=loop.stopped_by,
        processors={step.processor.name: _processor(step) for step in loop.steps},
        **more,
    )


def _processor(step: "Step") -> dict[str, Any]:
    counters = {n: c.value for n, c in vars(step.processor).items() if isinstance(c, Counter)}
    counts = {**tallies_of(step.processor), **counters}
    return {
        "seconds": step.seconds,
        "events": step.events,
        "skipped": step.skipped,
        "counts": {str(what): _number(count) for what, count in counts.items() if count},
    }


def _number(count: Any) -> float:
    """Tallies often come from numpy, whose scalars are not JSON."""
    return count.item() if hasattr(count, "item") else count
