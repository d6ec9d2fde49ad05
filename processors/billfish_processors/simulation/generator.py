"""The processor that makes collisions."""

from typing import Any, Literal

import numpy as np

import billfish as bf
from billfish_processors.simulation.blocks import OPEN_SPOT, BlockGenerator, move
from billfish_processors.simulation.card import Width
from billfish_processors.simulation.event_record import Events, slimmed
from billfish_processors.simulation.pythia import Pythia

BLOCK = 100

_PROCESSES = {
    "qq": "WeakSingleBoson:ffbar2gmZ",
    "zh": "HiggsSM:ffbar2HZ",
    "ttbar": "Top:ffbar2ttbar(s:gmZ)",
}
_PROTON_TOP_PAIRS = ("Top:gg2ttbar", "Top:qqbar2ttbar")
#: The sum of the masses that Pythia gives the products, GeV.
_THRESHOLDS = {"qq": 10.0, "zh": 216.2, "ttbar": 346.0}
#: Decays by name, as the codes of the particles that they make.
_DECAYS = {
    **{"d": "1", "u": "2", "s": "3", "c": "4", "b": "5", "g": "21", "W": "24", "Z": "23"},
    **{"e": "11", "mu": "13", "tau": "15", "nu": "12 14 16"},
}
_HADRONIC = ("d", "u", "s", "c", "b")
#: The process that each choice of decays belongs to.
_CHOICES = {"quarks": "qq", "z_decays": "zh", "higgs_decays": "zh", "top_decays": "ttbar"}
_OPTIONS = (*_CHOICES, "isr", "settings")


class EventGenerator(BlockGenerator):
    """Generate collisions with Pythia 8: quark pairs, ZH or top pairs."""

    block_size = BLOCK

    reaction: Literal["qq", "zh", "ttbar"] = bf.parameter(
        "qq", "Z/γ* to a quark pair, Higgs-strahlung, or a top pair."
    )
    beams: Literal["ee", "pp"] = bf.parameter("ee", "e+e-, or for ttbar protons without pile-up.")
    energy: float = bf.parameter(91.1876, "Centre-of-mass energy, GeV.", gt=0, le=1e5)
    isr: bool = bf.parameter(False, "Whether the beams radiate photons before they collide.")
    quarks: list[Literal["d", "u", "s", "c", "b"]] | None = bf.parameter(
        None, "For qq: the flavours, mixed in their natural ratio. All five if unset.", min_length=1
    )
    z_decays: list[Literal["d", "u", "s", "c", "b", "e", "mu", "tau", "nu"]] | None = bf.parameter(
        None, "For zh: the pairs that a Z may decay to. All if unset.", min_length=1
    )
    higgs_decays: list[Literal["s", "c", "b", "g", "mu", "tau", "W", "Z"]] | None = bf.parameter(
        None, "For zh: the pairs that the Higgs boson may decay to. All if unset.", min_length=1
    )
    top_decays: Literal["all", "hadronic"] | None = bf.parameter(
        None, "For ttbar: how the W bosons decay. All ways if unset."
    )
    beam_spot: tuple[Width, Width, Width] | None = bf.parameter(
        None,
        "Gaussian widths of the collision point in x, y and z, mm. If unset, those of the "
        f"detector's card, or else {list(OPEN_SPOT)}.",
    )
    settings: list[str] = bf.parameter([], "Pythia settings, applied after all the above.")

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        for choice, reaction in _CHOICES.items():
            if getattr(self, choice) is not None and reaction != self.reaction:
                raise bf.BillfishError(
                    f"{self.name}: {choice} applies to the reaction {reaction}, "
                    f"not to {self.reaction}."
                )
        if self.beams == "pp" and (self.reaction != "ttbar" or self.isr):
            raise bf.BillfishError(
                f"{self.name}: proton beams take only the reaction ttbar, and no isr: "
                "their partons always radiate."
            )
        if self.energy <= _THRESHOLDS[self.reaction]:
            raise bf.BillfishError(
                f"{self.name}: {self.reaction} needs an energy above "
                f"{_THRESHOLDS[self.reaction]:g} GeV, not {self.energy:g}."
            )

    def begin(self) -> None:
        self._pythia = Pythia(self._pythia_settings(), self.name)
        super().begin()

    def process_batch(self, batch: bf.Batch) -> None:
        super().process_batch(batch)
        batch.file.sample.update(
            beam_spot=list(self.beam_spot) if self.beam_spot else "open",
            process=self.reaction,
            energy=self._pythia.energy,
            cross_section=self._pythia.cross_section,
            # Two samples of one reaction are the same process only if these agree too.
            **{key: value for key in _OPTIONS if (value := getattr(self, key))},
        )

    def generate_block(self, seed: int) -> tuple[Events, np.ndarray]:
        events = slimmed(self._pythia.events(BLOCK, seed))
        events.columns["charge"] = self._pythia.charges(events.columns["pdg"])
        widths = self.beam_spot or OPEN_SPOT
        move(events, np.random.default_rng(seed).normal(0.0, widths, (BLOCK, 3)))
        return events, np.ones(BLOCK)

    def _pythia_settings(self) -> list[str]:
        protons = self.beams == "pp"
        processes = _PROTON_TOP_PAIRS if protons else (_PROCESSES[self.reaction],)
        settings = [
            f"Beams:idA = {2212 if protons else 11}",
            f"Beams:idB = {2212 if protons else -11}",
            f"Beams:eCM = {self.energy}",
            f"PDF:lepton = {'on' if self.isr else 'off'}",
            *(f"{process} = on" for process in processes),
        ]
        decays = {
            23: (self.quarks or _HADRONIC) if self.reaction == "qq" else self.z_decays,
            24: _HADRONIC if self.top_decays == "hadronic" else None,
            25: self.higgs_decays,
        }
        for boson, names in decays.items():
            if names:
                settings.append(f"{boson}:onMode = off")
                settings += _switched_on(boson, " ".join(_DECAYS[name] for name in names))
        return settings + self.settings


def _switched_on(boson: int, codes: str) -> list[str]:
    if boson == 25:
        # Pairs only: any decay with a Z in it would include Zγ.
        return [f"25:onIfMatch = {code} {code}" for code in codes.split()]
    return [f"{boson}:onIfAny = {codes}"]
