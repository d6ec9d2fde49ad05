"""Putting imported payloads into a globaltag or a file, and saying how to apply them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from billfish.conditions.catalogue import Catalogue
from billfish.conditions.files import write_file
from billfish.conditions.interval import ALWAYS, Interval
from billfish.conditions.tag import checked_name
from billfish.mva.importers.parsing import require
from billfish.mva.importers.payloads import Imported
from billfish.mva.particle_net import GRAPH, ParticleNet

_SHOWN_NAMES = 12


def adjust(found: list[Imported], name: str | None, interval: Interval) -> None:
    """Apply the user's name and interval."""
    if name is not None:
        require(len(found) == 1, f"--payload names one payload, but there are {len(found)}")
        found[0].name = checked_name(name, "payload")
    for each in found if interval != ALWAYS else ():
        require(not each.has_intervals, "A database.txt gives its own intervals, so give no runs")
        each.contents = {interval: each.contents[ALWAYS]}


def check_output(found: list[Imported], path: Path, overwrite: bool) -> None:
    count = sum(len(each.contents) for each in found)
    require(count == 1, f"-o takes one payload, but there are {count}. Give --globaltag")
    require(overwrite or not path.exists(), f"{path}: exists already. Replace it with --overwrite")


def into_file(found: Imported, path: Path) -> list[str]:
    write_file(path, *found.contents.values())
    return [f"Wrote {path}, {found.note}.", *_contents(found)]


def into_tag(
    found: list[Imported], catalogue: Catalogue, tag: str, paths: Sequence[Path], overwrite: bool
) -> Iterator[str]:
    """One transaction, so that a fault leaves the database as it was."""
    is_new = tag not in catalogue.holders
    database = catalogue.database if is_new else catalogue.database_holding(tag)
    origin = f"Imported from {paths[0].absolute().name}{' and others' if paths[1:] else ''}."
    payloads = {each.name: each.contents for each in found}
    database.add_all(tag, payloads, overwrite=overwrite, new_tag=origin if is_new else None)
    shipped = catalogue.shipped_payloads()
    for each in found:
        first, *others = each.contents
        runs = f"{len(each.contents)} intervals" if others else first.in_words()
        yield f"{tag} serves {each.name} for {runs}: {each.note}."
        if each.name not in shipped and len(found) == 1:
            yield from _contents(each)
    yield f"Use it with --globaltag {tag}."


def _contents(found: Imported) -> Iterator[str]:
    """Its features, and a line of steering that applies it."""
    if (weightfile := found.weightfile) is None:
        return
    if GRAPH in weightfile.graphs:
        outputs = _shortened([*ParticleNet(weightfile).outputs])
        keys = f"weights: {found.name}, outputs: [{outputs}]"
        yield f"  Apply it with: {{type: ParticleNetTag, {keys}}}"
        return
    features, outputs = (
        _shortened([name for model in weightfile.values() for name in getattr(model, part)])
        for part in ("features", "outputs")
    )
    yield f"  Features: {features}"
    keys = f"weights: {found.name}, collection: NAME, outputs: [{outputs}]"
    yield f"  Apply it with: {{type: MVA, {keys}}}"


def _shortened(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:_SHOWN_NAMES]) + ", ..." * (len(names) > _SHOWN_NAMES)
