"""Other programs' models, converted to weightfiles. docs/importing-weights.md lists the formats."""

import functools
from collections.abc import Sequence
from pathlib import Path

from billfish.conditions.files import read_file
from billfish.conditions.run import Payload
from billfish.mva.archive import first_member
from billfish.mva.weightfile import Weightfile, check_contract


def load_any(
    source: Payload | bytes | str | Path, contracts: Sequence[int] | None = (1,)
) -> Weightfile:
    """As `Weightfile.load`, but also for another program's file that names its own features."""
    if isinstance(source, Payload):
        data, where = source.data, f"The {source}"
    elif isinstance(source, bytes):
        data, where = source, "The data"
    else:
        data, where = read_file(Path(source)), str(source)
    if first_member(data) is not None:
        return Weightfile.load(source, contracts)
    return _converted(data, where, None if contracts is None else tuple(contracts))


@functools.lru_cache(maxsize=16)
def _converted(data: bytes, where: str, contracts: tuple[int, ...] | None) -> Weightfile:
    from billfish.mva.importers.formats import convert

    weightfile = convert(data, where)
    if contracts is not None:
        check_contract(weightfile.contract, contracts, where)
    return weightfile
