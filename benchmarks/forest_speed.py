"""CPU time of billfish's tree evaluator, against XGBoost, LightGBM and onnxruntime on one thread.

python benchmarks/forest_speed.py [--rows 1 10 100 1000 20000]

LightGBM trains each model, and the same trees go to the other three. Needs `pip install xgboost`.
"""

import argparse
import json
import time
from collections.abc import Callable
from typing import Any

import lightgbm
import numpy as np
import xgboost

from billfish.mva.forest.arrays import TreeArrays
from billfish.mva.forest.writing import forest_graph
from billfish.mva.importers.lightgbm_text import plain_trees
from billfish.mva.model import Model
from billfish.mva.onnx_graph import open_session
from billfish.mva.preprocessing import Preprocessing
from billfish.mva.weightfile import Weightfile

FEATURES = 30
#: Trees, leaves and depth.
SHAPES = [(100, 16, 4), (300, 31, -1), (100, 255, -1), (30, 1000, -1)]


def sample(rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, FEATURES)).astype(np.float32)
    logit = 2 * np.sin(2 * x[:, 0]) * x[:, 1] + np.abs(x[:, 2:14]).sum(axis=1) - 9.6
    x[rng.random(x.shape) < 0.03] = np.nan
    return x, logit > rng.logistic(size=rows)


def xgboost_tree(trees: TreeArrays, number: int) -> dict[str, Any]:
    nodes, parents, left = [int(trees.roots[number])], [2**31 - 1], []
    for place, node in enumerate(nodes):
        left.append(len(nodes) if node >= 0 else -1)
        if node >= 0:
            nodes += [int(trees.left[node]), int(trees.right[node])]
            parents += [place, place]
    limit = np.nextafter(np.clip(trees.threshold, -1e30, 1e30), np.float32(np.inf))
    sizes = {"num_nodes": len(nodes), "num_feature": FEATURES, "size_leaf_vector": 1}
    return {
        "id": number,
        "tree_param": {key: str(size) for key, size in sizes.items()},
        "parents": parents,
        "left_children": left,
        "right_children": [child + (child >= 0) for child in left],
        "split_indices": [int(trees.feature[n]) if n >= 0 else 0 for n in nodes],
        "split_conditions": [float(limit[n] if n >= 0 else trees.value[~n]) for n in nodes],
        "default_left": [int(n >= 0 and not trees.missing_right[n]) for n in nodes],
        **{key: [0.0] * len(nodes) for key in ("base_weights", "loss_changes", "sum_hessian")},
    }


def as_xgboost(trees: TreeArrays) -> xgboost.Booster:
    settings = {"objective": "binary:logistic", "base_score": 0.5, "nthread": 1}
    empty = xgboost.train(settings, xgboost.DMatrix(*sample(10, 0)), 0)
    saved, count = json.loads(empty.save_raw("json")), len(trees.roots)
    model = saved["learner"]["gradient_booster"]["model"]
    model["gbtree_model_param"]["num_trees"] = str(count)
    model |= {"tree_info": [0] * count, "iteration_indptr": list(range(count + 1))}
    model["trees"] = [xgboost_tree(trees, number) for number in range(count)]
    return xgboost.Booster({"nthread": 1}, model_file=bytearray(json.dumps(saved).encode()))


def microseconds(call: Callable[[Any], Any], batches: list[Any]) -> float:
    """The best of three passes over batches that differ, so that no branch is learnt by heart."""
    times = []
    for _ in range(3):
        start = time.process_time()
        for batch in batches:
            call(batch)
        times.append(time.process_time() - start)
    return 1e6 * min(times) / len(batches)


def compare(count: int, leaves: int, depth: int, sizes: list[int]) -> None:
    settings = {"objective": "binary", "num_leaves": leaves, "max_depth": depth, "num_threads": 1}
    settings |= {"verbosity": -1, "min_data_in_leaf": 5}
    booster = lightgbm.train(settings, lightgbm.Dataset(*sample(20_000, 1)), count)
    trees, x = plain_trees(booster.model_to_string()), sample(max(*sizes, 4000), 2)[0]
    onnx, names = forest_graph(trees, FEATURES, 1, "Sigmoid"), [f"x{n}" for n in range(FEATURES)]
    unchanged = dict.fromkeys(names, Preprocessing(fill=None))
    model = Model(onnx, unchanged, ["score"], dict(zip(names, x[:8].T, strict=True)))
    session, other = open_session(onnx, ""), as_xgboost(trees)
    rivals = {
        "XGBoost": lambda rows: other.inplace_predict(rows, validate_features=False),
        "LightGBM": lambda rows: booster.predict(rows, num_threads=1),
        "onnxruntime": lambda rows: session.run(None, {"features": rows})[0][:, 0],
    }
    ours = model.evaluate_matrix(x)
    gaps = ", ".join(f"{name} {np.abs(call(x) - ours).max():.0e}" for name, call in rivals.items())
    saved = Weightfile({"trees": model}).to_bytes()
    load = microseconds(Weightfile.load, [saved]) / 1e3
    print(f"\n{count} trees of {leaves} leaves: {len(saved) // 1000} kB, loaded in {load:.1f} ms")
    print(f"largest differences: {gaps}\nµs a row:")
    print("".join(f"{name:>12}" for name in ["rows", *rivals, "matrix", "by name", "ratio"]))
    for size in sizes:
        batches = [x[n * size : (n + 1) * size] for n in range(min(100, max(4000 // size, 1)))]
        named = [dict(zip(names, rows.T.astype(float, "C"), strict=True)) for rows in batches]
        times = [microseconds(call, batches) for call in (*rivals.values(), model.evaluate_matrix)]
        times.append(microseconds(model.evaluate, named))
        cells = "".join(f"{each / size:12.2f}" for each in times)
        print(f"{size:12}{cells}{times[3] / min(times[:3]):12.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1, 10, 100, 1000, 20_000])
    sizes = parser.parse_args().rows
    for shape in SHAPES:
        compare(*shape, sizes)


if __name__ == "__main__":
    main()
