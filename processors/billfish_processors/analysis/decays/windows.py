"""The mass window that a cut implies, which spares making what the cut would reject."""

import math

from billfish.variables.nodes import Call, Chain, Name, Node, Number, Unary

#: GeV. The cut itself decides at the window's edges.
_MARGIN = 1e-6


def mass_window(cut: Node, nominal: float) -> tuple[float, float]:
    """From terms such as `1.8 < M < 1.9` and `abs(dM) < 0.02` that the whole cut requires."""
    low, high = -math.inf, math.inf
    if not isinstance(cut, Chain):
        return low, high
    if cut.operators[0] == "and":
        lows, highs = zip(*(mass_window(term, nominal) for term in cut.operands), strict=True)
        return max(lows), min(highs)
    for operator, left, right in zip(cut.operators, cut.operands, cut.operands[1:], strict=False):
        if operator in (">", ">="):
            left, right = right, left
        elif operator not in ("<", "<="):
            continue
        low = max(low, _constant(left) + _zero_of(right, nominal))
        high = min(high, _constant(right) + _zero_of(left, nominal))
        if isinstance(left, Call) and left.function.name == "abs":
            zero = _zero_of(left.arguments[0], nominal)
            low, high = max(low, zero - _constant(right)), min(high, zero + _constant(right))
    return low - _MARGIN, high + _MARGIN


def _constant(node: Node) -> float:
    """NaN for anything but a number, which `max` and `min` pass over as their second argument."""
    if isinstance(node, Unary) and node.operator == "-":
        return -_constant(node.operand)
    return node.value if isinstance(node, Number) else math.nan


def _zero_of(node: object, nominal: float) -> float:
    """The mass at which this variable is zero; NaN if it is not the mass."""
    zeros = {"M": 0.0, "mass": 0.0, "InvM": 0.0, "dM": nominal}
    return zeros.get(node.name, math.nan) if isinstance(node, Name) else math.nan
