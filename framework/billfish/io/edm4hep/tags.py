"""The named results of ParticleIDs, such as a jet's stored b tag, as ExtraInfo."""

from collections.abc import Iterator

import numpy as np

from billfish.io.edm4hep.members import OWN_ALGORITHM
from billfish.io.edm4hep.survey import Survey
from billfish.io.tables.values import element
from billfish.store.collection import Collection
from billfish.store.extra_info import Masked, OwnExtraInfo


def stored_tags(particles: Collection, survey: Survey) -> dict[str, Masked]:
    found, link = OwnExtraInfo(len(particles)), particles.link("particle_ids")
    owners, owner_index, owner_rows = link.target.ownership
    for number, ids in enumerate(owners):
        # Reversed, so that of several hypotheses for one particle the first counts.
        items = np.flatnonzero(owner_index[link.rows] == number)[::-1]
        rows, sources = owner_rows[link.rows[items]], link.sources[items]
        for key, values in _results(ids, particles, survey) if len(items) else ():
            if (given := ~np.isnan(values[rows])).any():
                found.set(key, values[rows[given]], sources[given])
    return found.arrays


def _results(
    ids: Collection, particles: Collection, survey: Survey
) -> Iterator[tuple[str, np.ndarray]]:
    """Each key, with a value or NaN for every identification."""
    if "AlgoName" in ids.parameters:
        algorithm = "".join(map(str, ids.parameters["AlgoName"]))
        prefix = "" if algorithm == OWN_ALGORITHM else f"{algorithm}_"
        for place, name in enumerate(ids.parameters.get("ParameterNames", ())):
            yield f"{prefix}{name}", element(ids["parameters"], place)
    elif "particle" in survey.stored[ids.name].sides and survey.has_likelihoods(ids.name):
        yield ids.name, ids["likelihood"]
    # Before version 0.99, the particles' collection names the results as LCIO does.
    listed = (particles.parameters.get(f"PIDAlgorithmType{part}", ()) for part in ("ID", "Name"))
    for number, algorithm in zip(*listed, strict=False):
        for place, name in enumerate(particles.parameters.get(f"ParameterNames_{algorithm}", ())):
            values = element(ids["parameters"], place)
            yield f"{algorithm}_{name}", np.where(ids["algorithm"] == number, values, np.nan)
