"""Flat tables: a row for each object of a collection, or for each event."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated

import numpy as np
import pydantic

from billfish.errors import BillfishError
from billfish.store.batch import Batch
from billfish.store.collection import Collection
from billfish.variables.expression import Expression
from billfish.variables.installed import installed_for
from billfish.variables.named import variables_of
from billfish.variables.nodes import Call, Name

#: The columns that every table starts with.
IDENTITY = ("experiment", "run", "event", "file", "entry", "weight")

_BRANCH_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_ONLY_EXTRA_INFO = re.compile(r"\s*(?:extraInfo|eventExtraInfo)\(([^()]*)\)\s*")
_WORDS = {
    "**": "pow", "^": "pow", "+": "plus", "-": "minus", "*": "times", "/": "over", "%": "mod",
    "<=": "le", ">=": "ge", "==": "eq", "!=": "ne", "<": "lt", ">": "gt",
    "&&": "and", "||": "or", "!": "not",
}  # fmt: skip
_OPERATOR = re.compile("|".join(map(re.escape, _WORDS)))


@lru_cache(maxsize=4096)
def branch_name(text: str) -> str:
    """A name that ROOT takes for a branch: `daughter(0, p)` becomes `daughter_0_p`."""
    if _BRANCH_NAME.fullmatch(text):
        return text
    spelt = _OPERATOR.sub(lambda found: f" {_WORDS[found.group()]} ", text)
    spelt = re.sub(r"[^\x00-\x7f]", lambda found: f"u{ord(found.group()):04x}", spelt)
    name = "_".join(re.findall(r"\w+", spelt))
    return name if _BRANCH_NAME.fullmatch(name) else f"_{name}"


def column_name(text: str) -> str:
    """The name of a variable's column. That of `extraInfo(BTag)` is BTag."""
    extra_info = _ONLY_EXTRA_INFO.fullmatch(text)
    return branch_name((extra_info.group(1) if extra_info else text).strip())


def named_columns(columns: list[str] | dict[str, str]) -> dict[str, str]:
    """The expression of each column by its name. Raises ValueError for names that cannot be."""
    pairs = columns.items() if isinstance(columns, dict) else [(column_name(c), c) for c in columns]
    named: dict[str, str] = {}
    for name, text in pairs:
        if not text.strip():
            raise ValueError("a column needs a variable")
        if not _BRANCH_NAME.fullmatch(name):
            raise ValueError(
                f"ROOT cannot use {name!r} as a column name; try {branch_name(name)!r}"
            )
        if name in IDENTITY and text.strip() != name:
            raise ValueError(f"every table has the column {name!r}; give {text!r} another name")
        if name in named:
            raise ValueError(
                f"{named[name]!r} and {text!r} would both be the column {name!r}; "
                "give the columns as a mapping from names to variables"
            )
        named[name] = text
    return named


def _with_valid_names(columns: list[str] | dict[str, str]) -> list[str] | dict[str, str]:
    named_columns(columns)
    return columns


Columns = Annotated[list[str] | dict[str, str], pydantic.AfterValidator(_with_valid_names)]


class TableSpec(pydantic.BaseModel):
    """What a table holds, beside the identity of each row's event and all ExtraInfo."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, defer_build=True)

    collection: str | None = pydantic.Field(
        default=None,
        description="A row for each of its objects; without one, a row for each event.",
    )
    columns: Columns = pydantic.Field(
        default=[], description="Variables, or a mapping from column names to variables."
    )
    cut: str | None = pydantic.Field(default=None, description="Only rows that pass are written.")

    @property
    def named_columns(self) -> dict[str, str]:
        return named_columns(self.columns)


def table_rows(
    spec: TableSpec,
    batch: Batch,
    aliases: Mapping[str, str] | None = None,
    return_values: Mapping[str, np.ndarray] | None = None,
) -> dict[str, np.ndarray]:
    """The table's columns for one batch."""
    objects = None if spec.collection is None else batch[spec.collection]
    alias_items = tuple((aliases or {}).items())
    expressions = {name: _parsed(text, alias_items) for name, text in spec.named_columns.items()}
    columns = _identity(batch, objects)
    for name, expression in expressions.items():
        if name in IDENTITY:
            _require_identity(name, expression, objects)
        columns[name] = expression.evaluate(batch, objects, return_values)
    _add_extra_info(columns, expressions, batch, objects)
    if not spec.cut:
        return columns
    keep = _parsed(spec.cut, alias_items).passes(batch, objects, return_values)
    return {name: column[keep] for name, column in columns.items()}


@lru_cache(maxsize=4096)
def _parsed(text: str, aliases: tuple[tuple[str, str], ...]) -> Expression:
    return Expression(text, dict(aliases))


def _identity(batch: Batch, objects: Collection | None) -> dict[str, np.ndarray]:
    events = slice(None) if objects is None else objects.event_index
    return {name: _parsed(name, ()).evaluate(batch)[events] for name in IDENTITY}


def _require_identity(name: str, expression: Expression, objects: Collection | None) -> None:
    """Asking for `event` again is harmless, unless the name means something else here."""
    is_aliased = not isinstance(expression.tree, Name) or expression.tree.name != name
    if is_aliased or (objects is not None and name in objects.type.fields):
        raise BillfishError(
            f"every table has the event's {name!r} as a column; "
            f"give this one another name, as in {{my_{name}: {name}}}"
        )


def _add_extra_info(
    columns: dict[str, np.ndarray],
    expressions: Mapping[str, Expression],
    batch: Batch,
    objects: Collection | None,
) -> None:
    function = "eventExtraInfo" if objects is None else "extraInfo"
    extra_info = (batch if objects is None else objects).extra_info
    trees = [expression.tree for expression in expressions.values()]
    listed = {t.arguments[0] for t in trees if isinstance(t, Call) and t.function.name == function}
    for key in extra_info:
        name = branch_name(key)
        if name not in columns:
            columns[name] = extra_info.masked(key)[0]
        elif key not in listed and not _shows_key(expressions.get(name), key, objects):
            raise BillfishError(
                f"the ExtraInfo {key!r} and another column of its table would both be {name!r}; "
                f"give it another name under columns, as in {{my_{name}: {function}({key})}}"
            )


def _shows_key(expression: Expression | None, key: str, objects: Collection | None) -> bool:
    """Whether it is an installed variable of the key's name, which then has the key's values."""
    if expression is None or not isinstance(expression.tree, Name) or expression.tree.name != key:
        return False
    kind = None if objects is None else objects.type
    taken = {*variables_of(None), *variables_of(kind), *(kind.fields if kind else ())}
    return key not in taken and key in installed_for(kind)
