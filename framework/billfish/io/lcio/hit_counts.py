"""Which of a track's hit numbers belongs to which detector. No file says, so the data must tell."""

from collections.abc import Mapping

import numpy as np

from billfish.store.jagged import Jagged

#: For each column that is known, the places among a track's numbers that add up to it.
HitOrder = Mapping[str, tuple[int, ...]]

COLUMNS = ("vertex_hits", "forward_hits", "tracker_hits")
#: VTX, FTD, SIT, TPC, SET, ETD in the fit, then the same in all.
_OLD_ILD: HitOrder = {"vertex_hits": (0,), "forward_hits": (1,), "tracker_hits": (3,)}
#: Pairs of hits in the fit and in all, for VXD, SIT, FTD, TPC, SET, ETD.
ILD: HitOrder = {"vertex_hits": (0,), "forward_hits": (4,), "tracker_hits": (6,)}
#: The same pairs for CLIC, CLD and SiD: vertex barrel, vertex endcap, then trackers that differ.
_ALL_SILICON: HitOrder = {"vertex_hits": (0, 2)}

_PLACES = 12
#: No silicon detector gives a track so many hits.
_TPC_HITS = 20
#: Beam background can leave this small a share of tracks that cross the TPC.
_TPC_SHARE = 0.1


def hit_order(numbers: Jagged) -> HitOrder:
    """The order that clearly fits these tracks; an empty one if none does."""
    table = np.column_stack([_nth(numbers, place) for place in range(_PLACES)])
    for order in (_OLD_ILD, ILD):
        vertex, tpc = table[:, order["vertex_hits"]], table[:, order["tracker_hits"]]
        whole = (vertex > 0) & (vertex < _TPC_HITS) & (tpc >= _TPC_HITS)
        if whole.sum() > _TPC_SHARE * len(table):
            return order
    return _ALL_SILICON if _is_all_silicon(table) else {}


def hit_columns(numbers: Jagged, order: HitOrder) -> dict[str, np.ndarray]:
    """Each track's hits in the fit; -1 if their place is unknown, or the track lists none."""
    listed = np.diff(np.append(0, np.cumsum(numbers.values != 0))[numbers.offsets]) > 0
    columns = {name: np.full(len(numbers), -1) for name in COLUMNS}
    for name, places in order.items():
        np.copyto(columns[name], sum(_nth(numbers, place) for place in places), where=listed)
    return columns


def ild_numbers(columns: Mapping[str, np.ndarray]) -> Jagged:
    """The numbers in ILD's order that `hit_columns` reads as these."""
    table = np.zeros((len(columns[COLUMNS[0]]), _PLACES), np.int64)
    for name, (place,) in ILD.items():
        table[:, place] = table[:, place + 1] = columns[name]
    # A track that lists no hit at all reads as unknown. The last place is for the ETD, never built.
    table[:, -1] = ~table.any(axis=1)
    return Jagged(_PLACES * np.arange(len(table) + 1), table.ravel())


def _is_all_silicon(table: np.ndarray) -> bool:
    """Whether the numbers are pairs, and many tracks run from the vertex barrel to the tracker."""
    in_fit, in_all = table[:, 0::2], table[:, 1::2]
    paired = (in_fit <= in_all).all(axis=1) & (in_fit < _TPC_HITS).all(axis=1)
    central = (in_fit[:, 0] > 0) & (in_fit[:, 1] == 0) & in_fit[:, 2:].any(axis=1)
    return bool(paired.sum() > 0.9 * len(table) and central.sum() > 0.25 * len(table))


def _nth(lists: Jagged, place: int) -> np.ndarray:
    exists = np.diff(lists.offsets) > place
    values = np.zeros(len(lists), np.int64)
    values[exists] = lists.values[lists.offsets[:-1][exists] + place]
    return values
