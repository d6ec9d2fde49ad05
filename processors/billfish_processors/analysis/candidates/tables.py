"""From collections to tables of CANDIDATE records, and back."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices, offsets_from_counts
from billfish_processors.analysis.candidates import MOST_DAUGHTERS
from billfish_processors.analysis.candidates.family import Family, Numbering
from billfish_processors.analysis.candidates.model import MOMENTUM, Candidate
from billfish_processors.analysis.candidates.records import CANDIDATE
from billfish_processors.analysis.candidates.trees import inherit
from billfish_processors.analysis.decays.species import known_species

#: The columns that a Candidate and its record share.
_SHARED = (
    *MOMENTUM,
    *("pdg", "charge", "mass", "covariance"),
    *("vertex", "vertex_covariance", "unflavoured", "forgiven"),
)
SOURCES_PER_WORD = 64
NO_MORE_SOURCES = np.zeros((0, 0), np.uint64)


def table_of(family: Family) -> np.ndarray:
    """A record for each member."""
    table = np.zeros(len(family), CANDIDATE)
    columns = {name: family.column(name) for name in _SHARED if name != "mass"}
    for name, values in columns.items():
        table[name] = values
    # The combiner's bounds need the mass that the four-momentum has.
    squares = [columns[name] ** 2 for name in MOMENTUM]
    table["mass"] = np.sqrt(np.maximum(squares[3] - sum(squares[:3]), 0.0))
    table["event"], table["probability"], table["line"] = family.events, 1.0, -1
    offsets = family.daughters.offsets
    table["n_daughters"] = counts = np.diff(offsets)
    if counts.max(initial=0) > MOST_DAUGHTERS:
        raise bf.BillfishError(
            f"a candidate has {counts.max()} daughters, and the limit is {MOST_DAUGHTERS}."
        )
    table["daughters"][_daughter_slots(offsets)] = family.daughters.values
    codes = np.unique(columns["pdg"])
    inverse = np.searchsorted(codes, columns["pdg"])
    species = [known_species(code) for code in codes.tolist()]
    table["nominal_mass"] = np.array([s.mass if s else np.nan for s in species])[inverse]
    table["decay_length"] = np.array([s.decay_length if s else 0.0 for s in species])[inverse]
    return table


def mark_sources(family: Family, table: np.ndarray) -> np.ndarray:
    """Set the records' `sources` and `identity`, and return the sources' further words."""
    members, sources = _sources(family)
    np.add.at(table["identity"], members, sources.astype(np.uint64))
    events, span = family.events[members], sources.max(initial=0) + 1
    keys, bits = np.unique(events * span + sources, return_inverse=True)
    words, bits = np.divmod(bits - np.searchsorted(keys, events * span), SOURCES_PER_WORD)
    masks = np.zeros((len(table), words.max(initial=0) + 1), np.uint64)
    np.bitwise_or.at(masks, (members, words), np.uint64(1) << bits.astype(np.uint64))
    table["sources"], more = masks[:, 0], masks[:, 1:].copy()
    inherit(table, more, 0, len(table))
    return more


def _sources(family: Family) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a member without daughters and its tracks, or else its clusters, or else itself."""
    numbering = Numbering()
    members, sources = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for particles, own, rows in family.final_parts():
        for name in ("tracks", "clusters"):
            link = particles.link(name).take(rows)
            members.append(own[link.sources])
            sources.append(numbering.of(link.target)[link.rows])
            own, rows = own[link.counts == 0], rows[link.counts == 0]
        members.append(own)
        sources.append(numbering.of(particles)[rows])
    return np.concatenate(members), np.concatenate(sources)


def joined(tables: Sequence[np.ndarray]) -> np.ndarray:
    """Tables of one type end to end. numpy would copy them field by field, which is slow."""
    opaque = np.dtype((np.void, tables[0].itemsize))
    return np.concatenate([table.view(opaque) for table in tables]).view(tables[0].dtype)


def event_offsets(events: np.ndarray, n_events: int) -> np.ndarray:
    """The offsets of objects that are in the order of their events."""
    return offsets_from_counts(np.bincount(events, minlength=n_events))


def daughters_link(records: np.ndarray, target: bf.Collection, new_rows: np.ndarray) -> bf.Link:
    """The records' daughters, where row r of their table is row new_rows[r] of `target`."""
    offsets = offsets_from_counts(records["n_daughters"])
    return bf.Link(target, new_rows[records["daughters"][_daughter_slots(offsets)]], offsets)


def _daughter_slots(offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each daughter's mother, and its place among her daughters."""
    mothers = list_indices(offsets)
    return mothers, np.arange(offsets[-1]) - offsets[mothers]


def source_links(particles: bf.Collection, rows: np.ndarray) -> dict[str, bf.Link]:
    """The links of candidates that are made from these rows, or from none where a row is -1."""
    links = {"source": bf.Link(particles, rows)}
    made = rows >= 0
    for name in ("tracks", "clusters"):
        own = particles.link(name).take(rows[made])
        counts = np.zeros(len(rows), np.int64)
        counts[made] = own.counts
        links[name] = bf.Link(own.target, own.rows, offsets_from_counts(counts))
    return links


def collection_of(
    records: np.ndarray, n_events: int, links: Mapping[str, bf.Link | Callable[[], bf.Link]]
) -> bf.Collection:
    """Candidates from records that are in the order of their events."""
    columns = {name: records[name].copy() for name in _SHARED}
    return bf.Collection(Candidate, event_offsets(records["event"], n_events), columns, links)
