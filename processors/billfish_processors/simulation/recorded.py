"""What a simulated file records of its card, so that reconstruction can follow it."""

import hashlib
import math
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import pydantic

import billfish as bf
from billfish.store.batch import InputFile

if TYPE_CHECKING:
    from billfish_processors.simulation.card import Card

Group = TypeVar("Group", bound=bf.Parameters)

#: What ILD's layers call for, and what files without a card get.
USUAL_HITS = {"vertex": 3, "forward": 3, "tracker": 20, "full": 5}
_NARROWEST = 1e-6


def record_of(card: "Card", name: str | Path) -> dict[str, Any]:
    """The digest leaves out the field and the beam spot, which make no other detector."""
    content = card.model_dump_json(exclude={"field", "beam_spot"}, exclude_defaults=True)
    digest = hashlib.sha256(content.encode()).hexdigest()[:12]
    return {"card": Path(name).stem, "digest": digest, "hits": _hit_cuts(card)}


def constraint(position: Iterable[float], size: Iterable[float]) -> dict[str, list[float]]:
    """A beam spot as fits take it: they need a width."""
    return {"position": [*position], "size": [max(width, _NARROWEST) for width in size]}


def _hit_cuts(card: "Card") -> dict[str, int]:
    """Half of a system's layers pass a track, and a fully measured one may lack one hit."""
    barrels = [layer.system for layer in card.barrels if layer.resolution]
    discs = [layer.system for layer in card.discs if layer.resolution]
    vertex = barrels.count("vertex") or discs.count("vertex")
    rows = card.main_tracker.rows if card.main_tracker else math.inf
    usual = USUAL_HITS
    return {
        "vertex": min(math.ceil(vertex / 2), usual["vertex"]),
        "forward": min(math.ceil((barrels + discs).count("forward") / 2) or 1, usual["forward"]),
        "tracker": int(min(rows / 2, usual["tracker"])),
        "full": max(vertex - 1, 0),
    }


class _Recorded(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(defer_build=True)

    hits: dict[str, Annotated[int, pydantic.Field(ge=0, le=10_000)]] = {}
    beam_spot: dict[str, Any] | None = None


def hit_cuts(file: InputFile) -> dict[str, int]:
    return USUAL_HITS | _checked(_Recorded, file.sample.get("detector", {}), file).hits


def beam_spot(file: InputFile, kind: type[Group]) -> Group | None:
    """That of the file's collisions, if its card has the collision point fitted with it."""
    spot = _checked(_Recorded, file.sample.get("detector", {}), file).beam_spot
    return None if spot is None else _checked(kind, spot, file)


def _checked(kind: type[pydantic.BaseModel], data: Any, file: InputFile) -> Any:
    try:
        return kind.model_validate(data)
    except pydantic.ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise bf.BillfishError(f"{file.name}: its record of a card is damaged: {cause}.") from None
