"""Steering built in code."""

import os
from typing import Any, Self

from billfish.processor import Processor


class Steering:
    """Takes the keys of a steering file. A processor may also be a class or an instance.

    `Steering(input="a.slcio").include("flavour-tag").add(CountBJets, cut=0.7)`
    """

    def __init__(self, **keys: Any) -> None:
        self.keys = keys | {"processors": list(keys.get("processors", ()))}

    def add(
        self,
        processor: str | type[Processor] | Processor,
        /,
        if_: str | None = None,
        **parameters: Any,
    ) -> Self:
        """Append a processor. `name` and `log_level` go with the parameters."""
        return self._append({"type": processor, "if": if_, **parameters})

    def include(
        self, steering: str | os.PathLike[str], if_: str | None = None, **constants: Any
    ) -> Self:
        """Append the processors of a shipped or local steering, with its tables and globaltags."""
        return self._append({"include": steering, "if": if_, "constants": constants})

    def _append(self, entry: dict[str, Any]) -> Self:
        self.keys["processors"].append(entry)
        return self

    def __repr__(self) -> str:
        return f"Steering({', '.join(f'{key}={value!r}' for key, value in self.keys.items())})"
