"""The reader of HepMC3 text files."""

import logging
import re
from functools import partial

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.batches import split_by_size
from billfish.io.hepmc.graph import Graph
from billfish.io.hepmc.lines import Lines
from billfish.io.hepmc.text import Index, Text
from billfish.io.input_path import InputPath
from billfish.io.options import ReadOptions
from billfish.io.tables.objects import lazy_extra_info
from billfish.io.tables.values import element
from billfish.store.batch import Batch, InputFile
from billfish.store.collection import Collection
from billfish.store.jagged import Jagged
from billfish.store.types import MCParticle

#: The name under which DetectorSimulation looks for them.
PARTICLES = "GeneratorParticles"
_FB_PER_PB = 1000

_log = logging.getLogger(__name__)


class _BadEvent(Exception):
    def __init__(self, entry: int, cause: str) -> None:
        self.entry, self.cause = entry, cause


class HepmcReader(Reader):
    format = "HepMC3"

    def __init__(self, path: InputPath, index: int, options: ReadOptions) -> None:
        self._path, self._text = path, Text(path)
        found = Index(self._text)
        self._bounds, self.event = found.bounds, found.numbers
        self.size = np.diff(found.bounds)
        bad = _BadEvent(len(self), found.fault) if found.fault else None
        if options.salvage and (bad := self._first_bad_event() or bad):
            _log.warning("%s Salvaged %d events.", self._described(bad), bad.entry)
            self.event, self.size = self.event[: bad.entry], self.size[: bad.entry]
        elif bad:
            raise self._error(bad)
        self.run = self.experiment = np.zeros(len(self), np.int64)
        self.collections, self.aliases, self.provenance = {PARTICLES: MCParticle}, {}, {}
        self.file = InputFile(
            index, str(path), options.magnetic_field, _sample(found.cross_section)
        )
        names = re.search(rb"\nW (.*)", found.header)
        self._weight_names = (
            re.split(r"\\\||\s+", names[1].decode(errors="replace").strip()) if names else []
        )

    def load_kernels(self) -> None:
        import particle.pdgid  # noqa: F401

        self._parsed(range(0))

    def read(self, entries: range) -> Batch:
        try:
            particles, weights = self._parsed(entries)
        except _BadEvent as bad:
            raise self._error(bad) from None
        count = int(np.diff(weights.offsets).max(initial=0))
        names = [*self._weight_names, *map(str, range(len(self._weight_names), count))]
        others = {f"weight_{names[n]}": partial(element, weights, n) for n in range(1, count)}
        return self._batch(
            entries,
            {PARTICLES: particles},
            weight=np.where(np.diff(weights.offsets) > 0, element(weights, 0), 1.0),
            extra_info=lazy_extra_info(len(entries), others),
        )

    def close(self) -> None:
        """No file stays open between reads."""

    def _parsed(self, entries: range) -> tuple[Collection, Jagged]:
        try:
            lines = Lines(self._text.read(*self._bounds[[entries.start, entries.stop]].tolist()))
            if lines.n_events != len(entries):
                raise ValueError("a line that begins with E has the wrong form")
            return Graph(lines).collection(), lines.weights()
        except ValueError as error:
            if len(entries) > 1:
                middle = len(entries) // 2
                self._parsed(entries[:middle])
                self._parsed(entries[middle:])
            raise _BadEvent(entries.start, f"{error!s:.200}") from None

    def _first_bad_event(self) -> _BadEvent | None:
        try:
            for entries in split_by_size(self.size, range(len(self)), 1000, 32 << 20):
                self._parsed(entries)
        except _BadEvent as bad:
            return bad
        return None

    def _described(self, bad: _BadEvent) -> str:
        place = f"entry {bad.entry}, from byte {self._bounds[bad.entry]} of its text"
        good = f"The last good event is number {self.event[bad.entry - 1]}." if bad.entry else ""
        return f"{self._path}: damaged HepMC3 file at {place}: {bad.cause}. {good}".rstrip()

    def _error(self, bad: _BadEvent) -> BillfishError:
        remedy = " To keep the events up to there, set salvage: true." if bad.entry else ""
        return BillfishError(self._described(bad) + remedy)


def _sample(line: bytes) -> dict[str, float]:
    """The last event has the generator's best estimate."""
    number = rb"(\d+\.?\d*(?:[eE][-+]?\d{1,2})?)"
    if not (found := re.match(number + b" " + number, line)):
        return {}
    value, error = (_FB_PER_PB * float(each) for each in found.groups())
    return {"cross_section": value, "cross_section_error": error}
