"""The samples of proton collisions, as Pythia settings."""

from typing import Literal, NamedTuple

SampleName = Literal["w_e", "z_ee", "ww", "zz", "h_ww", "dijets", "ttbar", "w_mu", "z_mu"]
#: The lowest parton pT of a slice of dijets, GeV.
Slice = Literal[8, 17, 35, 70, 140, 280, 560, 1120]


class Process(NamedTuple):
    settings: tuple[str, ...]
    #: Its events in each block.
    events: int
    #: Events generated for each one that is kept.
    tries: int = 1


def _decays(boson: int, codes: str) -> tuple[str, str]:
    return f"{boson}:onMode = off", f"{boson}:onIfAny = {codes}"


_ON_PEAK = "23:mMin = 60"
_WITH_JET = "PhaseSpace:pTHatMin = 20"
_SAMPLES = {
    "w_e": Process(("WeakSingleBoson:ffbar2W = on", *_decays(24, "11")), 24),
    "z_ee": Process(("WeakSingleBoson:ffbar2gmZ = on", _ON_PEAK, *_decays(23, "11")), 12),
    "ww": Process(("WeakDoubleBoson:ffbar2WW = on", *_decays(24, "11")), 6),
    "zz": Process(("WeakDoubleBoson:ffbar2gmZgmZ = on", _ON_PEAK, *_decays(23, "11")), 4),
    "h_ww": Process(
        ("HiggsSM:gg2H = on", "25:m0 = 160", *_decays(25, "24"), *_decays(24, "11")), 6
    ),
    "ttbar": Process(("Top:gg2ttbar = on", "Top:qqbar2ttbar = on", *_decays(24, "1 2 3 4 5")), 88),
    "w_mu": Process(
        (
            "WeakBosonAndParton:qqbar2Wg = on",
            "WeakBosonAndParton:qg2Wq = on",
            _WITH_JET,
            *_decays(24, "13"),
        ),
        10,
    ),
    "z_mu": Process(
        (
            "WeakBosonAndParton:qqbar2gmZg = on",
            "WeakBosonAndParton:qg2gmZq = on",
            _WITH_JET,
            _ON_PEAK,
            *_decays(23, "13"),
        ),
        10,
    ),
}
#: For each slice: its upper edge (Pythia takes -1 for none), count and tries.
_SLICES = {
    8: (17, 8, 6),
    17: (35, 12, 3),
    35: (70, 8, 1),
    70: (140, 4, 1),
    140: (280, 3, 1),
    280: (560, 2, 1),
    560: (1120, 2, 1),
    1120: (-1, 1, 1),
}


def processes_of(sample: str, slices: list[Slice]) -> dict[int, Process]:
    """A sample's processes: the slices of dijets by their lower edges, or else one under 0."""
    if sample != "dijets":
        return {0: _SAMPLES[sample]}
    return {
        low: Process(
            ("HardQCD:all = on", f"PhaseSpace:pTHatMin = {low}", f"PhaseSpace:pTHatMax = {high}"),
            count,
            tries,
        )
        for low, (high, count, tries) in _SLICES.items()
        if low in slices
    }
