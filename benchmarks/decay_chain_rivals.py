"""DecayChainFinder's vertices and the primary vertex beside LCFIPlus's, on the same jets.

python benchmarks/decay_chain_rivals.py [Name.parameter=VALUE]...
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import uproot
from flavour_tag_physics import FLAVOURS, with_error
from rivals import SAME_JETS, SAMPLES, matching_rows, results

import billfish as bf
from billfish.report.statistics import bootstrap, half_width

#: That of the two simulated samples, which LCFIPlus was given too.
BEAM_SPOT = "IPFit.beam_spot={size: [0.005, 0.005, 0.02]}"


def tables(steering: str, sample: str, settings: list[str]) -> dict[str, dict[str, np.ndarray]]:
    path, njets = SAMPLES[sample]
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "tables.root"
        settings = [f"Jets.njets={njets}", SAME_JETS, "log_level=warning", *settings]
        bf.run(steering, path, output, set=settings, progress=False)
        with uproot.open(output) as file:
            return {n: file[n].arrays(library="np") for n in ("jets", "events", "vertices")}


def with_vertex(ours: dict[str, dict[str, np.ndarray]], reference: np.ndarray) -> np.ndarray:
    """For each reference jet, whether ours has a vertex of two tracks or more."""
    jets, vertices = ours["jets"], ours["vertices"]
    owners = np.repeat(np.arange(len(jets["event"])), jets["NumVertices"].astype(int) - 1)
    return np.isin(matching_rows(jets, reference), owners[vertices["ntracks"] >= 2])


def compare_rates(found: dict[str, np.ndarray], flavour: np.ndarray) -> None:
    for name, has in found.items():
        counts = (
            f"{word} {has[mine].sum()}/{mine.sum()} ({has[mine].mean():.1%})"
            for word, mine in ((word, flavour == code) for word, code in FLAVOURS.items())
        )
        print(f"  {name}: {', '.join(counts)}")


def compare_charm_tags(runs: dict[str, dict[str, dict]], reference: np.ndarray) -> None:
    """The finder's own odds, without the nine nets, against the shipped CTag of ZVRES."""
    charm, zvres = reference["true_flavour"] == 4, runs["ZVRES"]["jets"]
    base = zvres["CTag"][matching_rows(zvres, reference)]
    print(f"  c AUC, ZVRES with its nets: {with_error(base, None, charm)}")
    for name in list(runs)[1:]:
        jets = runs[name]["jets"]
        odds = jets["ChainCharmOdds"] - np.logaddexp(0, jets["ChainBottomOdds"])
        print(
            f"    gain of {name}: {with_error(odds[matching_rows(jets, reference)], base, charm)}"
        )


def compare_collision_points(ours: dict[str, np.ndarray], theirs: np.ndarray) -> None:
    for axis in "xyz":
        truth = theirs[f"true_pv_{axis}"]
        misses = 1e3 * (ours[f"ip_{axis}"] - truth), 1e3 * (theirs[f"lcfiplus_pv_{axis}"] - truth)
        gap, error = bootstrap(
            lambda rows, m=misses: half_width(m[0][rows]) - half_width(m[1][rows]), len(truth)
        )
        print(
            f"  IP {axis}, 68% half-width: {half_width(misses[0]):.2f} µm, LCFIPlus "
            f"{half_width(misses[1]):.2f} µm, difference {gap:.2f} ± {error:.2f}"
        )


def main() -> None:
    for sample in SAMPLES:
        print(f"{sample}: jets with a vertex of two tracks or more")
        reference = results(sample, "jets")
        runs = {
            "ZVRES": tables("flavour-tag", sample, []),
            "chain": tables("find-vertices-chain", sample, sys.argv[1:]),
        }
        if sample != "dst6":
            settings = [BEAM_SPOT, *sys.argv[1:]]
            runs["chain with the beam spot"] = tables("find-vertices-chain", sample, settings)
        found = {name: with_vertex(run, reference) for name, run in runs.items()}
        compare_rates(
            {"LCFIPlus": reference["lcfiplus_nvtx"] > 0} | found, reference["true_flavour"]
        )
        compare_charm_tags(runs, reference)
        if sample != "dst6":
            events = runs["chain with the beam spot"]["events"]
            compare_collision_points(events, results(sample, "events"))


if __name__ == "__main__":
    main()
