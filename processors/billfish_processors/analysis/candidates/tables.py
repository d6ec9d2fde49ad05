"""From collections to tables of CANDIDATE records, and back."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

import billfish as bf
from billfish.store.jagged import Jagged, frozen, offsets_from_counts
from billfish_processors.analysis.candidates import MOST_DAUGHTERS
from billfish_processors.analysis.candidates.copying import (
    SHARED,
    fill_columns,
    fill_daughters,
    fill_records,
)
from billfish_processors.analysis.candidates.family import Family, Numbering, Part, parts_of
from billfish_processors.analysis.candidates.model import Candidate, blank_column
from billfish_processors.analysis.candidates.records import CANDIDATE
from billfish_processors.analysis.candidates.trees import assign_sources, inherit
from billfish_processors.analysis.decays.species import known_species

NO_MORE_SOURCES = np.zeros((0, 0), np.uint64)
LazyLink = bf.Link | Callable[[], bf.Link]
_BLANKS = {name: blank_column(name, 0) for name in SHARED}


def table_of(family: Family) -> np.ndarray:
    """A record for each member."""
    if (most := np.diff(family.daughters.offsets).max(initial=0)) > MOST_DAUGHTERS:
        raise bf.BillfishError(
            f"a candidate has {most} daughters, and the limit is {MOST_DAUGHTERS}."
        )
    # A rehearsal on no events must reach the kernel.
    return _records(family.parts or parts_of(bf.Collection.absent(Candidate, 0)), family.daughters)


def records_of(candidates: bf.Collection) -> np.ndarray:
    """A record for each candidate, without its daughters."""
    childless = Jagged(np.zeros(len(candidates) + 1, np.int64), np.empty(0, np.int64))
    return _records(parts_of(candidates), childless)


def _records(parts: Sequence[Part], daughters: Jagged) -> np.ndarray:
    table, lists = np.zeros(len(daughters), CANDIDATE), (daughters.offsets, daughters.values)
    for owner, members, rows in parts:
        columns = {
            name: owner[name] if name in owner.stored_columns else blank_column(name, len(owner))
            for name in SHARED
        }
        species, shared = _species(columns["pdg"][rows]), tuple(map(frozen, columns.values()))
        fill_records(table, members, rows, shared, owner.event_index, species, lists)
    return table


def _species(pdg: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each code's place among the distinct ones, and their masses and decay lengths."""
    codes = np.unique(pdg)
    species = [known_species(code) for code in codes.tolist()]
    masses = np.array([each.mass if each else np.nan for each in species], float)
    lengths = np.array([each.decay_length if each else 0.0 for each in species], float)
    return np.searchsorted(codes, pdg), masses, lengths


def mark_sources(family: Family, table: np.ndarray, n_events: int) -> np.ndarray:
    """Set the records' `sources` and `identity`, and return the sources' further words."""
    members, sources = _sources(family)
    bits, tally = np.full(sources.max(initial=0) + 1, -1), np.zeros(n_events, np.int64)
    more = assign_sources(table, members, sources, bits, tally)
    inherit(table, more, 0, len(table))
    return more


def _sources(family: Family) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a member without daughters and its tracks, or else its clusters, or else itself."""
    numbering = Numbering()
    members, sources = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for particles, own, rows in family.final_parts():
        for name in ("tracks", "clusters"):
            link = particles.link(name).take(rows)
            lacking = link.counts == 0
            members.append(own[link.sources])
            sources.append(numbering.of(link.target)[link.rows])
            own, rows = own[lacking], rows[lacking]
        members.append(own)
        sources.append(numbering.of(particles)[rows])
    return np.concatenate(members), np.concatenate(sources)


def opaque(table: np.ndarray) -> np.ndarray:
    """A view for copying. numpy would copy records field by field, which is slow."""
    return table.view(f"V{table.itemsize}")


def joined(tables: Sequence[np.ndarray]) -> np.ndarray:
    """Tables of one type end to end."""
    if len(tables) == 1:
        return tables[0]
    return np.concatenate([opaque(table) for table in tables]).view(tables[0].dtype)


def event_offsets(events: np.ndarray, n_events: int) -> np.ndarray:
    """The offsets of objects that are in the order of their events."""
    return offsets_from_counts(np.bincount(events, minlength=n_events))


def daughters_of(table: np.ndarray, rows: np.ndarray) -> Jagged:
    """Those of these records, as rows of the table that they were made from."""
    offsets, values = (
        np.zeros(len(rows) + 1, np.int64),
        np.empty(MOST_DAUGHTERS * len(rows), np.int64),
    )
    fill_daughters(table, rows, offsets, values)
    return Jagged(offsets, values[: offsets[-1]])


def daughters_link(
    table: np.ndarray, rows: np.ndarray, target: bf.Collection, new_rows: np.ndarray
) -> bf.Link:
    """These records' daughters, where daughter r is row new_rows[r] of `target`."""
    daughters = daughters_of(table, rows)
    return bf.Link(target, new_rows[daughters.values], daughters.offsets)


def source_links(particles: bf.Collection, rows: np.ndarray) -> dict[str, LazyLink]:
    """The links of candidates that are made from these rows, or from none where a row is -1."""

    def taken(name: str) -> bf.Link:
        made = rows >= 0
        own, counts = particles.link(name).take(rows[made]), np.zeros(len(rows), np.int64)
        counts[made] = own.counts
        return bf.Link(own.target, own.rows, offsets_from_counts(counts))

    # A list that is made only to be cut may need neither.
    tracks, clusters = partial(taken, "tracks"), partial(taken, "clusters")
    return {"source": bf.Link(particles, rows), "tracks": tracks, "clusters": clusters}


def collection_of(
    table: np.ndarray, rows: np.ndarray, n_events: int, links: Mapping[str, LazyLink]
) -> bf.Collection:
    """Candidates from these records, which are in the order of their events."""
    columns = {
        name: np.empty((len(rows), *blank.shape[1:]), blank.dtype)
        for name, blank in _BLANKS.items()
    }
    mass, events = np.empty(len(rows)), np.empty(len(rows), np.int64)
    fill_columns(table, rows, tuple(columns.values()), mass, events)
    return bf.Collection(
        Candidate, event_offsets(events, n_events), columns | {"mass": mass}, links
    )
