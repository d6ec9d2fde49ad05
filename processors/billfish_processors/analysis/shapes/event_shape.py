"""EventShape."""

from typing import Literal

import numpy as np

import billfish as bf
from billfish.variables import Expression
from billfish.variables.frames import FOUR_MOMENTUM
from billfish_processors.analysis.cms import NEEDS_BEAMS, in_cms, sqrt_s

CROWDED = "thrusts left out for more than 500 particles"
KEYS = {
    "thrust": "The largest Σ|p·n| / Σ|p| of any axis n.",
    **{
        f"thrustAxis{axis}": f"That axis along {axis.lower()}; it points to z ≥ 0."
        for axis in "XYZ"
    },
    "thrustAxisCosTheta": "The cosine of its polar angle.",
    "sphericity": "1.5 times the two smaller eigenvalues of the momentum tensor.",
    "aplanarity": "1.5 times the smallest.",
    **{f"foxWolframR{n}": f"The Fox-Wolfram moment H{n} over H0." for n in range(1, 5)},
    **{f"harmonicMomentThrust{n}": f"Σ|p| P{n}(cos θ to the thrust axis) / √s." for n in range(5)},
}


class EventShape(bf.KernelProcessor):
    """Measure each event's thrust, sphericity, Fox-Wolfram moments and harmonic moments."""

    sets_on_event = KEYS

    particles: bf.Reads = bf.reads("Particles", bf.Particle, "Each final-state particle, once.")
    cut: str = bf.parameter("", "Only particles that pass count.")
    frame: Literal["cms", "laboratory"] = bf.parameter(
        "cms", "The laboratory needs no BeamParameters, and takes the visible energy for √s."
    )

    def expressions(self) -> list[tuple[str, str, str | None]]:
        beams = [("frame", NEEDS_BEAMS, None)] if self.frame == "cms" else []
        return [("cut", self.cut, self.particles), *beams]

    def begin(self) -> None:
        self._cut = Expression(self.cut, self.aliases)
        super().begin()

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.analysis.shapes.momenta import Momenta

        particles = batch[self.particles]
        four = particles.stack(*FOUR_MOMENTUM)
        if self.frame == "cms":
            four = in_cms(four, particles.event_index, batch)
        momenta = Momenta(four, particles["charge"], particles.offsets)
        if len(particles):
            momenta = momenta.where(self._cut.passes(batch, particles))
        self.counts[CROWDED] += int(momenta.crowded.sum())
        energy = sqrt_s(batch) if self.frame == "cms" else momenta.total[:, 3]
        with np.errstate(invalid="ignore", divide="ignore"):
            thrust, axes = momenta.thrust()
            smallest, middle, _ = momenta.sphericity_eigenvalues().T
            ratios = momenta.fox_wolfram_ratios()[:, 1:]
            harmonic = momenta.harmonic_moments(axes) / energy[:, None]
        harmonic[np.isnan(thrust)] = np.nan
        shapes = [thrust, *axes.T, axes[:, 2], 1.5 * (smallest + middle), 1.5 * smallest]
        for key, values in zip(KEYS, [*shapes, *ratios.T, *harmonic.T], strict=True):
            batch.extra_info[key] = values
