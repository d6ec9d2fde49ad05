"""The FEI's efficiency, purity, peaks and calibration on unweighted simulated events.

python benchmarks/fei_physics.py EVENTS.root... [--weights FILE.weights]

Continuum events among them serve only to show the shape of Mbc.
"""

import argparse
from collections import Counter, defaultdict

import numpy as np

import billfish as bf
from billfish.variables import Expression
from billfish_processors.analysis.candidates.family import final_state

COLUMNS = ("Mbc", "deltaE", "sigProb", "isSignal", "decayModeID")
SECTORS = {"B+": 521, "B0": 511}
CUTS = (0.001, 0.01, 0.1, 0.5)
BINS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 0.6, 1.0)


class Gather(bf.Processor):
    """Keeps the tags' columns, and counts the events of each type."""

    def begin(self):
        self.parts, self.events = defaultdict(list), Counter()

    def process_batch(self, batch):
        truth, has_b = batch["MCParticles"], np.zeros(len(batch), bool)
        for name, pdg in SECTORS.items():
            of_type = np.unique(truth.event_index[np.abs(truth["pdg"]) == pdg])
            self.events[name] += len(of_type)
            has_b[of_type] = True
        for name in SECTORS:
            tags = batch[f"{name}:feiHadronic"]
            state, events = final_state(tags, batch["Particles"]), tags.event_index
            columns = [Expression(text).evaluate(batch, tags) for text in COLUMNS]
            columns += [np.bincount(state.candidates, state.pdg == 22, len(tags)), has_b[events]]
            self.parts[name].append(np.column_stack([*columns, self.events["all"] + events]))
        self.events["all"] += len(batch)


def share(part, whole):
    fraction = part / max(whole, 1)
    return f"{100 * fraction:.2f} ± {100 * np.sqrt(fraction * (1 - fraction) / max(whole, 1)):.2f}"


def peak(values):
    low, middle, high = 1000 * np.percentile(values, [15.87, 50, 84.13])
    width = (high - low) / 2
    return f"{middle:.2f} ± {1.253 * width / np.sqrt(len(values)):.2f} MeV, width {width:.1f}"


def describe(name, rows, pairs, all_pairs):
    mbc, delta_e, probability, is_signal, mode, photons, has_b, event = rows.T
    true, has_b = is_signal == 1, has_b == 1
    print(f"\n{name}: {has_b.sum() / all_pairs:.2f} candidates a BB event;", end=" ")
    print(f"{len(set(mode))} modes, {len(set(mode[true]))} with a true tag")
    print(f"true tags: Mbc {peak(mbc[true])}; deltaE {peak(delta_e[true])}")
    print(f"deltaE without photons: {peak(delta_e[true & (photons == 0)])}")
    window = np.flatnonzero(has_b & (mbc > 5.27) & (delta_e > -0.15) & (delta_e < 0.1))
    best = window[np.unique(event[window], return_index=True)[1]]
    print(f"cut | events with a true tag, % of {name} pairs | % of all pairs | purity of the best")
    for cut in CUTS:
        tagged, chosen = len(set(event[true & (probability > cut)])), best[probability[best] > cut]
        figures = (tagged, pairs), (tagged, all_pairs), (true[chosen].sum(), len(chosen))
        print(cut, *(share(*each) for each in figures), sep=" | ")
    print("SignalProbability | its mean, % | true, % | Mbc > 5.27, % of wrong in BB | in continuum")
    for low, high in zip(BINS, BINS[1:], strict=False):
        inside = (probability > low) & (probability <= high)
        shapes = mbc[inside & has_b & ~true], mbc[inside & ~has_b]
        figures = [(true[inside].sum(), (inside & has_b).sum())]
        figures += [((each > 5.27).sum(), len(each)) for each in shapes]
        mean = f"{100 * probability[inside & has_b].mean():.2f}"
        print(f"{low} to {high}", mean, *(share(*each) for each in figures), sep=" | ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--weights")
    arguments = parser.parse_args()
    testing = {"fei-hadronic": arguments.weights} if arguments.weights else {}
    gather = Gather()
    steering = bf.Steering(log_level="error", conditions={"testing_payloads": testing})
    bf.run(steering.include("fei").add(gather), arguments.inputs, progress=False)
    print(dict(gather.events))
    all_pairs = sum(gather.events[name] for name in SECTORS)
    for name, parts in gather.parts.items():
        describe(name, np.concatenate(parts), gather.events[name], all_pairs)


if __name__ == "__main__":
    main()
