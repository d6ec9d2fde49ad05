"""C++ structs, as a ROOT file describes them in its streamers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from billfish.io.edm4hep.trees.buffer import Buffer

#: ROOT's code for each type of number, and how it is stored.
NUMBERS = {
    "char": (1, ">i1"), "short": (2, ">i2"), "int": (3, ">i4"), "long": (4, ">i8"),
    "float": (5, ">f4"), "double": (8, ">f8"), "unsigned char": (11, ">u1"),
    "unsigned short": (12, ">u2"), "unsigned int": (13, ">u4"), "unsigned long": (14, ">u8"),
    "long long": (16, ">i8"), "unsigned long long": (17, ">u8"), "bool": (18, "?"),
}  # fmt: skip
#: What a code gains for an array, and the code of a branch that holds a string or a vector.
ARRAY_CODE, CONTAINER_CODE = 20, 300
_NAME_OF_CODE = {code: name for name, (code, _) in NUMBERS.items()}
_OBJECT_CODE, _STREAMED_CODE, _STRING_CODE = 62, 500, 365


@dataclass(frozen=True)
class Member:
    name: str
    #: A number's type, `string`, a vector of either, or the name of a struct.
    type: str
    #: For a std::array.
    length: int = 0


@dataclass(frozen=True)
class Struct:
    name: str
    version: int
    members: tuple[Member, ...]
    checksum: int


Structs = Mapping[str, Struct]


def checksum(*parts: str) -> int:
    """What ROOT knows a class by."""
    total = 0
    for byte in "".join(parts).encode():
        total = (3 * total + byte) & 0xFFFFFFFF
    return total


def new_struct(name: str, version: int, members: tuple[Member, ...]) -> Struct:
    parts = (m.name + (f"array<{m.type},{m.length}>" if m.length else m.type) for m in members)
    return Struct(name, version, members, checksum(name, *parts))


def declared(name: str, version: int, declaration: str) -> Struct:
    """From text such as `float x y; int counts[3]`."""
    members = []
    for statement in declaration.split("; "):
        found = re.fullmatch(r"(vector<.*>|(?:unsigned )?\S+) (.*)", statement)
        assert found
        for each, length in re.findall(r"(\w+)(?:\[(\d+)\])?", found[2]):
            members.append(Member(each, found[1], int(length or 0)))
    return new_struct(name, version, tuple(members))


def from_streamer(streamer: Any) -> Struct:
    members = tuple(
        Member(
            each.name,
            _NAME_OF_CODE.get(each.member("fType"), each.member("fTypeName")),
            each.member("fArrayLength"),
        )
        for each in streamer.elements
    )
    return Struct(streamer.name, streamer.class_version, members, streamer.member("fCheckSum"))


def element_of(vector: str) -> str:
    return vector.removeprefix("vector<").removesuffix(">").strip()


def vector_of(element: str) -> str:
    return f"vector<{element}{' ' * element.endswith('>')}>"


def in_memory(member: Member, structs: Structs) -> np.dtype:
    """A numpy type of the member's size and alignment, for the offsets that ROOT records."""
    if member.type in NUMBERS:
        return np.dtype((NUMBERS[member.type][1], (max(member.length, 1),)))
    if member.type in structs:
        fields = [(m.name, in_memory(m, structs)) for m in structs[member.type].members]
        return np.dtype(fields, align=True)
    return np.dtype((np.int64, (4 if member.type == "string" else 3,)))


def streamer_bytes(struct: Struct, structs: Structs) -> bytes:
    """An entry of the file's list of streamers."""
    out = Buffer()

    def write() -> None:
        with out.frame(9):
            out.named(struct.name, "", 1 << 16)
            out.pack("Ii", struct.checksum, struct.version)
            elements = [partial(_write_element, out, each, structs) for each in struct.members]
            out.pointer("elements", "TObjArray", partial(out.array, elements))

    out.pointer(struct, "TStreamerInfo", write)
    return bytes(out.data) + b"\0"


def _write_element(out: Buffer, member: Member, structs: Structs) -> None:
    def element(code: int) -> None:
        with out.frame(4):
            out.named(member.name, "")
            size, length = in_memory(member, structs).itemsize, member.length
            out.pack("9i", code, size, length, length > 0, length, 0, 0, 0, 0)
            out.texts(member.type)

    def container(kind: int, item_code: int) -> None:
        with out.frame(3):
            element(_STREAMED_CODE)
            out.pack("ii", kind, item_code)

    def wrapped(write: partial[None]) -> None:
        with out.frame(2):
            write()

    if member.type in NUMBERS:
        code = NUMBERS[member.type][0] + ARRAY_CODE * bool(member.length)
        kind, write = "BasicType", partial(wrapped, partial(element, code))
    elif member.type in structs:
        kind, write = "ObjectAny", partial(wrapped, partial(element, _OBJECT_CODE))
    elif member.type == "string":
        kind, write = "STLstring", partial(wrapped, partial(container, _STRING_CODE, _STRING_CODE))
    else:
        code = NUMBERS.get(element_of(member.type), (_OBJECT_CODE - 1,))[0]
        kind, write = "STL", partial(container, 1, code)
    out.pointer(member, f"TStreamer{kind}", write)
