"""Reading payload files within the size limit, and writing files whole or not at all."""

import hashlib
import os
import uuid
from pathlib import Path
from typing import BinaryIO

from billfish.errors import BillfishError

MAX_PAYLOAD_BYTES = 512 * 2**20


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_limited(stream: BinaryIO, where: str, limit: int) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(2**20):
        chunks.append(chunk)
        size += len(chunk)
        check_size(size, where, limit)
    return b"".join(chunks)


def check_size(size: int, where: str, limit: int = MAX_PAYLOAD_BYTES) -> None:
    if size > limit:
        raise BillfishError(f"{where}: larger than the limit of {limit // 2**20} MiB.")


def read_file(path: Path, limit: int = MAX_PAYLOAD_BYTES) -> bytes:
    try:
        check_size(path.stat().st_size, str(path), limit)
        with path.open("rb") as stream:
            return read_limited(stream, str(path), limit)
    except OSError as error:
        raise BillfishError(f"{path}: cannot be read: {error.strerror}.") from None


def write_file(path: Path, data: bytes) -> None:
    """Readers see the old file or the new one, even if the writer is killed."""
    scratch = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with scratch.open("xb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise BillfishError(f"{path}: cannot be written: {error.strerror}.") from None
