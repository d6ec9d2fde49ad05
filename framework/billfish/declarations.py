"""What a processor class declares: parameters, collections read and written, and payloads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args

import pydantic
from pydantic.fields import FieldInfo

from billfish.store.record import Record


@dataclass(frozen=True)
class Port:
    """Marks a parameter as the name of a collection or payload that the processor uses."""

    role: Literal["reads", "writes", "payload"]
    type: "type[Record] | None" = None
    #: The job runs even if the input lacks this collection.
    optional: bool = False
    #: ExtraInfo keys that the processor sets on these objects, each with its description.
    sets: Mapping[str, str] = field(default_factory=dict, hash=False)
    #: ExtraInfo keys that it expects on them.
    needs: tuple[str, ...] = ()
    #: For a written subset: the parameter that names the collection its objects come from.
    subset_of: str | None = None
    #: For a collection that is read: what to do if the job lacks it.
    remedy: str = ""


#: Annotates a parameter that names a collection to read. Use `Reads | None` if it may be unset.
Reads = Annotated[str, Port("reads")]
#: Annotates a parameter that names a collection to write.
Writes = Annotated[str, Port("writes")]


def parameter(default: Any = ..., description: str = "", **constraints: Any) -> Any:
    """A documented parameter; without a default it is required. Constraints are pydantic's."""
    return pydantic.Field(default, description=description, **constraints)


def reads(
    default: Any,
    type: type[Record] | None = None,
    description: str = "",
    *,
    optional: bool = False,
    sets: Mapping[str, str] | None = None,
    needs: tuple[str, ...] = (),
    remedy: str = "",
) -> Any:
    """The default of a `Reads` parameter, with its object type and ExtraInfo keys."""
    port = Port("reads", type, optional, sets or {}, needs, remedy=remedy)
    return _port(default, description, port)


def writes(
    default: Any,
    type: type[Record] | None = None,
    description: str = "",
    *,
    sets: Mapping[str, str] | None = None,
    subset_of: str | None = None,
) -> Any:
    """The default of a `Writes` parameter, with its object type and ExtraInfo keys.

    A selection gives, in place of a type, the `Reads` parameter that it is a `subset_of`.
    """
    return _port(default, description, Port("writes", type, sets=sets or {}, subset_of=subset_of))


def payload(default: Any, description: str = "") -> Any:
    """A parameter that names a payload, which `begin_run` fetches with `run.payload(name)`."""
    return _port(default, description, Port("payload"))


def _port(default: Any, description: str, port: Port) -> Any:
    declared = parameter(default, description)
    declared.metadata.append(port)
    return declared


def port_of(declared: FieldInfo) -> Port | None:
    """What a parameter names, if it is a collection or a payload."""
    # `Reads | None` and `list[Reads]` keep their mark inside.
    inner = [getattr(part, "__metadata__", ()) for part in get_args(declared.annotation)]
    marks = [m for group in (*inner, declared.metadata) for m in group if isinstance(m, Port)]
    return max(marks, key=lambda mark: mark != Port(mark.role), default=None)
