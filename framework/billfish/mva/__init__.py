"""Multivariate analysis: weightfiles, their evaluation and their training."""

import os
from importlib import import_module
from typing import Any

_MODULES = {"train_model": "fitting", "train": "recipes.run"}

# onnxruntime's wheels report to Microsoft and store a device identifier, unless this is set
# before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    """`train_model` and `train` load on first use, since applying a weightfile needs neither."""
    if name not in _MODULES:
        raise AttributeError(f"module 'billfish.mva' has no attribute {name!r}")
    return getattr(import_module(f"billfish.mva.{_MODULES[name]}"), name)
