"""Pythia's decay table, to read, to mend, and to extend with particles that decay as told."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

#: Pythia's codes for flat phase space, and for the V-A matrix element of (ν, ℓ, hadrons).
PHASE_SPACE, WEAK_DECAY = 0, 22
LEPTONS = range(11, 17)

#: Values of a channel's onMode for which the particle may take it. Its antiparticle is made to
#: mirror it, which leaves out direct CP violation.
_OPEN = (1, 2)
#: What flies farther than this is no resonance, mm. The π⁰ is the first.
_LONGEST_RESONANCE = 1e-5
#: Nor are these, which analyses reconstruct: D*+, D*0, Ds* and J/ψ.
_NARROW = (413, 423, 433, 443)
#: Pythia's matrix elements read the last four digits of a code, so an alias keeps those.
_FIRST_ALIAS, _ALIAS_STEP = 10_000_000, 10_000


class Channel(NamedTuple):
    fraction: float
    matrix_element: int
    products: tuple[int, ...]


class Route(NamedTuple):
    """One way in which a channel ends in `leaves`, once its resonances have decayed."""

    fraction: float
    channel: Channel
    #: For each product: its own route, or None if it is a leaf.
    branches: tuple["Route | None", ...]
    leaves: tuple[int, ...]


class DecayTable:
    """A view on a Pythia's `particleData`. Change it only before that Pythia is initialised."""

    def __init__(self, data: Any) -> None:
        self.data = data
        #: The real particle that each alias stands for.
        self.originals: dict[int, int] = {}
        self._aliases: dict[tuple[int, tuple[Channel, ...]], int] = {}
        self._channels: dict[int, list[Channel]] = {}
        self._routes: dict[tuple[int, frozenset[int], int], list[Route]] = {}

    def conjugate(self, codes: Iterable[int]) -> tuple[int, ...]:
        return tuple(-code if self.data.hasAnti(code) else code for code in codes)

    def channels(self, pdg: int) -> list[Channel]:
        """Its open channels, with fractions that sum to 1."""
        if pdg < 0:
            return [self._mirrored(channel) for channel in self.channels(-pdg)]
        if pdg not in self._channels:
            entry = self.data.particleDataEntryPtr(pdg)
            listed = map(entry.channel, range(entry.sizeChannels() if entry.mayDecay() else 0))
            found = [
                Channel(c.bRatio(), c.meMode(), tuple(map(c.product, range(c.multiplicity()))))
                for c in listed
                if c.onMode() in _OPEN and c.bRatio() > 0
            ]
            self._channels[pdg] = normalised(found)
        return self._channels[pdg]

    def is_inclusive(self, channel: Channel) -> bool:
        """Whether its products include quarks, from which Pythia makes hadrons at random."""
        return any(self.data.colType(code) for code in channel.products)

    def is_resonance(self, pdg: int) -> bool:
        short_lived = self.data.tau0(pdg) < _LONGEST_RESONANCE and abs(pdg) not in _NARROW
        return short_lived and not self.data.colType(pdg) and bool(self.channels(abs(pdg)))

    def mend(self, pdg: int, fractions: Mapping[tuple[int, ...], float]) -> None:
        """Set the fractions of the channels with these products, and add those that are new.

        The hadronic inclusive channels take up the difference; without any, all channels do.
        """
        wanted = {tuple(sorted(products)): products for products in fractions}
        kept, elastic = [], []
        for channel in self.channels(pdg):
            if products := wanted.pop(tuple(sorted(channel.products)), None):
                kept.append(channel._replace(fraction=fractions[products]))
            elif self.is_inclusive(channel) and abs(channel.products[0]) not in LEPTONS:
                elastic.append(channel)
            else:
                kept.append(channel)
        kept += [Channel(fractions[each], PHASE_SPACE, each) for each in wanted.values()]
        rest = 1 - sum(channel.fraction for channel in kept)
        self.write(pdg, kept + normalised(elastic, rest))

    def write(self, pdg: int, channels: Sequence[Channel]) -> None:
        """Have Pythia decay a particle in these ways. This view keeps what it has read."""
        entry = self.data.particleDataEntryPtr(pdg)
        entry.clearChannels()
        for channel in normalised(channels):
            entry.addChannel(1, channel.fraction, channel.matrix_element, *channel.products)

    def alias(self, pdg: int, channels: Sequence[Channel]) -> int:
        """The code of a particle like `pdg` that has only these channels."""
        if pdg < 0:
            return -self.alias(-pdg, [self._mirrored(channel) for channel in channels])
        key = pdg, tuple(channels)
        if key not in self._aliases:
            code = _FIRST_ALIAS + _ALIAS_STEP * len(self._aliases) + pdg % _ALIAS_STEP
            real = self.data.particleDataEntryPtr(pdg)
            # Every alias has an antiparticle, since its channels need not be their own mirror.
            names = f"alias{code}", f"alias{code}bar"
            kind = real.spinType(), real.chargeType(), 0
            masses = real.m0(), real.mWidth(), real.mMin(), real.mMax()
            self.data.addParticle(code, *names, *kind, *masses, real.tau0())
            self.write(code, channels)
            self._aliases[key] = code
            self.originals |= {code: pdg, -code: self.conjugate([pdg])[0]}
        return self._aliases[key]

    def routes(self, pdg: int, leaves: frozenset[int], most: int) -> list[Route]:
        """Every way for a particle to end in at most `most` particles, all among `leaves`."""
        key = pdg, leaves, most
        if key not in self._routes:
            self._routes[key] = [
                route
                for channel in self.channels(pdg)
                for route in self._routes_through(channel, leaves, most)
            ]
        return self._routes[key]

    def _routes_through(self, channel: Channel, leaves: frozenset[int], most: int) -> list[Route]:
        choices: list[Sequence[Route | None]] = []
        for code in channel.products:
            if code not in leaves and not self.is_resonance(code):
                return []
            choices.append([None] if code in leaves else self.routes(code, leaves, most))
        found = []
        for branches in itertools.product(*choices):
            pairs = zip(channel.products, branches, strict=True)
            ends = sum((branch.leaves if branch else (code,) for code, branch in pairs), ())
            if len(ends) <= most:
                fraction = channel.fraction * math.prod(b.fraction for b in branches if b)
                found.append(Route(fraction, channel, branches, ends))
        return found

    def _mirrored(self, channel: Channel) -> Channel:
        return channel._replace(products=self.conjugate(channel.products))


def normalised(channels: Sequence[Channel], total: float = 1.0) -> list[Channel]:
    present = sum(channel.fraction for channel in channels)
    return [each._replace(fraction=each.fraction * total / present) for each in channels]
