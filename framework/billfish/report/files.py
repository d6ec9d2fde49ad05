"""Where a report goes. Nothing appears until all of it is written, and the page comes last."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from billfish.errors import BillfishError
from billfish.io.output_path import OutputPath
from billfish.report.content import Picture, Row, Section, csv_bytes
from billfish.report.page import page_bytes

DEFAULT_NAME = "report.html"


@contextmanager
def page_path(output: str | Path, overwrite: bool) -> Iterator[Path]:
    """The checked name of the page. A folder is made if need be, and goes again if left empty."""
    path, made = Path(output), False
    if os.path.isdir(path) or not path.suffix or os.fspath(output).endswith(("/", os.sep)):
        try:
            made = not path.is_dir()
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BillfishError(f"{output}: cannot make this folder: {error.strerror}.") from None
        path /= DEFAULT_NAME
    try:
        OutputPath(path, overwrite, (), ".html").discard()
        yield path
    finally:
        if made:
            with suppress(OSError):
                path.parent.rmdir()


def write_files(page: Path, title: str, sections: Sequence[Section], overwrite: bool) -> list[Path]:
    contents, numbers = dict[str, bytes](), dict[str, list[Row]]()
    for section in sections:
        contents |= {f"{b.name}.png": b.png for b in section.blocks if isinstance(b, Picture)}
        for name, rows in section.numbers.items():
            numbers.setdefault(name, []).extend(rows)
    contents |= {f"{name}.csv": csv_bytes(rows) for name, rows in numbers.items()}
    files = {page.with_name(f"{page.stem}-{name}"): data for name, data in contents.items()}
    files[page] = page_bytes(title, sections, page.stem)
    with ExitStack() as cleanup:
        outputs = []
        for path, data in files.items():
            outputs.append(output := OutputPath(path, overwrite, (), path.suffix.lower()))
            cleanup.callback(output.discard)
            with output.explained():
                output.file.write(data)
                output.file.flush()
        for output in outputs:
            with output.explained():
                output.publish()
    return list(files)
