"""What a processor's `begin_run` and `end_run` are given."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from billfish.conditions.resolver import Conditions
    from billfish.store.batch import InputFile


@dataclass(frozen=True)
class Payload:
    """An immutable file of conditions data, whose bytes match its SHA-256 checksum."""

    name: str
    #: From 1; a testing payload has 0.
    revision: int
    checksum: str
    #: The tag that serves it; a testing payload has None.
    globaltag: str | None
    data: bytes = field(repr=False)

    def __str__(self) -> str:
        if self.globaltag is None:
            return f"testing payload {self.name!r}"
        return f"payload {self.name!r} revision {self.revision} of globaltag {self.globaltag!r}"


@dataclass(frozen=True)
class Run:
    """One run of one input, with the conditions that hold for it."""

    experiment: int
    number: int
    file: "InputFile"
    conditions: "Conditions" = field(repr=False, compare=False)

    @property
    def run(self) -> int:
        """The run number, under the name that events and tables give it."""
        return self.number

    @property
    def magnetic_field(self) -> float:
        """Bz in tesla."""
        return self.file.magnetic_field

    def payload(self, name: str) -> Payload:
        """The payload from the first globaltag that covers this run; without one the job stops."""
        return self.conditions.payload(name, self.experiment, self.number)

    def has_payload(self, name: str) -> bool:
        """For a payload that a processor can do without."""
        return self.conditions.covers(name, self.experiment, self.number)
