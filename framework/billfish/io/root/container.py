"""What every ROOT file of ours holds, and how to open one."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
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


def to_json(data: Any) -> str:
    return json.dumps(data, default=_plain, separators=(",", ":"))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise BillfishError(f"a file can hold numbers, text and lists of them, but not {value!r}")


@contextmanager
def opened(path: InputPath, *, foreign: bool = False) -> Iterator[tuple[Any, dict[str, Any]]]:
    """uproot's view of one of our files, and its header. Any failure to parse it is explained.

    With `foreign`, another program's file is taken too, and its header is empty.
    """
    with (
        path.open() as file,
        damage_explained(path),
        uproot.ReadOnlyFile(file, object_cache=None, array_cache=None) as root,
    ):
        if path.size < root.fEND:
            raise BillfishError(
                f"{path}: damaged ROOT file: it is truncated at byte {path.size} "
                f"of {root.fEND}. Copy or produce it again."
            )
        directory = root.root_directory
        unmarked = foreign and HEADER not in directory
        yield directory, {} if unmarked else _header(path, directory)


@contextmanager
def damage_explained(path: InputPath) -> Iterator[None]:
    try:
        yield
    except BillfishError:
        raise
    except Exception as error:
        # uproot has no one exception for bytes that make no sense.
        cause = " ".join(str(error).partition("\n")[0].split())[:100]
        raise BillfishError(
            f"{path}: damaged or truncated ROOT file ({type(error).__name__}: {cause})."
        ) from None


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
