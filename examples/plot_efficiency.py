"""Plot mistag against efficiency from the output of flavour-tag on events with truth.

python examples/plot_efficiency.py tags.root efficiency.png
"""

import sys

import numpy as np
import uproot
from matplotlib.figure import Figure

from billfish.report.statistics import auc, pass_rates

FLAVOURS = {"b": (5, "tab:red"), "c": (4, "tab:green"), "light": (1, "tab:blue")}


def main(tags: str, picture: str) -> None:
    with uproot.open(tags) as file:
        jets = file["jets"].arrays(["BTag", "CTag", "TrueJetFlavour"], library="np")
    truth = jets["TrueJetFlavour"]
    figure = Figure(figsize=(9, 4), layout="constrained")
    figure.suptitle(f"Flavour tags of {len(truth):,} simulated jets, with binomial errors")
    for axes, name in zip(figure.subplots(1, 2), "bc", strict=True):
        scores, signal = jets[f"{name.upper()}Tag"], truth == FLAVOURS[name][0]
        cuts = np.sort(scores[signal])
        efficiency = pass_rates(scores[signal], cuts)
        for other, (code, colour) in FLAVOURS.items():
            if other != name:
                mistag = pass_rates(scores[truth == code], cuts)
                error = np.sqrt(mistag * (1 - mistag) / np.sum(truth == code))
                axes.plot(efficiency, mistag, color=colour, label=f"{other} jets")
                axes.fill_between(
                    efficiency, mistag - error, mistag + error, color=colour, alpha=0.2, lw=0
                )
        axes.set(xlabel=f"{name} efficiency", ylabel="mistag rate", xlim=(0, 1), ylim=(3e-3, 1))
        axes.set_yscale("log")
        axes.set_title(f"{name} tag, AUC {auc(scores, signal):.2f}")
        axes.grid(alpha=0.3)
        axes.legend(loc="upper left")
    figure.savefig(picture, dpi=120)
    print(f"Saved {picture}")


if __name__ == "__main__":
    main(*sys.argv[1:])
