"""basf2's local conditions: database.txt, and the payload files beside it."""

import heapq
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from billfish.conditions.interval import Interval
from billfish.mva.importers.parsing import reading, require

LINE = re.compile(r"[^/\s]+/([^/\\\s\0]+)\s+(\w+)\s+([-\d,]+)")


def listed_payloads(text: str, folder: Path) -> dict[str, dict[Interval, Path]]:
    """Each payload's files, by intervals that do not overlap."""
    listed = defaultdict(list)
    for number, line in enumerate(text.splitlines(), 1):
        if not (line := line.partition("#")[0].strip()):
            continue
        with reading(f"line {number}"):
            found = LINE.fullmatch(line)
            require(found, "it is not of the form 'dbstore/NAME REVISION 0,0,-1,-1'")
            name, revision, bounds = found.groups() if found else ()
            path = folder / f"dbstore_{name}_rev_{revision}.root"
            listed[name].append((Interval.parse(bounds), path))
    return {name: dict(_latest(entries)) for name, entries in listed.items()}


def _latest(entries: list[tuple[Interval, Path]]) -> Iterator[tuple[Interval, Path]]:
    """Where intervals overlap the last line wins, as it does in basf2."""
    waiting = sorted(range(len(entries)), key=lambda line: -entries[line][0].first)
    edges = sorted({edge for (first, last), _ in entries for edge in (first, last + 1)})
    begun: list[int] = []
    pieces: list[tuple[int, int, int]] = []
    for first, end in itertools.pairwise(edges):
        while waiting and entries[waiting[-1]][0].first == first:
            heapq.heappush(begun, -waiting.pop())
        while begun and entries[-begun[0]][0].last < first:
            heapq.heappop(begun)
        if begun:
            goes_on = pieces and pieces[-1][2] == -begun[0]
            pieces.append((pieces.pop()[0] if goes_on else first, end - 1, -begun[0]))
    return ((Interval(first, last), entries[line][1]) for first, last, line in pieces)
