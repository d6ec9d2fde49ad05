"""The value of a tree for every row of a scope."""

from functools import reduce

import numpy as np

from billfish.store.link import Link
from billfish.variables.nodes import Call, Chain, Element, Follow, Name, Node, Number, Unary
from billfish.variables.scope import Scope, gather

_LOGIC = {"and": np.logical_and, "or": np.logical_or}
_COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}
_ARITHMETIC = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "%": np.mod,
    "**": np.power,
}


def values(scope: Scope, node: Node) -> np.ndarray:
    """Its dtype depends on the expression alone, so that a table's columns keep theirs."""
    match node:
        case Number():
            return np.full(len(scope), node.value)
        case Name():
            return scope.variable(node)
        case Element():
            return scope.element(node)
        case Follow():
            returned = scope.keyed_return_value(node)
            if returned is not None:
                return returned
            return through(scope, scope.link_to_one(node.link), node.value)
        case Call():
            return node.function.call(scope, node)
        case Unary(operator="not"):
            return ~truth(scope, node.operand)
        case Unary():
            return numbers(scope, node.operand) * (-1 if node.operator == "-" else 1)
        case Chain():
            return _chain(scope, node)
    raise TypeError(node)


def numbers(scope: Scope, node: Node) -> np.ndarray:
    return values(scope, node).astype(np.float64, copy=False)


def truth(scope: Scope, node: Node) -> np.ndarray:
    """True where the value is neither zero nor NaN."""
    found = values(scope, node)
    return found if found.dtype == bool else (found != 0) & ~np.isnan(found)


def through(scope: Scope, link: Link, node: Node) -> np.ndarray:
    """The value for each entry of `link.rows`; NaN where that leads nowhere."""
    return gather(values(scope.on(link.target), node), link.rows)


def _chain(scope: Scope, chain: Chain) -> np.ndarray:
    if chain.operators[0] in _LOGIC:
        return reduce(_LOGIC[chain.operators[0]], (truth(scope, each) for each in chain.operands))
    left = numbers(scope, chain.operands[0])
    steps = zip(chain.operators, chain.operands[1:], strict=True)
    if chain.operators[0] in _ARITHMETIC:
        for operator, operand in steps:
            left = _ARITHMETIC[operator](left, numbers(scope, operand))
        return left
    holds = np.ones(len(scope), bool)
    for operator, operand in steps:
        right = numbers(scope, operand)
        holds &= _COMPARISONS[operator](left, right)
        left = right
    return holds
