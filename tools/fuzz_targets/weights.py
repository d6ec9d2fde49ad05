"""Other programs' models, imported, stored, loaded and applied."""

import base64
import random
import re
from collections.abc import Callable
from pathlib import Path

import lightgbm
import numpy as np
import xgboost
from support import foreign_models as foreign

from billfish.mva.forest.writing import forest_graph
from billfish.mva.importers.lightgbm_text import plain_trees
from billfish.mva.importers.payloads import Options, import_paths
from billfish.mva.particle_net import ParticleNet
from billfish.mva.weightfile import Weightfile
from billfish.store.jagged import Jagged

TOKENS = [
    *b'< > </ /> " & , : = [ ] { } - . e null true "" [] {} -1 0 1e99 nan inf # /'.split(),
    *(b'<Node pos="l" nType="0">', b"</Node>", b"<!DOCTYPE", b"\nTree=", b"[$d#", b"[#i\x7f"),
    *(b" ", b"\n", b"\r\n", b"\0", b"\xff", b"\xef\xbb\xbf", b"\\ud800", "²".encode()),
]
_EMBEDDED = re.compile(rb"(?<=file>)[A-Za-z0-9+/]{40,}")
_NUMBER = re.compile(rb"-?\d+(\.\d+)?([eE][+-]?\d+)?")
_EDGES = b"0 1 2 3 7 -1 -2 -99 255 0.5 1e38 1e300 1e-320 2147483647 4294967296 nan inf".split()
_NET, _PREPROCESS = foreign.summing_net({"pf": ["a", "b"], "sv": ["c"]})
_ROWS = np.float32([0, 1, -1, 2.5, 39, 1e30, -np.inf, np.nan])


def seeds() -> list[bytes]:
    x, labels = foreign.tree_sample(3)
    names = ["a", "b", "c"]
    common = {"num_class": 3, "nthread": 1, "max_depth": 2}
    keys = {"feature_names": names, "feature_types": list("qqc"), "enable_categorical": True}
    one = xgboost.train(
        common | {"objective": "multi:softprob"}, xgboost.DMatrix(x, labels, **keys), 1
    )
    data = lightgbm.Dataset(x, labels, feature_name=names, categorical_feature=[2])
    common |= {"objective": "multiclass", "verbosity": -1, "zero_as_missing": True}
    other = lightgbm.train(common | {"min_data_per_group": 5}, data, 1).model_to_string()
    two = lightgbm.train({"verbosity": -1, "num_leaves": 4}, lightgbm.Dataset(x[:, :2], labels), 2)
    onnx = foreign.softmax_onnx(np.eye(2), 1)
    tmva = [path.read_bytes() for path in sorted((foreign.DATA / "tmva").glob("*.xml"))]
    return [
        *(re.sub(rb' *<Option name="(?!Boost|Neuron|UseYes).*\n', b"", text) for text in tmva),
        *(foreign.fastbdt_xml(kind) for kind in foreign.FASTBDT),
        *(bytes(one.save_raw(form)) for form in ("json", "json", "ubj")),
        *[other[: other.index("feature_importances")].encode()] * 2,
        *(foreign.mixed_net(as_xml) for as_xml in (True, False)),
        foreign.basf2_xml("ONNX", "ab", ONNX_Modelfile=onnx),
        foreign.in_root(foreign.basf2_xml("Trivial", "a", Trivial_output=1)),
        b"dbstore/A 1 0,0,-1,-1\ndbstore/A 1 3,5,4,-1 # new\n",
        onnx,
        forest_graph(plain_trees(two.model_to_string()), 2, 1, "Sigmoid"),
        _PREPROCESS,
    ]


def mutate(data: bytes, rng: random.Random, damage: Callable[[bytes], bytes]) -> bytes:
    """Often only numbers change, so that the file gets past its syntax."""
    if (embedded := _EMBEDDED.search(data)) and rng.random() < 0.8:
        inner = mutate(base64.b64decode(embedded[0] + b"=="), rng, damage)
        return data.replace(embedded[0], base64.b64encode(inner).rstrip(b"="))
    if rng.random() < 0.5 or not (found := list(_NUMBER.finditer(data))):
        return damage(data)
    for number in sorted(rng.choices(found, k=rng.choice([1, 2, 4])), key=lambda n: -n.start()):
        data = data[: number.start()] + rng.choice(_EDGES) + data[number.end() :]
    return data


def run(path: Path) -> None:
    data, options = path.read_bytes(), Options()
    if b"Normaliser" in data or data.startswith(b"\x08"):
        options.features = ["a", "b"]
    extra = path.with_name("dbstore_A_rev_1.root")
    if b"var_infos" in data:
        options.preprocess, path = path, extra
    extra.write_bytes(_NET)
    try:
        found = import_paths([path], options)
    finally:
        extra.unlink()
    for each in found:
        if each.weightfile is not None:
            _apply(Weightfile.load(each.weightfile.to_bytes(), None))


def _apply(weightfile: Weightfile) -> None:
    rng = np.random.default_rng(0)
    if weightfile.graphs:
        net = ParticleNet(weightfile)
        net.evaluate(dict.fromkeys(net.features, Jagged(np.array([0, 0, 8]), _ROWS)))
    for model in weightfile.values():
        # Few rows walk the trees, and many sweep them.
        for rows in (2, 64):
            values = _ROWS if weightfile.usage.optional is None else _ROWS[:-1]
            model.evaluate_matrix(rng.choice(values, (rows, len(model.features))))
