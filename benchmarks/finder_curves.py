"""Purity against efficiency at the Z's own flavour fractions, with paired bootstrap errors."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from billfish_processors.flavour.nets import TAGS

#: The shares of b, c and light quarks in hadronic Z decays.
Z_FRACTIONS = {5: 0.216, 4: 0.172, 1: 0.612}
ROUNDS = 100

Jets = Mapping[str, np.ndarray]


class Curve:
    """One tag of one finder. It ranks the jets once, so that resampling them is cheap."""

    def __init__(self, jets: Jets, tag: str) -> None:
        flavour, (_, signal, backgrounds) = jets["TrueJetFlavour"], TAGS[tag]
        self.rank = np.unique(-jets[tag], return_inverse=True)[1]
        weights = {
            code: (flavour == code) * share / np.sum(flavour == code)
            for code, share in Z_FRACTIONS.items()
        }
        self.signal, self.background = weights[signal], sum(weights[code] for code in backgrounds)

    def measure(self, efficiencies: np.ndarray, copies: np.ndarray | float = 1.0) -> np.ndarray:
        """The AUC and then the purity at each efficiency, counting each jet `copies` times."""
        signal = np.bincount(self.rank, self.signal * copies)
        background = np.bincount(self.rank, self.background * copies)
        passed, mistagged = np.cumsum(signal), np.cumsum(background)
        auc = (passed - signal / 2) @ background / (passed[-1] * mistagged[-1])
        wanted = efficiencies * passed[-1]
        return np.append(auc, wanted / (wanted + np.interp(wanted, passed, mistagged)))

    def resampled(self, efficiencies: np.ndarray) -> np.ndarray:
        """`measure` of the sample in row 0, and then of resamplings that all curves share."""
        random = np.random.default_rng(0)
        rounds = (random.poisson(1.0, len(self.rank)) for _ in range(ROUNDS))
        return np.array(
            [self.measure(efficiencies), *(self.measure(efficiencies, copies) for copies in rounds)]
        )


def draw_curves(results: Mapping[str, Jets], path: Path) -> None:
    from matplotlib.figure import Figure

    figure, efficiencies = Figure((13, 4.2), layout="constrained"), np.linspace(0.1, 0.98, 89)
    titles = {
        "BTag": "b against c and light",
        "CTag": "c against b and light",
        "BCTag": "c against b",
    }
    for axes, (tag, title) in zip(figure.subplots(1, 3), titles.items(), strict=True):
        for name, jets in results.items():
            purity = Curve(jets, tag).measure(efficiencies)[1:]
            axes.plot(efficiencies, purity, "--" if "cheater" in name else "-", label=name, lw=1.2)
        axes.set(title=title, xlabel="efficiency", ylabel="purity")
        axes.grid(alpha=0.3)
    figure.axes[0].legend(loc="lower left")
    figure.savefig(path, dpi=90)
