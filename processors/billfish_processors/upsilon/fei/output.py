"""From the pool to collections: the tags, and only those candidates that they are made of."""

from collections.abc import Sequence

import numpy as np

import billfish as bf
from billfish_processors.analysis.candidates.tables import (
    LazyLink,
    collection_of,
    daughters_link,
    daughters_of,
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

    def listed(rows: np.ndarray, links: dict[str, LazyLink]) -> bf.Collection:
        # A copy, since the pool's memory serves the next batch.
        records, every = table.take(rows), np.arange(len(rows))
        daughters = {"daughters": lambda: daughters_link(records, every, descendants, new_rows)}
        made = collection_of(records, every, particles.n_events, links | daughters)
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
    while len(rows := np.unique(daughters_of(table, rows).values)):
        used[rows] = True
    rows = np.flatnonzero(used)
    return rows[np.argsort(table["event"][rows], kind="stable")]
