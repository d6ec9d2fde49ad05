"""The reader of Belle II's mdst files."""

import logging
from functools import partial

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.field import checked_field
from billfish.io.mdst.objects import MEMBERS, Objects
from billfish.io.mdst.tree import MdstTree
from billfish.io.options import ReadOptions
from billfish.io.root import container
from billfish.io.stopwatch import decodes
from billfish.io.tables.root_tables import RootFile
from billfish.io.tables.table import Damaged
from billfish.store.batch import Batch, InputFile
from billfish.store.collection import Collection
from billfish.store.types import Cluster, MCParticle, Particle, Relation, Track

_TREE = "tree"
#: Curvatures refer to the field at the origin, which the files do not state and which the
#: compensating solenoids take below the nominal 1.5 T. This is measured on simulated files.
_FIELD_AT_ORIGIN = 1.453
#: A simulated file overrules that if so many tracks in its first entries differ by this fraction.
_FEWEST_TRACKS, _FIRST_ENTRIES, _OTHER_FIELD = 10, 100, 0.005
_IDENTITY = [f"EventMetaData.m_{key}" for key in ("experiment", "run", "event")]
_WEIGHT = "EventMetaData.m_generatedWeight"
_TRACKING = ("Tracks", "TrackFitResults")
#: Each collection's type, its attribute of `Objects`, and the arrays that it needs.
_COLLECTIONS = {
    "Tracks": (Track, "tracks", _TRACKING),
    "Clusters": (Cluster, "clusters", ("ECLClusters",)),
    "Particles": (Particle, "particles", (*_TRACKING, "ECLClusters")),
    "MCParticles": (MCParticle, "truth", ("MCParticles",)),
    "TruthLinks": (Relation, "truth_links", (*_TRACKING, "ECLClusters", "MCParticles")),
}
_SALVAGE_STEP = 1000

_log = logging.getLogger(__name__)


def is_mdst(file: RootFile) -> bool:
    """Whether basf2's RootOutput wrote it. Its ntuples have no EventMetaData."""
    if file.classes.get(_TREE) != "TTree":
        return False
    with container.opened(file.path, foreign=True):
        return any(each.name.startswith("EventMetaData") for each in file.stored(_TREE).branches)


@decodes
def _decoded(objects: Objects, name: str) -> Collection:
    return getattr(objects, _COLLECTIONS[name][1])


class MdstReader(Reader):
    format = "Belle II mdst"

    def __init__(self, file: RootFile, index: int, options: ReadOptions) -> None:
        with container.opened(file.path, foreign=True):
            self._tree = tree = MdstTree(file.path, _TREE, file.stored(_TREE))
        if missing := [branch for branch in _IDENTITY if branch not in tree.leaves]:
            raise BillfishError(f"{file.path}: this mdst file lacks the branch {missing[0]}.")
        self.file = InputFile(index, str(file.path), partial(self._field, options.magnetic_field))
        self.aliases, self.provenance = {}, {}
        branches = {a: [f"{a}.{name}" for name in names.split()] for a, names in MEMBERS.items()}
        lacking = {a: [b for b in each if b not in tree.leaves] for a, each in branches.items()}
        self._has_pid = not lacking["PIDLikelihoods"]
        self.collections = {
            name: kind
            for name, (kind, _, arrays) in _COLLECTIONS.items()
            if not any(lacking[array] for array in arrays)
        }
        self._note_gaps(lacking)
        if options.salvage:
            tree.keep_intact_rows(_IDENTITY)
        numbers = (tree.read(branch, range(tree.n_rows)) for branch in _IDENTITY)
        self.experiment, self.run, self.event = (each.astype(np.int64) for each in numbers)
        if options.salvage:
            self._salvage()
        used = [branch for each in branches.values() for branch in each if branch in tree.leaves]
        self.size = np.broadcast_to(3 * tree.bytes_of(used) // max(len(self), 1), len(self))

    def load_kernels(self) -> None:
        """This format needs none."""

    def read(self, entries: range) -> Batch:
        objects = Objects(self._tree, entries, self.file, self._has_pid)
        return self._batch(
            entries,
            {name: partial(_decoded, objects, name) for name in self.collections},
            weight=self._tree.read(_WEIGHT, entries) if _WEIGHT in self._tree.leaves else None,
        )

    def close(self) -> None:
        self._tree.release()

    def _field(self, given: float | None) -> float:
        found = None
        if "TruthLinks" in self.collections:
            first = range(min(len(self), _FIRST_ENTRIES))
            fields = Objects(self._tree, first, self.file, False).true_fields()
            found = round(float(np.median(fields)), 3) if len(fields) >= _FEWEST_TRACKS else None
        if given is not None:
            return checked_field(self.file.name, given, found)
        if found and abs(found / _FIELD_AT_ORIGIN - 1) > _OTHER_FIELD:
            return found
        return _FIELD_AT_ORIGIN

    def _note_gaps(self, lacking: dict[str, list[str]]) -> None:
        """Real data have no MCParticles at all, which is no gap."""
        if len(lacking["MCParticles"]) == len(MEMBERS["MCParticles"].split()):
            del lacking["MCParticles"]
        if gaps := [branches[0] for branches in lacking.values() if branches]:
            _log.warning(
                "%s: this mdst file lacks %s. Jobs can still read: %s%s.",
                self.file.name,
                ", ".join(gaps),
                ", ".join(self.collections) or "only the event numbers",
                "" if self._has_pid else ", without particle ID",
            )

    def _salvage(self) -> None:
        """End the file before the first entry that cannot be decoded."""
        start, damage = 0, None
        while start < len(self):
            try:
                batch = self.read(range(start, min(start + _SALVAGE_STEP, len(self))))
                for name in self.collections:
                    batch[name]
                start += len(batch)
            except Damaged as found:
                damage, intact = found, slice(min(found.first_row, len(self) - 1))
                self.experiment, self.run = self.experiment[intact], self.run[intact]
                self.event = self.event[intact]
        self._tree.n_rows = len(self)
        self._tree.note_salvage(damage)
