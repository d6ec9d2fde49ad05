"""B mesons that are forced into the FEI's chains, and how much likelier that makes each decay.

A forced B, and each D*, D, J/ψ and KS that it decays to directly, takes a channel with a chance q
in place of the natural p. Resonances keep their own table, since their fractions depend on their
mass. The product of q/p down a tree can be read off any decay, forced or not, and so weights are
exact whatever the estimates of efficiency below, which only choose q.
"""

import math
from collections import defaultdict

import numpy as np

from billfish.errors import BillfishError
from billfish.store.jagged import list_indices
from billfish_processors.simulation.event_record import Events
from billfish_processors.simulation.upsilon import trees
from billfish_processors.simulation.upsilon.decayer import B_MESONS
from billfish_processors.simulation.upsilon.table import LEPTONS, Channel, DecayTable, normalised
from billfish_processors.upsilon.fei.channels import MOST_DAUGHTERS, Channels

#: Rough chances to find a track and a photon.
_TRACK, _PHOTON = 0.78, 0.5
#: A mode's share of the forced decays goes as its yield to this power, which lifts the rare ones.
_TEMPERING = 0.6
#: The fractions of a wider particle depend on its mass, GeV.
_WIDEST = 1e-3
_NEUTRAL_PION, _SHORT_KAON, _NEUTRAL_KAON = 111, 310, 311


class Enrichment:
    """`forced` has the alias of each species that is forced, by its positive code."""

    def __init__(self, table: DecayTable, channels: Channels) -> None:
        self._table = table
        self.forced: dict[int, int] = {}
        #: For each species, the rough chance that it decays as listed and is found.
        self._found: dict[int, float] = {}
        self._ratios: dict[int, float] = {}
        for stage in channels.particles.values():
            pdg = stage.species.pdg
            if not stage.decays:
                self._found[abs(pdg)] = _TRACK if stage.species.charge else _PHOTON
                continue
            modes = [[each.species.pdg for each in decay.daughters] for decay in stage.decays]
            if stage.species.self_conjugate:
                modes += [list(table.conjugate(mode)) for mode in modes]
            shares = self._shares(pdg, {tuple(sorted(mode)) for mode in modes})
            if self._can_force(pdg, shares):
                self._force(pdg, shares)
            if pdg == _SHORT_KAON and pdg in self.forced:
                kaons = [each for each in table.channels(_NEUTRAL_KAON) if each.products == (pdg,)]
                self._force(_NEUTRAL_KAON, dict.fromkeys(kaons, 1.0))
        if not set(B_MESONS) & set(self.forced):
            raise BillfishError(f"{channels.path}: it lists no chain that a B+ or B0 can take.")
        self._keys = np.array(sorted(self._ratios), np.uint64)
        self._values = np.array([self._ratios[key] for key in sorted(self._ratios)])

    def gains(self, decays: Events) -> np.ndarray:
        """For each tree of an exclusive B, its chance if forced over its natural chance."""
        pdg, parents = decays.columns["pdg"], trees.parent_rows(decays)
        tree, is_child = list_indices(decays.offsets), decays.parents[:, 0] >= 0
        is_forced = np.isin(np.abs(pdg), list(self.forced))
        in_chain = is_forced & (trees.nearest_marked(parents, ~is_forced) == decays.offsets[tree])
        products = trees.signatures(pdg[is_child], parents[is_child], len(pdg))[in_chain]
        keys = products + trees.tokens(pdg[in_chain] << 32)
        place = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        gains = np.ones(len(decays.offsets) - 1)
        np.multiply.at(gains, tree[in_chain], self._values[place] * (self._keys[place] == keys))
        return gains

    def _shares(self, pdg: int, modes: set[tuple[int, ...]]) -> dict[Channel, float]:
        """What each channel should get of the forced decays, up to a factor."""
        leaves = frozenset(code for mode in modes for code in mode)
        yields: dict[tuple[int, ...], dict[Channel, float]] = defaultdict(
            lambda: defaultdict(float)
        )
        for route in self._table.routes(pdg, leaves, MOST_DAUGHTERS):
            if (mode := tuple(sorted(route.leaves))) in modes:
                found = math.prod(self._found[abs(code)] for code in mode)
                if found > 0:
                    yields[mode][route.channel] += route.fraction * found
        self._found[abs(pdg)] = sum(sum(each.values()) for each in yields.values())
        shares: dict[Channel, float] = defaultdict(float)
        for parts in yields.values():
            for channel, part in parts.items():
                shares[channel] += part * sum(parts.values()) ** (_TEMPERING - 1)
        return shares

    def _can_force(self, pdg: int, shares: dict[Channel, float]) -> bool:
        """Not if an inclusive decay could be taken for one of these channels, as for the Λc."""
        if not shares or pdg == _NEUTRAL_PION or self._table.data.mWidth(pdg) > _WIDEST:
            return False
        return (
            pdg in B_MESONS
            or all(abs(code) in LEPTONS for channel in shares for code in channel.products)
            or not any(map(self._table.is_inclusive, self._table.channels(pdg)))
        )

    def _force(self, pdg: int, shares: dict[Channel, float]) -> None:
        table = self._table
        biased = normalised([channel._replace(fraction=share) for channel, share in shares.items()])
        # Channels with the same products, which a tree cannot tell apart, have the same ratio.
        for natural, channel in zip(shares, biased, strict=True):
            copies = table.channels(pdg).count(natural)
            named = (pdg, *channel.products)
            for parent, *products in (named, table.conjugate(named)):
                key = trees.signature([parent << 32, *products])
                self._ratios[key] = channel.fraction / (copies * natural.fraction)
        aliased = [c._replace(products=tuple(map(self._alias, c.products))) for c in biased]
        self.forced[abs(pdg)] = abs(table.alias(pdg, aliased))

    def _alias(self, pdg: int) -> int:
        return int(math.copysign(self.forced.get(abs(pdg), abs(pdg)), pdg))
