"""billfish: event processing, vertexing and flavour tagging for particle physics."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from billfish import testing
    from billfish.declarations import Reads, Writes, parameter, payload, reads, writes
    from billfish.errors import BillfishError
    from billfish.io.open import EventFile, open
    from billfish.loop.accumulators import Counter, Histogram
    from billfish.loop.run import run
    from billfish.loop.summary import Summary
    from billfish.processor import KernelProcessor, Parameters, Processor
    from billfish.steering.builder import Steering
    from billfish.store.batch import Batch
    from billfish.store.collection import Collection, Subset
    from billfish.store.event import Event
    from billfish.store.jagged import Jagged
    from billfish.store.link import Link
    from billfish.store.record import Column, Derived, LinkToMany, LinkToOne, ListColumn, Record
    from billfish.store.types import Cluster, MCParticle, Particle, Relation, Track, Vertex
    from billfish.variables import variable
    from billfish.yields.sample import Sample
    from billfish.yields.template_fit import TemplateFit, fit_templates

# Names load on first use, so that `billfish --help` imports neither numpy nor pydantic.
_EXPORTS = {
    "declarations": ["Reads", "Writes", "parameter", "payload", "reads", "writes"],
    "errors": ["BillfishError"],
    "io.open": ["EventFile", "open"],
    "loop.accumulators": ["Counter", "Histogram"],
    "loop.run": ["run"],
    "loop.summary": ["Summary"],
    "variables": ["variable"],
    "steering.builder": ["Steering"],
    "processor": ["KernelProcessor", "Parameters", "Processor"],
    "store.batch": ["Batch"],
    "store.collection": ["Collection", "Subset"],
    "store.event": ["Event"],
    "store.jagged": ["Jagged"],
    "store.link": ["Link"],
    "store.record": ["Column", "Derived", "LinkToMany", "LinkToOne", "ListColumn", "Record"],
    "store.types": ["Cluster", "MCParticle", "Particle", "Relation", "Track", "Vertex"],
    "yields.sample": ["Sample"],
    "yields.template_fit": ["TemplateFit", "fit_templates"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "testing":
        return import_module("billfish.testing")
    if name == "__version__":
        return import_module("importlib.metadata").version("billfish")
    if name not in _MODULES:
        raise AttributeError(f"module 'billfish' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"billfish.{_MODULES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
