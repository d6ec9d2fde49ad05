"""Signal decays: nested decay strings, and the aliases that make a B take them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from billfish.errors import BillfishError
from billfish_processors.analysis.decays.species import NEUTRINOS, Species
from billfish_processors.analysis.decays.strings import parse_list_name
from billfish_processors.simulation.upsilon.decayer import B_MESONS
from billfish_processors.simulation.upsilon.table import (
    LEPTONS,
    PHASE_SPACE,
    WEAK_DECAY,
    Channel,
    DecayTable,
    Route,
    normalised,
)

#: Pythia's limit.
_MOST_PRODUCTS = 8
_MOST_WORDS = 200
_EXAMPLE = "'B0 -> [D*- -> anti-D0 pi-] mu+ nu_mu'"


class Chain(NamedTuple):
    """A particle, and unless it decays freely, what it is to end in."""

    species: Species
    daughters: tuple["Chain", ...] = ()

    @property
    def conjugate(self) -> "Chain":
        return Chain(self.species.conjugate, tuple(each.conjugate for each in self.daughters))

    def __str__(self) -> str:
        return " ".join([self.species.name, "->", *(d.species.name for d in self.daughters)])


def parse_signal(text: str) -> Chain:
    """The decay of a B+ or B0 that a string describes, or whose conjugate it does."""
    words = re.findall(r"[\[\]]|->|(?:(?!->)[^\s\[\]])+", text)
    if len(words) > _MOST_WORDS:
        raise BillfishError(f"it has more than the limit of {_MOST_WORDS} words.")
    remaining = iter([*words, "]", ""])
    chain = _decay(remaining)
    if next(remaining):
        raise BillfishError("a ] closes nothing.")
    if abs(chain.species.pdg) not in B_MESONS:
        raise BillfishError(f"a signal is the decay of a B+ or B0, such as {_EXAMPLE}.")
    return chain if chain.species.pdg > 0 else chain.conjugate


def _decay(words: Iterator[str]) -> Chain:
    """Read a decay and the bracket that closes it."""
    mother, arrow = next(words), next(words, "")
    if arrow != "->":
        raise BillfishError(f"a decay begins with a particle and ->, as in {_EXAMPLE}.")
    daughters = []
    while (word := next(words)) != "]":
        if word in ("", "->"):
            raise BillfishError(f"put each inner decay between [ and ], as in {_EXAMPLE}.")
        daughters.append(_decay(words) if word == "[" else Chain(parse_list_name(word).species))
    chain = Chain(parse_list_name(mother).species, tuple(daughters))
    if not 2 <= len(daughters) <= _MOST_PRODUCTS:
        raise BillfishError(f"{chain} needs from 2 to {_MOST_PRODUCTS} daughters.")
    if sum(each.species.charge for each in daughters) != chain.species.charge:
        raise BillfishError(f"{chain} does not conserve charge.")
    return chain


def signal_aliases(
    table: DecayTable, chains: Sequence[Chain], fractions: Sequence[float] | None
) -> dict[int, tuple[int, float]]:
    """For each kind of B among `chains`: the alias that takes them, and their summed fraction.

    Given `fractions` replace the table's, and let in decays that it lacks.
    """
    channels: dict[int, list[Channel]] = defaultdict(list)
    for index, chain in enumerate(chains):
        found = _channels(table, chain, may_invent=fractions is not None)
        channels[chain.species.pdg] += normalised(found, fractions[index]) if fractions else found
    return {pdg: _forced(table, pdg, found) for pdg, found in channels.items()}


def _forced(table: DecayTable, pdg: int, channels: list[Channel]) -> tuple[int, float]:
    return table.alias(pdg, channels), sum(channel.fraction for channel in channels)


def _channels(table: DecayTable, chain: Chain, may_invent: bool) -> list[Channel]:
    """A channel for each of the table's routes, with the fraction of the whole chain."""
    _check(table, chain)
    # Like particles with unlike decays can take them in any order.
    share = math.prod(map(math.factorial, Counter(d.species for d in chain.daughters).values()))
    share //= math.prod(map(math.factorial, Counter(chain.daughters).values()))
    fraction, codes = float(share), defaultdict(list)
    for daughter in chain.daughters:
        code = pdg = daughter.species.pdg
        if daughter.daughters:
            code, part = _forced(table, pdg, _channels(table, daughter, may_invent))
            fraction *= part
        codes[pdg].append(code)
    wanted = sorted(daughter.species.pdg for daughter in chain.daughters)
    routes = table.routes(chain.species.pdg, frozenset(wanted), len(wanted))
    routes = [route for route in routes if sorted(route.leaves) == wanted]
    if not routes and not may_invent:
        raise BillfishError(
            f"the decay table has no {chain}. Check the flavours and neutrinos, or give its "
            "branching fraction in signal_fractions to generate it all the same."
        )
    return [
        _along(table, route, {pdg: iter(each) for pdg, each in codes.items()})._replace(
            fraction=route.fraction * fraction
        )
        for route in routes or [_invented(wanted)]
    ]


def _check(table: DecayTable, chain: Chain) -> None:
    data = table.data
    for each in (chain, *chain.daughters):
        if not data.isParticle(each.species.pdg) or data.colType(each.species.pdg):
            raise BillfishError(f"Pythia has no hadron, lepton or photon {each.species.name}.")
    if not table.channels(chain.species.pdg):
        raise BillfishError(f"{chain.species.name} is stable in the generator.")
    if sum(data.m0Min(d.species.pdg) for d in chain.daughters) >= data.m0Max(chain.species.pdg):
        raise BillfishError(f"the daughters of {chain} are too heavy.")


def _invented(products: list[int]) -> Route:
    leptons = [code for code in products if abs(code) in LEPTONS]
    neutrinos = [code for code in leptons if abs(code) in NEUTRINOS]
    is_semileptonic = len(neutrinos) == 1 and len(leptons) == 2 < len(products)
    ordered = tuple(sorted(products, key=lambda code: (code not in neutrinos, code not in leptons)))
    channel = Channel(1.0, WEAK_DECAY if is_semileptonic else PHASE_SPACE, ordered)
    return Route(1.0, channel, (None,) * len(ordered), ordered)


def _along(table: DecayTable, route: Route, codes: dict[int, Iterator[int]]) -> Channel:
    """The route's channel, with aliases for its resonances and `codes` for its leaves."""
    products = [
        table.alias(pdg, [_along(table, branch, codes)]) if branch else next(codes[pdg])
        for pdg, branch in zip(route.channel.products, route.branches, strict=True)
    ]
    return route.channel._replace(products=tuple(products))
