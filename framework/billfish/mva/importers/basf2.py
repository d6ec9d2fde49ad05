"""basf2's MVA weightfiles: XML without a root element, bare or inside a ROOT file."""

import base64
import io
import re

from billfish.conditions.files import check_size
from billfish.errors import BillfishError
from billfish.mva.forest.arrays import NodeList
from billfish.mva.forest.writing import forest_graph
from billfish.mva.importers.converted import Converted, output_names
from billfish.mva.importers.fastbdt import fastbdt_graph
from billfish.mva.importers.onnx_model import read_onnx
from billfish.mva.importers.parsing import (
    MAX_FEATURES,
    MAX_FILE_BYTES,
    Element,
    Unsupported,
    bounded,
    child,
    numbers,
    parse_xml,
    reading,
    require,
    text_of,
)
from billfish.mva.importers.tmva import read_tmva

_CLASS = "Belle2::DatabaseRepresentationOfWeightfile"
#: How basf2 writes the characters that a ROOT branch's name cannot hold.
_ESCAPES = dict(
    zip("sp cm cl eq st gt pt pl mi bo bc".split(), " ,:=<>.+-()", strict=True),  # noqa: SIM905
)
_LENGTHS = (
    "x y z dx dy dz dr z0 d0Err z0Err distance flightDistance flightDistanceErr x_uncertainty "
    "y_uncertainty z_uncertainty prodVertexX prodVertexY prodVertexZ mcDecayVertexX "
    "mcDecayVertexY mcDecayVertexZ IPX IPY IPZ minC2TDist"
)
#: basf2's lengths are in cm, and its d0 has the opposite sign.
_UNITS = {name: f"({name} / 10)" for name in _LENGTHS.split()} | {
    "d0": "(-d0 / 10)",
    "omega": "(omega * 10)",
    "omegaErr": "(omegaErr * 10)",
}


def xml_in_root(data: bytes) -> str | None:
    """The weightfile that a ROOT file holds, if any. Its own descriptions of classes go unread."""
    import uproot

    try:
        with uproot.open(io.BytesIO(data)) as file:
            names = [
                name for name, kind in file.classnames(recursive=False).items() if kind == _CLASS
            ]
            if not names:
                return None
            key = file.key(names[0].rpartition(";")[0])
            check_size(key.data_uncompressed_bytes, "unpacked", MAX_FILE_BYTES)
            stored = key.get_uncompressed_chunk_cursor()[0].raw_data.tobytes()
    except BillfishError:
        raise
    except Exception as error:  # uproot's errors share no base class.
        raise BillfishError(f"a damaged ROOT file: {' '.join(str(error).split())[:200]}") from None
    # The object's one member is a string, which follows its headers.
    require(start := re.search(rb"<\?xml|<method>", stored), "its weightfile holds no XML")
    return text_of(stored[start.start() if start else 0 :])


def read_basf2(document: Element) -> Converted:
    keys = {element.tag: (element.text or "").strip() for element in document}
    count = bounded(keys["number_feature_variables"], MAX_FEATURES, "features")
    features = [_unescaped(keys[f"variable{number}"]) for number in range(count)]
    with reading(method := keys["method"]):
        found = _model(keys, count).named(features)
    classes = int(keys.get("nClasses", 2))
    require(
        len(found.outputs) == (classes if classes > 2 else 1),
        f"it has {classes} classes, but its model gives {len(found.outputs)} scores",
    )
    found.outputs = output_names(len(found.outputs))
    found.variables = {name: _in_own_units(name) for name in features}
    found.training = {"imported": f"basf2 {method}", "name": keys.get("weightfile", "")}
    found.training |= {
        key: keys[key] for key in ("target_variable", "signal_fraction") if key in keys
    }
    for key, text in keys.items():
        if "contract" in key.lower():
            found.contract = bounded(text, 2**31, "as its contract version")
    return found


def _model(keys: dict[str, str], features: int) -> Converted:
    method = keys["method"]
    if method == "ONNX":
        onnx, signal = _embedded(keys["ONNX_Modelfile"]), int(keys.get("signal_class", 1))
        return read_onnx(onnx, features, keys.get("ONNX_outputName", ""), signal)
    if method == "FastBDT":
        if (version := int(keys.get("FastBDT_version", 0))) not in (1, 2):
            raise Unsupported(f"version {version} is not supported, only 1 and 2.")
        onnx = fastbdt_graph(text_of(_embedded(keys["FastBDT_Weightfile"])), features, version == 2)
        return Converted(onnx, features, ["score"], {}, True)
    if method.startswith("TMVA"):
        if keys.get("TMVA_transform2probability") in ("true", "1"):
            raise Unsupported("TMVA's transform2probability is not supported.")
        document = parse_xml(text_of(_embedded(keys["TMVA_Weightfile"])))
        return read_tmva(child(document, "MethodSetup"))
    if method == "Trivial" and keys.get("Trivial_passthrough") not in ("true", "1"):
        nodes = NodeList()
        nodes.leaf(None, numbers(keys["Trivial_output"], 1, "Trivial_output")[0])
        return Converted(
            forest_graph(nodes.arrays(), features, 1, None), features, ["score"], {}, True
        )
    raise Unsupported("this method is not supported. FastBDT, ONNX, TMVA and Trivial are.")


def _embedded(text: str) -> bytes:
    """basf2 leaves out base64's padding."""
    text = "".join(text.split()).rstrip("=")
    return base64.b64decode(text + "=" * (-len(text) % 4), validate=True)


def _unescaped(name: str) -> str:
    if "__bo" not in name:
        return name
    return re.sub(r"__(\w\w)", lambda found: _ESCAPES.get(found[1], found[0]), name)


def _in_own_units(name: str) -> str:
    words = r"(?:event)?[eE]xtraInfo\([^)]*\)|[\w.]+"
    return re.sub(words, lambda found: _UNITS.get(found[0], found[0]), name)
