"""ContinuumSuppression."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish.variables.frames import FOUR_MOMENTUM
from billfish_processors.analysis.candidates.family import final_state
from billfish_processors.analysis.cms import NEEDS_BEAMS, in_cms, sqrt_s
from billfish_processors.analysis.columns import species_values
from billfish_processors.analysis.rest_of_event import rest_of
from billfish_processors.analysis.shapes.event_shape import CROWDED

if TYPE_CHECKING:
    from billfish_processors.analysis.shapes.momenta import Momenta

KEYS = {
    "cosTBTO": "|cos| between the thrust axes of the candidate and of the rest of its event.",
    "cosTBz": "|cos| between the candidate's thrust axis and z.",
    "thrustBm": "Thrust of the candidate's final-state particles.",
    "thrustOm": "Thrust of the rest of the event.",
    "R2": "The Fox-Wolfram ratio H2 / H0 of both together.",
}
KSFW_NAMES = (
    *("mm2", "et"),
    *(f"hso0{order}" for order in range(5)),
    *(f"hso{kind}{order}" for kind in (1, 2) for order in (0, 2, 4)),
    *(f"hoo{order}" for order in range(5)),
)
MOMENT_KEYS = {
    **{f"KSFW_{name}": f"The modified Fox-Wolfram variable {name}." for name in KSFW_NAMES},
    **{f"CleoConeCS{n}": f"Momentum in ring {n} about its thrust axis, GeV." for n in range(1, 10)},
}


class ContinuumSuppression(bf.KernelProcessor):
    """Compare each candidate's shape with that of the rest of its event, in the CMS."""

    candidates: bf.Reads = bf.reads(..., bf.Particle, "A particle list.", sets=KEYS)
    mask: bf.Reads = bf.reads("Particles", bf.Particle, "A mask that RestOfEvent wrote.")
    moments: bool = bf.parameter(False, "Also store the KSFW moments and the CLEO cones.")

    def ports(self) -> list[tuple[str, str, Port]]:
        sets = KEYS | MOMENT_KEYS if self.moments else KEYS
        return [
            (parameter, name, replace(port, sets=sets) if parameter == "candidates" else port)
            for parameter, name, port in super().ports()
        ]

    def expressions(self) -> list[tuple[str, str, str | None]]:
        return [("candidates", NEEDS_BEAMS, None)]

    def process_batch(self, batch: bf.Batch) -> None:
        candidates = batch[self.candidates]
        own, rest = self._sides(candidates, batch)
        self.counts[CROWDED] += int(rest.crowded.sum())
        with np.errstate(invalid="ignore", divide="ignore"):
            (own_thrust, axes), (rest_thrust, rest_axes) = own.thrust(), rest.thrust()
            both = own.joined(rest)
            between = np.minimum(abs(np.sum(axes * rest_axes, axis=1)), 1)
            values = [between, axes[:, 2], own_thrust, rest_thrust, both.fox_wolfram_ratios()[:, 2]]
            if self.moments:
                from billfish_processors.analysis.shapes.ksfw import ksfw_variables

                energy = sqrt_s(batch)[candidates.event_index]
                values += [*ksfw_variables(own, rest, energy).T, *both.cleo_cones(axes).T]
        has_mask = batch[self.mask].present[candidates.event_index]
        for key, column in zip(KEYS | MOMENT_KEYS, values, strict=False):
            candidates.extra_info[key] = np.where(has_mask, column, np.nan)

    def _sides(self, candidates: bf.Collection, batch: bf.Batch) -> tuple["Momenta", "Momenta"]:
        from billfish_processors.analysis.shapes.momenta import Momenta

        mask = batch[self.mask]
        own, rest = final_state(candidates, mask), rest_of(candidates, mask)
        assert rest.offsets is not None
        own_events = candidates.event_index[own.candidates]
        own_charge = species_values(own.pdg, "charge")
        rest_four = mask.stack(*FOUR_MOMENTUM)[rest.rows]
        return (
            Momenta(in_cms(own.momenta, own_events, batch), own_charge, own.offsets),
            Momenta(
                in_cms(rest_four, mask.event_index[rest.rows], batch),
                mask["charge"][rest.rows],
                rest.offsets,
            ),
        )
