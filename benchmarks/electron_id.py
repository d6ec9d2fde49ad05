"""Efficiencies and fake rates of electron-id, on simulated events that no training has seen.

python benchmarks/electron_id.py FOLDER [--events 60000] [--muon-events 8000]

FOLDER keeps the simulated events, about 1.2 GB, for the next run and for electron_id_speed.py.
"""

import argparse
from pathlib import Path

import numpy as np

import billfish as bf
from billfish.report.content import percent, with_error
from billfish.report.samples import Sample, read_samples
from billfish.report.statistics import Scores, Sums, bootstrap, rate
from billfish_processors.leptons.performance import ALL, Candidates
from billfish_processors.leptons.types import REGIONS, Origin
from billfish_processors.simulation.layered.generator import ProtonGenerator

#: ATLAS's cuts "medium++" of 2011 for 30 to 40 GeV and |η| < 0.6, as limits.
PUBLISHED = {
    "HadronicLeakage": (-np.inf, 0.008),
    "E237OverE277": (0.93, np.inf),
    "MiddleWidth": (-np.inf, 0.011),
    "StripTotalWidth": (-np.inf, 2.45),
}
DESCRIBED = (
    *PUBLISHED,
    "StripFraction",
    "StripCoreWidth",
    "Fside",
    "HighThresholdFraction",
    "EOverP",
)
SOFT_EVENTS = 12_000


def simulated(path: Path, events: int, seed: int, samples: list[str] | None = None) -> Path:
    if not path.exists():
        chosen = {"Generator.samples": samples} if samples else {}
        bf.run("simulate-electrons", output=path, max_events=events, seed=seed, set=chosen)
    return path


def tables(steering: str, events: Path, names: list[str], **keys) -> list[Sample]:
    output = events.with_name(f"{events.stem}-{steering}.root")
    bf.run(steering, events, output, overwrite=True, progress=False, **keys)
    return [read_samples([output], name, (), False)[0] for name in names]


def fake_rates(candidates: Candidates, methods: set[str]) -> None:
    groups = {name: candidates.groups[name] for name in ("ttbar", "dijets", ALL)}
    origin, weights = candidates.columns["TrueOrigin"], candidates.weights
    print("method | efficiency % | per 10,000 jets (fakes):", *groups, "| fakes by origin")
    for method, point, _, passed in candidates.selections():
        if method in methods:
            efficiency = rate(passed[candidates.electrons], weights[candidates.electrons])
            cells = [f"{method} {point}", percent(*efficiency)]
            for group in groups.values():
                sums = Sums.of(weights[passed & group.fakes])
                value, error = candidates.fake_rate(sums, group)
                cells.append(f"{with_error(1e4 * value, 1e4 * error)} ({sums.rows})")
            counts = {
                each.name: int(np.sum(passed & (origin == each))) for each in list(Origin)[1:]
            }
            print(*cells, counts, sep=" | ")


def gains(candidates: Candidates) -> None:
    """Each score's fakes as a share of IsEM's, with the error of their being the same events."""
    cuts, weights = candidates.columns["IsEM"] == 0, candidates.weights
    for method, point, _, passed in candidates.selections():
        for name in ("ttbar", ALL) if point in ("loose", "medium") else ():
            rows = candidates.groups[name].fakes & (passed | cuts)
            pairs = weights[rows] * np.array([passed[rows], cuts[rows]])
            ratio = bootstrap(lambda own, w=pairs: np.divide(*w[:, own].sum(axis=1)), rows.sum())
            print(f"{method} {point} over IsEM, {name}: {with_error(*ratio)}")
    for score in candidates.scores:
        fakes = candidates.groups["ttbar"].fakes
        allowed = weights[fakes & cuts].sum() / weights[fakes].sum()
        for share in (1, 0.1):
            cut = candidates.ranked(score, fakes).cut_rejecting(share * allowed)
            kept = percent(*map(float, candidates.ranked(score, candidates.electrons).rates(cut)))
            print(f"{score} keeps {kept}% at {share} of IsEM's rate in ttbar")


def slices_and_regions(candidates: Candidates) -> None:
    cuts = candidates.columns["IsEM"] == 0
    for name, group in candidates.groups.items():
        value, error = candidates.fake_rate(Sums.of(candidates.weights[cuts & group.fakes]), group)
        print(f"IsEM, {name}: {with_error(1e4 * value, 1e4 * error)} per 10,000 jets")
    region = np.searchsorted(list(REGIONS.values()), abs(candidates.columns["ClusterEta"]))
    for method, point, _, passed in candidates.selections():
        if point in ("", "medium"):
            parts = (passed[candidates.electrons & (region == n)] for n in range(len(REGIONS)))
            print(
                method, point, dict(zip(REGIONS, (percent(*rate(p)) for p in parts), strict=True))
            )


def distributions(candidates: Candidates) -> None:
    columns = candidates.columns
    window = (abs(columns["ClusterEta"]) < 0.6) & (abs(columns["et"] - 35) < 5)
    print("variable | 16, 50, 84% of electrons | of fakes | % of each inside ATLAS's cut")
    for name in DESCRIBED:
        classes = [
            columns[name][window & rows] for rows in (candidates.electrons, candidates.fakes)
        ]
        cells = [
            " ".join(f"{q:.3g}" for q in np.nanquantile(v, [0.16, 0.5, 0.84])) for v in classes
        ]
        if name in PUBLISHED:
            low, high = PUBLISHED[name]
            cells += [percent(*rate((values > low) & (values < high))) for values in classes]
        print(name, *cells, sep=" | ")


def muon_veto(mixed: Candidates, vetoed: Sample, muons: list[Sample]) -> None:
    lost = np.append(
        np.zeros(mixed.electrons.sum()), np.ones(vetoed.among("IsTrueElectron", [1]).sum())
    )
    print(f"The muon veto costs {percent(*rate(lost))}% of {len(lost):,} electrons")
    loose = mixed.cut("BDT", 0.9)
    for label, table in zip(("left", "vetoed"), muons, strict=True):
        tracks, columns = table.among("TrueOrigin", [Origin.MUON]), table.columns
        passing = [int(np.sum(tracks & p)) for p in (columns["IsEM"] == 0, columns["BDT"] >= loose)]
        print(f"Candidates with a muon's track, {label}: {tracks.sum()}; pass IsEM, BDT: {passing}")


def soft_electrons(events: Path) -> None:
    found, jets = tables("soft-electron-tag", events, ["electrons", "jets"], max_events=SOFT_EVENTS)
    passed = found.columns["BDTSoft"] > 0.3
    for name, codes in {"heavy flavour": [2], "conversions": [3], "hadrons": [4, 5, 6]}.items():
        rows = found.among("TrueOrigin", codes)
        print(f"Soft candidates kept, {name}: {percent(*rate(passed[rows]))}%")
    events_table = read_samples(jets.files, "events", (), False)[0]
    in_top = events_table.among("Sample", [7])[jets.columns["entry"].astype(int)]
    tag = {n: jets.columns["SoftElectron"][in_top & rows] for n, rows in jets.flavours.items()}
    print("Jets of top pairs with one:", {n: percent(*rate(each >= 0)) for n, each in tag.items()})
    cut = Scores(tag["light"]).cut_rejecting(0.001)
    print("b jets tagged at 0.1% of light jets:", percent(*rate(tag["b"] >= max(cut, 0))))


def underlying_event(events: int = 300) -> None:
    full = {"soft_collisions": 0, "settings": ["PartonLevel:MPI = on"]}
    for label, parameters in {"overlaid": {}, "Pythia's own": full}.items():
        generator, batch = (
            ProtonGenerator(samples=["w_e"], **parameters),
            bf.Batch(np.arange(events)),
        )
        generator.begin()
        generator.process_batch(batch)
        true = batch["GeneratorParticles"]
        soft = (
            (true["generator_status"] == 1)
            & (true["pt"] < 5)
            & (abs(true["cos_theta"]) < np.tanh(2.5))
        )
        density = np.bincount(true.event_index[soft], true["pt"][soft], events) / (10 * np.pi)
        mean = with_error(density.mean(), density.std() / np.sqrt(events))
        print(f"Underlying event, {label}: {mean} GeV for a unit of η and φ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--events", type=int, default=60_000)
    parser.add_argument("--muon-events", type=int, default=8000)
    arguments = parser.parse_args()
    mixed = simulated(arguments.folder / "mixed.root", arguments.events, 101)
    muons = simulated(arguments.folder / "muons.root", arguments.muon_events, 102, ["w_mu", "z_mu"])

    names = ["electrons", "events", "vetoed_electrons", "true_electrons"]
    found, events, vetoed, true = tables("electron-id", mixed, names)
    candidates = Candidates(found, events)
    print(f"{candidates.electrons.sum():,} electrons, {candidates.fakes.sum():,} fakes")
    print("Preselection:", percent(*rate(true.columns["HasCandidate"] == 1)))
    fake_rates(candidates, {"IsEM", *candidates.scores})
    gains(candidates)
    slices_and_regions(candidates)
    distributions(candidates)
    muon_veto(candidates, vetoed, tables("electron-id", muons, names[::2]))
    print("With AdaBoost:")
    adaboost = tables("electron-id", mixed, names[:2], set={"BDT.weights": "electron-adaboost"})
    fake_rates(Candidates(*adaboost), {"BDT"})
    soft_electrons(mixed)
    underlying_event()


if __name__ == "__main__":
    main()
