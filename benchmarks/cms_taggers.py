"""The CMS taggers against their published figures, under misalignment, and their cost.

python benchmarks/cms_taggers.py [FOLDER]

It simulates top pairs from protons in the CMS-like card, and Z decays in ILD. A folder keeps those
events for the next time. The seeds differ from those of the training.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import uproot
from scipy import stats

import billfish as bf
from billfish.report.statistics import bootstrap, rate
from billfish_processors.flavour.cms import without_truth

TOP_PAIRS, Z_DECAYS, SEED = 6000, 30_000, 777
FLAVOURS = {"b": 5, "c": 4, "light": 1}
PUBLISHED_FINDING = {"b": "63 to 70", "c": "22", "light": "2.7"}
#: Widths of the modules' shifts, mm.
MISALIGNMENTS = (0.02, 0.04)
LIFETIME_TAGS = (
    "TrackCountingHighPur",
    "SimpleSecondaryVertex",
    "TrackCountingHighEff",
    "JetProbability",
    "JetBProbability",
    "CombinedSecondaryVertex",
    "CombinedSecondaryVertexNet",
    "CombinedMVA",
)
LEPTON_TAGS = ("SoftElectronPtRel", "SoftElectron", "SoftMuonPtRel", "SoftMuon")
QUIET = {"log_level": "error"}
GENERATOR_ONLY = QUIET | {"Detector.if": False, "keep": ["drop *", "keep GeneratorParticles"]}

Table = dict[str, np.ndarray]


def simulated(steering: str, path: Path, events: int, changes: dict) -> Path:
    if not path.exists():
        bf.run(steering, output=path, max_events=events, seed=SEED, set=changes)
    return path


def jets_of(steering: bf.Steering | str, events: Path) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        bf.run(steering, events, output := Path(folder, "jets.root"), seed=SEED, set=QUIET)
        with uproot.open(output) as file:
            return file["jets"].arrays(library="np")


def top_jets(generated: Path, misalignment: float) -> Table:
    steering = bf.Steering().add("DetectorSimulation", card="cms", misalignment=misalignment)
    return jets_of(steering.include("cms-taggers-pp"), generated)


def of(jets: Table, tag: str, flavour: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    return jets[tag][rows][jets["TrueJetFlavour"][rows] == FLAVOURS[flavour]]


def cut_at(jets: Table, tag: str, mistag: float, rows: np.ndarray | slice = slice(None)) -> float:
    return float(np.quantile(of(jets, tag, "light", rows), 1 - mistag))


def efficiency(jets: Table, tag: str, mistag: float, rows: np.ndarray) -> float:
    return float(np.mean(of(jets, tag, "b", rows) > cut_at(jets, tag, mistag, rows)))


def resampled_efficiency(jets: Table, tag: str, mistag: float) -> tuple[float, float]:
    return bootstrap(lambda rows: efficiency(jets, tag, mistag, rows), len(jets[tag]), 100)


def resampled_gain(jets: Table, better: str, worse: str) -> tuple[float, float]:
    def gain(rows: np.ndarray) -> float:
        return efficiency(jets, better, 0.01, rows) - efficiency(jets, worse, 0.01, rows)

    return bootstrap(gain, len(jets[better]), 100)


def percent(estimate: tuple[float, float], digits: int = 1) -> str:
    return f"{100 * estimate[0]:.{digits}f} ± {100 * estimate[1]:.{digits}f}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def vertex_finding(jets: Table) -> None:
    print("\nJets, and the % with a secondary vertex: found and published")
    for flavour, published in PUBLISHED_FINDING.items():
        found = of(jets, "SimpleSecondaryVertex", flavour) > 0
        row(flavour, len(found), percent(rate(found)), published)


def order(jets: Table) -> None:
    print("\nb efficiency in % at a light mistag rate of at most 10%, 1% and 0.1%")
    for tag in (*LEPTON_TAGS, *LIFETIME_TAGS):
        row(tag, *(percent(resampled_efficiency(jets, tag, m)) for m in (0.1, 0.01, 0.001)))
    print("Paired gains at 1%")
    for worse, better in zip(LIFETIME_TAGS, LIFETIME_TAGS[1:], strict=False):
        row(f"{better} over {worse}", percent(resampled_gain(jets, better, worse)))


def flatness(jets: Table) -> None:
    chance = 10 ** (-4 * of(jets, "NegativeJetProbability", "light"))
    chance = chance[chance < 1]
    counts = np.histogram(chance, 10, (0, 1))[0]
    print(f"\n% of {len(chance)} light jets with a negative track, in tenths of the probability")
    row(*(f"{100 * count / len(chance):.1f}" for count in counts))
    error, test = 100 * np.sqrt(0.09 / len(chance)), stats.chisquare(counts)
    print(f"each ± {error:.2f}; χ² = {test.statistic:.1f} for 9 degrees of freedom")


def robustness(aligned: Table, misaligned: list[Table]) -> None:
    print(f"\nShifts of 0 and {MISALIGNMENTS} mm. b efficiency in % at 1% mistag, and then")
    print("the mistag rate in % of the misaligned detectors at the cut of the aligned one")
    for tag in LIFETIME_TAGS:
        cut = cut_at(aligned, tag, 0.01)
        row(
            tag,
            *(percent(resampled_efficiency(jets, tag, 0.01)) for jets in (aligned, *misaligned)),
            *(percent(rate(of(jets, tag, "light") > cut)) for jets in misaligned),
        )


def part(jets: Table, half: int) -> Table:
    return {name: column[jets["entry"] % 2 == half] for name, column in jets.items()}


def negative_tags(aligned: Table, misaligned: Table) -> None:
    print("\nMistag rate in % from negative tags and from truth: aligned, then shifts of")
    print(f"{MISALIGNMENTS[0]} mm. The other half of the aligned events gives the ratio.")
    simulation = part(aligned, 0)
    for tag in (tag for tag in LIFETIME_TAGS if f"Negative{tag}" in aligned):
        cut, cells = cut_at(simulation, tag, 0.01), []
        ratio = without_truth.light_to_negative_ratio(simulation, tag, cut)
        for data in (part(aligned, 1), part(misaligned, 1)):
            cells.append(percent(without_truth.mistag_from_negative_tags(data, tag, cut, ratio), 2))
            cells.append(percent(rate(of(data, tag, "light") > cut), 2))
        row(tag, f"{ratio.value:.2f}", *cells)


def double_tags(jets: Table) -> None:
    print("\nZ decays: b efficiency in % from double tags and from truth, then the b fraction.")
    print("The other half of the events gives the backgrounds and the correlation.")
    paired = np.bincount(jets["entry"])[jets["entry"]] == 2
    simulation, data = (part({n: c[paired] for n, c in jets.items()}, half) for half in (0, 1))
    for tag in ("TrackCountingHighPur", "JetBProbability", "CombinedSecondaryVertex"):
        cut = cut_at(simulation, tag, 0.001)
        tagged = (simulation[tag] > cut).reshape(-1, 2)
        b_pairs = tagged[(simulation["TrueJetFlavour"] == 5).reshape(-1, 2).all(axis=1)]
        measured = without_truth.efficiency_from_double_tags(
            data,
            tag,
            cut,
            c_fraction=np.mean(simulation["TrueJetFlavour"] == 4),
            c_efficiency=np.mean(of(simulation, tag, "c") > cut),
            light_efficiency=np.mean(of(simulation, tag, "light") > cut),
            correlation=b_pairs.all(axis=1).mean() / b_pairs.mean() ** 2,
        )
        true = rate(of(data, tag, "b") > cut), rate(data["TrueJetFlavour"][::2] == 5)
        row(tag, *(percent(e) for pair in zip(measured, true, strict=True) for e in pair))


def cost(events: Path) -> None:
    print("\nCPU time of a whole job on Z decays, best of 4")
    seconds: dict[str, list[float]] = {"cms-taggers": [], "flavour-tag": []}
    with tempfile.TemporaryDirectory() as folder:
        for steering in 4 * list(seconds):
            start, output = time.process_time(), Path(folder, "jets.root")
            bf.run(steering, events, output, max_events=5000, set=QUIET, overwrite=True)
            seconds[steering].append((time.process_time() - start) / 5000)
    for steering, each in seconds.items():
        row(steering, f"{1e3 * min(each):.3f} ms an event")


def main(folder: Path) -> None:
    generated = simulated("simulate-ttbar-pp", folder / "top-pairs.root", TOP_PAIRS, GENERATOR_ONLY)
    aligned, *misaligned = (top_jets(generated, width) for width in (0.0, *MISALIGNMENTS))
    print("Top pairs in the CMS-like card")
    for show in (vertex_finding, order, flatness):
        show(aligned)
    robustness(aligned, misaligned)
    negative_tags(aligned, misaligned[0])
    z_decays = simulated("simulate-z", folder / "z-decays.root", Z_DECAYS, QUIET)
    jets = jets_of("cms-taggers", z_decays)
    print("\nZ decays in ILD")
    for show in (order, flatness, double_tags):
        show(jets)
    cost(z_decays)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
