"""A variable or cut: parsed once, checked without data, and evaluated for whole batches."""

from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto

import numpy as np

from billfish.store.batch import Batch
from billfish.store.collection import Collection
from billfish.store.record import Record
from billfish.variables import evaluation
from billfish.variables.functions import COLLECTION_PARAMETERS
from billfish.variables.nodes import Call, Chain, Follow, Node, Unary
from billfish.variables.parser import parse
from billfish.variables.scope import Scope


class Holder(Enum):
    """What has an ExtraInfo key that an expression reads."""

    EVENT = auto()
    #: Those for which the expression is evaluated.
    OBJECTS = auto()
    #: Whatever a link leads to.
    LINKED = auto()


class Expression:
    """The text of a variable or cut, such as `-0.15 < deltaE < 0.1 and extraInfo(BTag) > 0.8`."""

    def __init__(self, text: str, aliases: Mapping[str, str] | None = None) -> None:
        self.text = text
        self.tree = parse(text, aliases or {})
        #: The collections that it names.
        self.collections: set[str] = set()
        #: Each ExtraInfo key that it reads, with its holder or the name of its collection.
        #: `check` adds those that its variables stand on.
        self.keys: set[tuple[str, Holder | str]] = set()
        self._note_uses(self.tree, Holder.OBJECTS)

    def check(
        self,
        type: type[Record] | None,
        return_values: Iterable[str] = (),
        collections: Mapping[str, type[Record] | None] | None = None,
    ) -> None:
        """Raise if it cannot be evaluated for objects of this type, or for events if that is None.

        `collections` gives the types of those that it names. `Record` is a type not yet known,
        which has the variables of all types.
        """
        types = {name: (collections or {}).get(name) or Record for name in self.collections}
        batch = Batch([], {name: Collection.absent(each, 0) for name, each in types.items()})
        objects = None if type is None else Collection.absent(type, 0)
        scope = Scope(batch, objects, dict.fromkeys(return_values, np.empty(0)))
        evaluation.values(scope, self.tree)
        holders = {objects: Holder.OBJECTS, None: Holder.EVENT}
        self.keys |= {(key, holders.get(holder, Holder.LINKED)) for key, holder in scope.needs}

    def evaluate(
        self,
        batch: Batch,
        collection: Collection | str | None = None,
        return_values: Mapping[str, np.ndarray] | None = None,
    ) -> np.ndarray:
        """A value for each object of the collection, or for each event.

        A bare integer variable or a count is an integer, a cut is a boolean, all else is float64.
        """
        return self._run(evaluation.values, batch, collection, return_values)

    def passes(
        self,
        batch: Batch,
        collection: Collection | str | None = None,
        return_values: Mapping[str, np.ndarray] | None = None,
    ) -> np.ndarray:
        """For each object or event, whether the value is neither zero nor NaN."""
        return self._run(evaluation.truth, batch, collection, return_values)

    def __repr__(self) -> str:
        return f"Expression({self.text!r})"

    def _run(
        self,
        compute: Callable[[Scope, Node], np.ndarray],
        batch: Batch,
        collection: Collection | str | None,
        return_values: Mapping[str, np.ndarray] | None,
    ) -> np.ndarray:
        objects = batch[collection] if isinstance(collection, str) else collection
        # Division by zero and the like have defined results here: infinity or NaN.
        with np.errstate(all="ignore"):
            return compute(Scope(batch, objects, return_values or {}), self.tree)

    def _note_uses(self, node: Node, holder: Holder | str) -> None:
        match node:
            case Unary():
                self._note_uses(node.operand, holder)
            case Chain():
                for operand in node.operands:
                    self._note_uses(operand, holder)
            case Follow():
                self._note_uses(node.value, Holder.LINKED)
            case Call():
                self._note_call(node, holder)

    def _note_call(self, call: Call, holder: Holder | str) -> None:
        given = dict(zip(call.function.parameters, call.arguments, strict=False))
        self.collections |= {str(given[p]) for p in COLLECTION_PARAMETERS if p in given}
        if "key" in given:
            on_event = call.function.about == "events"
            self.keys.add((str(given["key"]), Holder.EVENT if on_event else holder))
        elif "collection" in given:
            holder = str(given["collection"])
        elif call.function.about == "linked":
            holder = Holder.LINKED
        for argument in call.arguments:
            if isinstance(argument, Node):
                self._note_uses(argument, holder)
