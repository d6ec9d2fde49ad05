"""A branch of split objects: its description, made from a struct or taken from another file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from billfish.io.edm4hep.trees import structs as cpp
from billfish.io.edm4hep.trees.buffer import Buffer
from billfish.io.edm4hep.trees.structs import NUMBERS, Member, Struct, Structs

#: ROOT's kinds of branch: one that counts a vector's objects, and one member of all those objects.
COUNTER, MEMBER = 4, 41
#: A TIOFeatures with none set.
NO_FEATURES = bytes.fromhex("4000000700001aa12f1000")
_VECTOR_VERSION = 6
_ZSTD_LEVEL_1 = 501
#: ROOT's bits for entries without pointers (kDoNotUseBufferMap), and for a split object.
_PLAIN_BIT, _SPLIT_BIT = 1 << 22, 1 << 17


@dataclass(frozen=True)
class Basket:
    position: int
    stored_bytes: int
    unpacked_bytes: int
    entries: int


@dataclass(eq=False)
class Branch:
    """A TBranchElement with its leaf. The fields are ROOT's."""

    name: str
    title: str
    class_name: str
    checksum: int
    class_version: int
    parent_name: str = ""
    clones_name: str = ""
    id: int = -1
    type: int = 0
    streamer_type: int = -1
    offset: int = 0
    split_level: int = 0
    #: 0 if all entries have one size, and baskets then hold no offsets.
    entry_offset_len: int = 1000
    #: Values for each object, bytes of each, and whether they are unsigned.
    leaf: tuple[int, int, bool] | None = (1, 0, False)
    bits: int = _PLAIN_BIT
    children: list["Branch"] = field(default_factory=list)
    #: For a counter, the largest count.
    maximum: int = 0
    baskets: list[Basket] = field(default_factory=list)

    def walk(self) -> Iterator["Branch"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def holds_data(self) -> bool:
        return self.type == COUNTER or not self.children

    def copy(self, old: str = "", new: str = "") -> "Branch":
        """Without baskets, and with `new` for the top-level name `old`."""
        in_title = re.compile(rf"^{re.escape(old)}(?=_?$)|(?<=\[){re.escape(old)}(?=_\])")
        return replace(
            self,
            name=new + self.name.removeprefix(old) if self.name.startswith(old) else self.name,
            title=in_title.sub(lambda _: new, self.title),
            children=[child.copy(old, new) for child in self.children],
            baskets=[],
        )

    def write(self, out: Buffer, entries: int, counter: "Branch | None") -> None:
        """A pointer to it. `counter` is the branch that counts its objects."""
        out.pointer(self, "TBranchElement", partial(self._write_element, out, entries, counter))

    def write_leaf(self, out: Buffer, counter: "Branch | None") -> None:
        def write() -> None:
            assert self.leaf
            name = self.title if self.type == COUNTER else re.sub(r"(\[\d+\])+$", "", self.name)
            with out.frame(1):
                with out.frame(2):
                    out.named(name, self.title)
                    out.pack("iii??", self.leaf[0], self.leaf[1], 0, False, self.leaf[2])
                    counter.write_leaf(out, None) if counter else out.pack("I", 0)
                out.pack("ii", self.id, self.streamer_type)

        out.pointer((self, "leaf"), "TLeafElement", write)

    def _write_element(self, out: Buffer, entries: int, counter: "Branch | None") -> None:
        with out.frame(10):
            with out.frame(13):
                self._write_base(out, entries, counter)
            out.texts(self.class_name, self.parent_name, self.clones_name)
            out.pack("Ih", self.checksum, self.class_version)
            out.pack("4i", self.id, self.type, self.streamer_type, self.maximum)
            counter.write(out, entries, None) if counter else out.pack("I", 0)
            out.pack("I", 0)

    def _write_base(self, out: Buffer, entries: int, counter: "Branch | None") -> None:
        baskets, room = self.baskets, max(len(self.baskets) + 1, 10)
        out.named(self.name, self.title, self.bits)
        with out.frame(2):
            out.pack("hh", 0, 1001)
        filled = sum(basket.entries for basket in baskets)
        out.pack("4iq", _ZSTD_LEVEL_1, 32000, self.entry_offset_len, len(baskets), filled)
        out.data += NO_FEATURES
        out.pack("3i2q", self.offset, room, self.split_level, entries, 0)
        out.pack("2q", sum(b.unpacked_bytes for b in baskets), sum(b.stored_bytes for b in baskets))
        below = self if self.type == COUNTER else counter
        out.array([partial(child.write, out, entries, below) for child in self.children])
        out.array([partial(self.write_leaf, out, counter)] if self.leaf else [])
        out.array([])
        starts = np.cumsum([0, *(basket.entries for basket in baskets)]).tolist()
        for code, values in (
            ("i", [basket.stored_bytes for basket in baskets]),
            ("q", starts),
            ("q", [basket.position for basket in baskets]),
        ):
            out.pack(f"B{room}{code}", 1, *values, *[0] * (room - len(values)))
        out.texts("")


def taken_from(stored: Any) -> Branch:
    """The description of uproot's TBranchElement."""
    of, leaves = stored.member, stored.member("fLeaves")
    leaf = [leaves[0].member(n) for n in ("fLen", "fLenType", "fIsUnsigned")] if leaves else None
    return Branch(
        name=str(of("fName")),
        title=str(of("fTitle")),
        class_name=str(of("fClassName")),
        checksum=of("fCheckSum"),
        class_version=of("fClassVersion"),
        parent_name=str(of("fParentName")),
        clones_name=str(of("fClonesName")),
        id=of("fID"),
        type=of("fType"),
        streamer_type=of("fStreamerType"),
        offset=of("fOffset"),
        split_level=of("fSplitLevel"),
        entry_offset_len=of("fEntryOffsetLen"),
        leaf=(leaf[0], leaf[1], leaf[2]) if leaf else None,
        children=[taken_from(child) for child in stored.branches],
        bits=of("@fBits") & (_PLAIN_BIT | _SPLIT_BIT),
        maximum=of("fMaximum"),
    )


def vector_branch(name: str, element: str, structs: Structs) -> Branch:
    """The branch of a std::vector, which is split if it holds structs."""
    vector = cpp.vector_of(element)
    branch = Branch(name, name, vector, cpp.checksum(vector), _VECTOR_VERSION, split_level=99)
    if element in structs:
        branch.title, branch.type, branch.clones_name = f"{name}_", COUNTER, element
        branch.bits |= _SPLIT_BIT
        for path, child in _members(structs[element], structs, "", 0):
            child.title = f"{child.title}[{name}_]"
            child.name, child.type, child.parent_name = f"{name}.{path}", MEMBER, element
            branch.children.append(child)
    return branch


def object_branch(name: str, struct: Struct) -> Branch:
    """The branch of one struct without others inside."""
    branch = Branch(name, name, struct.name, struct.checksum, struct.version, id=-2, split_level=99)
    branch.bits |= _SPLIT_BIT
    for _, child in _members(struct, {}, "", 0):
        child.parent_name = struct.name
        child.entry_offset_len *= child.streamer_type == cpp.CONTAINER_CODE
        branch.children.append(child)
    return branch


def _members(
    struct: Struct, structs: Structs, prefix: str, offset: int
) -> Iterator[tuple[str, Branch]]:
    layout = cpp.in_memory(Member("", struct.name), {**structs, struct.name: struct}).fields
    assert layout
    for number, member in enumerate(struct.members):
        if member.type in structs:
            start = offset + layout[member.name][1]
            yield from _members(structs[member.type], structs, f"{prefix}{member.name}.", start)
            continue
        branch = Branch(member.name, member.name, struct.name, struct.checksum, struct.version)
        branch.id, branch.offset, branch.streamer_type = number, offset, cpp.CONTAINER_CODE
        if member.type in NUMBERS:
            code, dtype = NUMBERS[member.type][0], np.dtype(NUMBERS[member.type][1])
            branch.streamer_type = code + cpp.ARRAY_CODE * bool(member.length)
            branch.leaf = max(member.length, 1), dtype.itemsize, dtype.kind == "u"
        yield prefix + member.name + (f"[{member.length}]" if member.length else ""), branch
