"""The colliding beams of a run, which fix the centre-of-mass frame."""

import math
from typing import TYPE_CHECKING, Annotated

import numpy as np
import pydantic
from numpy.typing import ArrayLike

import billfish as bf
from billfish.steering.nodes import MAX_BYTES, Budget, Place, Section
from billfish.steering.values import validated
from billfish.steering.yaml_text import parse
from billfish.variables.frames import to_rest_frame
from billfish_processors.maths import masses

if TYPE_CHECKING:
    from billfish.conditions.run import Payload, Run

PAYLOAD = "beam-parameters"
#: Event ExtraInfo: the total four-momentum in the laboratory, and the centre of the beam spot.
TOTAL_KEYS = ("beamPx", "beamPy", "beamPz", "beamE")
SPOT_KEYS = ("IPX", "IPY", "IPZ")
_FORMAT = 1

Position = Annotated[float, pydantic.Field(ge=-1000, le=1000)]
Width = Annotated[float, pydantic.Field(ge=0, le=1000)]


class Beam(bf.Parameters):
    energy: float = bf.parameter(..., "Mean energy, GeV.", ge=0.1, le=1000)
    spread: float = bf.parameter(0.0, "Gaussian width of the energy, GeV.", ge=0, le=0.1)
    angle: float = bf.parameter(0.0, "Of its line from z towards x, radians.", ge=-0.5, le=0.5)


class Spot(bf.Parameters):
    position: tuple[Position, Position, Position] = bf.parameter((0.0, 0.0, 0.0), "Centre, mm.")
    size: tuple[Width, Width, Width] = bf.parameter((0.0, 0.0, 0.0), "Gaussian widths, mm.")


class Beams(bf.Parameters):
    """Electrons that fly towards +z and positrons towards -z. Four-momenta are (px, py, pz, E)."""

    format: int = bf.parameter(_FORMAT, "The version of this layout.", ge=1, le=_FORMAT)
    electrons: Beam
    positrons: Beam
    spot: Spot = Spot()

    @classmethod
    def from_payload(cls, payload: "Payload") -> "Beams":
        """The beams that a payload's YAML describes. A fault is reported with its line."""
        start = Place(str(payload), 1)
        if len(payload.data) > MAX_BYTES:
            raise start.error(
                f"larger than the limit of {MAX_BYTES >> 20} MiB for beam parameters."
            )
        try:
            tree = parse(payload.data.decode("utf-8-sig"), start, Budget())
        except UnicodeDecodeError:
            raise start.error("not UTF-8 text. Save it as UTF-8.") from None
        if not isinstance(tree, Section):
            raise start.error("beam parameters are a mapping with 'electrons' and 'positrons'.")
        version = str(tree.get("format", _FORMAT))
        if version.isdecimal() and version != str(_FORMAT):
            raise tree.place_of("format").error(
                f"format {version:.20} is not the {_FORMAT} that this billfish reads. "
                "Upgrade billfish."
            )
        return validated(cls, cls, tree, "beams")

    def momenta(self, pulls: ArrayLike = (0.0, 0.0)) -> np.ndarray:
        """The four-momenta [..., 2, 4] of both beams, `pulls` [..., 2] spreads from their means."""
        both = self.electrons, self.positrons
        energy = [b.energy for b in both] + np.multiply(pulls, [b.spread for b in both])
        along = np.sqrt(energy**2 - masses.ELECTRON**2) * [1, -1]
        angle = np.array([beam.angle for beam in both])
        return np.stack([along * np.sin(angle), 0 * along, along * np.cos(angle), energy], axis=-1)

    @property
    def total(self) -> np.ndarray:
        """The mean four-momentum of a collision."""
        return self.momenta().sum(axis=0)

    @property
    def sqrt_s(self) -> float:
        total = self.total
        return math.sqrt(total[3] ** 2 - total[:3] @ total[:3])

    def to_cms(self, momenta: ArrayLike) -> np.ndarray:
        """Four-momenta [..., 4] as they are in the mean centre-of-mass frame."""
        return to_rest_frame(momenta, self.total)


class BeamParameters(bf.Processor):
    """Give each event its run's beams, from which variables and processors take the CMS."""

    sets_on_event = {
        "beamE": "Total energy of both beams in the laboratory, GeV.",
        **{key: f"Total momentum of both beams along {key[-1]}, GeV." for key in TOTAL_KEYS[:3]},
        **{key: f"Centre of the beam spot along {key[-1].lower()}, mm." for key in SPOT_KEYS},
    }

    payload: str = bf.payload(PAYLOAD, "The payload that describes the beams.")

    def begin_run(self, run: "Run") -> None:
        beams = Beams.from_payload(run.payload(self.payload))
        values = (*beams.total, *beams.spot.position)
        self._values = dict(zip(TOTAL_KEYS + SPOT_KEYS, values, strict=True))

    def process_batch(self, batch: bf.Batch) -> None:
        for key, value in self._values.items():
            batch.extra_info[key] = value
