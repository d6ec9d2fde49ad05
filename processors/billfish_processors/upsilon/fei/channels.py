"""The FEI's particles, channels and cuts: what the YAML file holds, and its checks."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import billfish as bf
from billfish.steering.nodes import Budget, Section
from billfish.steering.values import validated
from billfish.steering.yaml_text import parse_file
from billfish_processors.analysis.decays.species import PHOTON, TRACK_SPECIES, Species
from billfish_processors.analysis.decays.strings import Decay, parse_decay, parse_list_name

SHIPPED = Path(__file__).with_name("channels.yaml")
VERSION = 1
MOST_DAUGHTERS = 6

Window = tuple[float, float]
_OPEN = (-math.inf, math.inf)
_WINDOWS = ("mass", "Q", "Mbc", "deltaE")
_MOST_KEPT = 200


class Cuts(bf.Parameters):
    """One particle's entry."""

    mass: Window = _OPEN
    Q: Window = _OPEN
    Mbc: Window = _OPEN
    deltaE: Window = _OPEN
    rank_by: Literal["dM", "dQ", "product"] = "product"
    displaced: bool = bf.parameter(False, "Take tracks at any distance, and cut after the fit.")
    mass_fit: bool = bf.parameter(False, "Fit those that go on to the nominal mass.")
    pre_best: int = bf.parameter(..., "Classified in each channel.", ge=1, le=_MOST_KEPT)
    probability: float = bf.parameter(..., "The lowest SignalProbability kept.", ge=0, lt=1)
    post_best: int = bf.parameter(..., "Kept of all channels together.", ge=1, le=_MOST_KEPT)
    channels: list[str] = bf.parameter([], max_length=200)


class TrackCuts(bf.Parameters):
    dr: float = bf.parameter(..., gt=0)
    dz: float = bf.parameter(..., gt=0)


class _File(bf.Parameters):
    version: int
    tracks: TrackCuts
    photon_energy: tuple[float, float, float]
    particles: dict[str, Cuts] = bf.parameter(..., min_length=1, max_length=100)


@dataclass(frozen=True)
class Stage:
    """A particle with its cuts. Its decays are in the order of their decayModeID."""

    species: Species
    cuts: Cuts
    decays: tuple[Decay, ...]

    @property
    def is_tag(self) -> bool:
        """Whether it carries one beam's energy, as a window on Mbc or deltaE says."""
        return (self.cuts.Mbc, self.cuts.deltaE) != (_OPEN, _OPEN)


@dataclass(frozen=True)
class Channels:
    path: Path
    tracks: TrackCuts
    photon_energy: tuple[float, float, float]
    #: By name, daughters before their mothers.
    particles: dict[str, Stage]

    @cached_property
    def outputs(self) -> list[str]:
        """The composites that are no other's daughters."""
        decays = (decay for stage in self.particles.values() for decay in stage.decays)
        used = {daughter.stored for decay in decays for daughter in decay.daughters}
        return [name for name, stage in self.particles.items() if stage.decays and name not in used]

    def described(self) -> dict[str, str]:
        """All that a training depends on, which leaves out the outputs' last cuts."""
        described = {"tracks": str(self.tracks), "photon_energy": str(self.photon_energy)}
        for name, stage in self.particles.items():
            free = ("probability", "post_best") if name in self.outputs else ()
            cuts = stage.cuts.model_dump(exclude={"channels", *free}, exclude_defaults=True)
            described |= {f"{key} of {name}": str(value) for key, value in cuts.items()}
            described |= {f"channel {i} of {name}": str(d) for i, d in enumerate(stage.decays)}
        return described


def load_channels(path: Path | None = None) -> Channels:
    """The shipped list or a user's, checked. A fault is reported with its file and line."""
    path = path or SHIPPED
    tree = parse_file(path, Budget())
    if not isinstance(tree, Section):
        raise bf.BillfishError(f"{path}:1: a channel list is a mapping with the key 'particles'.")
    if tree.get("version", str(VERSION)) != str(VERSION):
        raise tree.place_of("version").error(
            f"this channel list has version {tree['version']}, and billfish reads version "
            f"{VERSION}. A newer list needs a newer billfish."
        )
    given = validated(_File, _File, tree)
    particles: dict[str, Stage] = {}
    for name, cuts in given.particles.items():
        keys: tuple[str | int, ...] = ("particles", name)
        try:
            species = _checked_species(name, cuts)
            decays: list[Decay] = []
            for index, text in enumerate(cuts.channels):
                keys = ("particles", name, "channels", index)
                decays.append(_checked_decay(text, species, decays, particles))
        except bf.BillfishError as error:
            raise tree.place_of(*keys).error(str(error)) from None
        particles[name] = Stage(species, cuts, tuple(decays))
    if not any(stage.decays for stage in particles.values()):
        raise tree.place_of("particles").error("no particle has a channel.")
    return Channels(path, given.tracks, given.photon_energy, particles)


def _checked_species(name: str, cuts: Cuts) -> Species:
    listed = parse_list_name(name)
    if listed.label or listed.stored != name:
        proper = parse_list_name(listed.species.name).stored
        raise bf.BillfishError(f"call this particle {proper}; its conjugate is implied.")
    is_final = abs(listed.species.pdg) in (*TRACK_SPECIES, PHOTON)
    if is_final and cuts.channels:
        raise bf.BillfishError(f"{name} is a track or a photon, and takes no channels.")
    if not is_final and not cuts.channels:
        raise bf.BillfishError(f"{name} is neither a track nor a photon, so it needs channels.")
    for window in _WINDOWS:
        low, high = getattr(cuts, window)
        if not low < high:
            raise bf.BillfishError(f"the {window} window of {name} is empty: give [low, high].")
        if is_final and (low, high) != _OPEN:
            raise bf.BillfishError(f"{name} is a track or a photon, and takes no {window} window.")
    if is_final and (cuts.displaced or cuts.mass_fit):
        raise bf.BillfishError(f"{name} is a track or a photon, and takes no fit.")
    others = {cuts.Q, cuts.Mbc, cuts.deltaE}
    if cuts.displaced and (others != {_OPEN} or cuts.rank_by != "dM"):
        raise bf.BillfishError(f"{name} is displaced, so it takes a mass window and rank_by: dM.")
    return listed.species


def _checked_decay(
    text: str, mother: Species, earlier: list[Decay], particles: dict[str, Stage]
) -> Decay:
    decay = parse_decay(text)
    if str(decay.mother) != mother.name:
        raise bf.BillfishError(f"a channel of {mother.name} begins with '{mother.name} ->'.")
    if decay.forgiven:
        raise bf.BillfishError(f"{text!r}: the hadronic FEI takes no missing particles.")
    if not 2 <= len(decay.daughters) <= MOST_DAUGHTERS:
        raise bf.BillfishError(f"{text!r}: a channel has from 2 to {MOST_DAUGHTERS} daughters.")
    if not decay.conserves_charge:
        raise bf.BillfishError(f"{text!r} does not conserve charge.")
    for daughter in decay.daughters:
        if daughter.stored not in particles:
            raise bf.BillfishError(
                f"{text!r} needs the particle {daughter.stored} listed above {mother.name}."
            )
    if decay.products in [each.products for each in earlier]:
        raise bf.BillfishError(f"{text!r} is listed twice.")
    return decay
