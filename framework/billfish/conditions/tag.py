"""A globaltag: which payload is valid for which runs, and the states that it goes through."""

import bisect
import hashlib
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from billfish.conditions.interval import Interval
from billfish.errors import BillfishError, suggestion

_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,99}")


def checked_name(name: str, kind: str) -> str:
    """Names become parts of file names and URLs, so they hold nothing that means more there."""
    if not _NAME.fullmatch(name):
        raise BillfishError(
            f"{name!r} cannot name a {kind}. Use up to 100 ASCII letters, digits and _ . + -, "
            "starting with a letter, a digit or _."
        )
    return name


class State(StrEnum):
    OPEN = "open"
    TESTING = "testing"
    RUNNING = "running"
    PUBLISHED = "published"
    INVALID = "invalid"

    @classmethod
    def named(cls, name: str) -> "State":
        try:
            return cls(name.lower())
        except ValueError:
            raise BillfishError(f"No state {name!r}. {suggestion(name, map(str, cls))}") from None


NEXT_STATES = {
    State.OPEN: (State.TESTING, State.RUNNING, State.PUBLISHED, State.INVALID),
    State.TESTING: (State.OPEN, State.RUNNING, State.PUBLISHED, State.INVALID),
    State.RUNNING: (State.PUBLISHED, State.INVALID),
    State.PUBLISHED: (State.INVALID,),
    State.INVALID: (),
}
#: States in which what a tag serves for a run may yet be replaced.
DRAFT_STATES = (State.OPEN, State.TESTING)


class Entry(NamedTuple):
    """One revision of a payload, and the runs for which a tag serves it."""

    payload: str
    interval: Interval
    revision: int
    checksum: str

    def content(self) -> tuple[str, Interval, str]:
        """All that decides a job's result. Revisions are labels that each source counts itself."""
        return self.payload, self.interval, self.checksum


@dataclass(frozen=True)
class Tag:
    """A globaltag as it stood when it was read. No two intervals of one payload overlap."""

    name: str
    entries: tuple[Entry, ...] = ()
    state: State = State.OPEN
    description: str = ""

    def __post_init__(self) -> None:
        checked_name(self.name, "globaltag")
        object.__setattr__(self, "entries", tuple(sorted(self.entries)))
        for payload in self.payloads:
            checked_name(payload, "payload")
        for one, other in itertools.pairwise(self.entries):
            if one.payload == other.payload and other.interval.first <= one.interval.last:
                raise Overlap(self.name, one, other)

    @cached_property
    def payloads(self) -> list[str]:
        return list(dict.fromkeys(entry.payload for entry in self.entries))

    @cached_property
    def digest(self) -> str:
        """A checksum of the content, which seals a published tag."""
        lines = (f"{name} {first} {last} {sum}\n" for name, (first, last), _, sum in self.entries)
        return hashlib.sha256("".join(lines).encode()).hexdigest()

    def check_seal(self, digest: str | None, where: str) -> None:
        if self.state is State.PUBLISHED and digest != self.digest:
            raise BillfishError(
                f"{where}: the published globaltag {self.name!r} does not match its digest, so it "
                "was edited. Restore it, and make the change in a clone."
            )

    def find(self, payload: str, point: int) -> Entry | None:
        after = bisect.bisect_right(
            self.entries, (payload, point), key=lambda entry: (entry.payload, entry.interval.first)
        )
        if after:
            entry = self.entries[after - 1]
            if entry.payload == payload and point <= entry.interval.last:
                return entry
        return None

    def during(self, runs: Interval) -> list[Entry]:
        """The entries that are valid for any of these runs."""
        return [
            entry
            for entry in self.entries
            if entry.interval.first <= runs.last and runs.first <= entry.interval.last
        ]

    def check_successor(self, new: "Tag", where: str, overwrite: bool = False) -> None:
        """Refuse a new copy of this tag that no sequence of allowed edits could have made.

        A draft may become anything, but loses entries only with `overwrite`.
        """
        kept = {entry.content() for entry in new.entries}
        loses = any(entry.content() not in kept for entry in self.entries)
        if self.state in DRAFT_STATES:
            if loses and not overwrite:
                raise BillfishError(
                    f"{where}: has another globaltag {self.name!r}, which is {self.state}. "
                    "Replace it with --overwrite."
                )
            return
        if new.state is not self.state and new.state not in NEXT_STATES[self.state]:
            fault = f"cannot become {new.state}"
        elif self.state is State.RUNNING:
            if not loses:
                return
            fault = "only gains runs, but the new copy drops or changes some"
        elif new.digest == self.digest:
            return
        else:
            fault = "never changes, but the new copy differs"
        raise BillfishError(
            f"{where}: globaltag {self.name!r} is {self.state} and {fault}. "
            "New content needs a new name."
        )

    def outside(self, covering: Iterable[Entry]) -> "Tag":
        """This tag without the runs for which `covering` holds a payload of the same name."""
        cover = Tag(self.name, tuple(covering)).entries
        return replace(self, entries=tuple(p for e in self.entries for p in _uncovered(e, cover)))


def _uncovered(entry: Entry, cover: tuple[Entry, ...]) -> Iterator[Entry]:
    first, last = entry.interval
    start = bisect.bisect_left(
        cover, (entry.payload, first), key=lambda other: (other.payload, other.interval.last)
    )
    for index in range(start, len(cover)):
        payload, hole, _, _ = cover[index]
        if payload != entry.payload or hole.first > last:
            break
        if first < hole.first:
            yield entry._replace(interval=Interval(first, hole.first - 1))
        first = hole.last + 1
    if first <= last:
        yield entry._replace(interval=Interval(first, last))


class Overlap(BillfishError):
    """Two intervals of one payload in one tag share a run."""

    def __init__(self, tag: str, one: Entry, other: Entry) -> None:
        super().__init__(
            f"In globaltag {tag!r}, two intervals of payload {one.payload!r} overlap: "
            f"{one.interval} ({one.interval.in_words()}) and "
            f"{other.interval} ({other.interval.in_words()})."
        )
        self.entries = one, other
