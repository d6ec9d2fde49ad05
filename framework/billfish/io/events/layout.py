"""Where an event file keeps its pages: all that takes uproot to find out."""

import functools
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from billfish.io.events.pages import BRANCH, Page
from billfish.io.input_path import InputPath
from billfish.io.root import container


@dataclass(frozen=True)
class Layout:
    manifest: Page
    provenance_json: str
    #: Where each basket begins in the branch, and how far from there it lies in the file.
    bounds: np.ndarray
    shifts: np.ndarray

    @property
    def provenance(self) -> dict[str, Any]:
        return dict(json.loads(self.provenance_json))


# A job opens each file twice, and uproot takes as long for that as the tagging of 20 events.
@functools.lru_cache(maxsize=2048)
def layout_of(path: InputPath) -> Layout | None:
    """None for a ROOT file that is not one of our event files."""
    with container.opened(path, foreign=True) as (directory, header):
        if header.get("format") != "events":
            return None
        if path.size < directory.file.fEND:
            raise container.index_lost(path)
        branch = directory[container.PAGES][BRANCH]
        bounds = np.array(branch.entry_offsets, np.int64)
        baskets = slice(len(bounds) - 1)
        # A basket that ROOT has not compressed is a header and then the entries, of a byte each.
        ends = branch.member("fBasketSeek")[baskets] + branch.member("fBasketBytes")[baskets]
        provenance = json.dumps(container.provenance_in(directory))
        return Layout(header["manifest"], provenance, bounds, ends - bounds[1:])
