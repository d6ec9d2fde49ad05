"""A full check of globaltags, which goes on past a fault to report them all."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from billfish.conditions.catalogue import Catalogue
from billfish.conditions.database import Database
from billfish.conditions.run import Payload
from billfish.conditions.tag import Entry
from billfish.errors import BillfishError


def find_faults(
    catalogue: Catalogue, names: Sequence[str], check_payload: Callable[[Payload], None]
) -> list[str]:
    """Read every payload of these tags from each source that has them, and check what it holds."""
    faults: dict[str, None] = {}

    @contextmanager
    def noted() -> Iterator[None]:
        try:
            yield
        except BillfishError as error:
            faults[str(error)] = None

    for source in catalogue.sources:
        held = [name for name in names if source in catalogue.holders.get(name, ())]
        if held and isinstance(source, Database):
            with noted():
                source.check_file()
        distinct: dict[tuple[str, str], tuple[str, Entry]] = {}
        for name in held:
            with noted():
                distinct |= {(e.payload, e.checksum): (name, e) for e in source.tag(name).entries}
        for name, entry in distinct.values():
            with noted():
                data = source.read(entry)
                check_payload(Payload(entry.payload, entry.revision, entry.checksum, name, data))
    for name in names:
        with noted():
            catalogue.find(name)
    return list(faults)
