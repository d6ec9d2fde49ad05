"""The check before the first event: does everything that is read exist by then?"""

import glob
import logging
import re
import typing
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from billfish.declarations import Port
from billfish.errors import BillfishError, suggestion
from billfish.io.keep import KeepRules
from billfish.io.lacking import WITHOUT_PARTICLES, WITHOUT_TRACKS
from billfish.io.tables.column_map import resolved
from billfish.loop.inputs import Source
from billfish.loop.keys import KeyCheck
from billfish.loop.spelling import near_miss
from billfish.processor import Processor
from billfish.steering.job import Condition, Configured, Job
from billfish.steering.nodes import Place
from billfish.store.record import Record, is_kind_of
from billfish.store.types import MCParticle, Particle, Relation, Track
from billfish.variables.expression import Expression, Holder
from billfish.variables.tables import TableSpec

#: The names that readers give every input's own collections.
STANDARD: dict[str, type[Record]] = {
    "Particles": Particle,
    "Tracks": Track,
    "MCParticles": MCParticle,
    "TruthLinks": Relation,
}
INPUT = "input"

_log = logging.getLogger(__name__)
_BARE_NAME = re.compile(r"[\w.]+")


@dataclass
class Stage:
    """A processor or a table, as the drawing shows it."""

    name: str
    #: Each collection that it reads, with the name of its producer.
    reads: dict[str, str] = field(default_factory=dict)
    writes: list[str] = field(default_factory=list)


class DataFlow:
    """Raises for the first mistake. Without a source, the input may hold any plausible name.

    `inputs` are all the job's sources, any of which may hold an ExtraInfo key.
    """

    def __init__(self, job: Job, source: Source | None, inputs: Sequence[Source] = ()) -> None:
        self.stages: list[Stage] = []
        self.keys = KeyCheck(job, inputs)
        self._job = job
        self._source = source
        self._types = _expected(job) if source is None else dict(source.collections)
        if source is not None:
            self._types |= {alias: self._types[name] for alias, name in source.aliases.items()}
        self._producers: dict[str, str] = {}
        self._writers = _writers(job)
        self._return_values: set[str] = set()
        self._checked: set[Condition] = set()
        for name, text in job.settings.aliases.items():
            self._parsed(text, job.root.place_of("aliases", name), f"aliases.{name}")
        for step in job.steps:
            self._processor(step)
        for name, table in job.settings.tables.items():
            self._table(name, table)
        self._keep_rules()

    def _processor(self, step: Configured) -> None:
        processor = step.processor
        self.stages.append(Stage(processor.name))
        if processor.fills_output and processor.name in self._job.settings.tables:
            raise step.error("name", f"tables: has a {processor.name!r} too. Rename one of them.")
        for condition in step.conditions:
            if condition not in self._checked:
                self._checked.add(condition)
                self._expression(condition.text, None, condition.place, f"{processor.name}.if")
        for parameter, name, port in processor.ports():
            if port.role == "reads":
                # Somebody who names another collection than the default means it to be there.
                is_default = name == processor.parameter_model().model_fields[parameter].default
                asked = replace(port, optional=port.optional and is_default)
                self._read(
                    name, asked, step.keys.place_of(parameter), f"{processor.name}.{parameter}"
                )
        for parameter, text, collection in processor.expressions():
            place, label = step.keys.place_of(parameter), f"{processor.name}.{parameter}"
            self._expression(text, collection, place, label, sees_returns=False)
        for _, name, port in processor.ports():
            if port.role == "writes":
                inherited = port.subset_of and self._types.get(getattr(processor, port.subset_of))
                self._types[name] = port.type or inherited or Record
                self._producers[name] = processor.name
                self.stages[-1].writes.append(name)
        self.keys.passed()
        if _returns_a_value(processor):
            self._return_values.add(processor.name)
        self._return_values.update(f"{processor.name}.{key}" for key in processor.returns)

    def _table(self, name: str, table: TableSpec) -> None:
        self.stages.append(Stage(f"table {name}"))

        def place(*path: str | int) -> Place:
            return self._job.root.place_of("tables", name, *path)

        if table.collection is not None:
            self._read(table.collection, Port("reads"), place("collection"), f"tables.{name}")
        columns = table.columns
        for key, text in columns.items() if isinstance(columns, dict) else enumerate(columns):
            self._expression(text, table.collection, place("columns", key), f"tables.{name}")
        if table.cut:
            self._expression(table.cut, table.collection, place("cut"), f"tables.{name}.cut")

    def _read(self, name: str, port: Port, place: Place, label: str) -> None:
        if name not in self._types:
            problem = self._absence(name, port.optional)
            if problem:
                remedy = port.remedy
                if self._source and name not in self._writers:
                    if port.type is Track:
                        remedy = WITHOUT_TRACKS
                    elif name == "Particles" and Track not in self._types.values():
                        remedy = WITHOUT_PARTICLES
                raise place.error(f"{label}: {problem} {remedy}".rstrip())
        kind = self._types.get(name, Record)
        if port.type and kind is not Record and not is_kind_of(kind, port.type.__name__):
            raise place.error(
                f"{label}: needs {port.type.__name__} objects, but {name!r} holds {kind.__name__}."
            )
        own_name = self._source.aliases.get(name, name) if self._source else name
        if own_name in self._producers and name not in self._producers:
            _log.warning(
                "%s: %s: %r is still the input's %r, not what %s wrote under that name.",
                *(place, label, name, own_name, self._producers[own_name]),
            )
        self.stages[-1].reads[name] = self._producers.get(name, INPUT)
        for key in port.needs if name in self._types or not port.optional else ():
            self.keys.use(key, name, place, label, port.remedy)

    def _absence(self, name: str, optional: bool) -> str | None:
        """Why a collection that nothing has provided so far is a mistake, if it is one."""
        later = self._writers.get(name)
        hint = " If the input holds it, check with -i FILE." if self._source is None else ""
        if later and later != self.stages[-1].name:
            return f"{name!r} is written by {later}, which runs later. Move {later} up.{hint}"
        if self._source is None or optional:
            if meant := near_miss(name, self._producers):
                return f"no processor writes {name!r}. Did you mean {meant!r}?{hint}"
            if meant := near_miss(name, self._types):
                _log.warning("The input is expected to hold %r. Did you mean %r?", name, meant)
            return None
        nearest = suggestion(name, self._types)
        held = ", ".join(sorted(self._source.collections)) or "no collection"
        return (
            f"no collection {name!r} in {self._source.file.name}, and no earlier processor "
            f"declares that it writes it. {nearest + ' ' if nearest.endswith('?') else ''}"
            f"The input holds: {held}."
        )

    def _expression(
        self, text: str, of: str | None, place: Place, label: str, sees_returns: bool = True
    ) -> None:
        expression = self._parsed(text, place, label)
        for name in sorted(expression.collections):
            self._read(name, Port("reads"), place, label)
        returned = self._return_values if sees_returns else set()
        try:
            kind = None if of is None else self._types.get(of, Record)
            expression.check(kind, returned, self._types)
        except BillfishError as error:
            notes = self._on_processors_named(text, returned)
            raise place.error("\n".join([f"{label}: {error}", *notes])) from None
        for key, holder in sorted(expression.keys, key=str):
            self.keys.use(key, of if of and holder is Holder.OBJECTS else holder, place, label)

    def _on_processors_named(self, text: str, returned: set[str]) -> Iterator[str]:
        """Why their return values are not to be had."""
        processors = {step.processor.name: step.processor for step in self._job.steps}
        earlier = {stage.name for stage in self.stages[:-1]}
        for written in sorted(set(_BARE_NAME.findall(text)) - returned - set(self._types)):
            name, _, key = written.partition(".")
            if name not in processors:
                continue
            if name not in earlier:
                yield f"The processor {name} has not run by then."
            elif written in self._return_values:
                yield f"Only if: and tables: can use what {name} returns."
            elif not key:
                yield f"The processor {name} returns no single value."
            elif not processors[name].returns:
                yield f'Its class must declare the key, as in returns = {{"{key}": "Meaning."}}.'

    def _parsed(self, text: str, place: Place, label: str) -> Expression:
        try:
            return Expression(text, self._job.settings.aliases)
        except BillfishError as error:
            raise place.error(f"{label}: {error}") from None

    def _keep_rules(self) -> None:
        unread, output = self._source.unread if self._source else {}, str(self._job.output).lower()
        known = {*self._types, *(name for name in unread if output.endswith(unread[name]))}
        for index, rule in enumerate(self._job.settings.keep):
            place = self._job.root.place_of("keep", index)
            try:
                KeepRules([rule])
            except BillfishError as error:
                raise place.error(f"keep: {error}") from None
            verb, *patterns = rule.split()
            for name in patterns:
                # Dropping what one input lacks is harmless; failing to keep something is not.
                unknown = glob.escape(name) == name and name not in known
                if unknown and (problem := self._absence(name, optional=verb == "drop")):
                    raise place.error(f"keep: {problem}")


def check_dataflow(job: Job, sources: Sequence[Source]) -> list[DataFlow]:
    """Check against each different set of collections among the inputs that have events."""
    distinct: dict[object, Source] = {}
    for source in sources:
        if source.n_entries:
            content = frozenset(source.collections.items()), frozenset(source.aliases.items())
            distinct.setdefault(content, source)
    return [DataFlow(job, source, sources) for source in distinct.values() or [None]]


def _expected(job: Job) -> dict[str, type[Record]]:
    """What an input that is not at hand will hold, be it an event file or a mapped table."""
    mapped = resolved(job.settings.columns).collections if job.settings.columns else ()
    return dict.fromkeys(mapped, Record) | STANDARD


def _writers(job: Job) -> dict[str, str]:
    writers: dict[str, str] = {}
    for step in job.steps:
        for parameter, name, port in step.processor.ports():
            if port.role == "writes":
                if name in writers:
                    cause = f"{writers[name]} writes {name!r} too. Give one of them another name."
                    raise step.error(parameter, cause)
                writers[name] = step.processor.name
    return writers


def _returns_a_value(processor: Processor) -> bool:
    """False if it returns named values, or if its annotation says that it returns nothing."""
    cls = type(processor)
    method = cls.process_batch if cls.process is Processor.process else cls.process
    annotation = getattr(method, "__annotations__", {}).get("return", typing.Any)
    return not processor.returns and annotation not in (None, "None")
