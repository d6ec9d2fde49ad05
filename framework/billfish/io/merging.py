"""LCIO and EDM4hep files that hold the events of several productions."""

from collections.abc import Callable, Mapping

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.field import agree
from billfish.store.collection import Collection
from billfish.store.link import Link
from billfish.store.record import Record
from billfish.store.types import Track

#: What productions call the collection of each standard name, the likeliest first.
FAMILIAR = {
    "Particles": ("PandoraPFOs", "PandoraPFOCollection", "ReconstructedParticles", "PFOs"),
    "Tracks": ("MarlinTrkTracks", "LDCTracks", "SiTracks_Refitted", "SiTracks", "EFlowTrack"),
    "TruthLinks": ("RecoMCTruthLink", "MCRecoAssociations"),
    "MCParticles": ("MCParticle", "MCParticles", "MCParticlesSkimmed", "Particle"),
}


def aliases_in_batch(
    aliases: Mapping[str, str],
    types: Mapping[str, type[Record]],
    collection: Callable[[str], Collection],
) -> dict[str, str]:
    """The file's, except where a batch has its objects under another production's name."""
    found = dict(aliases)
    for alias, usual in aliases.items():
        others = [
            n for n in (alias, *FAMILIAR[alias]) if n != usual and types.get(n) is types[usual]
        ]
        if alias != "Tracks" and others and not len(collection(usual)):
            found[alias] = next((name for name in others if len(collection(name))), usual)
    has_choice = {"Particles", "Tracks"} <= found.keys() and list(types.values()).count(Track) > 1
    if has_choice and not len(collection(found["Tracks"])):
        particles = collection(found["Particles"])
        if "tracks" in particles.type.fields:
            found["Tracks"] = main_target(particles.link("tracks")) or found["Tracks"]
    return found


def main_target(link: Link) -> str | None:
    """The name of the collection that owns most of what a link leads to."""
    owners, owner_index, _ = link.target.ownership
    counts = np.bincount(owner_index[link.rows[link.rows >= 0]])
    return owners[int(counts.argmax())].name if len(counts) else None


class Merge:
    """Refuses inputs whose events could not be read back rightly from one such file."""

    def __init__(self, output: str) -> None:
        self._output = output
        self._first_field: tuple[str, float] | None = None
        #: The last input, its last run and its aliases.
        self._last: tuple[str, int | None, Mapping[str, str]] = "", None, {}

    def admit(self, reader: Reader) -> None:
        name, (other, run, aliases) = reader.file.name, self._last
        own = {a: reader.aliases.get(a, a) for a in FAMILIAR if a in reader.collections}
        own |= reader.aliases
        self._last = name, reader.run.item(-1), own
        unlike = [alias for alias in own if aliases.get(alias, own[alias]) != own[alias]]
        # Only a new run starts a new batch, which can then have other aliases.
        if unlike and run == reader.run[0]:
            raise self._error(
                f"within run {run}, {unlike[0]} would be {aliases[unlike[0]]} from {other} and "
                f"{own[unlike[0]]} from {name}"
            )
        try:
            field = reader.file.magnetic_field
        except BillfishError:
            return
        other, first = self._first_field = self._first_field or (name, field)
        if not agree(field, first):
            raise self._error(f"{other} has {first:g} T and {name} {field:g} T")

    def _error(self, cause: str) -> BillfishError:
        return BillfishError(
            f"{self._output}: one file of this format cannot hold these inputs, as {cause}. "
            "Give each its own job, or write billfish's own format, with format: events."
        )
