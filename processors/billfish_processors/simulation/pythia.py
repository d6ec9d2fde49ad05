"""Pythia 8 as a source of blocks of events, each of which depends on its seed alone."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from billfish.errors import BillfishError

_QUIET = ("Print:quiet = on", "Random:setSeed = on", "Random:seed = 1")
_HARD_PROCESS_ONLY = ("PartonLevel:all = off", "HadronLevel:all = off")
_FIXED = {
    "PartonLevel:all": ("on", "the events would be empty"),
    "PhaseSpace:increaseMaximum": ("off", "each event would depend on those before it"),
    "PhaseSpace:bias2Selection": ("off", "events would need weights, which are not recorded"),
}
#: Enough for a cross-section good to 1%.
_CROSS_SECTION_EVENTS = 4000
_FB_PER_MB = 1e12
_LARGEST_SEED = 900_000_000
#: Pythia's generator, RANMAR, subtracts from each number a carry of n / 2^24 with n below this.
_CARRY_STATES = 16_777_213
#: Events that Pythia may try for each one that it is asked for.
_ATTEMPTS = 10.0


class Instance:
    """One Pythia that has read `settings`. `owner` is named in error messages."""

    def __init__(self, settings: Sequence[str], owner: str) -> None:
        try:
            import pythia8mc
        except ImportError:
            raise BillfishError(
                f"{owner}: generating events needs Pythia. "
                "Install it with: pip install 'billfish[simulate]'"
            ) from None
        self._owner = owner
        self._pythia = pythia8mc.Pythia("", False)
        self.read((*_QUIET, *settings))

    def read(self, settings: Sequence[str]) -> None:
        for setting in settings:
            if not self._pythia.readString(setting, False):
                raise BillfishError(f"{self._owner}: Pythia refuses the setting {setting!r}.")

    def initialise(self) -> Any:
        if not self._pythia.init():
            raise self._error("Pythia cannot set up this process")
        return self._pythia

    def reseed(self, seed: int) -> None:
        """Start its random numbers anew from a 64-bit seed."""
        random = self._pythia.rndm
        rest, first = divmod(seed, _LARGEST_SEED)
        random.init(first + 1)
        # With Pythia's 30 bits of seed alone, ten million events would repeat several blocks.
        state = random.getState()
        state.c = rest % _CARRY_STATES / 2**24
        random.setState(state)

    def charges(self, pdg: np.ndarray) -> np.ndarray:
        """The electric charge of each of these particles."""
        codes, place = np.unique(pdg, return_inverse=True)
        return np.array([self._pythia.particleData.charge(code) for code in codes.tolist()])[place]

    def _next(self, count: int, attempts: float | str) -> Any:
        try:
            return self._pythia.nextBatch(count, attempts)
        except RuntimeError:
            raise self._error("Pythia fails on most events") from None

    def _error(self, what: str) -> BillfishError:
        return BillfishError(
            f"{self._owner}: {what}. Check the energy, the decays and the settings; "
            "the setting 'Print:quiet = off' shows Pythia's own messages."
        )


class Pythia(Instance):
    """Pythia, initialised to make collisions."""

    def __init__(self, settings: Sequence[str], owner: str) -> None:
        super().__init__(settings, owner)
        self.initialise()
        for flag, (state, harm) in _FIXED.items():
            if self._pythia.flag(flag) != (state == "on"):
                raise BillfishError(f"{owner}: {flag} must stay {state}, or {harm}.")
        # Pythia's running estimate would depend on which events a job asked for.
        survey = Instance([*settings, *_HARD_PROCESS_ONLY], owner).initialise()
        survey.nextBatch(_CROSS_SECTION_EVENTS)
        self.cross_section: float = survey.infoPython().sigmaGen() * _FB_PER_MB
        self.energy: float = survey.infoPython().eCM()

    def events(self, count: int, seed: int) -> Any:
        """`count` events as an awkward array, from a 64-bit seed."""
        self.reseed(seed)
        return self._next(count, _ATTEMPTS)
