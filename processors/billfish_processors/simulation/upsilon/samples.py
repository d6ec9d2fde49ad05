"""Simulated Υ(4S) samples for training recipes."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

import billfish as bf
from billfish.mva.recipes.workers import in_parallel
from billfish_processors.flavour.training_samples import simulate_file

#: Collisions to a file.
_PART = 25_000


def simulate_samples(
    folder: Path,
    seed: int,
    collisions: pydantic.PositiveInt,
    sample: str = "training",
    events: Literal["all", "BB", "charged", "mixed", "continuum"] = "all",
    enrichment: Annotated[float, pydantic.Field(ge=0, lt=1)] = 0.0,
    continuum_share: Annotated[float, pydantic.Field(gt=0, lt=1)] | None = None,
    keep: Annotated[float, pydantic.Field(gt=0, le=1)] = 0.2,
    card: str = "belle2",
    channels: Path | None = None,
    globaltags: tuple[str, ...] = ("belle2",),
    workers: int = 1,
) -> Iterator[tuple[Path, None]]:
    """Event files whose weights sum to about `collisions`, in the natural mix of `events`.

    The options are UpsilonGenerator's, ThinIncomplete's and DetectorSimulation's. Samples that
    differ in `sample` or `seed` share no event. Files that `folder` already holds from the same
    arguments are used again, also when only `collisions` has changed.
    """
    generator: dict[str, Any] = {"events": events, "enrichment": enrichment}
    generator["continuum_share"] = continuum_share
    steering = bf.Steering(
        log_level="warning", globaltags=list(globaltags), keep=["drop GeneratorParticles"]
    )
    steering.add("UpsilonGenerator", **generator, channels=channels)
    steering.add("DetectorSimulation", card=card, single_precision=True)
    if enrichment:
        steering.add("ThinIncomplete", keep=keep)
    recipe = f"{bf.__version__} {generator} {keep} {list(globaltags)}".encode()
    recipe += Path(card).read_bytes() if Path(card).is_file() else card.encode()
    recipe += channels.read_bytes() if channels and channels.is_file() else b""
    files, missing = [], []
    for index, start in enumerate(range(0, collisions, _PART)):
        count, part = min(_PART, collisions - start), f"{sample} {seed} {index}".encode()
        digest = hashlib.sha256(recipe + part + f" {count}".encode()).hexdigest()[:12]
        output = folder / f"upsilon-{index:03d}-{digest}.root"
        files.append((output, None))
        if not output.exists():
            own_seed = int.from_bytes(hashlib.sha256(part).digest()[:7])
            missing.append((steering, output, count, own_seed))
    in_parallel(simulate_file, missing, workers, "Simulating")
    return iter(files)
