"""The container of a weightfile: a ZIP archive whose bytes depend on its members alone."""

import io
import zipfile
import zlib
from collections.abc import Mapping

from billfish.conditions.files import MAX_PAYLOAD_BYTES, check_size
from billfish.errors import BillfishError

MAX_MEMBERS = 4096


def first_member(data: bytes) -> bytes | None:
    """The name in a ZIP archive's first header, which even a truncated file has."""
    if not data.startswith(b"PK\x03\x04"):
        return None
    return data[30 : 30 + int.from_bytes(data[26:28], "little")]


def pack(members: Mapping[str, bytes]) -> bytes:
    # Uncompressed, since deflated bytes differ between builds of zlib; weights barely shrink.
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            member = zipfile.ZipInfo(name)  # Dated 1980.
            member.create_system, member.external_attr = 3, 0o644 << 16
            archive.writestr(member, data)
    return buffer.getvalue()


def unpack(data: bytes, where: str) -> dict[str, bytes]:
    """Every member, in memory: nothing is ever written under a member's name."""
    if first_member(data) is None:
        if data[:1] == b"\x80":
            raise BillfishError(
                f"{where} looks like a pickle, which could run code and is never loaded. "
                "Export the model to ONNX and save it as a weightfile."
            )
        raise BillfishError(
            f"{where} is not a weightfile, which is a ZIP archive. "
            "Convert another program's model with: billfish conditions import-weights"
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            _check_members(members, where)
            # Reading no more than the stated size bounds the memory, whatever a member holds.
            return {m.filename: archive.open(m).read(m.file_size + 1) for m in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise BillfishError(f"{where} is a damaged weightfile: {error}.") from None


def _check_members(members: list[zipfile.ZipInfo], where: str) -> None:
    check_size(sum(m.file_size for m in members), f"{where}, unpacked", MAX_PAYLOAD_BYTES)
    if len(members) > MAX_MEMBERS:
        raise BillfishError(f"{where} has more than the limit of {MAX_MEMBERS} members.")
    if len({member.filename for member in members}) != len(members):
        raise BillfishError(f"{where} has two members of one name.")
    if {m.compress_type for m in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise BillfishError(f"{where} is compressed by another method than deflate.")
