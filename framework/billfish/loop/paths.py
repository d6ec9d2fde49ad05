"""The input files of a job, from names, glob patterns and file lists."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from billfish.errors import BillfishError
from billfish.steering.job import Job
from billfish.steering.nodes import Location, Place
from billfish.steering.yaml_text import read_text

MAX_LIST_BYTES = 64 << 20
_LIST_SUFFIXES = (".txt", ".list")


def input_paths(job: Job) -> tuple[list[Location], list[Path]]:
    """The inputs in the order given, with a pattern's matches sorted; and the file lists read."""
    paths: list[Location] = []
    lists, skips = [], job.settings.skip_bad_inputs
    for index, written in enumerate(job.settings.input):
        for path in _matches(written, job.root.place_of("input", index), skips):
            if isinstance(path, Path) and path.suffix.lower() in _LIST_SUFFIXES:
                lists.append(path)
                paths += _listed(path, skips)
            else:
                paths.append(path)
    return paths, lists


def _matches(written: str, place: Place, may_be_missing: bool) -> Sequence[Location]:
    path = place.location(written)
    if isinstance(path, str):
        from billfish.io.remote import matching_urls

        # In a URL, ? begins a query.
        if urls := matching_urls(path) if "*" in path else [path]:
            return urls
        raise place.error(f"{path}: no file matches this pattern.")
    if os.path.isdir(path):
        raise place.error(f"{path} is a directory. Name its files, as in '{path / '*.slcio'}'.")
    if os.path.exists(path):
        return [path]
    if glob.escape(written) == written:
        if may_be_missing:
            return [path]
        raise place.error(f"{path}: no such file.")
    names = glob.glob(os.path.expanduser(written), root_dir=place.folder, recursive=True)
    if found := [path for name in sorted(names) if (path := place.folder / name).is_file()]:
        return found
    raise place.error(f"{path}: no such file, and no file matches it as a pattern.")


def _listed(path: Path, may_be_missing: bool) -> list[Location]:
    """A file list has a file or pattern on each line, and comment lines that begin with #."""
    paths: list[Location] = []
    for number, line in enumerate(read_text(path, MAX_LIST_BYTES).splitlines(), 1):
        if (written := line.strip()) and not written.startswith("#"):
            paths += _matches(written, Place(str(path), number, path.parent), may_be_missing)
    if not paths:
        raise BillfishError(f"{path}: this list of inputs names no file.")
    return paths
