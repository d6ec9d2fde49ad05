"""Vertex fitters and finders. The functions on plain arrays import numba on first use."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from billfish_processors.vertexing.find_api import find_vertices
    from billfish_processors.vertexing.fit import FitStatus
    from billfish_processors.vertexing.fit_api import fit_vertices, reconstruct_vertices
    from billfish_processors.vertexing.gun import vertex_gun

__all__ = ["FitStatus", "find_vertices", "fit_vertices", "reconstruct_vertices", "vertex_gun"]

_MODULES = {
    "FitStatus": "fit",
    "find_vertices": "find_api",
    "fit_vertices": "fit_api",
    "reconstruct_vertices": "fit_api",
    "vertex_gun": "gun",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
