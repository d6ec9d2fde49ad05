"""TMVA's variable transforms, rounded to float32 wherever TMVA rounds, so that cuts fall alike."""

import math

import numpy as np

from billfish.mva.importers.parsing import (
    MAX_LAYERS,
    Element,
    Unsupported,
    child,
    numbers,
    reading,
    require,
)
from billfish.mva.onnx_proto import GraphWriter

#: TMVA samples a cumulative distribution at so many points, and interpolates between them.
_SAMPLES = 10_000
_MOST_SAMPLED = 1000
_LEAST_CHANCE, _LEAST_SAMPLE, _LARGEST_ERF = 1e-9, 1e-12, 0.99999999
#: TMVA's own value.
_ROOT_TWO = 1.414213562


def transformed(
    graph: GraphWriter, root: Element, labels: list[str], targets: list[str]
) -> tuple[bytes, np.ndarray, np.ndarray]:
    """The variables after all transforms, and the slope and shift that restore the targets."""
    x, (slope, shift) = graph.features, np.array([[1.0], [0.0]]).repeat(len(targets) or 1, axis=1)
    sampled = root.findall("Transformations/Transform[@Name='Gauss']/Variable")
    require(len(sampled) <= _MOST_SAMPLED, f"more than {_MOST_SAMPLED} cumulative distributions")
    transforms = root.findall("Transformations/Transform")
    require(len(transforms) <= MAX_LAYERS, f"more than the limit of {MAX_LAYERS} transforms")
    for transform in transforms:
        with reading(f"the transform {(name := transform.attrib['Name'])}"):
            if name == "Id":
                continue
            if name not in (*_TRANSFORMS, "Normalize"):
                raise Unsupported("it is not supported.")
            chosen = _selection(transform, labels, targets)
            variables = [index for index in chosen if index < len(labels)]
            if name == "Normalize":
                ranges = _ranges(transform, len(chosen))
                for index, (low, high) in zip(chosen, ranges.T.astype(float), strict=True):
                    if (target := index - len(labels)) >= 0:
                        shift[target] += slope[target] * (high + low) / 2
                        slope[target] *= (high - low) / 2
                part = _normalised(graph, x, variables, ranges[:, np.less(chosen, len(labels))])
            elif variables != chosen:
                raise Unsupported("it is not supported for a regression's targets.")
            else:
                part = _TRANSFORMS[name](graph, graph.columns(x, variables), transform, len(chosen))
            order = np.arange(len(labels))
            order[variables] = len(labels) + np.arange(len(variables))
            x = graph.columns(graph.op("Concat", x, part, axis=1), order)
    return x, slope, shift


def _selection(transform: Element, labels: list[str], targets: list[str]) -> list[int]:
    """What it acts on, with the targets numbered after the variables."""
    known = [*(("Variable", name) for name in labels), *(("Target", name) for name in targets)]
    if (selection := transform.find("Selection")) is None:
        return list(range(len(known) if transform.get("Name") == "Normalize" else len(labels)))
    places = {key: index for index, key in enumerate(known)}
    inputs, outputs = (
        [(each.attrib["Type"], each.attrib["Label"]) for each in child(selection, side)]
        for side in ("Input", "Output")
    )
    if inputs != outputs or any(kind == "Spectator" for kind, _ in inputs):
        raise Unsupported("it rearranges variables or uses spectators, which is not supported.")
    return [places[key] for key in inputs]


def _last(element: Element, path: str) -> Element:
    """Each class has its block, and the last is for all of them together."""
    child(element, path)
    return element.findall(path)[-1]


def _ranges(transform: Element, count: int) -> np.ndarray:
    found = _last(transform, "Class").findall("*/*")
    require(len(found) == count, f"it has {len(found)} ranges for {count} variables")
    ranges = np.array([[each.attrib[key] for each in found] for key in ("Min", "Max")], np.float32)
    if transform.get("UseOffsetOrNot", "UseOffset") != "UseOffset":
        return np.abs(ranges).max(axis=0) * np.array([[-1], [1]], np.float32)
    return ranges


def _normalised(graph: GraphWriter, x: bytes, variables: list[int], ranges: np.ndarray) -> bytes:
    low, high = ranges
    offset = graph.op("Sub", graph.columns(x, variables), low)
    return graph.op("Sub", graph.op("Mul", offset, 2 / (high - low)), np.float32(1))


def _decorrelated(graph: GraphWriter, x: bytes, transform: Element, count: int) -> bytes:
    matrix = numbers(_last(transform, "Matrix").text, count**2, "its matrix").reshape(count, count)
    return graph.cast(graph.op("MatMul", graph.cast(x, "float64"), matrix.T), "float32")


def _principal(graph: GraphWriter, x: bytes, transform: Element, count: int) -> bytes:
    means = numbers(_last(transform, "Statistics").text, count, "its means")
    axes = numbers(_last(transform, "Eigenvectors").text, count**2, "its matrix")
    centred = graph.op("Sub", graph.cast(x, "float64"), means)
    return graph.cast(graph.op("MatMul", centred, axes.reshape(count, count)), "float32")


def _flattened(graph: GraphWriter, x: bytes, transform: Element, count: int) -> bytes:
    variables = transform.findall("Variable")
    require(len(variables) == count, f"it has {len(variables)} distributions, not {count}")
    starts, steps, tables = zip(
        *(_sampled(_last(each, "*/PDF")) for each in variables), strict=True
    )
    place = graph.op("Div", graph.op("Sub", graph.cast(x, "float64"), starts), steps)
    chance = _interpolated(graph, place, np.array(tables))
    chance = graph.op("Clip", chance, _LEAST_CHANCE, 1 - _LEAST_CHANCE)
    if transform.get("FlatOrGauss") != "Flat":
        centred = graph.op("Sub", graph.op("Mul", chance, 2.0), 1.0)
        centred = graph.op("Clip", centred, -_LARGEST_ERF, _LARGEST_ERF)
        chance = graph.op("Mul", _inverse_erf(graph, centred), _ROOT_TWO)
    return graph.cast(chance, "float32")


def _sampled(pdf: Element) -> tuple[float, float, np.ndarray]:
    """The first point, the step and the values of a distribution's samples."""
    if (pdf.get("InterpolMethod"), pdf.get("MaxNSmooth")) != ("1", "0"):
        raise Unsupported("a smoothed distribution is not supported.")
    histogram = child(pdf, "Histogram")
    heights = numbers(histogram.text).astype(np.float32).astype(float)
    require(len(heights) >= 2, "a distribution has fewer than two bins")
    if (binning := pdf.find("HistogramBinning")) is None:
        ends = [float(histogram.attrib[key]) for key in ("XMin", "XMax")]
        edges = np.linspace(ends[0], ends[1], len(heights) + 1)
    else:
        edges = numbers(binning.text, len(heights) + 1, "a distribution's binning")
    centres, step = (edges[:-1] + edges[1:]) / 2, (edges[-1] - edges[0]) / _SAMPLES
    points = edges[0] + step * (np.arange(_SAMPLES) + 0.5)
    left = np.clip(np.searchsorted(centres, points, "right") - 1, 0, len(centres) - 2)
    values = heights[left] + (points - centres[left]) * (np.diff(heights) / np.diff(centres))[left]
    # Where the line runs below zero, the bin's own height stands in.
    own = heights[np.clip(np.searchsorted(edges, points, "right") - 1, 0, len(heights) - 1)]
    values = np.where(values <= _LEAST_SAMPLE, own, values).clip(_LEAST_SAMPLE)
    return points[0], step, values.astype(np.float32)


def _interpolated(graph: GraphWriter, place: bytes, tables: np.ndarray) -> bytes:
    """Each column's table at a fractional place. Its first and last lines run on beyond it."""
    count, size = tables.shape
    known = graph.op("Where", graph.op("IsNaN", place), 0.0, place)
    left = graph.op("Floor", graph.op("Clip", known, 0.0, size - 2.0))
    index = graph.op("Add", graph.cast(left, "int64"), np.arange(count) * size)
    table = graph.op("Identity", tables.ravel())
    low, high = (
        graph.cast(graph.op("Gather", table, each), "float64")
        for each in (index, graph.op("Add", index, np.int64(1)))
    )
    rise = graph.op("Mul", graph.op("Sub", high, low), graph.op("Sub", place, left))
    return graph.op("Add", low, rise)


def _inverse_erf(graph: GraphWriter, y: bytes) -> bytes:
    """ONNX lacks it. As a function of t = √-ln(1 - y²) it is nearly straight, so a table serves."""
    from scipy.special import erfcinv

    step = math.sqrt(-math.log(1 - _LARGEST_ERF**2)) / (_SAMPLES - 1)
    tail = np.exp(-((np.arange(_SAMPLES) * step) ** 2))
    table = erfcinv(tail / (1 + np.sqrt(1 - tail)))
    rest = graph.op("Mul", graph.op("Sub", 1.0, y), graph.op("Add", 1.0, y))
    t = graph.op("Sqrt", graph.op("Abs", graph.op("Log", rest)))
    size = _interpolated(graph, graph.op("Div", t, step), table[None])
    return graph.op("Mul", size, graph.op("Sign", y))


_TRANSFORMS = {"Decorrelation": _decorrelated, "PCA": _principal, "Gauss": _flattened}
