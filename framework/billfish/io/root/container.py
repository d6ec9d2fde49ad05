"""What every ROOT file of ours holds, and how to open one."""

import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import uproot

from billfish.errors import BillfishError
from billfish.io.input_path import InputPath

VERSION = 1
#: JSON that says whether the file holds "tables" or "events", and in which version of the format.
HEADER = "billfish"
PROVENANCE = "provenance"
#: In an event file, the tree that holds the events.
PAGES = "billfish_pages"
RESERVED = (HEADER, PROVENANCE, PAGES)
#: Above it, a record's key has positions of 64 bits.
_BIG_KEY_VERSION = 1000
#: For a class version that it does not know, as in a damaged file, uproot replaces its own model
#: of the newest one, for the whole process. Every later file would then seem damaged.
_UPROOT_MODELS = {
    kind: dict(kind.known_versions)
    for kind in uproot.classes.values()
    if issubclass(kind, uproot.model.DispatchByVersion)
    and kind.__module__.startswith("uproot.models")
}


def to_json(data: Any) -> str:
    return json.dumps(data, default=_plain, separators=(",", ":"))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise BillfishError(f"a file can hold numbers, text and lists of them, but not {value!r}")


@contextmanager
def opened(path: InputPath, *, foreign: bool = False) -> Iterator[tuple[Any, dict[str, Any]]]:
    """uproot's view of one of our files, and its header. Any failure to parse it is explained.

    With `foreign`, another program's file is taken too, and its header is empty. So is one that
    is cut short, for as long as nothing is wanted from the part that it has lost.
    """
    with (
        path.open() as file,
        damage_explained(path),
        uproot.ReadOnlyFile(file, object_cache=None, array_cache=None) as root,
    ):
        is_cut = path.size < root.fEND
        if is_cut and not foreign:
            raise index_lost(path)
        try:
            directory = root.root_directory
            unmarked = foreign and HEADER not in directory
            yield directory, {} if unmarked else _header(path, directory)
        except Exception as error:
            if is_cut and not isinstance(error, BillfishError):
                raise index_lost(path) from None
            raise


def cut_place(path: InputPath) -> str:
    """Where a file ends too early, and in which record if those before it lie end to end."""
    with path.open() as file, damage_explained(path), uproot.ReadOnlyFile(file) as root:
        place, position = f"it is truncated at byte {path.size} of {root.fEND}", root.fBEGIN
        with suppress(struct.error):
            while True:
                file.seek(position)
                size, version = struct.unpack(">ih12x", file.read(18))
                if not size or position + size > path.size:
                    break
                # A gap has a negative size.
                position += abs(size)
            seeks = struct.Struct(">qq" if version > _BIG_KEY_VERSION else ">ii")
            if seeks.unpack(file.read(seeks.size))[0] == position:
                _, name = (file.read(*struct.unpack("B", file.read(1))) for _ in range(2))
                place += f", in the record {name.decode('latin1')!a} at byte {position}"
        return place


def index_lost(path: InputPath) -> BillfishError:
    return BillfishError(
        f"{path}: damaged ROOT file: {cut_place(path)}. The index of its events was further on, so "
        "there is no last good event, and nothing to salvage. Copy or produce it again."
    )


@contextmanager
def damage_explained(path: InputPath) -> Iterator[None]:
    try:
        yield
    except BillfishError:
        raise
    except Exception as error:
        # uproot has no one exception for bytes that make no sense.
        raise BillfishError(f"{path}: damaged or truncated ROOT file ({brief(error)}).") from None
    finally:
        for kind, versions in _UPROOT_MODELS.items():
            kind.known_versions.update(versions)


def brief(error: Exception) -> str:
    """What a library has raised, in one short line."""
    cause = " ".join(str(error).partition("\n")[0].split())[:100]
    return f"{type(error).__name__}: {cause}"


def provenance_in(directory: Any) -> dict[str, Any]:
    return dict(json.loads(directory[PROVENANCE]))


def contents(directory: Any) -> dict[str, str]:
    """The ROOT class of each object that is not part of the container itself."""
    found = directory.classnames(recursive=False, cycle=False)
    return {name: kind for name, kind in found.items() if name not in RESERVED}


def _header(path: InputPath, directory: Any) -> dict[str, Any]:
    if directory.classnames(recursive=False, cycle=False).get(HEADER) != "TObjString":
        names = ", ".join(list(contents(directory))[:12]) or "nothing"
        raise BillfishError(
            f"{path}: wrong format: billfish did not write this ROOT file, which holds {names}. "
            "An input is an LCIO file or a billfish event file."
        )
    header = json.loads(directory[HEADER])
    if header["version"] > VERSION:
        raise BillfishError(
            f"{path}: this file has version {header['version']} of the format, and this billfish "
            f"reads up to version {VERSION}. Upgrade billfish."
        )
    return header
