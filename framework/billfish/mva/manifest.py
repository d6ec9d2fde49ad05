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


class StackFeatureRecord(_Record):
    name: str
    #: Its values in the check rows, end to end; null is missing.
    check: list[float | None]
    #: For a list, how many of them each row has.
    counts: list[pydantic.NonNegativeInt] | None

    @pydantic.model_validator(mode="after")
    def _consistent(self) -> "StackFeatureRecord":
        if self.counts is not None and sum(self.counts) != len(self.check):
            raise ValueError("the counts do not add up to the number of check values")
        return self


class StepRecord(_Record):
    #: Its declaration, with every default filled in.
    settings: dict[str, Any]
    arrays: dict[str, ArrayRecord]
    model: ModelRecord | None


class StackRecord(_Record):
    classes: list[str] = pydantic.Field(min_length=2)
    features: list[StackFeatureRecord] = pydantic.Field(min_length=1)
    steps: list[StepRecord] = pydantic.Field(min_length=1)
    outputs: list[str] = pydantic.Field(min_length=1)
    check_outputs: list[list[float | None]] = pydantic.Field(min_length=1)
    training: dict[str, Any]

    @pydantic.model_validator(mode="after")
    def _consistent(self) -> "StackRecord":
        _check_unique([feature.name for feature in self.features], "feature")
        if any(len(row) != len(self.outputs) for row in self.check_outputs):
            raise ValueError("a row of check outputs is not as long as the list of outputs")
        return self


class Usage(_Record):
    """What the MVA processor needs to apply the models to events."""

    #: The expression of each feature. A feature that is not listed is its own expression.
    variables: dict[str, str] = {}
    #: The features that may be missing; null means all.
    optional: list[str] | None = None
    #: For each model that is not for every object, the cut that chooses its own.
    where: dict[str, str] = {}


class _Versioned(pydantic.BaseModel):
    format: int = pydantic.Field(ge=1)


class Manifest(_Record):
    format: int
    contract: int = pydantic.Field(ge=1)
    training: dict[str, Any]
    models: list[ModelRecord]
    stacks: dict[str, StackRecord] = {}
    usage: Usage | None = None
    graphs: dict[str, GraphRecord] = {}
    tables: dict[str, ArrayRecord] = {}

    @pydantic.model_validator(mode="after")
    def _consistent(self) -> "Manifest":
        if not (self.models or self.stacks or self.graphs or self.tables):
            raise ValueError("it lists no models, graphs or tables")
        _check_unique([*(model.name for model in self.models), *self.stacks], "model")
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
