"""The writer of EDM4hep files."""

import logging
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from billfish.errors import BillfishError
from billfish.io.base import Part, Reader
from billfish.io.edm4hep import description, metadata
from billfish.io.edm4hep.carrier import Carrier
from billfish.io.edm4hep.dialect import Dialect
from billfish.io.edm4hep.encoder import Edm4hepEncoder
from billfish.io.edm4hep.inputs import Inputs
from billfish.io.edm4hep.layout import EVENTS
from billfish.io.edm4hep.own_collections import OwnCollections
from billfish.io.edm4hep.parameters import encoded_frames, parameter_branches
from billfish.io.edm4hep.reader import Edm4hepReader
from billfish.io.edm4hep.source import Source
from billfish.io.edm4hep.trees.branch import Branch
from billfish.io.edm4hep.trees.tree import TreeWriter, add_streamers
from billfish.io.keep import KeepRules
from billfish.io.merging import Merge
from billfish.io.output_path import OutputPath
from billfish.io.root.writer import TablesWriter
from billfish.store.jagged import Jagged

if TYPE_CHECKING:
    from billfish.variables.tables import TableSpec

_PODIO_VERSION = 1, 2, 0
#: A flat table's name gets this after it, if podio has a tree so called.
_TABLE_SUFFIX = "_table"
_PODIO_TREES = (EVENTS, "runs", metadata.FRAME, metadata.DESCRIPTION)

_log = logging.getLogger(__name__)


class Edm4hepWriter(TablesWriter):
    """The job's tables and histograms go into the same file."""

    def __init__(
        self,
        path: OutputPath,
        tables: Mapping[str, "TableSpec"],
        aliases: Mapping[str, str],
        keep: Sequence[str],
    ) -> None:
        encoder = Edm4hepEncoder(tables, aliases, KeepRules(keep))
        super().__init__(path, tables, aliases)
        self.encoder = encoder
        self._events = TreeWriter(self._root, EVENTS, "events data tree")
        self._carrier: Carrier | None = None
        self._own = OwnCollections(self._events, Dialect(), {})
        self._parameters = parameter_branches()
        self._inputs, self._merge = Inputs(), Merge(str(path))
        self._left_out: set[str] = set()

    def expect(self, reader: Reader) -> None:
        survey = reader.survey if isinstance(reader, Edm4hepReader) else None
        source = Source(survey) if survey and survey.table.holds_objects else None
        self._inputs.admit(reader.file.name, source)
        self._merge.admit(reader)

    def add_rows(self, table: str, columns: Mapping[str, ArrayLike]) -> None:
        is_podio_name = table in _PODIO_TREES or table.endswith("_metadata")
        super().add_rows(table + _TABLE_SUFFIX * is_podio_name, columns)

    def append(self, part: Part) -> None:
        super().append(part)
        with self.path.explained():
            self._admit(part)
            if self._carrier:
                self._carrier.add(part, self._own.names)
            else:
                _fill(self._events, self._parameters, part["parameters"])
            self._own.append(part)
        if new := sorted(set(part["left_out"]) - self._left_out):
            _log.warning("%s: EDM4hep has no type for %s; left out.", self.path, ", ".join(new))
            self._left_out.update(new)

    def _admit(self, part: Part) -> None:
        if part["input"] not in self._inputs:
            self._inputs.admit(part["input"], part["source"] and Source.opened(*part["source"][1:]))
        if part["source"] and not self._carrier:
            self._carrier = carrier = Carrier(self._inputs, self._root, self._events)
            self._own = OwnCollections(self._events, carrier.dialect, carrier.listed)
        # Numbers have been given out by now, and that of a further collection may be among them.
        if self._carrier and self._carrier.sources != self._inputs.sources:
            raise BillfishError(f"{self.path}: {part['input']} has unexpected collections.")

    def _finish(self) -> dict[str, Any]:
        carrier, own = self._carrier, self._own
        own.finish()
        if carrier:
            carrier.copy(own.names)
            if late := sorted(own.listed.keys() & carrier.names.values()):
                raise BillfishError(
                    f"{self.path}: the inputs have a collection {late[0]}, which the job first "
                    "wrote after the first of them. Give it another name."
                )
        else:
            self._events.branches += self._parameters
        self._events.close(own.n_events)
        frames = self._write_frames()
        self._write_description(frames)
        stored = (
            [each for source in carrier.sources for each in source.streamers] if carrier else []
        )
        add_streamers(self._root, stored, own.dialect.structs)
        return super()._finish() | {"format": "edm4hep"}

    def _write_frames(self) -> list[str]:
        """The frames beside the events, with collections' parameters. Returns the new ones."""
        carrier, frames = self._carrier, {metadata.FRAME: [self._own.parameters]}
        present: Sequence[str] = ()
        if carrier:
            file, present = carrier.first.file, carrier.first.file.table_names
            frames = {
                name: metadata.frame_parameters(file.table(name), range(file.table(name).n_rows))
                for name in present
                if not carrier.first.is_tree and name not in (EVENTS, metadata.DESCRIPTION)
            }
            if self._own.has_frame_parameters:
                frames[metadata.FRAME] = [
                    self._inherited_parameters(carrier) | self._own.parameters
                ]
            copied = carrier.copy_others(
                self._own.n_events, [*frames, carrier.description_tree or ""]
            )
            present = [*copied, *(present if carrier.description_tree else ())]
        for name, rows in frames.items():
            tree = TreeWriter(self._root, name, f"{name} data tree")
            tree.branches = parameter_branches()
            _fill(tree, tree.branches, encoded_frames(rows))
            tree.close(len(rows))
        return [name for name in frames if name not in present]

    def _inherited_parameters(self, carrier: Carrier) -> dict[str, list[Any]]:
        return {
            f"{carrier.names.get(owner, owner)}__{key}" if owner else key: values
            for source in reversed(carrier.sources)
            for owner, parameters in source.survey.parameters.items()
            for key, values in parameters.items()
        }

    def _write_description(self, new_categories: list[str]) -> None:
        carrier, dialect = self._carrier, self._own.dialect
        listed = [*(carrier.final_list() if carrier else ()), *self._own.listed.values()]
        name = carrier and carrier.description_tree
        tree = TreeWriter(self._root, name or metadata.DESCRIPTION, "metadata tree for podio")
        if carrier and name:
            carrier.describe(tree, listed, new_categories)
        else:
            for category in (EVENTS, *new_categories):
                for branch in description.new_branches(category, dialect):
                    description.fill(tree, branch, listed if category == EVENTS else [])
            version = carrier.first.podio_version() if carrier else _PODIO_VERSION
            description.add_version(tree, dialect, version)
        tree.close(1)


def _fill(tree: TreeWriter, branches: list[Branch], encoded: list[list[np.ndarray]]) -> None:
    for branch, (offsets, data) in zip(branches, encoded, strict=True):
        tree.fill(branch, Jagged(offsets, data))
