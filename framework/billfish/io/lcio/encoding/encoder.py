"""The half of the LCIO writer that runs in workers."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from billfish.io.base import Part
from billfish.io.keep import KeepRules
from billfish.io.lcio.decoder import Decoder
from billfish.io.lcio.encoding import container, headers, words
from billfish.io.lcio.encoding.carried import Carried
from billfish.io.lcio.encoding.events import EventBlocks
from billfish.io.table_encoder import TableEncoder
from billfish.store.batch import Batch
from billfish.store.jagged import Jagged, offsets_from_counts


@dataclass
class LcioEncoder(TableEncoder):
    rules: KeepRules

    def load_kernels(self) -> None:
        words.of_texts([""])

    def encode(self, batch: Batch, return_values: Mapping[str, np.ndarray] | None) -> Part:
        """`records` holds event i's pair from byte offsets[i] on. No events give an empty part."""
        if not len(batch):
            return {}
        carried = Carried(batch.origin, batch.entry) if isinstance(batch.origin, Decoder) else None
        version = container.VERSION
        if carried and carried.newest_version >= container.VERSION_WITH_DOUBLES:
            version = container.VERSION_WITH_DOUBLES
        blocks = EventBlocks(batch, self.rules, carried, version)
        heads = _records("LCEventHeader", headers.event_headers(batch, carried, blocks, version))
        pairs = [
            head + event
            for head, event in zip(heads, _records("LCEvent", blocks.words), strict=True)
        ]
        if carried:
            runs = headers.carried_run_headers(carried, batch.entry)
        else:
            runs = [headers.own_run_header(batch, version)]
        return super().encode(batch, return_values) | {
            "records": b"".join(pairs),
            "offsets": offsets_from_counts([len(pair) for pair in pairs]),
            "run": batch.run,
            "events": batch.event,
            "run_headers": [
                (before, (batch.file.index, place), run, container.record("LCRunHeader", content))
                for before, place, run, content in runs
            ],
            "notes": blocks.notes,
        }


def _records(name: str, contents: Jagged) -> list[bytes]:
    data = contents.values.astype(">i4").view(np.uint8).data
    bounds = (4 * contents.offsets).tolist()
    spans = zip(bounds, bounds[1:], strict=False)
    return [container.record(name, data[start:stop]) for start, stop in spans]
