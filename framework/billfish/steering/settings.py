"""The keys of a steering file. Validation, the JSON Schema and the docs all come from here."""

from pathlib import Path
from typing import Any, Literal

from billfish.declarations import parameter
from billfish.io.options import ReadOptions
from billfish.io.tables.column_map import ColumnMap
from billfish.processor import Parameters
from billfish.variables.tables import TableSpec

LogLevel = Literal["debug", "info", "warning", "error", "silent"]


class ConditionsSettings(Parameters):
    """Where payloads come from, beside the shipped globaltags."""

    sources: list[str] = parameter([], "Folders, databases or http(s) addresses of globaltags.")
    testing_payloads: dict[str, Path] | list[Path] = parameter(
        {}, "Local files that outrank every globaltag: by payload name, or named as their payloads."
    )
    replay: bool = parameter(True, "Whether the globaltags that the inputs record rank last.")


class Settings(Parameters):
    """A billfish steering file."""

    description: str = parameter("", "What the job does.")
    constants: dict[str, str | list[str]] = parameter({}, "Values for ${name} anywhere below.")
    input: list[str] = parameter([], "Files, glob patterns, and .txt or .list files of these.")
    columns: ColumnMap | Path | str | None = parameter(
        None, "For inputs that are tables: a column map, its file, or a shipped one's name."
    )
    output: Path | None = parameter(None, "The file to write.")
    format: Literal["tables", "events"] | None = parameter(
        None, "The output's content. By default tables if the job fills any, else events."
    )
    max_events: int | None = parameter(None, "Stop after this many events (-n).", ge=0, lt=2**62)
    skip_events: int = parameter(0, "Pass over this many events first (--skip).", ge=0, lt=2**62)
    pick_events: list[str] = parameter(
        [], "Only these: [[experiment:]run:]event, each a number, a range such as 10-20, or *."
    )
    skip_bad_inputs: bool = parameter(
        False, "Leave out missing and damaged inputs, and list them (--skip-bad-files)."
    )
    salvage: bool = parameter(
        False, "Of an input that is damaged or cut short, read the events before the damage."
    )
    seed: int = parameter(0, "The job's random seed (--seed).", ge=0)
    batch_size: int = parameter(1000, "Most events in a batch (--batch-size).", ge=1, le=1_000_000)
    batch_mib: int = parameter(32, "Most MiB of input in a batch, unpacked.", ge=1, le=2048)
    experiment: int = parameter(0, "Experiment number of generated events.", ge=0, lt=2**31)
    run: int = parameter(0, "Run number of generated events.", ge=0, lt=2**31)
    magnetic_field: float | None = parameter(
        None, "Bz in tesla, for inputs that do not fix it.", allow_inf_nan=False
    )
    log_level: LogLevel = parameter("info", "The least severe messages to show.")
    globaltags: list[str] = parameter([], "The first with a payload valid for the run wins.")
    conditions: ConditionsSettings = parameter(
        ConditionsSettings(), "Further sources of payloads, and replay."
    )
    aliases: dict[str, str] = parameter(
        {}, "Short names for variable expressions.", max_length=5000
    )
    processors: list[Any] = parameter([], "Processors, groups and includes, in running order.")
    tables: dict[str, TableSpec] = parameter({}, "The output's tables, by name.")
    keep: list[str] = parameter(
        [], "For format events: rules such as 'drop *' and 'keep Jets'. The last match wins."
    )

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(self.magnetic_field, self.columns, self.salvage)
