"""From a steering and its overrides to a job: final settings and configured processors."""

import dataclasses
import functools
import inspect
import itertools
import json
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from billfish.declarations import parameter
from billfish.errors import BillfishError, suggestion
from billfish.processor import Parameters, Processor
from billfish.steering.builder import Steering
from billfish.steering.nodes import (
    Location,
    Patch,
    Place,
    Section,
    Text,
    Typed,
    from_python,
    is_null,
)
from billfish.steering.overrides import apply_override, given_constants, parse_overrides, patched
from billfish.steering.registry import processor_class, reference_to
from billfish.steering.settings import LogLevel, Settings
from billfish.steering.splice import Entry, Splice, find_steering
from billfish.steering.values import as_yaml, plain, validated
from billfish.variables.tables import TableSpec

SteeringLike = str | os.PathLike[str] | Steering | Mapping[str, Any] | Sequence[Any]

_SWITCHES = {"true": "1", "yes": "1", "on": "1", "false": "0", "no": "0", "off": "0"}
#: Outputs that hold events, whatever else the job fills.
_EVENT_CONTAINERS = (".slcio", ".edm4hep.root")
_LITERALS = (int, float, str, list, dict)
#: Each hook, with its names in Marlin, basf2 and Gaudi.
_HOOKS = {
    "begin": ["init", "initialize"],
    "begin_run": ["beginRun", "processRunHeader"],
    "end_run": ["endRun"],
    "end": ["terminate", "finalize"],
}

_log = logging.getLogger(__name__)


class EntryKeys(Parameters):
    """The keys of a processor's or group's entry that are not parameters."""

    condition: str | bool | None = parameter(
        None, "Run only where this holds: return values and event-level cuts.", alias="if"
    )
    log_level: LogLevel | None = parameter(None, "The least severe of its messages to show.")


@dataclasses.dataclass(eq=False)
class Condition:
    """An `if:`. The members of a group share theirs, which is evaluated once, before the first."""

    text: str
    place: Place


@dataclasses.dataclass
class Configured:
    """A processor as the steering set it up."""

    processor: Processor
    #: What the steering wrote, which knows the line of each parameter.
    keys: Section
    #: Those of the groups around it, outermost first, and then its own.
    conditions: tuple[Condition, ...]
    log_level: str | None

    def error(self, parameter: str, cause: str) -> Exception:
        return self.keys.place_of(parameter).error(f"{self.processor.name}.{parameter}: {cause}")


@dataclasses.dataclass
class Job:
    settings: Settings
    steps: list[Configured]
    #: The top-level keys as written, for their places.
    root: Section
    #: The steering files that were read.
    files: list[Path]
    #: What follows `billfish run` to set it up again, but for its events and output; None in code.
    arguments: list[str] | None = None

    @property
    def output(self) -> Location | None:
        written = self.root.get("output")
        return str(written) if "://" in str(written) else self.settings.output

    @property
    def has_tables(self) -> bool:
        return bool(self.settings.tables) or any(s.processor.fills_output for s in self.steps)

    @property
    def format(self) -> Literal["tables", "events"]:
        if str(self.output).lower().endswith(_EVENT_CONTAINERS):
            return "events"
        return self.settings.format or ("tables" if self.has_tables else "events")

    @property
    def globaltags(self) -> list[str]:
        return list(dict.fromkeys(self.settings.globaltags))

    @property
    def sources(self) -> list[str]:
        """Where to look for globaltags, with each path taken from the file that names it."""
        place_of = functools.partial(self.root.place_of, "conditions", "sources")
        return [
            source if "://" in source else str(place_of(index).path(source).absolute())
            for index, source in enumerate(self.settings.conditions.sources)
        ]

    def resolved(self) -> dict[str, Any]:
        """The steering with includes, constants, overrides and defaults applied, as JSON data."""
        resolved = plain(self.settings)
        del resolved["constants"]
        inputs = [
            self.root.place_of("input", i).location(p) for i, p in enumerate(self.settings.input)
        ]
        resolved["conditions"]["sources"] = plain(self.sources)
        return resolved | {
            "input": plain(inputs),
            "format": self.format,
            "globaltags": plain(self.globaltags),
            "processors": _nested(self.steps, 0, {step.processor.name for step in self.steps}),
        }


def load_job(
    steering: SteeringLike,
    overrides: Iterable[str] | Mapping[str, Any] = (),
    options: Mapping[str, Any] | None = None,
    origin: str = "command line",
) -> Job:
    """`options` replace top-level keys, unless None; their globaltags go before the steering's."""
    overrides = overrides if isinstance(overrides, Mapping | str) else list(overrides)
    parsed = parse_overrides(overrides)
    splice = Splice(_source(steering), given_constants(parsed))
    _check_names([*splice.entries, *(group for group in splice.groups if group.name)])
    for override in parsed:
        if not override.is_constant:
            apply_override(override, splice)
    root = splice.root
    given = {key: value for key, value in (options or {}).items() if value is not None}
    for key, value in from_python(given, Place(origin)).items():
        if key == "globaltags":
            if isinstance(listed := root.get(key), Typed):
                root[key] = as_yaml(listed)
            value += root.items_of(key)
        root.put(key, value)
    settings = validated(Settings, Settings, root)
    steps = _configured(splice)
    for step in steps:
        step.processor.offer(aliases=settings.aliases)
    arguments = _arguments(steering, overrides, given)
    return _with_content(Job(settings, steps, root, splice.files, arguments))


def _arguments(
    steering: SteeringLike, overrides: Iterable[str] | Mapping[str, Any], options: Mapping[str, Any]
) -> list[str] | None:
    if not isinstance(steering, str | os.PathLike):
        return None
    if isinstance(overrides, Mapping):
        overrides = [
            f"{key}={value if isinstance(value, str | Path) else json.dumps(plain(value))}"
            for key, value in overrides.items()
        ]
    given = [("--set", each) for each in ([overrides] if isinstance(overrides, str) else overrides)]
    given += [("--globaltag", tag) for tag in options.get("globaltags", ())]
    given += [("--seed", str(options["seed"]))] if "seed" in options else []
    given += [("--set", "salvage=true")] if options.get("salvage") else []
    return [os.fspath(steering), *itertools.chain(*given)]


def _with_content(job: Job) -> Job:
    """Never write a file of tables without any, or one in place of the events to keep."""
    settings = job.settings
    if settings.keep and not settings.format and job.format == "tables":
        raise job.root.place_of("keep").error(
            "keep: chooses the collections of an event file, but a job with tables writes only "
            "those. Add format: events for both."
        )
    if settings.format == "tables" and not job.has_tables:
        job.settings = settings.model_copy(update={"tables": {"events": TableSpec()}})
    return job


def _source(steering: SteeringLike) -> Path | Section:
    if isinstance(steering, str | os.PathLike):
        return find_steering(os.fspath(steering))
    if isinstance(steering, Steering):
        steering = steering.keys
    keys = steering if isinstance(steering, Mapping) else {"processors": steering}
    return from_python(keys, Place("steering in code"))


def _check_names(entries: list[Entry]) -> None:
    first: dict[str, Place] = {}
    for entry in entries:
        name, place = entry.name, entry.keys.place
        if name in first:
            raise place.error(
                f"the name {name!r} is already used at {first[name]}. Give this one its own name:."
            )
        if name in Settings.model_fields or "." in name or "=" in name:
            raise place.error(f"{name!r} cannot be a name: it is a steering key, or holds . or =.")
        first[name] = place


def _configured(splice: Splice) -> list[Configured]:
    controls = {entry: _take_controls(entry) for entry in (*splice.groups, *splice.entries)}
    classes = {entry: _class_of(entry) for entry in splice.entries}
    for group in reversed(splice.groups):
        _share_parameters(group, {e: cls for e, cls in classes.items() if group in e.groups})
    steps: list[Configured] = []
    for entry, cls in classes.items():
        conditions, levels = zip(*(controls[e] for e in (*entry.groups, entry)), strict=True)
        level = next(filter(None, reversed(levels)), None)
        processor = _instance(entry, cls)
        if any(step.processor is processor for step in steps):
            raise entry.keys.place.error(f"one instance of {cls.__name__} is listed twice.")
        steps.append(Configured(processor, entry.keys, tuple(filter(None, conditions)), level))
    return steps


def _take_controls(entry: Entry) -> tuple[Condition | None, str | None]:
    keys = entry.keys
    own = Section(
        {key: keys.pop(key) for key in list(keys) if key in ("if", "log_level")}, keys.place
    )
    if own.get("if") == "" or isinstance(own.get("if"), Text) and is_null(own["if"]):
        raise own.place_of("if").error("if: has no value. Write true to run always.")
    controls = validated(EntryKeys, EntryKeys, own, entry.name)
    # A constant that switches a processor on or off may be any of YAML's words for it.
    text = str(controls.condition)
    text = _SWITCHES.get(text.lower(), text)
    always = controls.condition is None or text == "1"
    return None if always else Condition(text, own.place_of("if")), controls.log_level


def _class_of(entry: Entry) -> type[Processor]:
    kind, place = entry.keys["type"], entry.keys.place_of("type")
    cls = processor_class(kind) if isinstance(kind, Text) else kind
    cls = type(cls) if isinstance(cls, Processor) else cls
    if not (isinstance(cls, type) and issubclass(cls, Processor)):
        raise place.error(f"{kind!r} is not a bf.Processor.")
    per_event = cls.process is not Processor.process
    if per_event == (cls.process_batch is not Processor.process_batch):
        raise place.error(
            f"{cls.__name__} must define either process(self, event) or process_batch(self, batch)."
        )
    _check_hooks(cls, place)
    return cls


def _check_hooks(cls: type[Processor], place: Place) -> None:
    """A hook that cannot be called would fail only once the job's work is done, or never run."""
    for hook, elsewhere in _HOOKS.items():
        own, wanted = (
            getattr(cls, hook),
            list(inspect.signature(getattr(Processor, hook)).parameters),
        )
        usage = f"{hook}({', '.join(wanted)})"
        if own is getattr(Processor, hook):
            for name in filter(inspect.isfunction, (getattr(cls, n, None) for n in elsewhere)):
                _log.warning("%s: billfish calls %s, not %s.", place, usage, name.__qualname__)
        elif inspect.isfunction(inspect.getattr_static(cls, hook)):
            try:
                inspect.signature(own).bind(*wanted)
            except TypeError:
                raise place.error(f"{cls.__name__}.{hook} must be defined as {usage}.") from None


def _share_parameters(group: Entry, members: Mapping[Entry, type[Processor]]) -> None:
    """A group's key goes to each member that has such a parameter and does not set it."""
    fields = {entry: cls.parameter_model().model_fields for entry, cls in members.items()}
    for key, value in group.keys.items():
        having = [entry for entry in members if key in fields[entry]]
        if not having:
            hint = suggestion(key, {"if", *itertools.chain(*fields.values())})
            raise key.place.error(f"no member of {group.name} has a parameter {str(key)!r}. {hint}")
        takers = [e for e in having if key not in e.keys or isinstance(e.keys[key], Patch)]
        if not takers:
            raise key.place.error(f"{group.name}.{key} has no effect: each member sets its own.")
        for entry in takers:
            entry.keys[key] = patched(value, entry.keys[key]) if key in entry.keys else value


def _instance(entry: Entry, cls: type[Processor]) -> Processor:
    given, model = entry.keys.pop("type"), cls.parameter_model()
    for key in entry.keys:
        if key not in model.model_fields and isinstance(default := vars(cls).get(key), _LITERALS):
            raise key.place.error(
                f"{cls.__name__}.{key} has no type, so it is no parameter. "
                f"In the class, write {key}: {type(default).__name__} = {default!r}."
            )
    entry.keys.reject_unknown(
        [*model.model_fields, "if", "log_level", "name"], f"{entry.name}: no parameter"
    )
    if not isinstance(given, Processor):
        return validated(functools.partial(_made, cls, entry.name), model, entry.keys, entry.name)
    if entry.keys:
        values = validated(model, model, entry.keys, entry.name, base=given)
        vars(given).update({str(key): getattr(values, key) for key in entry.keys})
    given.name = entry.name
    return given


def _made(cls: type[Processor], name: str, /, **parameters: Any) -> Processor:
    accepted = inspect.signature(cls.__init__).parameters.values()
    if any(each.kind is each.VAR_KEYWORD for each in accepted):
        processor = cls(name=name, **parameters)
        if hasattr(processor, "job_seed"):
            return processor
    raise BillfishError(
        f"{cls.__name__}.__init__ must pass **parameters on to bf.Processor's. "
        "State is more simply set up in begin(self)."
    )


def _nested(steps: list[Configured], depth: int, names: set[str]) -> list[dict[str, Any]]:
    """Entries for `steps`, with a group wherever several share a condition."""
    entries: list[dict[str, Any]] = []
    for shared, found in itertools.groupby(steps, lambda s: s.conditions[depth : depth + 1]):
        members = list(found)
        if not shared:
            entries += map(_entry, members)
        elif len(members) == 1 and len(members[0].conditions) == depth + 1:
            entries.append(_entry(members[0]) | {"if": plain(shared[0].text)})
        else:
            name = next(n for i in itertools.count(1) if (n := f"Group{i}") not in names)
            names.add(name)
            inner = _nested(members, depth + 1, names)
            entries.append({"group": name, "if": plain(shared[0].text), "processors": inner})
    return entries


def _entry(step: Configured) -> dict[str, Any]:
    processor = step.processor
    entry = {"type": reference_to(type(processor)), "name": processor.name}
    level = {"log_level": step.log_level} if step.log_level else {}
    return plain(entry | level | processor.parameter_values())
