"""Detector cards: what the YAML file holds, and the checks that it describes a real detector."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, get_args

import pydantic

import billfish as bf
from billfish.steering.nodes import Budget, Place, Section, Text
from billfish.steering.values import validated
from billfish.steering.yaml_text import parse_file
from billfish_processors.simulation.variants import changed

#: The files in cards/.
ShippedCard = Literal["ild", "cld", "idea", "cms", "belle2", "atlas"]

Length = Annotated[float, pydantic.Field(gt=0, le=1e5)]
Amount = Annotated[float, pydantic.Field(ge=0, le=1e5)]
Fraction = Annotated[float, pydantic.Field(ge=0, le=1)]
Error = Annotated[float, pydantic.Field(ge=1e-5, le=1e5)]
Count = Annotated[float, pydantic.Field(ge=0, le=100)]
Degrees = Annotated[float, pydantic.Field(ge=0, le=180)]
Offset = Annotated[float, pydantic.Field(ge=-1000, le=1000)]
Width = Annotated[float, pydantic.Field(ge=0, le=1000)]
PolarRange = tuple[Degrees, Degrees]
System = Literal["vertex", "forward", "outer"]
#: The keys that lead to a faulty value, and what is wrong with it.
Fault = tuple[tuple[str | int, ...], str]

#: Three points fix a helix.
_FEWEST_HITS = 3
_MOST_LAYERS = 200
_MOST_BASES = 8


class CardBeamSpot(bf.Parameters):
    position: tuple[Offset, Offset, Offset] = bf.parameter((0.0, 0.0, 0.0), "Its centre.")
    size: tuple[Width, Width, Width] = bf.parameter(..., "Its Gaussian widths in x, y and z.")
    constrains_fit: bool = bf.parameter(True, "Whether the collision point is fitted with it.")


class Material(bf.Parameters):
    material: Fraction = bf.parameter(..., "Thickness in radiation lengths.")
    nuclear_ratio: Amount = bf.parameter(0.25, "Radiation length over interaction length.")


class BeamPipe(Material):
    radius: Length


class Layer(Material):
    resolution: tuple[Error, Error] | None = bf.parameter(None, "Unset for passive material.")
    efficiency: Fraction = bf.parameter(1.0, "The chance that a crossing gives a hit.")


class Barrel(Layer):
    radius: Length
    half_length: Length
    system: System = bf.parameter("outer", "The hit count that it adds to.")


class Disc(Layer):
    z: Length
    inner_radius: Length
    outer_radius: Length
    system: System = bf.parameter("forward", "The hit count that it adds to.")


class MainTracker(bf.Parameters):
    inner_radius: Length
    outer_radius: Length
    half_length: Length
    rows: int = bf.parameter(..., "Evenly spaced measurements along the radius.", ge=4, le=10_000)
    material: Fraction = bf.parameter(..., "Radiation lengths from the inner to the outer radius.")
    resolution: tuple[Error, Error] = bf.parameter(..., "Of one row in rφ and z, without drift.")
    diffusion: tuple[Amount, Amount] = bf.parameter((0.0, 0.0), "Per √mm of drift along z.")
    pad_angle_resolution: Amount = bf.parameter(0.0, "Times the sine of the angle to the radius.")
    efficiency: Fraction = 1.0


class Tracking(bf.Parameters):
    min_layer_hits: int = bf.parameter(..., "Hits that find a track.", ge=_FEWEST_HITS, le=1000)
    min_tracker_hits: int = bf.parameter(10, "Or this many in the main tracker.", ge=4, le=10_000)
    half_efficiency_pt: Amount
    efficiency: Fraction
    max_chi2_per_hit: Length = bf.parameter(20.0, "A track that fits worse is lost.")
    wrong_hit_rate: Fraction = bf.parameter(0.0, "The chance in each layer of another's hit.")
    unmatched_rate: Fraction = bf.parameter(
        0.0, "The chance that a track in the main tracker is not joined to its other hits."
    )
    search_window: Amount = bf.parameter(5.0, "How far off a wrong hit can be, in errors.")
    min_length_if_stopped: Amount = bf.parameter(
        0.0, "The arc that a track which ends early needs to make a particle."
    )
    hard_scatters: Amount = bf.parameter(1.0, "Multiplies the rate of Rutherford scatters.")
    polar_range: PolarRange = bf.parameter((0.0, 180.0), "The directions that can be tracked.")


class Response(bf.Parameters):
    stochastic: Amount = bf.parameter(..., "σ(E) / √E, with E in GeV.")
    constant: Fraction = bf.parameter(..., "σ(E) / E, added in quadrature.")
    noise: Amount = bf.parameter(0.0, "σ(E), added in quadrature.")
    position: Amount = bf.parameter(..., "The error of a shower's position.")
    position_stochastic: Amount = bf.parameter(0.0, "Over √E, added to that in quadrature.")
    threshold: Amount = bf.parameter(..., "The lowest measured energy that makes a particle.")


class Calorimeters(bf.Parameters):
    radius: Length
    half_length: Length
    inner_radius: Amount = bf.parameter(..., "Of the hole in each end cap.")
    photons: Response
    hadrons: Response


class Identification(bf.Parameters):
    efficiency: Fraction
    fake_rate: Fraction
    half_efficiency_momentum: Amount


class LeptonId(bf.Parameters):
    electrons: Identification
    muons: Identification


class SplitOffs(bf.Parameters):
    per_shower: Count = bf.parameter(..., "The mean number from a hadron that interacts.")
    energy: Length = bf.parameter(..., "Their mean energy above the threshold.")
    distance: Amount = bf.parameter(..., "Their Gaussian spread about the hadron.")


class Background(bf.Parameters):
    per_event: Count = bf.parameter(..., "The mean number of clusters in an event.")
    energy: Length = bf.parameter(..., "Their mean energy above the threshold.")
    time_window: Amount = bf.parameter(..., "They come within so many ns of the collision.")


class Clusters(bf.Parameters):
    forward: PolarRange
    barrel: PolarRange
    backward: PolarRange
    photon_efficiency: Fraction
    leak_rate: Fraction = bf.parameter(..., "The share of photons and electrons that lose energy.")
    leak_size: Length = bf.parameter(..., "Their mean loss over √E.")
    crystals: Amount = bf.parameter(..., "In a cluster of 1 GeV. They grow with √E.")
    passing_energy: Amount = bf.parameter(..., "What a charged particle leaves without a shower.")
    interaction_rate: Fraction = bf.parameter(..., "The chance that a hadron showers.")
    matching_efficiency: Fraction = bf.parameter(..., "The chance of joining a track's cluster.")
    split_offs: SplitOffs
    background: Background


class ParticleId(bf.Parameters):
    """How many σ each species lies from the pion, at each of the momenta."""

    momenta: list[Amount] = bf.parameter(..., min_length=1, max_length=_MOST_LAYERS)
    electron: list[Amount]
    muon: list[Amount]
    kaon: list[Amount]
    proton: list[Amount]


class Card(bf.Parameters):
    """A detector. Lengths are in mm and energies in GeV."""

    field: float = bf.parameter(..., "Bz in tesla.", ge=-100, le=100)
    beam_spot: CardBeamSpot | None = None
    beam_pipe: BeamPipe
    barrels: list[Barrel] = bf.parameter([], "From the inside out.", max_length=_MOST_LAYERS)
    discs: list[Disc] = bf.parameter([], "By rising z; mirrored at -z.", max_length=_MOST_LAYERS)
    main_tracker: MainTracker | None = None
    tracking: Tracking
    calorimeters: Calorimeters
    lepton_id: LeptonId | None = None
    clusters: Clusters | None = None
    particle_id: ParticleId | None = None


def load_card(name_or_path: str | Path) -> Card:
    """A shipped card or a user's, checked. A fault is reported with its file and line."""
    tree = _read(name_or_path, None, 0)
    card = validated(Card, Card, tree, "card")
    for check in (_barrel_faults, _disc_faults, _volume_faults, _tracking_faults, _readout_faults):
        for keys, cause in check(card):
            raise _culprit(tree, keys).error(f"{cause}.")
    return card


def _read(name: str | Path, named_at: Place | None, depth: int) -> Section:
    """A card's keys, over those of its `base`."""
    path = named_at.path(str(name)) if named_at else Path(name)
    if name in get_args(ShippedCard):
        path = Path(__file__).parent / "cards" / f"{name}.yaml"
    elif not path.exists():
        shipped = ", ".join(get_args(ShippedCard))
        cause = f"{path}: no such detector card. The shipped cards are: {shipped}."
        raise named_at.error(cause) if named_at else bf.BillfishError(cause)
    tree = parse_file(path, Budget())
    if not isinstance(tree, Section):
        raise bf.BillfishError(f"{path}:1: a detector card is a mapping of keys such as 'field'.")
    if (base := tree.pop("base", None)) is None:
        return tree
    if not (base and isinstance(base, Text)) or depth >= _MOST_BASES:
        raise base.place.error(f"base: takes one card, at most {_MOST_BASES} levels deep.")
    return changed(_read(base, base.place, depth + 1), tree)


def _culprit(tree: Section, keys: tuple[str | int, ...]) -> Place:
    """A base's layer is at fault only through a variant's change, most likely to the one before."""
    places = [tree.place_of(*keys)]
    if len(keys) == 3 and isinstance(index := keys[1], int):
        before = (keys[0], index - 1, keys[2]) if index else ("beam_pipe", "radius")
        places += [tree.place_of(*before), tree.place_of(*keys[:2])]
    places += map(tree.place_of, (*keys[:1], "barrels", "discs", "main_tracker"))
    return next((place for place in places if place.source == tree.place.source), places[0])


def _barrel_faults(card: Card) -> Iterator[Fault]:
    inside, tracker = card.beam_pipe.radius, card.main_tracker
    for index, barrel in enumerate(card.barrels):
        keys, name = ("barrels", index, "radius"), f"the barrel at radius {barrel.radius:g}"
        if barrel.radius <= inside:
            before = "the barrel before it" if index else "the beam pipe"
            yield keys, f"{name} must lie outside {before}, at {inside:g}"
        if tracker and tracker.inner_radius < barrel.radius < tracker.outer_radius:
            yield keys, f"{name} overlaps the main tracker"
        if not _fits(barrel.radius, barrel.half_length, card.calorimeters):
            yield keys, f"{name} overlaps the calorimeters"
        inside = barrel.radius


def _disc_faults(card: Card) -> Iterator[Fault]:
    before, tracker = 0.0, card.main_tracker
    for index, disc in enumerate(card.discs):
        keys, name = ("discs", index, "z"), f"the disc at z = {disc.z:g}"
        inner, outer = disc.inner_radius, disc.outer_radius
        if disc.z <= before:
            yield keys, f"{name} must lie beyond the disc before it, at {before:g}"
        if outer <= inner:
            yield keys, f"{name} needs an outer_radius above its inner_radius"
        if inner < card.beam_pipe.radius:
            yield keys, f"{name} overlaps the beam pipe"
        for barrel in card.barrels:
            if inner < barrel.radius < outer and disc.z < barrel.half_length:
                yield keys, f"{name} overlaps the barrel at radius {barrel.radius:g}"
        if (
            tracker
            and disc.z < tracker.half_length
            and max(inner, tracker.inner_radius) < min(outer, tracker.outer_radius)
        ):
            yield keys, f"{name} overlaps the main tracker"
        if not _fits(outer, disc.z, card.calorimeters):
            yield keys, f"{name} overlaps the calorimeters"
        before = disc.z


def _volume_faults(card: Card) -> Iterator[Fault]:
    if card.beam_pipe.radius >= card.calorimeters.radius:
        yield ("beam_pipe",), "the beam pipe overlaps the calorimeters"
    if card.calorimeters.inner_radius >= card.calorimeters.radius:
        yield ("calorimeters", "inner_radius"), "the calorimeters' inner_radius passes their radius"
    if card.beam_spot and math.hypot(*card.beam_spot.position[:2]) >= card.beam_pipe.radius:
        yield ("beam_spot", "position"), "the beam spot lies outside the beam pipe"
    if tracker := card.main_tracker:
        keys = ("main_tracker",)
        if tracker.outer_radius <= tracker.inner_radius:
            yield keys, "the main tracker needs an outer_radius above its inner_radius"
        if tracker.inner_radius <= card.beam_pipe.radius:
            yield keys, "the main tracker overlaps the beam pipe"
        if not _fits(tracker.outer_radius, tracker.half_length, card.calorimeters):
            yield keys, "the main tracker overlaps the calorimeters"


def _tracking_faults(card: Card) -> Iterator[Fault]:
    if card.field == 0:
        yield ("field",), "without a field, tracks have no momentum"
    layers = _most_layers_crossed(card)
    rows = card.main_tracker.rows if card.main_tracker else 0
    tracking = card.tracking
    if tracking.polar_range[0] >= tracking.polar_range[1]:
        yield ("tracking", "polar_range"), "polar_range is empty: give [low, high] in degrees"
    if layers < tracking.min_layer_hits and rows < tracking.min_tracker_hits:
        yield (
            ("tracking", "min_layer_hits"),
            f"too few layers to fit a track: it needs {tracking.min_layer_hits} hits, and "
            f"crosses at most {layers} barrels and discs that have a resolution",
        )


def _most_layers_crossed(card: Card) -> int:
    """By a straight track from the origin. Each layer covers a range of z / r."""
    spans = [(0.0, b.half_length / b.radius) for b in card.barrels if b.resolution]
    spans += [(d.z / d.outer_radius, d.z / d.inner_radius) for d in card.discs if d.resolution]
    return max((sum(low <= at <= high for low, high in spans) for at, _ in spans), default=0)


def _readout_faults(card: Card) -> Iterator[Fault]:
    given = [key for key in ("lepton_id", "clusters", "particle_id") if getattr(card, key)]
    if given not in (["lepton_id"], ["clusters", "particle_id"]):
        yield tuple(given[-1:]), "a card needs either lepton_id, or both clusters and particle_id"
    if clusters := card.clusters:
        edges = [*clusters.forward, *clusters.barrel, *clusters.backward]
        if edges != sorted(edges):
            yield ("clusters",), "the angles of forward, barrel and backward must rise in turn"
    if table := card.particle_id:
        if table.momenta != sorted(set(table.momenta)):
            yield ("particle_id", "momenta"), "the momenta must rise"
        for species, values in table:
            if len(values) != len(table.momenta):
                yield ("particle_id", species), f"{species} needs a value for each of the momenta"


def _fits(radius: float, half_length: float, calorimeters: Calorimeters) -> bool:
    return radius <= calorimeters.radius and half_length <= calorimeters.half_length
