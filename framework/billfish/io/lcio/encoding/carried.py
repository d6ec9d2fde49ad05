"""The input's own blocks, which pass to the output word for word unless a job has added to them."""

from collections.abc import Mapping

import numpy as np

from billfish.io.lcio import layouts
from billfish.io.lcio.decoder import Decoder
from billfish.io.lcio.encoding import words
from billfish.io.lcio.encoding.labels import Labels
from billfish.io.lcio.encoding.packing import Packer, stored_values
from billfish.io.lcio.encoding.parameter_sets import parameter_values
from billfish.io.lcio.encoding.results import Results, announced, own_results, with_own_ids
from billfish.io.lcio.pointers import is_label
from billfish.store.jagged import Jagged, offsets_from_counts, pick_lists
from billfish.store.types import Particle


class Carried:
    """The given entries of those that `whole` has decoded for a batch."""

    def __init__(self, whole: Decoder, entries: np.ndarray) -> None:
        self._whole = whole
        self._events = np.searchsorted(np.asarray(whole.entries), entries)
        is_whole = len(entries) == len(whole.entries)
        self.decoder = whole if is_whole else Decoder(whole.survey, entries)
        self.index = whole.survey.index
        self.blocks = self.decoder.blocks
        self.headers = self.index.headers(entries)
        self.newest_version = int(self.headers.blocks.words[self.headers.blocks.starts + 2].max())
        #: Every collection of the file, but for those that stand for ExtraInfo.
        hidden = self.index.extra_info.values()
        self.names = [name for name in self.index.lcio_types if name not in hidden]
        self._tags: dict[str, np.ndarray] = {}

    def owners_of(self, name: str) -> list[str]:
        """The collections that a collection needs, if it is a subset in some event."""
        if name not in self.index.subsets:
            return []
        if name not in self.index.types:
            kinds = self.index.lcio_types
            return [other for other in self.names if kinds[other] == kinds[name]]
        return [owner.name for owner in self.decoder.collection(name).ownership[0] if len(owner)]

    def pointers(self, name: str, rows: np.ndarray, labels: Labels) -> np.ndarray:
        """The tags of these objects. One that nothing pointed to gets a tag, if it has a place."""
        fields = self.decoder.fields(name)
        if "tag" not in fields.formats:
            return np.zeros(len(rows), np.int64)
        if name not in self._tags:
            self._tags[name] = fields.values("tag")
        tags = self._tags[name]
        needs_tag = np.zeros(len(tags), bool)
        needs_tag[rows] = True
        needs_tag &= ~is_label(tags) & (fields.positions("tag") > 0)
        tags[needs_tag] = labels.new(self.decoder.owner(name).event_index[needs_tag])
        return tags[rows]

    def results(self, name: str) -> Results:
        """A collection's ExtraInfo, unless its block already holds all of that."""
        if name not in self._whole.extra_info_used and name not in self.index.extra_info:
            return {}
        owner = self._whole.owner(name)
        rows = pick_lists(owner.offsets, self._events)[1]
        results = own_results(owner, self._whole.parameters(name))
        return {key: values[rows] for key, values in results.items()} if len(rows) else {}

    def holds_ids(self, name: str) -> bool:
        """Whether ParticleIDs can be added to a collection."""
        return self.index.types[name] is Particle and name not in self.index.subsets

    def particle_blocks(self, name: str, new_name: str, results: Results, version: int) -> Jagged:
        """Each event's block of particles, as it was but for a further ParticleID on each."""
        fields, n_events = self.decoder.fields(name), self.blocks.n_records
        *start, _, objects = layouts.LAYOUTS[Particle].steps
        values = with_own_ids(stored_values(fields, objects.body), results)
        values |= {"objects": fields.record_offsets("objects"), "flags": np.zeros(n_events, int)}
        values["flags"][fields.records] = fields.values("flags")
        values["tag"] = self._tags.get(name, values["tag"])
        changed = announced(results, self.decoder.parameters(name), n_events)
        values |= parameter_values(changed, n_events, fields)
        content = Packer(values, version).parts([*start, objects], n_events)
        return words.only(words.blocks(new_name, version, content), fields.present)

    def unchanged_blocks(self, new_names: Mapping[str, str]) -> list[Jagged]:
        """For each event, the blocks of these collections. Call it after the last `pointers`."""
        blocks, source = self.blocks, self.blocks.words.copy()
        for name, tags in self._tags.items():
            source[self.decoder.fields(name).positions("tag")] = tags.astype(np.int32)
        same = np.array([new_names.get(name) == name for name in blocks.names], bool)
        chosen = same[blocks.name_index]
        starts = blocks.starts[chosen]
        parts = [self._by_event(words.spans(source, starts, source[starts] // 4), chosen)]
        for code, name in enumerate(blocks.names):
            if new_names.get(name, name) != name:
                chosen = blocks.name_index == code
                starts = blocks.starts[chosen]
                head = 4 + (source[starts + 3] + 3) // 4
                content = words.spans(source, starts + head, source[starts] // 4 - head)
                renamed = words.blocks(new_names[name], source[starts + 2], [content])
                parts.append(self._by_event(renamed, chosen))
        return parts

    def listed(self, new_names: Mapping[str, str]) -> tuple[np.ndarray, Jagged]:
        """For each event's header, how many of these collections it lists, and that list."""
        headers = self.headers
        names, name_index = headers.blocks.distinct_texts(headers.positions("name"))
        kinds, kind_index = headers.blocks.distinct_texts(headers.positions("type"))
        kept = np.array([name in new_names for name in names], bool)[name_index]
        parts = [
            words.picked(words.of_texts([new_names.get(n, n) for n in names]), name_index[kept]),
            words.picked(words.of_texts(kinds), kind_index[kept]),
        ]
        offsets = offsets_from_counts(kept)[headers.offsets("collections")]
        return np.diff(offsets), words.joined(words.beside(parts), offsets)

    def _by_event(self, rows: Jagged, chosen: np.ndarray) -> Jagged:
        counts = np.bincount(self.blocks.record[chosen], minlength=self.blocks.n_records)
        return words.joined(rows, offsets_from_counts(counts))
