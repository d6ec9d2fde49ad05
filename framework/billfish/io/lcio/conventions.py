"""Conventions that differ between LCIO files, and that no file states: the data must tell."""

import contextlib
import json
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

AT_IP = 1
_SAME_POINT_MM = 1e-4
_SAMPLE_KEYS = {
    "cross_section": ("crossSection", "CrossSection_fb"),
    "cross_section_error": ("crossSectionError",),
    "process": ("processName", "Process"),
    "energy": ("Energy",),
}
#: Our simulation's record of its card.
_CARD_KEY = "billfishDetector"
_POLARISATION_KEYS = (("beamPol1", "beamPol2"), ("Pol0", "Pol1"), ("Pol_em", "Pol_ep"))


def reference_points(
    stored: np.ndarray, d0: np.ndarray, phi: np.ndarray, z0: np.ndarray
) -> np.ndarray:
    """The points that d0 and z0 are measured from.

    Old files measure from the origin, but store the point of closest approach in its place.
    """
    if not stored.any():
        return stored
    with np.errstate(invalid="ignore"):
        closest = np.column_stack([-d0 * np.sin(phi), d0 * np.cos(phi), z0])
        tolerance = _SAME_POINT_MM + 1e-5 * np.abs(closest).max(axis=1)
        is_closest = np.abs(stored - closest).max(axis=1) <= tolerance
    return np.where(is_closest[:, None], 0.0, stored)


def weights_are_packed(weights: np.ndarray) -> bool:
    """Whether truth links hold two shares in per mille, where older files hold one fraction."""
    weights = weights[np.isfinite(weights)]
    return bool((weights > 1).any() and (weights == np.round(weights)).all())


def unpacked_shares(weights: np.ndarray) -> dict[str, np.ndarray]:
    with np.errstate(invalid="ignore"):
        cluster, track = np.divmod(weights, 10_000)
    return {"track_share": track / 1000, "cluster_share": cluster / 1000}


def packed_shares(track: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    return np.round(1000 * track) + 10_000 * np.round(1000 * cluster)


def sample_parameters(sample: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The event parameters that `sample_of` reads as this sample, by ILD's names."""
    named = {keys[0]: sample[ours] for ours, keys in _SAMPLE_KEYS.items() if ours in sample}
    named |= dict(zip(_POLARISATION_KEYS[0], sample.get("polarisation") or (), strict=False))
    if "detector" in sample:
        named[_CARD_KEY] = json.dumps(sample["detector"])
    return {
        key: [v if isinstance(v, str) else float(v)] for key, v in named.items() if v is not None
    }


def sample_of(parameters: Mapping[str, list[Any]]) -> dict[str, Any]:
    """What an event's parameters say of the generated sample."""
    given = {
        key: values[0]
        for key, values in parameters.items()
        if values and (isinstance(values[0], str) or math.isfinite(values[0]))
    }
    sample = {
        ours: given[key] for ours, keys in _SAMPLE_KEYS.items() for key in keys if key in given
    }
    # ILD's 2008 samples give it only in the name, as in bbcsdu_500_ep+1.0_em-1.0.
    named = re.search(r"ep([+-]\d\.\d+)_em([+-]\d\.\d+)", str(sample.get("process")))
    if named:
        sample["polarisation"] = [float(named[2]), float(named[1])]
    for electron, positron in _POLARISATION_KEYS:
        if electron in given and positron in given:
            sample["polarisation"] = [given[electron], given[positron]]
    with contextlib.suppress(KeyError, TypeError, ValueError, RecursionError):
        sample["detector"] = json.loads(given[_CARD_KEY])
    return sample
