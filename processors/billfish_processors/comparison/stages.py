"""What is done for each card. Every stage is a job of its own, so workers can share them."""

import contextlib
import io
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import billfish as bf
from billfish.mva.recipes.recipe import load_recipe
from billfish.mva.recipes.run import train
from billfish.mva.steps import STEPS
from billfish.mva.weightfile import Weightfile
from billfish.steering.job import load_job
from billfish_processors.comparison.residuals import ImpactResiduals

#: Names of recipes and of their payloads.
CALIBRATION, NETS = "significance-fit", "flavour-nets-zvres"
_CALIBRATION_EVENTS = 5000
#: Fewer events may hold no c jet with three vertices, which one of the nets needs.
_FEWEST_HELD_OUT = 2000


@dataclass(frozen=True)
class Setup:
    """What all cards share."""

    train_events: int
    test_events: int
    seed: int
    overrides: Sequence[str]

    def of(self, *heads: str) -> list[str]:
        return [each for each in self.overrides if each.partition(".")[0] in heads]


@dataclass(frozen=True)
class Arm:
    """One card's part of a comparison."""

    label: str
    card: str
    #: Its place among the cards, from which its detector's and trainings' random numbers follow.
    number: int
    folder: Path
    setup: Setup

    def file(self, name: str) -> Path:
        return self.folder / f"{self.number}-{name}"

    def check(self) -> None:
        """Show a mistake in the overrides before any event is generated."""
        if any(each.startswith("Detector.card=") for each in self.setup.overrides):
            raise bf.BillfishError("--set Detector.card: give the cards as arguments.")
        load_job(self._tagging(), self._job_overrides())
        load_recipe(NETS, self.setup.of(*STEPS))

    def calibrate(self) -> None:
        """Fit the tails of prompt tracks' significance, on the first of the training events."""
        events, count = self.file("events.root"), min(_CALIBRATION_EVENTS, self.setup.train_events)
        job = load_job(self._tagging(), self._job_overrides())
        entries = job.resolved()["processors"]
        steering = bf.Steering(processors=entries[:2], keep=["drop GeneratorParticles"])
        self._run(steering, events, 0, count, {"log_level": "warning"})
        # JSON is YAML, and the recipe takes the chain with its overrides as a file.
        chain = self.file("chain.yaml")
        chain.write_text(json.dumps({"processors": entries[2:]}), encoding="utf-8")
        njets = next(entry["njets"] for entry in entries if entry["name"] == "Jets")
        options = {"options.steering": str(chain), "Jets.njets": njets}
        fit = train(CALIBRATION, [events], options)
        del fit.training["set"]
        fit.save(self.file("calibration.weights"))

    def describe_jets(self, sample: str) -> None:
        """Write the nets' inputs of the sample `train` or `test`, which share no event."""
        setup, fit = self.setup, self.file("calibration.weights")
        steering = self._tagging(joint_probability=_tables(fit))
        first, count = 0, setup.train_events
        if sample == "test":
            first, count = setup.train_events, setup.test_events
            steering.add(ImpactResiduals)
        self._run(steering, self.file(f"{sample}.root"), first, count, self._job_overrides())

    def train_nets(self, training: int, trainings: int) -> None:
        seed = (self.setup.seed * 7919 + self.number * trainings + training) % 2**31
        hold_out = min(max(self.setup.train_events // _FEWEST_HELD_OUT, 2), 8)
        overrides = [f"seed={seed}", f"hold_out={hold_out}", *self.setup.of(*STEPS)]
        try:
            with contextlib.redirect_stderr(io.StringIO()):
                nets = train(NETS, [self.file("train.root")], overrides)
        except bf.BillfishError as error:
            raise bf.BillfishError(f"{self.card}: {error} See --train-events.") from None
        # FlavourTag computes its inputs with the tails that its nets bring.
        tails = Weightfile.load(self.file("calibration.weights")).tables
        nets.tables.update({name: tails[name] for name in ("resolution_rphi", "resolution_z")})
        nets.training["compared"] = asdict(self.setup)
        nets.save(self.file(f"nets-{training}.weights"))

    def _tagging(self, **inputs: Any) -> bf.Steering:
        """Random numbers follow processors' names: all cards share only the generator's."""
        steering = bf.Steering(log_level="warning").add("EventGenerator", name="Generator")
        steering.add("DetectorSimulation", name=f"Detector{self.number}", card=self.card)
        return steering.include("find-vertices").add(
            "FlavourTagInputs", name="FlavourTag", **inputs
        )

    def _job_overrides(self) -> list[str]:
        training, own = self.setup.of(*STEPS), f"Detector{self.number}."
        given = (each for each in self.setup.overrides if each not in training)
        return [re.sub(r"^Detector\.", own, each) for each in given]

    def _run(
        self, steering: bf.Steering, output: Path, first: int, count: int, overrides: Any
    ) -> None:
        bf.run(
            steering,
            output=output,
            skip_events=first,
            max_events=count,
            seed=self.setup.seed,
            set=overrides,
            progress=False,
        )


def _tables(path: Path) -> dict[str, Any]:
    return {name: table.tolist() for name, table in Weightfile.load(path).tables.items()}
