"""The data flow of a job, as text for a terminal or as a Graphviz graph."""

import json

from billfish.loop.dataflow import INPUT, DataFlow, Stage
from billfish.steering.job import Job


def as_text(job: Job, flow: DataFlow) -> str:
    """A stage after the other. Each collection runs down a lane from its writer to its readers."""
    wanted = [name for s in flow.stages for name, origin in s.reads.items() if origin == INPUT]
    stages = [Stage(INPUT, writes=list(dict.fromkeys(wanted))), *flow.stages]
    lanes = [(name, stage.name) for stage in stages for name in stage.writes]
    marks = [_lane(stages, name, producer) for name, producer in lanes]
    notes = {step.processor.name: step.conditions for step in job.steps}
    width = max(len(stage.name) for stage in stages)
    lines = []
    for row, stage in enumerate(stages):
        reads, writes = ", ".join(stage.reads), ", ".join(stage.writes)
        words = [reads, writes and f"─► {writes}"]
        words += [f"[if {condition.text}]" for condition in notes.get(stage.name, ())]
        drawn = " ".join(lane[row] for lane in marks)
        lines.append(f"{drawn}  {stage.name:<{width}}  {' '.join(filter(None, words))}".rstrip())
    return "\n".join([*lines, "", "● writes   ○ reads"])


def as_dot(job: Job, flow: DataFlow) -> str:
    """For `dot -Tpdf`: an arrow for each collection read, and a dotted one for the order."""
    conditions = {step.processor.name: step.conditions for step in job.steps}
    lines = ["digraph steering {", "  node [shape=box];", f"  {_quoted(INPUT)} [shape=cylinder];"]
    before = INPUT
    for stage in flow.stages:
        label = "\n".join([stage.name, *(f"if {c.text}" for c in conditions.get(stage.name, ()))])
        node = _quoted(stage.name)
        lines.append(f"  {node} [label={_quoted(label)}];")
        lines.append(f"  {_quoted(before)} -> {node} [style=dotted, arrowhead=none];")
        for name, producer in stage.reads.items():
            lines.append(f"  {_quoted(producer)} -> {node} [label={_quoted(name)}];")
        before = stage.name
    return "\n".join([*lines, "}"])


def _lane(stages: list[Stage], name: str, producer: str) -> list[str]:
    marks = [
        "●" if stage.name == producer else "○" if stage.reads.get(name) == producer else " "
        for stage in stages
    ]
    used = [row for row, mark in enumerate(marks) if mark != " "]
    return ["│" if m == " " and used[0] < row < used[-1] else m for row, m in enumerate(marks)]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
