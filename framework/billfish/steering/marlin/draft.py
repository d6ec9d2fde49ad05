"""The steering that a conversion is building."""

import itertools
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

from billfish.steering.marlin.notes import Notes
from billfish.steering.marlin.parameters import Parameters
from billfish.steering.marlin.reading import MarlinProcessor
from billfish.steering.settings import Settings
from billfish.steering.splice import MAX_ENTRIES
from billfish.variables.parser import CONSTANTS

Entry = dict[str, Any]
#: A parameter's value that is written as null. One that is None is left to its default.
OFF = object()

_LOG_LEVELS = {
    "DEBUG": "debug",
    "MESSAGE": "info",
    "WARNING": "warning",
    "ERROR": "error",
    "SILENT": "silent",
}


class Unmappable(Exception):
    """Why a processor, as it is set up, has no counterpart."""


@dataclass(frozen=True)
class CutCopy:
    """What RPCutProcessor writes: to us, the original jets or particles and a subset of tracks."""

    objects: str
    tracks: str | None
    of_jets: bool = True


@dataclass(frozen=True)
class DecayChains:
    vertices: str
    primary_vertex: str


class Draft:
    """`renamed` gives other names to Marlin's collections, and `tagger` stands for LCFIPlus's."""

    def __init__(self, renamed: Mapping[str, str], notes: Notes, tagger: str) -> None:
        self.notes, self.tagger = notes, tagger
        self.settings: dict[str, Any] = {}
        self.entries: list[Entry] = []
        #: The Marlin processor that is being mapped, and the keys that its entries share.
        self.source: MarlinProcessor
        self.controls: dict[str, str] = {}
        #: For the job in hand: our name of each Marlin processor that returns a value.
        self.returning: dict[str, str] = {}
        #: Every collection name that the XML has used, before renaming.
        self.marlin_names: set[str] = set()
        # Marlin's collections that have another form here, by name.
        self.cut_copies: dict[str, CutCopy] = {}
        self.decay_chains: dict[str, DecayChains] = {}
        self.tag_inputs: dict[str, Entry] = {}
        #: The entries that make each BuildUpVertex, unless a finder with real jets follows.
        self.without_jets: dict[str, list[Entry]] = {}
        #: Each LCIOOutputProcessor, with its condition.
        self.outputs: list[tuple[MarlinProcessor, str | None]] = []
        self._renamed = renamed
        self._names = {*Settings.model_fields, *CONSTANTS, "and", "or", "not"}

    @property
    def parameters(self) -> Parameters:
        return self.source.parameters

    def collection(self, key: str, default: str = "") -> str:
        """The collection that a parameter of the processor in hand names."""
        if not (name := self.parameters.text(key, default)):
            raise Unmappable(f"its {key} is not set")
        return self.renamed(name)

    def renamed(self, name: str) -> str:
        self.marlin_names.add(name)
        return self._renamed.get(name, name)

    def add(self, type: str, suffix: str = "", /, **parameters: Any) -> Entry:
        """A processor that stands for the one in hand, under its name and its condition."""
        entry = self.add_always(type, self.source.name + suffix, **self.controls)
        entry.update(_written(parameters))
        return entry

    def add_always(self, type: str, name: str, /, **parameters: Any) -> Entry:
        if len(self.entries) >= MAX_ENTRIES:
            raise self.source.place.error(f"more than the limit of {MAX_ENTRIES} processors.")
        entry = {"type": type, "name": self.free_name(name), **_written(parameters)}
        self.entries.append(entry)
        return entry

    def free_name(self, name: str) -> str:
        """One that a cut can spell, and that no other entry has."""
        name = numbered(re.sub(r"\W|^(?=\d)", "_", name), self._names)
        self._names.add(name)
        return name

    def of_type(self, *types: str) -> list[Entry]:
        return [entry for entry in self.entries if entry["type"] in types]

    def remark(self, remark: str) -> None:
        self.notes.remark(self.source.place, f"{self.source.name}: {remark}.")


def numbered(name: str, taken: Container[str]) -> str:
    names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return next(each for each in names if each not in taken)


def log_level(parameters: Parameters) -> str | None:
    level = parameters.text("Verbosity").rstrip("0123456789")
    if level not in _LOG_LEVELS:
        parameters.leave_out("Verbosity", "not one of Marlin's levels")
    return _LOG_LEVELS.get(level)


def _written(parameters: Mapping[str, Any]) -> Entry:
    given = {key: value for key, value in parameters.items() if value is not None}
    return {
        key: None if value is OFF else _written(value) if isinstance(value, dict) else value
        for key, value in given.items()
    }
