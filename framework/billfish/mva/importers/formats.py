"""Recognising a model's format from its content."""

import re
from collections.abc import Sequence

from billfish.conditions.files import check_size
from billfish.errors import BillfishError
from billfish.mva.importers import basf2, lcfivertex
from billfish.mva.importers.converted import Converted
from billfish.mva.importers.lightgbm_text import read_lightgbm
from billfish.mva.importers.onnx_model import read_onnx
from billfish.mva.importers.parsing import (
    MAX_FILE_BYTES,
    Unsupported,
    parse_json,
    parse_xml,
    reading,
    require,
    text_of,
)
from billfish.mva.importers.tmva import read_tmva
from billfish.mva.importers.ubjson import parse_ubjson
from billfish.mva.importers.xgboost_model import read_xgboost
from billfish.mva.weightfile import Weightfile, is_weightfile

#: An ONNX file begins with the version of its format, as field 1.
ONNX_START = b"\x08"
_XGBOOST_ADVICE = 'Save it again in XGBoost with save_model("model.json")'
_REFUSED = {
    b"\x80": "it looks like a pickle, which could run code and is never loaded. Save the model "
    "with its library's save_model, or export it to ONNX",
    b"PK\x03\x04": "it is a ZIP archive, as torch and Keras write. Export the model to ONNX",
    b"\x89HDF": "it is an HDF5 file. Export the model to ONNX",
    b"\x1f\x8b": "it is compressed. Unpack it first",
    b"binf": f"it is in XGBoost's old binary format. {_XGBOOST_ADVICE}",
    b"booster[": f"it is XGBoost's dump, which lacks the objective. {_XGBOOST_ADVICE}",
    b"version https://git-lfs": "it is a pointer of Git LFS. Fetch the file with git lfs pull",
}


def convert(
    data: bytes, where: str, features: Sequence[str] = (), outputs: Sequence[str] = ()
) -> Weightfile:
    """A weightfile of one model. `features` and `outputs` replace the names that the file gives."""
    with reading(where):
        return read_model(data, len(features)).named(features, outputs).weightfile()


def read_model(data: bytes, features: int = 0, net: str | None = None) -> Converted:
    """`features` is their number, if known, and `net` the role of one of LCFIVertex's nets."""
    check_size(len(data), "the file", MAX_FILE_BYTES)
    require(data, "the file is empty")
    require(not is_weightfile(data), "it is a weightfile already. Use billfish conditions add")
    for start, cause in _REFUSED.items():
        require(not data.startswith(start), cause)
    if data.startswith(ONNX_START):
        return read_onnx(data, features)
    if re.match(rb"\{[iUIlL#]", data):
        return read_xgboost(parse_ubjson(data))
    text = basf2.xml_in_root(data) if data.startswith(b"root") else text_of(data)
    if text is None:
        raise Unsupported("this ROOT file holds no MVA weightfile of basf2.")
    head = text[:10_000].lstrip()
    if head.startswith("<"):
        return _from_xml(text, net)
    if head.startswith("{"):
        document = parse_json(data)
        require("input_names" not in document, "it is a preprocess.json. Name the ONNX file")
        require("tree_info" not in document, "it is LightGBM's dump. Save it with save_model")
        return read_xgboost(document)
    if re.match(r"tree\s", head):
        return read_lightgbm(text)
    if re.match(r"\d+ +\d+\s+\w+Normaliser", head):
        return lcfivertex.read_net(lcfivertex.text_net(text), net)
    raise BillfishError(
        "it is in none of the formats that billfish imports: TMVA, basf2, LCFIVertex, ONNX, "
        "XGBoost (JSON or UBJSON) and LightGBM."
    )


def _from_xml(text: str, net: str | None) -> Converted:
    document = parse_xml(text)
    if (root := document.find("MethodSetup")) is not None:
        return read_tmva(root)
    if (root := document.find("NeuralNet")) is not None:
        return lcfivertex.read_net(lcfivertex.xml_net(root), net)
    require(document.find("method") is not None, "this XML is not of TMVA, basf2 or LCFIVertex")
    return basf2.read_basf2(document)
