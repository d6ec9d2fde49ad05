"""WorkingPoints."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish.errors import suggestion

if TYPE_CHECKING:
    from billfish.conditions.run import Run

#: In the order of a payload's cuts.
_POINTS = ("Loose", "Medium", "Tight")


class WorkingPoints(bf.Processor):
    """Mark the jets that pass each tag's loose, medium and tight cut, as in BTagMedium.

    The mark is 1 or 0, and a jet that lacks the tag fails. `billfish report` derives the cuts.
    """

    jets: bf.Reads = bf.reads("Jets", bf.Particle, "The tagged jets.")
    points: str = bf.payload(..., "The payload of cuts, made for the tagger in use.")
    tags: list[str] = bf.parameter(["BTag", "CTag"], "The ExtraInfo keys to cut on.", min_length=1)

    def ports(self) -> list[tuple[str, str, Port]]:
        sets = {
            f"{tag}{point}": f"1 if {tag} passes its {point.lower()} cut, or else 0."
            for tag in self.tags
            for point in _POINTS
        }
        return [
            (parameter, name, replace(port, sets=sets) if parameter == "jets" else port)
            for parameter, name, port in super().ports()
        ]

    def expressions(self) -> list[tuple[str, str, str | None]]:
        return [("tags", f"extraInfo({tag})", self.jets) for tag in self.tags]

    def begin_run(self, run: "Run") -> None:
        from billfish.report.working_points import load_working_points

        payload = run.payload(self.points)
        self._cuts, made_with = load_working_points(payload)
        for tag in self.tags:
            if tag not in self._cuts:
                raise bf.BillfishError(
                    f"The {payload} has no cuts for {tag}. {suggestion(tag, self._cuts)}"
                )
        for name, checksums in made_with.items():
            served = name != self.points and run.has_payload(name)
            if served and (weights := run.payload(name)).checksum not in checksums:
                raise bf.BillfishError(
                    f"The {payload} was derived with other weights than the {weights}, so its "
                    "mistag rates do not hold. Derive it again with `billfish report --globaltag`."
                )

    def process_batch(self, batch: bf.Batch) -> None:
        jets = batch[self.jets]
        for tag in self.tags:
            scores = jets.extra_info.masked(tag)[0]
            for point, cut in zip(_POINTS, self._cuts[tag], strict=True):
                jets.extra_info[f"{tag}{point}"] = np.asarray(scores >= cut)
