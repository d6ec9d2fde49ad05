"""Other readings of a tag's tracks and photons, among the candidates of the earlier stages.

A true tag is one B, so no true particle lies across it and the rest of its event.
"""

import numpy as np

from billfish.store.jagged import list_indices, pick_lists
from billfish_processors.upsilon.fei.names import RIVALS
from billfish_processors.upsilon.fei.pool import Pool


def rival_sums(pool: Pool, tag: str) -> dict[str, np.ndarray]:
    """The values of RIVALS for each kept candidate of `tag`; 0 for a particle that is not made."""
    table, tags = pool.table, pool.lists[tag].rows
    event, sources, sign = table["event"][tags], table["sources"][tags], np.sign(table["pdg"][tags])
    sums: dict[str, np.ndarray] = {key: np.zeros(len(tags)) for key in RIVALS}
    for particle in {rival.particle for rival in RIVALS.values()} & pool.lists.keys():
        rows = pool.lists[particle].rows
        offsets = np.searchsorted(table["event"][rows], np.arange(event.max(initial=0) + 2))
        offsets, paired = pick_lists(offsets, event)
        owner, rows = list_indices(offsets), rows[paired]
        theirs, probability = table["sources"][rows], table["probability"][rows]
        common = theirs & sources[owner]
        places = {"within": common == theirs, "outside": common == 0}
        places["across"] = ~(places["within"] | places["outside"])
        flavour = np.sign(table["pdg"][rows]) * sign[owner] * ~table["unflavoured"][rows]
        for key, rival in RIVALS.items():
            if rival.particle == particle:
                terms = probability * places[rival.place] * (flavour if rival.signed else 1)
                sums[key] = np.bincount(owner, terms, len(tags))
    return sums
