"""How well the vertex charge and the charge dipole give a heavy quark's sign. Prints Markdown.

python benchmarks/quark_charge.py [FILE [NJETS]]

Without a file it simulates 20,000 Z decays. Tagging power is ε (1 - 2w)², for a share ε of jets
that get a sign and a share w of those that get the wrong one. Mixing counts as wrong.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import uproot
from compare_finders import simulate

import billfish as bf
from billfish.report.statistics import bootstrap, rate
from billfish_processors.flavour.charge import ChargeDipole

FINDERS = {"ZVRES": "find-vertices", "ZVKIN": "find-vertices-zvkin"}


def tagging_power(votes: np.ndarray) -> float:
    """Summed over rows, each a class of jets: +1 is the right sign, -1 the wrong one, 0 none."""
    return float(np.sum(votes.sum(axis=1) ** 2 / np.abs(votes).sum(axis=1)) / votes.shape[1])


def print_row(label: str, *votes: np.ndarray) -> None:
    table, vote = np.array(votes), sum(votes)
    power = bootstrap(lambda rows: tagging_power(table[:, rows]), table.shape[1])
    cells = (rate(vote != 0), rate(vote[vote != 0] > 0), power)
    print(f"| {label} |", *(f"{100 * value:.1f} ± {100 * error:.1f} |" for value, error in cells))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        output, njets = Path(scratch) / "jets.root", sys.argv[2] if sys.argv[2:] else 2
        events = sys.argv[1] if sys.argv[1:] else simulate(Path(scratch) / "z.root", 20_000, 102)
        print("| Sign from | Jets with one, % | Right, % | Tagging power, % |\n|---|---|---|---|")
        for name, finder in FINDERS.items():
            job = (
                bf.Steering(log_level="warning")
                .include(finder)
                .add("VertexCharge")
                .add(ChargeDipole)
            )
            bf.run(job, events, output, set=[f"Jets.njets={njets}"], overwrite=True, progress=False)
            with uproot.open(output) as file:
                jets = file["jets"].arrays(library="np")
            b, c = (jets["TrueJetFlavour"] == code for code in (5, 4))
            vertex, dipole, charm = (
                np.sign(jets[key]) * jets["TruePartonCharge"]
                for key in ("BCharge", "ChargeDipole", "CCharge")
            )
            print_row(f"{name}: BCharge", -vertex[b])
            print_row(f"{name}: ChargeDipole", dipole[b])
            print_row(f"{name}: both", -vertex[b], dipole[b])
            print_row(f"{name}: CCharge", charm[c])


if __name__ == "__main__":
    main()
