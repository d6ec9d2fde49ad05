"""What the inputs of one output hold between them, and whether one tree can hold it all."""

from typing import Any

from billfish.errors import BillfishError
from billfish.io.edm4hep.layout import HEADER
from billfish.io.edm4hep.metadata import EVENT_FRAMES
from billfish.io.edm4hep.source import Source
from billfish.io.edm4hep.trees.branch import MEMBER

#: Collections' parameters that say what their numbers mean. A file has one of each.
_KEYS_OF_MEANING = ("ParameterNames", "PIDAlgorithmType", "CellIDEncoding")


class Inputs:
    def __init__(self) -> None:
        #: The first, and each that has a collection which those before it lack.
        self.sources: list[Source] = []
        #: Each collection's number, where an input shows it.
        self.numbers: dict[str, int] = {}
        self._admitted: set[str] = set()
        #: Each fact on which inputs must agree, with the first that states it.
        self._facts: dict[str, tuple[Any, str]] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._admitted

    def admit(self, name: str, source: Source | None) -> None:
        """`source` is None for an input that podio did not write, whose events are converted."""
        facts = {"whether podio wrote them": source is not None} | (
            _facts(source) if source else {}
        )
        for fact, value in facts.items():
            known, other = self._facts.setdefault(fact, (value, name))
            if known != value:
                raise BillfishError(
                    f"{name} cannot share an EDM4hep output with {other}, as they differ in "
                    f"{fact}. Give each its own job."
                )
        self._admitted.add(name)
        if source is None:
            return
        self.numbers |= {each: number for number, each in source.survey.names.items()}
        held = {each for earlier in self.sources for each in earlier.layout.collections}
        if not source.layout.collections.keys() <= held:
            self.sources.append(source)


def _facts(source: Source) -> dict[str, Any]:
    def outline(tops: Any) -> list[Any]:
        below = (each for top in sorted(tops) for each in source.branches[top].walk())
        return [(each.name, each.checksum, each.streamer_type) for each in below]

    tops = {name: source.tops_of(name) for name in source.layout.collections}
    others = source.branches.keys() - {top for each in tops.values() for top in each}
    facts: dict[str, Any] = {
        "their version of podio": (
            source.layout.is_numbered,
            EVENT_FRAMES in source.file.table_names,
            outline(others),
        ),
        f"having an {HEADER}": HEADER in tops,
    }
    for name, own in tops.items():
        facts[f"the branches of {name}"] = outline(own)
        members = (each for top in own for each in source.branches[top].walk())
        facts |= {f"the class {m.class_name}": m.checksum for m in members if m.type == MEMBER}
    for number, name in source.survey.names.items():
        facts |= {f"the number of {name}": number, f"which collection has number {number}": name}
    for name, parameters in source.survey.parameters.items():
        for key in parameters:
            if key.startswith(_KEYS_OF_MEANING):
                facts[f"the parameter {key} of {name}"] = parameters[key]
    return facts
