"""MVA."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish.errors import suggestion
from billfish.store.jagged import list_indices

if TYPE_CHECKING:
    from billfish.conditions.run import Run


class MVA(bf.Processor):
    """Apply a weightfile's models to objects or events, and set their outputs as ExtraInfo."""

    weights: str = bf.payload(..., "The payload that holds the models.")
    collection: bf.Reads | None = bf.reads(None, None, "The objects to score; else the events.")
    outputs: dict[str, str] | list[str] = bf.parameter(
        ..., "The outputs to set, or a mapping from ExtraInfo keys to outputs.", min_length=1
    )
    models: list[str] = bf.parameter([], "By default, all that give one of those outputs.")
    variables: dict[str, str] = bf.parameter({}, "Other expressions for some features.")

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        given = self.outputs
        self._bare_keys: set[str] = set()
        self._keys = given if isinstance(given, dict) else {output: output for output in given}
        self._sets = {
            key: f"The output {name} of {self.weights}." for key, name in self._keys.items()
        }
        if self.collection is None:
            vars(self)["sets_on_event"] = self._sets

    def ports(self) -> list[tuple[str, str, Port]]:
        return [
            (parameter, name, replace(port, sets=self._sets) if parameter == "collection" else port)
            for parameter, name, port in super().ports()
        ]

    def begin(self) -> None:
        """Imports and kernels belong before the loop, and before any payload is known."""
        import billfish.mva.weightfile  # noqa: F401
        from billfish.mva.forest.evaluator import load_kernels
        from billfish.mva.steps.densities import load_kernel
        from billfish.mva.variables import parsed

        load_kernels()
        load_kernel()
        parsed("1").check(None)

    def begin_run(self, run: "Run") -> None:
        from billfish.mva.manifest import Usage
        from billfish.mva.weightfile import Weightfile

        weightfile = Weightfile.load(run.payload(self.weights), contracts=None)
        models = {name: weightfile[name] for name in self.models or weightfile}
        for part, wanted in (("outputs", self._keys.values()), ("features", self.variables)):
            known = {name for model in models.values() for name in getattr(model, part)}
            for name in set(wanted) - known:
                raise bf.BillfishError(
                    f"{self.name}: {name!r} is not among the {part} of {self.weights}. "
                    f"{suggestion(name, known)}"
                )
        self._models = {n: m for n, m in models.items() if {*m.outputs} & {*self._keys.values()}}
        self._usage = weightfile.usage or Usage()

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish.mva.variables import passing

        objects = None if self.collection is None else batch[self.collection]
        holder = batch if objects is None else objects
        if not len(holder):
            return
        names = dict.fromkeys(name for model in self._models.values() for name in model.features)
        features = _Features(
            {name: self._feature(name, batch, objects) for name in names}, len(holder)
        )
        results = {key: np.full(len(holder), np.nan) for key in self._keys}
        taken = {key: np.zeros(len(holder), bool) for key in self._keys}
        for name, model in self._models.items():
            chosen = passing(self._usage.where.get(name), batch, objects)
            rows = np.flatnonzero(chosen & features.complete(self._required(model.features)))
            if lacking := np.count_nonzero(chosen) - len(rows):
                self.counts["left without a score for lack of a feature"] += int(lacking)
            scores = model.evaluate(features.take(rows)).reshape(len(rows), len(model.outputs))
            for key, output in self._keys.items():
                if output not in model.outputs:
                    continue
                if taken[key][rows].any():
                    raise bf.BillfishError(f"{self.name}: two models give {output}. Set models.")
                taken[key][rows], results[key][rows] = True, scores[:, model.outputs.index(output)]
        for key, values in results.items():
            known = np.flatnonzero(~np.isnan(values))
            holder.extra_info.set(key, values[known], known)

    def _feature(self, name: str, batch: bf.Batch, objects: bf.Collection | None) -> Any:
        from billfish.mva.variables import is_bare_key, values_of

        text = self.variables.get(name) or self._usage.variables.get(name, name)
        if text in self._bare_keys or is_bare_key(text, batch, objects):
            self._bare_keys.add(text)
            return (batch if objects is None else objects).extra_info.masked(text)[0]
        try:
            return values_of(text, batch, objects)
        except bf.BillfishError as error:
            raise bf.BillfishError(f"{self.name}: the feature {name!r}: {error}") from None

    def _required(self, features: Sequence[str]) -> set[str]:
        """Those that the model never saw missing."""
        return set() if self._usage.optional is None else {*features} - {*self._usage.optional}


class _Features:
    """A batch's features, with the single numbers in one matrix: a call for each would be slow."""

    def __init__(self, columns: dict[str, Any], size: int) -> None:
        self._lists = {name: each for name, each in columns.items() if isinstance(each, bf.Jagged)}
        self._names = [name for name in columns if name not in self._lists]
        self._matrix = np.array([columns[name] for name in self._names]).reshape(-1, size)
        self._missing = np.isnan(self._matrix)

    def complete(self, required: set[str]) -> np.ndarray:
        complete = ~self._missing[np.array([n in required for n in self._names], bool)].any(axis=0)
        for name in required & self._lists.keys():
            lists = self._lists[name]
            complete[list_indices(lists.offsets)[np.isnan(lists.values)]] = False
        return complete

    def take(self, rows: np.ndarray) -> dict[str, Any]:
        numbers = dict(zip(self._names, self._matrix.take(rows, axis=1), strict=True))
        return numbers | {name: lists.take(rows) for name, lists in self._lists.items()}
