"""The processor that makes collisions at a B factory."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pydantic

import billfish as bf
from billfish_processors.simulation.blocks import BlockGenerator, move
from billfish_processors.simulation.event_record import Events, slimmed
from billfish_processors.simulation.pythia import Pythia
from billfish_processors.simulation.upsilon.decayer import B_MESONS, CHARGED_B, NEUTRAL_B, Decayer
from billfish_processors.simulation.upsilon.enrichment import Enrichment
from billfish_processors.simulation.upsilon.pairs import assembled, draw_pairs
from billfish_processors.simulation.upsilon.signal import Chain, parse_signal, signal_aliases
from billfish_processors.upsilon.beams import PAYLOAD, Beams
from billfish_processors.upsilon.fei.channels import load_channels

if TYPE_CHECKING:
    from billfish.conditions.run import Run

#: The kinds of event are the codes of the two mesons, and this.
_CONTINUUM = 0
_KINDS = {
    "all": (CHARGED_B, NEUTRAL_B, _CONTINUUM),
    "BB": B_MESONS,
    "charged": (CHARGED_B,),
    "mixed": (NEUTRAL_B,),
    "continuum": (_CONTINUUM,),
}
#: The Υ(4S)'s mass and width in GeV, and the cross-sections on its peak in fb.
_PEAK, _WIDTH = 10.5794, 0.0205
_ON_PEAK = {CHARGED_B: 0.514 * 1.11e6, NEUTRAL_B: 0.486 * 1.11e6, _CONTINUUM: 3.69e6}
#: From above the charmonia to below the Υ(5S), which makes B* and Bs mesons too, GeV.
_LOWEST_ENERGY, _HIGHEST_ENERGY = 5.0, 10.7

Fraction = Annotated[float, pydantic.Field(gt=0, le=1)]


class UpsilonGenerator(BlockGenerator):
    """Generate Υ(4S) → B B̄ and continuum with Pythia 8, from the run's beams."""

    block_size = 500

    events: Literal["all", "BB", "charged", "mixed", "continuum"] = bf.parameter(
        "all", "B+B- (charged), B0 pairs (mixed), both, the continuum, or all three."
    )
    signal: list[str] = bf.parameter(
        [], "Decay strings, one of which a B of every event takes.", max_length=100
    )
    signal_fractions: list[Fraction] | None = bf.parameter(
        None, "The branching fraction of each whole signal chain, in place of the table's."
    )
    enrichment: float = bf.parameter(
        0.0,
        "The share of B pairs with a B forced into the FEI's chains. Weights undo it.",
        ge=0,
        lt=1,
    )
    channels: Path | None = bf.parameter(None, "The FEI's channel list, if not the shipped one.")
    continuum_share: float | None = bf.parameter(
        None, "The continuum's share of all events, if not natural. Weights undo it.", gt=0, lt=1
    )
    payload: str = bf.payload(PAYLOAD, "The payload that describes the beams.")
    settings: list[str] = bf.parameter([], "Pythia settings.")

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        self._chains = [self._parsed(text) for text in self.signal]
        kinds = _KINDS[self.events]
        if len(set(self._chains)) < len(self._chains):
            raise self._error("signal has the same decay twice; conjugates are implied")
        if any(chain.species.pdg not in kinds for chain in self._chains):
            raise self._error(f"events: {self.events} has no B that could take the signal decay")
        if self.signal_fractions is not None and len(self.signal_fractions) != len(self.signal):
            raise self._error("signal_fractions needs one value for each decay in signal")
        if self.continuum_share and (self.events != "all" or self.signal):
            raise self._error("continuum_share applies only to events: all, without a signal")
        if self.enrichment and self.events == "continuum":
            raise self._error("enrichment forces B decays, and the continuum has none")

    def begin(self) -> None:
        super().begin()
        self._decayer = Decayer(self.settings, self.name)
        table = self._decayer.table
        try:
            self._signals = signal_aliases(table, self._chains, self.signal_fractions)
        except bf.BillfishError as error:
            raise bf.BillfishError(f"{self.name}: signal: {error}") from None
        if self.enrichment:
            self._enrichment = Enrichment(table, load_channels(self.channels))
        self._decayer.initialise()

    def begin_run(self, run: "Run") -> None:
        payload = run.payload(self.payload)
        self._beams = Beams.from_payload(payload)
        energy = self._beams.sqrt_s
        if not _LOWEST_ENERGY <= energy <= _HIGHEST_ENERGY:
            raise self._error(
                f"{payload} gives √s = {energy:.4f} GeV, and this generator covers "
                f"{_LOWEST_ENERGY:g} to {_HIGHEST_ENERGY:g}"
            )
        rates = {kind: self._cross_section(kind, energy) for kind in _KINDS[self.events]}
        self._rates = {kind: rate for kind, rate in rates.items() if rate > 0}
        if not self._rates:
            raise self._error(f"{payload} gives √s = {energy:.4f} GeV, too little for two B mesons")
        if _CONTINUUM in self._rates:
            self._pythia = Pythia(_continuum_settings(self._beams) + self.settings, self.name)

    def process_batch(self, batch: bf.Batch) -> None:
        super().process_batch(batch)
        batch.file.sample.update(
            process=", ".join(self.signal) or f"upsilon-{self.events}",
            energy=self._beams.sqrt_s,
            cross_section=sum(self._rates.values()),
        )

    def generate_block(self, seed: int) -> tuple[Events, np.ndarray]:
        random = np.random.default_rng(seed)
        kinds, weights = self._draw_kinds(random)
        is_pair, parts = kinds != _CONTINUUM, []
        if is_pair.any():
            events, factors = self._pairs(kinds[is_pair], random)
            weights[is_pair] *= factors
            parts.append(events)
        if not is_pair.all():
            events = slimmed(self._pythia.events(int(np.sum(~is_pair)), _seed(random)))
            events.columns["charge"] = self._pythia.charges(events.columns["pdg"])
            parts.append(events)
        if len(parts) > 1:
            events = Events.concatenate(parts).take(np.argsort(np.argsort(~is_pair, stable=True)))
        spot = self._beams.spot
        move(events, random.normal(spot.position, spot.size, (self.block_size, 3)))
        return events, weights

    def _cross_section(self, kind: int, energy: float) -> float:
        if kind == _CONTINUUM:
            return 0.0 if self.signal else _ON_PEAK[kind] * (_PEAK / energy) ** 2
        if energy <= 2 * self._decayer.mass[kind]:
            return 0.0
        # Either B may take the signal decay.
        share = 2 * self._signals.get(kind, (0, 0.0))[1] if self.signal else 1.0
        return share * _ON_PEAK[kind] / (1 + (2 * (energy - _PEAK) / _WIDTH) ** 2)

    def _draw_kinds(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The kind of each event of a block, and the weight that restores their natural mix."""
        kinds = np.array(list(self._rates))
        drawn = natural = np.array(list(self._rates.values())) / sum(self._rates.values())
        if self.continuum_share and len(kinds) > 1:
            pairs = natural * (1 - self.continuum_share) / natural[kinds != _CONTINUUM].sum()
            drawn = np.where(kinds == _CONTINUUM, self.continuum_share, pairs)
        chosen = random.choice(len(kinds), self.block_size, p=drawn)
        return kinds[chosen], (natural / drawn)[chosen]

    def _pairs(self, kinds: np.ndarray, random: np.random.Generator) -> tuple[Events, np.ndarray]:
        """Events with two B mesons, and their weights. The first takes any signal decay."""
        decayer, count = self._decayer, len(kinds)
        pairs = draw_pairs(kinds, self._beams, decayer, random)
        codes = np.c_[kinds, kinds]
        free = np.array([1] if self.signal else [0, 1])
        forced = np.zeros((count, 2), bool)
        forced[np.arange(count), random.choice(free, count)] = (
            random.random(count) < self.enrichment
        )
        for kind in np.unique(kinds).tolist():
            is_kind = (kinds == kind)[:, None]
            is_exclusive = random.random((count, 2)) < decayer.exclusive_share[kind]
            codes[is_kind & is_exclusive] = decayer.exclusive[kind]
            if self.enrichment and kind in self._enrichment.forced:
                codes[is_kind & forced] = self._enrichment.forced[kind]
            if self.signal:
                codes[kinds == kind, 0] = self._signals[kind][0]
        decayer.reseed(_seed(random))
        decays = decayer.decay((codes * pairs.flavours).ravel(), pairs.momenta.reshape(-1, 4))
        weights = np.ones(count)
        if self.enrichment:
            gains = self._enrichment.gains(decays).reshape(-1, 2) * (codes != kinds[:, None])
            gains[~np.isin(kinds, list(self._enrichment.forced))] = 1.0
            weights /= 1 - self.enrichment + self.enrichment * gains[:, free].mean(axis=1)
        return assembled(pairs, decays), weights

    def _parsed(self, text: str) -> Chain:
        try:
            return parse_signal(text)
        except bf.BillfishError as error:
            raise bf.BillfishError(f"{self.name}: signal {text!r:.200}: {error}") from None

    def _error(self, cause: str) -> bf.BillfishError:
        return bf.BillfishError(f"{self.name}: {cause}.")


def _seed(random: np.random.Generator) -> int:
    return int(random.integers(2**63))


def _continuum_settings(beams: Beams) -> list[str]:
    electron, positron = beams.momenta().tolist()
    return [
        *("Beams:idA = 11", "Beams:idB = -11", "Beams:frameType = 3", "PDF:lepton = off"),
        *(f"Beams:p{axis}A = {value!r}" for axis, value in zip("xyz", electron, strict=False)),
        *(f"Beams:p{axis}B = {value!r}" for axis, value in zip("xyz", positron, strict=False)),
        *("WeakSingleBoson:ffbar2gmZ = on", "23:mMin = 1", "23:onMode = off"),
        *("23:onIfAny = 1 2 3 4", "Check:event = off"),
    ]
