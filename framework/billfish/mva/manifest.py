"""The manifest inside a weightfile. A change to these classes needs a new format version."""

from typing import Annotated, Any, Literal

import pydantic

from billfish.errors import BillfishError
from billfish.mva.preprocessing import Preprocessing

MANIFEST = "weightfile.json"
FORMAT = 1
MAX_MANIFEST_BYTES = 16 * 2**20


class _Record(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class FeatureRecord(_Record):
    name: str
    preprocessing: Preprocessing
    #: Its raw value in each check row; null is missing.
    check: list[float | None]


class OutputRecord(_Record):
    name: str
    check: list[float]


class ModelRecord(_Record):
    name: str
    kind: Literal["onnx"]
    #: The archive's member that holds it.
    file: str
    features: list[FeatureRecord] = pydantic.Field(min_length=1)
    outputs: list[OutputRecord] = pydantic.Field(min_length=1)
    training: dict[str, Any]

    @pydantic.model_validator(mode="after")
    def _consistent(self) -> "ModelRecord":
        _check_unique([feature.name for feature in self.features], "feature")
        _check_unique([output.name for output in self.outputs], "output")
        if len({len(f.check) for f in self.features} | {len(o.check) for o in self.outputs}) > 1:
            raise ValueError("the lists of check values differ in length")
        return self


class ArrayRecord(_Record):
    """Little-endian numbers in C order."""

    file: str
    dtype: Literal["bool", "int64", "float32", "float64"]
    shape: list[Annotated[int, pydantic.Field(ge=0, lt=2**31)]] = pydantic.Field(max_length=16)
    sha256: str


class GraphRecord(_Record):
    file: str
    columns: dict[str, list[str]]
    check_inputs: dict[str, ArrayRecord]
    check_outputs: dict[str, ArrayRecord]
    training: dict[str, Any]


class _Versioned(pydantic.BaseModel):
    format: int = pydantic.Field(ge=1)


class Manifest(_Record):
    format: int
    contract: int = pydantic.Field(ge=1)
    training: dict[str, Any]
    models: list[ModelRecord]
    graphs: dict[str, GraphRecord] = {}
    tables: dict[str, ArrayRecord] = {}

    @pydantic.model_validator(mode="after")
    def _consistent(self) -> "Manifest":
        if not (self.models or self.graphs or self.tables):
            raise ValueError("it lists no models, graphs or tables")
        _check_unique([model.name for model in self.models], "model")
        _check_unique([model.file for model in self.models], "file")
        return self


def _check_unique(names: list[str], kind: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ValueError(f"the {kind} {name!r} is listed twice")
        seen.add(name)


def parse_manifest(data: bytes, where: str) -> Manifest:
    try:
        version = _Versioned.model_validate_json(data).format
        if version > FORMAT:
            raise BillfishError(
                f"{where} has weightfile format {version}, and this billfish reads up to "
                f"{FORMAT}. Upgrade billfish."
            )
        return Manifest.model_validate_json(data)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, (MANIFEST, *first["loc"])))
        raise BillfishError(f"{where} has a bad manifest: {place}: {first['msg']}.") from None
