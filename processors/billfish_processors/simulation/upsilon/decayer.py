"""Decays of B mesons by Pythia, a whole block's in one call."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import yaml

from billfish.errors import BillfishError
from billfish.store.jagged import list_indices, offsets_from_counts
from billfish_processors.analysis.decays.species import species_named
from billfish_processors.simulation.event_record import STABLE, Events, slimmed
from billfish_processors.simulation.pythia import Instance
from billfish_processors.simulation.upsilon import trees
from billfish_processors.simulation.upsilon.table import DecayTable

CHARGED_B, NEUTRAL_B = 521, 511
B_MESONS = (CHARGED_B, NEUTRAL_B)

_MENDS = Path(__file__).with_name("decays.yaml")
#: The generator mixes the pair coherently, where Pythia would mix each B by itself.
_DECAYS_ONLY = ("ProcessLevel:all = off", "ParticleDecays:mixB = off", "Check:event = off")
_SHORT_KAON, _NEUTRAL_KAONS = 310, (130, 310, 311)
#: A decay is drawn at most this often. One inclusive decay in eight is drawn again.
_MOST_DRAWS = 100


class Decayer(Instance):
    """The real B codes take the inclusive channels, and the codes in `exclusive` all the others.

    Make any further aliases in `table`, and then call `initialise`.
    """

    def __init__(self, settings: Sequence[str], owner: str) -> None:
        super().__init__([], owner)
        data = self._pythia.particleData
        for name, channels in yaml.safe_load(_MENDS.read_text("utf-8")).items():
            fractions = {_codes(products): fraction for products, fraction in channels.items()}
            DecayTable(data).mend(species_named(name).pdg, fractions)
        self.read([*settings, *_DECAYS_ONLY])
        self.table = table = DecayTable(data)
        self.mass = {code: data.m0(code) for code in B_MESONS}
        #: cτ in mm. Pythia is told 0, since the generator places the decays.
        self.decay_length = {code: data.tau0(code) for code in B_MESONS}
        self.exclusive: dict[int, int] = {}
        self.exclusive_share: dict[int, float] = {}
        listed = []
        for code in B_MESONS:
            if not (channels := table.channels(code)):
                raise BillfishError(f"{owner}: the settings leave {data.name(code)} no decay.")
            data.tau0(code, 0.0)
            exclusive = [each for each in channels if not table.is_inclusive(each)]
            table.write(code, [each for each in channels if table.is_inclusive(each)])
            self.exclusive[code] = table.alias(code, exclusive)
            self.exclusive_share[code] = sum(each.fraction for each in exclusive)
            listed += [each.products for each in exclusive]
        listed += [table.conjugate(products) for products in listed]
        self._listed = np.array(
            [trees.signature(_one_kaon(np.array(p))) for p in listed], np.uint64
        )

    def decay(self, codes: np.ndarray, momenta: np.ndarray) -> Events:
        """The tree of each B, given by its code or an alias's, as it decays at the origin.

        An inclusive decay is drawn again if it ends as an exclusive channel does, since that
        channel's fraction already counts it. So is any decay with a forced resonance that was
        given too little mass for its channel.
        """
        parts: list[Events] = []
        place, pending = np.zeros(len(codes), np.int64), np.arange(len(codes))
        for _ in range(_MOST_DRAWS):
            place[pending] = sum(len(part.offsets) - 1 for part in parts) + np.arange(len(pending))
            parts.append(self._decay_once(codes[pending], momenta[pending]))
            is_inclusive = np.isin(np.abs(codes[pending]), B_MESONS)
            ends, is_stuck = self._final_states(parts[-1])
            pending = pending[is_stuck | (is_inclusive & np.isin(ends, self._listed))]
            if len(pending) == 0:
                return Events.concatenate(parts).take(place)
        raise self._error("Pythia fails on most decays")

    def _final_states(self, decays: Events) -> tuple[np.ndarray, np.ndarray]:
        """The signature of what each root ends in past its resonances, and if one is undecayed."""
        pdg, roots = decays.columns["pdg"], decays.offsets[:-1]
        codes, place = np.unique(np.abs(pdg), return_inverse=True)
        is_leaf = ~np.array([self.table.is_resonance(code) for code in codes.tolist()], bool)[place]
        tree = list_indices(decays.offsets)
        counts = is_leaf & (trees.nearest_marked(trees.parent_rows(decays), is_leaf) == roots[tree])
        counts[roots] = False
        stuck = ~is_leaf & (decays.columns["generator_status"] == STABLE)
        ends = trees.signatures(_one_kaon(pdg[counts]), tree[counts], len(roots))
        return ends, np.bincount(tree[stuck], minlength=len(roots)) > 0

    def _decay_once(self, codes: np.ndarray, momenta: np.ndarray) -> Events:
        record = self._pythia.event
        record.reset()
        masses = np.sqrt(momenta[:, 3] ** 2 - np.sum(momenta[:, :3] ** 2, axis=1))
        for code, momentum in zip(codes.tolist(), np.c_[momenta, masses].tolist(), strict=True):
            record.append(code, 1, 0, 0, *momentum)
        decays = _split(slimmed(self._next(1, "fail")), len(codes))
        known, place = np.unique(decays.columns["pdg"], return_inverse=True)
        real = [self.table.originals.get(code, code) for code in known.tolist()]
        decays.columns["pdg"] = np.array(real, np.int64)[place]
        decays.columns["charge"] = self.charges(known)[place]
        return decays


def _codes(names: str) -> tuple[int, ...]:
    return tuple(species_named(name).pdg for name in names.split())


def _one_kaon(pdg: np.ndarray) -> np.ndarray:
    """A channel that names K⁰ or its antiparticle covers both KS and KL."""
    return np.where(np.isin(np.abs(pdg), _NEUTRAL_KAONS), _SHORT_KAON, pdg)


def _split(record: Events, count: int) -> Events:
    """One record whose first `count` rows have no parent, as a tree for each of those."""
    parent = record.parents[:, 0]
    is_root = parent < 0
    root = trees.nearest_marked(np.where(is_root, np.arange(len(parent)), parent), is_root)
    order = np.argsort(root, kind="stable")
    offsets = offsets_from_counts(np.bincount(root, minlength=count))
    in_tree = np.empty_like(order)
    in_tree[order] = np.arange(len(order)) - offsets[root[order]]
    parents = np.full_like(record.parents, -1)
    parents[:, 0] = np.where(is_root, -1, in_tree[parent])[order]
    return Events(
        offsets, {name: values[order] for name, values in record.columns.items()}, parents
    )
