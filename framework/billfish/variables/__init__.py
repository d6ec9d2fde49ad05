"""Variables and cuts, evaluated a column at a time."""

from billfish.variables.expression import Expression
from billfish.variables.named import variable

__all__ = ["Expression", "variable"]
