"""The conditions of one job: which payload each run gets."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from billfish.conditions.catalogue import Catalogue
from billfish.conditions.files import checksum, read_file
from billfish.conditions.interval import ALWAYS, point
from billfish.conditions.run import Payload, Run
from billfish.conditions.source import Source
from billfish.conditions.tag import DRAFT_STATES, Entry, State, Tag
from billfish.conditions.trained_on import cards_among, trained_on
from billfish.errors import BillfishError, suggestion

if TYPE_CHECKING:
    from billfish.store.batch import InputFile

log = logging.getLogger("billfish.conditions")


class Conditions:
    """Globaltags are read once, here, so an edit made while the job runs cannot reach it.

    `globaltags` come highest rank first. `sources` are folders, database files and URLs, beside
    the user's database and the shipped tags. `testing_payloads` are local files that outrank
    every tag: by payload name, or each named as its payload with any suffix. `replayed` are the
    tags that the inputs record, by input name, or as one list; they rank last.
    """

    def __init__(
        self,
        globaltags: Sequence[str],
        sources: Iterable[str | Path] = (),
        testing_payloads: Mapping[str, str | Path] | Iterable[str | Path] = (),
        replayed: Mapping[str, Sequence[str]] | Sequence[str] = (),
    ) -> None:
        self._listed = list(dict.fromkeys(globaltags))
        recorded = replayed if isinstance(replayed, Mapping) else {"the input": replayed}
        #: Each different list of replayed tags, with an input that records it.
        self._replays = {
            tuple(name for name in names if name not in self._listed): file
            for file, names in recorded.items()
        }
        #: The final list, highest rank first.
        self.globaltags = list(dict.fromkeys(sum(self._replays, tuple(self._listed))))
        self._testing = _read_testing_payloads(testing_payloads)
        self._tags: dict[str, tuple[Tag, Source]] = {}
        #: Why a replayed tag cannot be used, which matters only if a look-up gets as far as it.
        self._unusable: dict[str, str] = {}
        self._current: dict[str, Payload] = {}
        self._served: dict[tuple[str, int, str, str | None], dict[str, tuple[int, int]]] = {}
        #: The digests of cards with the checksums of payloads, once they have been compared.
        self._compared: set[tuple[str, str]] = set()
        if self.globaltags:
            self._read_tags(Catalogue(sources))
            self._warn_of_idle_choices()

    def run(self, experiment: int, number: int, file: "InputFile") -> Run:
        return Run(int(experiment), int(number), file, self)

    @property
    def used(self) -> list[dict[str, Any]]:
        """The payloads served so far, each with the intervals that it came from."""
        keys = ("name", "revision", "checksum", "globaltag")
        return [
            {**dict(zip(keys, payload, strict=True)), "valid": list(intervals)}
            for payload, intervals in self._served.items()
        ]

    @property
    def requests(self) -> list[tuple[str, int, int, str]]:
        """The name, experiment, run and checksum of the look-ups that make up `used`."""
        return [
            (name, *run, digest)
            for (name, _, digest, _), intervals in self._served.items()
            for run in intervals.values()
        ]

    @property
    def names(self) -> set[str]:
        """Of all payloads, whatever their runs."""
        return self._payload_names() | self._testing.keys()

    def checksum_of(self, name: str, experiment: int, run: int) -> str | None:
        """Of the payload that this run would get, without reading it."""
        if name in self._testing:
            return self._testing[name].checksum
        found = self._find(name, experiment, run)
        return found[1].checksum if found else None

    def holds(self, name: str, checksum: str) -> bool:
        """Whether a testing payload or, failing that, a globaltag has this payload for any run."""
        if name in self._testing:
            return self._testing[name].checksum == checksum
        entries = (entry for tag, _ in self._tags.values() for entry in tag.entries)
        return any((entry.payload, entry.checksum) == (name, checksum) for entry in entries)

    def covers(self, name: str, experiment: int, run: int) -> bool:
        return self.checksum_of(name, experiment, run) is not None

    def payload(self, name: str, experiment: int, run: int) -> Payload:
        return self._serve(*self.look_up(name, experiment, run), experiment, run)

    def look_up(self, name: str, experiment: int, run: int) -> tuple[Payload, str]:
        """A payload and its interval, without logging or recording it as used."""
        if name in self._testing:
            return self._testing[name], str(ALWAYS)
        found = self._find(name, experiment, run)
        if found is None:
            raise BillfishError(self._not_covered(name, experiment, run))
        tag, entry = found
        last, source = self._current.get(name), self._tags[tag][1]
        data = last.data if last and last.checksum == entry.checksum else source.read(entry)
        return Payload(name, entry.revision, entry.checksum, tag, data), str(entry.interval)

    def warn_of_unused(self) -> None:
        """At a job's end: a tag or testing payload that was put in front, but served nothing."""
        names = {name for name, *_ in self._served}
        tags = {tag for *_, tag in self._served}
        lowest = max((rank for rank, tag in enumerate(self._listed) if tag in tags), default=0)
        for tag in self._listed[:lowest]:
            if tag not in tags and (held := self._tags[tag][0].payloads):
                log.warning(
                    "Globaltag %r served nothing, and a lower one did. It holds %s; "
                    "the job asked for %s.",
                    tag,
                    ", ".join(held),
                    ", ".join(sorted(names)),
                )
        for name in sorted(self._testing.keys() - names):
            log.warning("No processor asked for the testing payload %r.", name)

    def warn_of_other_detector(self, file: "InputFile") -> None:
        """Of the weights in use that learnt from other cards than that of these events."""
        for digest, card in cards_among([file.sample.get("detector")]).items():
            for payload in self._current.values():
                if (digest, payload.checksum) in self._compared:
                    continue
                self._compared.add((digest, payload.checksum))
                if (cards := trained_on(payload)) and digest not in cards:
                    own = " and ".join(f"{name!r} ({key})" for key, name in cards.items())
                    log.warning(
                        f"The {payload} was trained for the card {own}, but is used with the "
                        f"card {card!r} ({digest}) of {file.name}. Retrain it: see billfish train."
                    )

    def _read_tags(self, catalogue: Catalogue) -> None:
        for name in self.globaltags:
            try:
                tag, source = catalogue.find(name)
                if tag.state is State.INVALID:
                    raise BillfishError(
                        f"{source.location}: globaltag {name!r} is marked invalid, "
                        "so no job may use it."
                    )
            except BillfishError as error:
                if name in self._listed:
                    raise
                self._unusable[name] = str(error)
            else:
                self._tags[name] = tag, source

    def _warn_of_idle_choices(self) -> None:
        """A user who meant to swap a payload must hear that nothing was swapped."""
        held = self._payload_names()
        for name in self._testing:
            if held and name not in held:
                hint = suggestion(name, held)
                log.warning("Testing payload %r replaces none in the globaltags. %s", name, hint)
        for name in self._listed:
            if not self._tags[name][0].entries:
                log.warning("Globaltag %r is empty.", name)

    def _payload_names(self) -> set[str]:
        return {payload for tag, _ in self._tags.values() for payload in tag.payloads}

    def _find(self, name: str, experiment: int, run: int) -> tuple[str, Entry] | None:
        at = point(experiment, run)
        if found := self._first(self._listed, name, at):
            return found
        answers = {
            file: found
            for tags, file in self._replays.items()
            if (found := self._first(tags, name, at))
        }
        if len({entry.checksum for _, entry in answers.values()}) > 1:
            claims = "; ".join(f"{file} gives {tag!r}" for file, (tag, _) in answers.items())
            raise BillfishError(
                f"The inputs record globaltags that disagree on payload {name!r} for experiment "
                f"{experiment}, run {run}: {claims}. Choose one with --globaltag."
            )
        return next(iter(answers.values()), None)

    def _first(self, tags: Iterable[str], name: str, at: int) -> tuple[str, Entry] | None:
        for tag in tags:
            if tag in self._unusable:
                # Passing over it could serve other weights than the input was made with.
                raise BillfishError(
                    f"Payload {name!r} may come from globaltag {tag!r}, which an input records "
                    f"but which cannot be used here. {self._unusable[tag]} "
                    "Add its source, or choose another tag with --globaltag."
                )
            if entry := self._tags[tag][0].find(name, at):
                return tag, entry
        return None

    def _serve(self, payload: Payload, valid: str, experiment: int, run: int) -> Payload:
        key = (payload.name, payload.revision, payload.checksum, payload.globaltag)
        if payload != self._current.get(payload.name):
            self._current[payload.name] = payload
            message = f"Experiment {experiment}, run {run}: {payload} ({payload.checksum[:12]})"
            if payload.globaltag is None:
                log.warning("%s, a local file that no globaltag can reproduce.", message)
            elif (state := self._tags[payload.globaltag][0].state) in DRAFT_STATES:
                log.warning("%s, which is %s and may change until published.", message, state)
            else:
                log.info("%s.", message)
        self._served.setdefault(key, {}).setdefault(valid, (experiment, run))
        return self._current[payload.name]

    def _not_covered(self, name: str, experiment: int, run: int) -> str:
        held = self._payload_names()
        start = f"No payload {name!r} for experiment {experiment}, run {run}"
        if not self.globaltags:
            return f"{start}: the job has no globaltags. Give one with --globaltag."
        hint = "Its intervals leave this run out." if name in held else suggestion(name, held)
        return f"{start} in the globaltags {', '.join(self.globaltags)}. {hint}"


def _read_testing_payloads(
    given: Mapping[str, str | Path] | Iterable[str | Path],
) -> dict[str, Payload]:
    pairs = given.items() if isinstance(given, Mapping) else [(Path(p).stem, p) for p in given]
    payloads: dict[str, Payload] = {}
    for name, path in pairs:
        if name in payloads:
            raise BillfishError(f"{path}: a second testing payload named {name!r}.")
        data = read_file(Path(path))
        payloads[name] = Payload(name, 0, checksum(data), None, data)
    return payloads
