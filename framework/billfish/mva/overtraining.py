"""Whether a model's outputs are distributed alike in its training and held-out rows."""

from typing import Any

import numpy as np

from billfish.mva.sample import Sample
from billfish.mva.stack import Stage
from billfish.mva.steps.base import Classifier

#: A model counts as overtrained if chance alone would differ as much this rarely.
SIGNIFICANCE = 1e-3
_BINS = 2000


def compare_samples(sample: Sample, last: Stage) -> list[dict[str, Any]]:
    """For each output of a classifier: its AUC in both parts, and each class's Kolmogorov test."""
    if not isinstance(last.step, Classifier):
        return []
    first = next(sample.chunks(share=min(1.0, 50_000 / sample.count()))).columns
    edges = {name: _edges(first[name]) for name in last.outputs}
    fitted, held_out = (_histograms(sample, edges, part) for part in (False, True))
    signals = range(len(sample.classes))[-len(last.outputs) :]
    results = []
    for name, signal in zip(last.outputs, signals, strict=True):
        tests = [_kolmogorov(*pair) for pair in zip(fitted[name], held_out[name], strict=True)]
        least = min(test["p"] for test in tests)
        results.append(
            {
                "output": name,
                "training_auc": _auc(fitted[name][:, 0], signal),
                "held_out_auc": _auc(held_out[name][:, 0], signal),
                "kolmogorov": dict(zip(sample.classes, tests, strict=True)),
                "overtrained": least < SIGNIFICANCE / (len(tests) * len(last.outputs)),
            }
        )
    return results


def _edges(scores: np.ndarray) -> np.ndarray:
    ordered = np.sort(scores[~np.isnan(scores)])
    return np.unique(ordered[:: max(len(ordered) // _BINS, 1)])


def _histograms(
    sample: Sample, edges: dict[str, np.ndarray], held_out: bool
) -> dict[str, np.ndarray]:
    """Sums of weights and of their squares, of shape (classes, 2, bins). Missing comes lowest."""
    found = {name: np.zeros((len(sample.classes), 2, len(own) + 1)) for name, own in edges.items()}
    for chunk in sample.chunks(held_out):
        for name, sums in found.items():
            bins = np.searchsorted(edges[name], np.nan_to_num(chunk.columns[name], nan=-np.inf))
            for power in (0, 1):
                np.add.at(sums[:, power], (chunk.labels, bins), chunk.weights ** (power + 1))
    return found


def _auc(weights: np.ndarray, signal: int) -> float:
    mine, others = weights[signal], weights.sum(axis=0) - weights[signal]
    area = mine @ (np.cumsum(others) - others / 2) / (mine.sum() * others.sum())
    return round(float(area), 5)


def _kolmogorov(one: np.ndarray, other: np.ndarray) -> dict[str, float]:
    from scipy.special import kolmogorov

    curves = [np.cumsum(sums[0]) / sums[0].sum() for sums in (one, other)]
    distance = np.abs(curves[0] - curves[1]).max()
    # The inverse of each part's effective number of rows.
    variance = sum(sums[1].sum() / sums[0].sum() ** 2 for sums in (one, other))
    return {
        "distance": round(float(distance), 5),
        "p": float(f"{kolmogorov(distance / np.sqrt(variance)):.3g}"),
    }
