"""The functions of expressions. A parameter's name says how the parser reads its argument."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from billfish.store.collection import Collection
from billfish.store.link import Link
from billfish.store.record import Record
from billfish.store.types import MCParticle, Moving, Relation
from billfish.variables.evaluation import numbers, through, truth
from billfish.variables.frames import FOUR_MOMENTUM, in_frames
from billfish.variables.matching import MATCH_KEY, at_places, best_matches
from billfish.variables.nodes import Call, Name, Node
from billfish.variables.scope import Scope

#: What a function is about: events (and so any object too), objects, or what they link to.
About = Literal["events", "objects", "linked"]

#: The parameters that name a collection.
COLLECTION_PARAMETERS = ("collection", "relations", "mask")
_KINDS = dict.fromkeys("ijklmn", "index") | dict.fromkeys(
    ["key", "name", *COLLECTION_PARAMETERS], "text"
)


@dataclass(frozen=True)
class Function:
    name: str
    compute: Callable[..., np.ndarray]
    parameters: tuple[str, ...]
    required: int
    about: About

    @property
    def kinds(self) -> list[str]:
        return [_KINDS.get(parameter, "expression") for parameter in self.parameters]

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"

    def call(self, scope: Scope, node: Call) -> np.ndarray:
        if scope.objects is None and self.about != "events":
            raise node.place.error(
                f"{self.usage} is about an object, and this is about an event. "
                "Use eventExtraInfo(key), countInList(collection, cut) or "
                "valueInList(collection, i, x)."
            )
        return self.compute(scope, *node.arguments)


FUNCTIONS: dict[str, Function] = {}


def add_functions(about: About, **computes: Callable[..., np.ndarray]) -> None:
    """Each takes a scope and its arguments, and gives a value for each row of the scope."""
    for name, compute in computes.items():
        own = list(inspect.signature(compute).parameters.values())[1:]
        required = sum(parameter.default is parameter.empty for parameter in own)
        parameters = tuple(parameter.name for parameter in own)
        FUNCTIONS[name] = Function(name, compute, parameters, required, about)


def _of_one(operation: np.ufunc, scope: Scope, x: Node) -> np.ndarray:
    return operation(numbers(scope, x))


def _of_two(operation: np.ufunc, scope: Scope, x: Node, y: Node) -> np.ndarray:
    return operation(numbers(scope, x), numbers(scope, y))


def _if_nan(scope: Scope, x: Node, fallback: Node) -> np.ndarray:
    found = numbers(scope, x)
    return np.where(np.isnan(found), numbers(scope, fallback), found)


def _conditional(scope: Scope, cut: Node, x: Node, y: Node) -> np.ndarray:
    return np.where(truth(scope, cut), numbers(scope, x), numbers(scope, y))


_SAME_IN_NUMPY = ["abs", "sqrt", "exp", "log", "log10", "sin", "cos", "tan", "tanh", "floor"]
_OF_ONE = {name: getattr(np, name) for name in [*_SAME_IN_NUMPY, "asin", "acos", "atan", "sign"]}
_OF_ONE |= {"isNAN": np.isnan, "isInfinity": np.isinf}
_OF_TWO = {"min": np.minimum, "max": np.maximum, "atan2": np.atan2, "hypot": np.hypot}
add_functions(
    "events",
    **{name: partial(_of_one, operation) for name, operation in _OF_ONE.items()},
    **{name: partial(_of_two, operation) for name, operation in _OF_TWO.items()},
    formula=lambda scope, x: numbers(scope, x),
    passesCut=lambda scope, cut: truth(scope, cut),
    ifNANgiveX=_if_nan,
    conditionalVariableSelector=_conditional,
    eventExtraInfo=lambda scope, key: scope.spread(scope.batch.extra_info.masked(key)[0]),
)
add_functions(
    "objects",
    extraInfo=lambda scope, key: scope.objects.extra_info.masked(key)[0],
    isInList=lambda scope, collection: scope.batch[collection].rows_of(scope.objects) >= 0,
)


def _reduced(operation: np.ufunc, items: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """One value for each list. An empty one has the sum 0, the product 1 and no extremes."""
    of_nothing = np.nan if operation.identity is None else operation.identity
    result = np.full(len(counts), of_nothing, np.float64)
    filled = counts > 0
    result[filled] = operation.reduceat(items, (np.cumsum(counts) - counts)[filled])
    return result


def _over(operation: np.ufunc, scope: Scope, link: Link, x: Node) -> np.ndarray:
    return _reduced(operation, through(scope, link, x)[link.rows >= 0], link.counts)


def _count(scope: Scope, link: Link, cut: Node | None) -> np.ndarray:
    if cut is None:
        return link.counts
    passing = truth(scope.on(link.target), cut)[link.rows[link.rows >= 0]]
    return _reduced(np.add, passing.astype(np.float64), link.counts).astype(np.int64)


def _over_link(operation: np.ufunc, scope: Scope, link: Node, x: Node) -> np.ndarray:
    return _over(operation, scope, scope.link(link), x)


def _daughters(scope: Scope, argument: Node) -> Link:
    return scope.link(Name(argument.place, "daughters"))


def _over_daughters(operation: np.ufunc, scope: Scope, x: Node) -> np.ndarray:
    daughters = _daughters(scope, x)
    return np.where(daughters.counts > 0, _over(operation, scope, daughters, x), np.nan)


def in_frame(scope: Scope, x: Node, boost: Callable[[Collection], Collection]) -> np.ndarray:
    """`x` of the objects as `boost` shows them."""
    assert scope.objects is not None
    if not issubclass(scope.objects.type, Moving):
        if len(scope) or scope.objects.type is not Record:
            raise x.place.error(f"a {scope.objects.type.__name__} has no rest frame")
        return numbers(scope, x)
    return numbers(scope.on(boost(scope.objects)), x)


def _in_rest_frame(scope: Scope, x: Node) -> np.ndarray:
    return in_frame(scope, x, lambda moving: in_frames(moving, moving.stack(*FOUR_MOMENTUM)))


def _matched(scope: Scope, x: Node, relations: str | None = None) -> np.ndarray:
    assert scope.objects is not None
    if relations is None and "TruthLinks" not in scope.batch:
        table = Collection.absent(Relation, len(scope.batch))
    else:
        table = scope.batch[relations or "TruthLinks"]
    if len(table):
        link = best_matches(scope.objects, table)
    else:
        link = Link(Collection.absent(MCParticle, len(scope.batch)), np.full(len(scope), -1))
    found = through(scope, link, x)
    place, is_placed = scope.objects.extra_info.masked(MATCH_KEY)
    if relations is None and is_placed.any() and "MCParticles" in scope.batch:
        link = at_places(scope.objects, scope.batch["MCParticles"], place)
        return np.where(is_placed, through(scope, link, x), found)
    return found


add_functions("objects", useRestFrame=_in_rest_frame)
add_functions(
    "linked",
    count=lambda scope, link, cut=None: _count(scope, scope.link(link), cut),
    sumOf=partial(_over_link, np.add),
    productOf=partial(_over_link, np.multiply),
    minOf=partial(_over_link, np.minimum),
    maxOf=partial(_over_link, np.maximum),
    daughter=lambda scope, i, x: through(scope, _daughters(scope, x).nth(i), x),
    countDaughters=lambda scope, cut: _count(scope, _daughters(scope, cut), cut),
    daughterSumOf=partial(_over_daughters, np.add),
    daughterProductOf=partial(_over_daughters, np.multiply),
    daughterLowest=partial(_over_daughters, np.minimum),
    daughterHighest=partial(_over_daughters, np.maximum),
    matchedMC=_matched,
)


def _members(scope: Scope, collection: str) -> Link:
    """The link from each event to its objects."""
    objects = scope.batch[collection]
    return Link(objects, np.arange(len(objects)), objects.offsets)


def _count_in_list(scope: Scope, collection: str, cut: Node | None = None) -> np.ndarray:
    return scope.spread(_count(scope, _members(scope, collection), cut))


def _over_list(operation: np.ufunc, scope: Scope, collection: str, x: Node) -> np.ndarray:
    return scope.spread(_over(operation, scope, _members(scope, collection), x))


def _average_in_list(scope: Scope, collection: str, x: Node) -> np.ndarray:
    return _over_list(np.add, scope, collection, x) / _count_in_list(scope, collection)


def _mass_of_list(scope: Scope, collection: str, sqrt_s: Node | None = None) -> np.ndarray:
    """Of the objects' sum, or of what recoils against it. Negative where its square is."""
    objects = scope.batch[collection]
    px, py, pz, energy = (
        scope.spread(_reduced(np.add, objects[name], objects.counts)) for name in FOUR_MOMENTUM
    )
    if sqrt_s is not None:
        energy = numbers(scope, sqrt_s) - energy
    square = energy**2 - px**2 - py**2 - pz**2
    return np.sign(square) * np.sqrt(abs(square))


def _value_in_list(scope: Scope, collection: str, i: int, x: Node) -> np.ndarray:
    return scope.spread(through(scope, _members(scope, collection).nth(i), x))


add_functions(
    "events",
    nParticlesInList=lambda scope, collection: _count_in_list(scope, collection),
    countInList=_count_in_list,
    sumValueInList=partial(_over_list, np.add),
    productValueInList=partial(_over_list, np.multiply),
    minValueInList=partial(_over_list, np.minimum),
    maxValueInList=partial(_over_list, np.maximum),
    averageValueInList=_average_in_list,
    valueInList=_value_in_list,
    invMassInList=lambda scope, collection: _mass_of_list(scope, collection),
    recoilMassOfList=lambda scope, collection, sqrt_s: _mass_of_list(scope, collection, sqrt_s),
)
