"""The magnetic field of an input: given, or inferred from particles and their tracks."""

from collections.abc import Iterable

import numpy as np

from billfish.errors import BillfishError
from billfish.store.collection import Collection
from billfish.store.types import GEV_PER_TESLA_MM

_ENOUGH_TRACKS = 100
#: A given field may differ from the file's by this fraction, as a rounded or average one does.
_TOLERANCE = 0.02


def inferred_field(pieces: Iterable[Collection]) -> float | None:
    """Bz in tesla from the first charged particles that have one track each, if there are any."""
    estimates = np.empty(0)
    for particles in pieces:
        tracks = particles.link("tracks")
        single = np.flatnonzero(tracks.counts == 1)
        omega = tracks.target["omega"][tracks.nth(0).rows[single]]
        with np.errstate(all="ignore"):
            each = particles["pt"][single] * omega / particles["charge"][single] / GEV_PER_TESLA_MM
        estimates = np.append(estimates, each[np.isfinite(each) & (each != 0)])
        if len(estimates) >= _ENOUGH_TRACKS:
            break
    # Rounding removes the noise of single precision, so that 3.5 T reads as exactly that.
    return float(f"{np.median(estimates):.5g}") if len(estimates) else None


def agree(given: float, found: float) -> bool:
    return abs(given - found) <= _TOLERANCE * abs(found)


def checked_field(name: str, given: float, found: float | None) -> float:
    """The given field, unless the file contradicts it."""
    if found is not None and not agree(given, found):
        raise BillfishError(
            f"{name}: magnetic_field is given as {given:g} T, but the file's tracks were made in "
            f"{found:g} T. Leave magnetic_field out, or correct it."
        )
    return given
