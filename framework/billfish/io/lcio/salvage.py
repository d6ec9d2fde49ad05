"""Opening an LCIO file that may be damaged."""

import logging

import numpy as np

from billfish.io.lcio.index import FileIndex
from billfish.io.lcio.records import Damage, Records

_log = logging.getLogger(__name__)


def salvaged(records: Records) -> FileIndex:
    """The index of the events before the first damage. Finding that takes a pass over them all."""
    damage, checked = records.damage, 0
    while True:
        try:
            index = FileIndex(records)
            index.runs(np.arange(len(records.runs)))
            for entries in index.pieces_from(checked):
                blocks = index.events(entries)
                for name in index.types:
                    index.fields(blocks, name)
                checked = entries.stop
            records.provenance()
            break
        except Damage as found:
            # Other damage may yet be found before this one.
            damage = found
            records.end_before(found.offset)
    if damage is not None:
        _log.warning("%s The rest of the file is left out.", damage.finding)
    return index
