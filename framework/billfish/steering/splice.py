"""Expands constants, includes and groups into one flat list of processor entries."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from billfish.errors import BillfishError, suggestion
from billfish.locations import shipped_folder
from billfish.processor import Processor
from billfish.steering.constants import defined, substituted
from billfish.steering.nodes import Budget, Section, Text, check_depth, is_null
from billfish.steering.registry import default_name
from billfish.steering.settings import ConditionsSettings, Settings
from billfish.steering.yaml_text import parse_file

MAX_ENTRIES = 2000


@dataclass(eq=False)
class Entry:
    """A processor or a group, with its keys and the groups around it, outermost first."""

    name: str
    keys: Section
    groups: tuple["Entry", ...]


def shipped_names() -> list[str]:
    return sorted(path.stem for path in shipped_folder("steering").glob("*.yaml"))


def find_steering(name: str, folder: Path = Path()) -> Path:
    """The file of that name, or the shipped steering, or the file with .yaml added."""
    local = folder / os.path.expanduser(name)
    shipped = [shipped_folder("steering") / f"{name}.yaml"] if name in shipped_names() else []
    for path in (local, *shipped, Path(f"{local}.yaml")):
        if path.is_file():
            return path
    near = [str(Path(name).parent / file.name) for file in local.parent.glob("*.y*ml")]
    raise BillfishError(
        f"{name!r} is neither a file nor a shipped steering. "
        f"{suggestion(name, [*shipped_names(), *near])}"
    )


class Splice:
    """`root` ends with the includes' tables, aliases and conditions; `entries` is in running order.

    `given` are constants from the command line, which outrank those of every file.
    """

    def __init__(self, steering: Path | Section, given: Mapping[Any, Any]) -> None:
        self.entries: list[Entry] = []
        self.groups: list[Entry] = []
        self.files: list[Path] = []
        self.budget = Budget()
        self._constant_names: set[str] = set()
        self._open_files: list[Path] = []
        self.root, self.constants = self._file(steering, given, ())
        Section(given, self.root.place).reject_unknown(self._constant_names, "no constant")

    def _file(
        self, steering: Path | Section, outer: Mapping[Any, Any], groups: tuple[Entry, ...]
    ) -> tuple[Section, dict[str, Any]]:
        root = steering if isinstance(steering, Section) else self._parsed(steering)
        if "include" in root:
            raise root.place_of("include").error("write it under processors:, as - include: NAME.")
        root.reject_unknown(Settings.model_fields, "no steering key")
        own = root.section_of("constants")
        self._constant_names.update(own)
        constants = defined(own, outer, self.budget)
        del root["constants"]
        root = substituted(root, constants, self.budget)
        own_names = {key: set(root.section_of(key)) for key in ("tables", "aliases")}
        for included in self._list(root, constants, groups):
            _merge(root, included, own_names)
        return root, constants

    def _parsed(self, path: Path) -> Section:
        self.files.append(path)
        self._open_files.append(path)
        root = parse_file(path, self.budget)
        if not isinstance(root, Section):
            raise BillfishError(f"{path}:1: steering is a mapping, with keys such as processors:.")
        if path.parent == shipped_folder("steering") and isinstance(root.get("output"), Text):
            # A shipped steering writes into the user's folder, not into the installation.
            root["output"] = Text(root["output"], replace(root["output"].place, folder=Path()))
        return root

    def _list(
        self, holder: Section, constants: Mapping[Any, Any], groups: tuple[Entry, ...]
    ) -> list[Section]:
        """Add the entries under `processors:`, and return the steerings that they include."""
        included = []
        items = holder.items_of("processors")
        del holder["processors"]
        for item in items:
            place = getattr(item, "place", items.place)
            keys = (
                item if isinstance(item, Section) else Section({Text("type", place): item}, place)
            )
            check_depth(len(groups), place)
            if len(self.entries) + len(self.groups) >= MAX_ENTRIES:
                raise place.error(f"more than the limit of {MAX_ENTRIES} processors and groups.")
            if "type" in keys:
                self.entries.append(Entry(_name(keys), keys, groups))
            elif "include" in keys:
                included.append(self._include(keys, constants, groups))
            elif "group" in keys:
                self.groups.append(Entry(_text(keys, "group"), keys, groups))
                del keys["group"]
                included += self._list(keys, constants, (*groups, self.groups[-1]))
            else:
                raise _kindless(keys)
        return included

    def _include(
        self, keys: Section, constants: Mapping[Any, Any], groups: tuple[Entry, ...]
    ) -> Section:
        keys.reject_unknown(["include", "if", "constants", "log_level"], "an include has no key")
        name = _text(keys, "include")
        try:
            path = find_steering(name, name.place.folder)
        except BillfishError as error:
            raise name.place.error(str(error)) from None
        if any(path.samefile(other) for other in self._open_files):
            chain = " → ".join(map(str, [*self._open_files, path]))
            raise name.place.error(f"the includes form a cycle: {chain}.")
        given = keys.section_of("constants")
        del keys["include"], keys["constants"]
        self.groups.append(Entry("", keys, groups))
        names_above, self._constant_names = self._constant_names, set()
        root, _ = self._file(path, {**constants, **given}, (*groups, self.groups[-1]))
        given.reject_unknown(self._constant_names, f"{name} has no constant")
        self._constant_names |= names_above
        self._open_files.pop()
        return root


def _kindless(keys: Section) -> BillfishError:
    for key in keys:
        if (hint := suggestion(key, ["type", "include", "group"])).startswith("Did"):
            return key.place.error(f"no key {str(key)!r}. {hint}")
    return keys.place.error("each entry of processors needs one of type:, include: or group:.")


def _text(keys: Section, key: str) -> Text:
    if not isinstance(keys[key], Text) or not keys[key]:
        raise keys.place_of(key).error(f"{key}: takes a name.")
    return keys[key]


def _name(keys: Section) -> str:
    kind = keys["type"]
    if "name" in keys:
        name = _text(keys, "name")
        del keys["name"]
        return str(name)
    if isinstance(kind, Processor):
        return kind.name
    return getattr(kind, "__name__", None) or default_name(_text(keys, "type"))


def _merge(root: Section, included: Section, own_names: Mapping[str, set[str]]) -> None:
    """Add what an include brings beside its processors, ranked below the includer's."""
    root.items_of("globaltags").extend(included.items_of("globaltags"))
    if is_null(root.get("columns")) and "columns" in included:
        root.put(Text("columns", included.place_of("columns")), included["columns"])
    mine, theirs = root.section_of("conditions"), included.section_of("conditions")
    theirs.reject_unknown(ConditionsSettings.model_fields, "conditions: no parameter")
    mine.items_of("sources").extend(theirs.items_of("sources"))
    if theirs.get("testing_payloads"):
        raise theirs.place_of("testing_payloads").error(
            "testing payloads belong in the steering that is run, not in an included one."
        )
    for key, own in own_names.items():
        for name, value in included[key].items():
            if name not in own and root[key].setdefault(name, value) != value:
                raise name.place.error(
                    f"{key}: {str(name)!r} is defined differently at "
                    f"{root[key].place_of(name)}. Define it in the including file to settle it."
                )
