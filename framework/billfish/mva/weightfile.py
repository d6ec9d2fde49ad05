"""The weightfile: named models and their manifest in one file that is data, never code."""

import functools
import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from billfish.conditions.files import check_size, read_file, write_file
from billfish.conditions.run import Payload
from billfish.errors import BillfishError, MissingName, suggestion
from billfish.mva.archive import first_member, pack, unpack
from billfish.mva.graph import Graph
from billfish.mva.manifest import (
    FORMAT,
    MANIFEST,
    MAX_MANIFEST_BYTES,
    Manifest,
    Usage,
    parse_manifest,
)
from billfish.mva.members import Members, numeric
from billfish.mva.model import Model
from billfish.mva.records import (
    graph_record,
    model_record,
    read_graph,
    read_model,
    read_stack,
    stack_record,
)

if TYPE_CHECKING:
    from billfish.mva.stack import Stack

log = logging.getLogger("billfish.mva")


_ALWAYS = ("training", "models")
_Part = TypeVar("_Part")


class Parts(dict[str, _Part]):
    """A weightfile's parts of one kind, which names the file if one is asked for in vain."""

    def __init__(self, kind: str, parts: Mapping[str, _Part] | None) -> None:
        super().__init__(parts or {})
        self.kind, self.where = kind, "The weightfile"

    def __missing__(self, name: str) -> _Part:
        raise MissingName(f"{self.where} has no {self.kind} {name!r}. {suggestion(name, self)}")


class Weightfile(Mapping[str, Any]):
    """Models by name, with `graphs` (ONNX with many inputs) and `tables` (arrays) beside them.

        Weightfile(tables={"edges": edges, "counts": counts}).save(path)
        Weightfile.load(run.payload(name)).tables["edges"]

    `contract` is the version of what the features and outputs mean, which the processor that
    applies the models defines. `training` is JSON data on what they share, such as the sample.
    """

    def __init__(
        self,
        models: "Mapping[str, Model | Stack] | None" = None,
        *,
        graphs: Mapping[str, Graph] | None = None,
        tables: Mapping[str, ArrayLike] | None = None,
        usage: Usage | None = None,
        contract: int = 1,
        training: Mapping[str, Any] | None = None,
    ) -> None:
        self._models = Parts("model", models)
        self.graphs = Parts("graph", graphs)
        arrays = {
            name: numeric(each, f"The table {name!r}") for name, each in (tables or {}).items()
        }
        self.tables = Parts("table", arrays)
        self.usage = usage
        self.contract = contract
        self.training = dict(training or {})
        #: The format version of the file that it came from.
        self.format = FORMAT

    @staticmethod
    def load(
        source: Payload | bytes | str | Path, contracts: Sequence[int] | None = (1,)
    ) -> "Weightfile":
        """Open a payload, bytes or a file, and verify every model's check values.

        `contracts` are the versions that the caller supports, the highest being its own; None
        takes any. Loading a recent payload again, as `begin_run` does, gives the same object.
        """
        supported = None if contracts is None else tuple(contracts)
        if isinstance(source, Payload):
            return _load_payload(source, supported)
        if isinstance(source, bytes):
            return _load(source, "The data", supported)
        return _load(read_file(Path(source)), str(source), supported)

    def to_bytes(self) -> bytes:
        """The file, the same to the bit for the same models and records."""
        members = Members()
        manifest = Manifest(
            format=FORMAT,
            contract=self.contract,
            training=self.training,
            models=[
                model_record(name, model, members)
                for name, model in self.items()
                if isinstance(model, Model)
            ],
            stacks={
                n: stack_record(m, members) for n, m in self.items() if not isinstance(m, Model)
            },
            usage=self.usage,
            graphs={name: graph_record(graph, members) for name, graph in self.graphs.items()},
            tables=members.add_arrays(self.tables),
        )
        # Kinds of part that it lacks are left out.
        keys = {
            key: value for key, value in manifest.model_dump().items() if value or key in _ALWAYS
        }
        text = json.dumps(keys, indent=1, allow_nan=False, default=_plain).encode()
        check_size(len(text), "The weightfile's manifest", MAX_MANIFEST_BYTES)
        return pack({MANIFEST: text} | members.files)

    def save(self, path: str | Path) -> None:
        write_file(Path(path), self.to_bytes())

    def __getitem__(self, name: str) -> Any:
        return self._models[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __bool__(self) -> bool:
        """True even if it holds only graphs or tables."""
        return True

    def __len__(self) -> int:
        return len(self._models)

    def __repr__(self) -> str:
        names = ", ".join([*self, *self.graphs, *self.tables])
        return f"<Weightfile, contract {self.contract}: {names}>"


def is_weightfile(data: bytes) -> bool:
    """Whether a payload begins as the weightfiles that billfish writes do, sound or not."""
    return first_member(data) == MANIFEST.encode()


@functools.lru_cache(maxsize=16)
def _load_payload(payload: Payload, contracts: tuple[int, ...] | None) -> Weightfile:
    return _load(payload.data, f"The {payload}", contracts)


def _load(data: bytes, where: str, contracts: tuple[int, ...] | None) -> Weightfile:
    members = unpack(data, where)
    if MANIFEST not in members:
        raise BillfishError(f"{where} is not a weightfile: it holds no {MANIFEST}.")
    check_size(len(members[MANIFEST]), f"{where}, {MANIFEST}", MAX_MANIFEST_BYTES)
    manifest = parse_manifest(members[MANIFEST], where)
    if contracts is not None:
        check_contract(manifest.contract, contracts, where)
    files = Members(members)
    models: dict[str, Any] = {each.name: read_model(each, files, where) for each in manifest.models}
    for name, stack in manifest.stacks.items():
        models[name] = read_stack(stack, files, f"{where}: model {name!r}")
    weightfile = Weightfile(
        models,
        usage=manifest.usage,
        graphs={
            name: read_graph(record, files, f"{where}: graph {name!r}")
            for name, record in manifest.graphs.items()
        },
        tables=files.arrays(manifest.tables, f"{where}: table"),
        contract=manifest.contract,
        training=manifest.training,
    )
    weightfile.format = manifest.format
    weightfile._models.where = weightfile.graphs.where = weightfile.tables.where = where
    return weightfile


def check_contract(version: int, supported: tuple[int, ...], where: str) -> None:
    current = max(supported)
    found = f"{where} has contract version {version}"
    if version > current:
        raise BillfishError(
            f"{found}, newer than the version {current} that the code applying it knows. "
            "Upgrade that code, or use an older globaltag."
        )
    if version not in supported:
        raise BillfishError(
            f"{found}, which is no longer supported. Retrain it for version {current}."
        )
    if version < current:
        log.warning("%s, which still works; the current one is %d.", found, current)


def _plain(value: Any) -> Any:
    """Training records often hold numpy's numbers and paths."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else os.fspath(value)
