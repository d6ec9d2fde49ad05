"""The weightfile: named models and their manifest in one file that is data, never code."""

import functools
import json
import logging
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from billfish.conditions.files import check_size, read_file, write_file
from billfish.conditions.run import Payload
from billfish.errors import BillfishError, MissingName, suggestion
from billfish.mva.archive import first_member, pack, unpack
from billfish.mva.manifest import (
    FORMAT,
    MANIFEST,
    MAX_MANIFEST_BYTES,
    FeatureRecord,
    Manifest,
    ModelRecord,
    OutputRecord,
    parse_manifest,
)
from billfish.mva.model import Model

log = logging.getLogger("billfish.mva")


class Weightfile(Mapping[str, Model]):
    """Models by name.

    `contract` is the version of what the features and outputs mean, which the processor that
    applies the models defines. `training` is JSON data on what they share, such as the sample.
    """

    def __init__(
        self,
        models: Mapping[str, Model],
        *,
        contract: int = 1,
        training: Mapping[str, Any] | None = None,
    ) -> None:
        self._models = dict(models)
        self.contract = contract
        self.training = dict(training or {})
        #: The format version of the file that it came from.
        self.format = FORMAT
        self._where = "The weightfile"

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
        records = [_record(name, index, self[name]) for index, name in enumerate(self)]
        manifest = Manifest(
            format=FORMAT, contract=self.contract, training=self.training, models=records
        )
        text = json.dumps(manifest.model_dump(), indent=1, allow_nan=False, default=_plain).encode()
        check_size(len(text), "The weightfile's manifest", MAX_MANIFEST_BYTES)
        return pack({MANIFEST: text} | {r.file: self[r.name].onnx for r in records})

    def save(self, path: str | Path) -> None:
        write_file(Path(path), self.to_bytes())

    def __getitem__(self, name: str) -> Model:
        if name not in self._models:
            raise MissingName(f"{self._where} has no model {name!r}. {suggestion(name, self)}")
        return self._models[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)

    def __repr__(self) -> str:
        return f"<Weightfile, contract {self.contract}: {', '.join(self)}>"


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
        _check_contract(manifest.contract, contracts, where)
    models = {record.name: _model(record, members, where) for record in manifest.models}
    weightfile = Weightfile(models, contract=manifest.contract, training=manifest.training)
    weightfile.format, weightfile._where = manifest.format, where
    return weightfile


def _check_contract(version: int, supported: tuple[int, ...], where: str) -> None:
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


def _model(record: ModelRecord, members: Mapping[str, bytes], where: str) -> Model:
    where = f"{where}: model {record.name!r}"
    if record.file not in members:
        raise BillfishError(f"{where} refers to {record.file!r}, which is not in the weightfile.")
    return Model(
        members[record.file],
        {feature.name: feature.preprocessing for feature in record.features},
        [output.name for output in record.outputs],
        {feature.name: np.array(feature.check, np.float64) for feature in record.features},
        np.transpose([output.check for output in record.outputs]),
        record.training,
        where=where,
    )


def _plain(value: Any) -> Any:
    """Training records often hold numpy's numbers and paths."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else os.fspath(value)


def _record(name: str, index: int, model: Model) -> ModelRecord:
    features = [
        FeatureRecord(
            name=feature,
            preprocessing=step,
            check=[None if math.isnan(x) else x for x in model.check_inputs[feature].tolist()],
        )
        for feature, step in model.preprocessing.items()
    ]
    outputs = [
        OutputRecord(name=output, check=check)
        for output, check in zip(model.outputs, model.check_outputs.T.tolist(), strict=True)
    ]
    return ModelRecord(
        name=name,
        kind="onnx",
        file=f"models/{index}.onnx",
        features=features,
        outputs=outputs,
        training=model.training,
    )
