"""From the pool to collections: the tags, and only those candidates that they are made of."""

from collections.abc import Sequence

import numpy as np

import billfish as bf
from billfish_processors.analysis.candidates import MOST_DAUGHTERS
from billfish_processors.analysis.candidates.tables import (
    collection_of,
    daughters_link,
    source_links,
)
from billfish_processors.analysis.fitting.results import fit_probabilities
from billfish_processors.upsilon.fei.pool import Pool
from billfish_processors.upsilon.fei.stages import DISPLACED


def collections_of(
    pool: Pool, tags: Sequence[str], particles: bf.Collection
) -> tuple[list[bf.Collection], bf.Collection]:
    """A list for each of the particles `tags`, and one of all their descendants."""
    table, kept = pool.table, pool.lists
    ranks = np.concatenate([each.ranks for each in kept.values()])
    sources = np.concatenate([each.sources for each in kept.values()])
    classified = np.repeat([DISPLACED not in n for n in kept], [len(k.rows) for k in kept.values()])
    rows = _descendants(table, np.concatenate([kept[name].rows for name in tags]))
    new_rows = np.full(len(table), -1)
    new_rows[rows] = np.arange(len(rows))

    def listed(rows: np.ndarray, links: dict[str, bf.Link]) -> bf.Collection:
        records = table.take(rows)
        made = collection_of(
            records,
            particles.n_events,
            {**links, "daughters": lambda: daughters_link(records, descendants, new_rows)},
        )
        composite, scored = np.flatnonzero(records["n_daughters"]), np.flatnonzero(classified[rows])
        made.extra_info.set("SignalProbability", records["probability"][scored], scored)
        made.extra_info.set("decayModeID", records["channel"][composite], composite)
        made.extra_info.set("chiProb", fit_probabilities(records)[composite], composite)
        made.extra_info["preCut_rank"], made.extra_info["postCut_rank"] = (
            records["rank"],
            ranks[rows],
        )
        return made

    descendants = listed(rows, source_links(particles, sources[rows]))
    return [listed(kept[name].rows, {}) for name in tags], descendants


def _descendants(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """In the order of their events."""
    used = np.zeros(len(table), bool)
    while len(rows):
        filled = np.arange(MOST_DAUGHTERS) < table["n_daughters"][rows, None]
        earlier = used.copy()
        used[table["daughters"][rows][filled]] = True
        rows = np.flatnonzero(used & ~earlier)
    rows = np.flatnonzero(used)
    return rows[np.argsort(table["event"][rows], kind="stable")]
