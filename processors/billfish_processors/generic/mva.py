"""MVA."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish.errors import suggestion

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
        from billfish.mva.columns import take
        from billfish.mva.variables import passing

        objects = None if self.collection is None else batch[self.collection]
        holder = batch if objects is None else objects
        if not len(holder):
            return
        names = dict.fromkeys(name for model in self._models.values() for name in model.features)
        features = {name: self._feature(name, batch, objects) for name in names}
        taken = {key: np.zeros(len(holder), bool) for key in self._keys}
        for name, model in self._models.items():
            own = {feature: features[feature] for feature in model.features}
            rows = self._complete(own, passing(self._usage.where.get(name), batch, objects))
            scores = model.evaluate(take(own, rows)).reshape(len(rows), len(model.outputs))
            for key, output in self._keys.items():
                if output not in model.outputs:
                    continue
                if taken[key][rows].any():
                    raise bf.BillfishError(f"{self.name}: two models give {output}. Set models.")
                taken[key][rows], values = True, scores[:, model.outputs.index(output)]
                holder.extra_info.set(key, values[~np.isnan(values)], rows[~np.isnan(values)])

    def _feature(self, name: str, batch: bf.Batch, objects: bf.Collection | None) -> Any:
        from billfish.mva.variables import values_of

        try:
            return values_of(
                (self._usage.variables | self.variables).get(name, name), batch, objects
            )
        except bf.BillfishError as error:
            raise bf.BillfishError(f"{self.name}: the feature {name!r}: {error}") from None

    def _complete(self, features: dict[str, Any], chosen: np.ndarray) -> np.ndarray:
        """The chosen rows that have every feature which the model never saw missing."""
        from billfish.mva.columns import numbers_in, rows_of

        complete, optional = chosen.copy(), self._usage.optional
        for name, column in features.items():
            if optional is not None and name not in optional:
                complete[rows_of(column)[np.isnan(numbers_in(column))]] = False
        if lacking := int((chosen & ~complete).sum()):
            self.counts["left without a score for lack of a feature"] += lacking
        return np.flatnonzero(complete)
