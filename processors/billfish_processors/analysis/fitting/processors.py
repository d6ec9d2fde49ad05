"""VertexFit and MassFit."""

from typing import Any

import numpy as np

import billfish as bf
from billfish_processors.analysis.candidates.family import Family
from billfish_processors.analysis.candidates.model import Candidate
from billfish_processors.analysis.decays.strings import parse_list_name

CHI_PROB = {"chiProb": "The χ² probability of the last fit; -1 if it failed."}


class _Fit(bf.KernelProcessor):
    """Candidates are written once, so a fit makes a new list with the same daughters."""

    list_name: bf.Reads = bf.reads(..., bf.Particle, "The candidates to fit.")
    fitted: bf.Writes = bf.writes(..., Candidate, "The list of the results.", sets=CHI_PROB)
    conf_level: float = bf.parameter(
        0.0, "The lowest chiProb kept: 0 drops failed fits, and -1 keeps all.", ge=-1, le=1
    )

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        if ":" in self.fitted and (proper := parse_list_name(self.fitted).stored) != self.fitted:
            raise bf.BillfishError(f"fitted: call the list {proper}; it holds both conjugates.")

    def _fit(self, candidates: bf.Collection, batch: bf.Batch) -> np.ndarray:
        """A fitted record for each."""
        raise NotImplementedError

    def process_batch(self, batch: bf.Batch) -> np.ndarray:
        from billfish_processors.analysis.candidates.tables import collection_of
        from billfish_processors.analysis.fitting.results import fit_probabilities

        candidates = batch[self.list_name]
        records = self._fit(candidates, batch)
        probability = fit_probabilities(records)
        rows = np.flatnonzero(probability >= self.conf_level)
        self.counts["failed fits"] += int(np.sum(probability < 0))
        self.counts["candidates"] += len(rows)
        links = {name: candidates.link(name).take(rows) for name in candidates.stored_links}
        fitted = collection_of(records, rows, len(batch), links)
        for key in candidates.extra_info:
            values, present = (part[rows] for part in candidates.extra_info.masked(key))
            fitted.extra_info.set(key, values[present], np.flatnonzero(present))
        fitted.extra_info["chiProb"] = probability[rows]
        batch[self.fitted] = fitted
        return fitted.counts


class VertexFit(_Fit):
    """Fit each candidate's decay point, and return how many each event keeps."""

    def _fit(self, candidates: bf.Collection, batch: bf.Batch) -> np.ndarray:
        from billfish_processors.analysis.candidates.tables import table_of
        from billfish_processors.analysis.fitting.trees import fit_trees

        family = Family([candidates])
        return fit_trees(family, table_of(family), family.members(candidates), batch, self.counts)


class MassFit(_Fit):
    """Fit each candidate to its nominal mass, and return how many each event keeps."""

    def _fit(self, candidates: bf.Collection, batch: bf.Batch) -> np.ndarray:
        from billfish_processors.analysis.candidates.tables import records_of
        from billfish_processors.analysis.fitting.mass import constrain_masses

        records = records_of(candidates)
        constrain_masses(records)
        return records
