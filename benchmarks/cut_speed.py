"""CPU time of cuts, for each event.

python benchmarks/cut_speed.py
"""

import time

import numpy as np

import billfish as bf
from billfish.variables import Expression

EVENTS, JETS, PARTICLES, REPEATS = 1000, 4, 100, 200
CUTS = [
    ("Particles", "1 < E < 20 and [abs(px) > 0.5 or charge != 0]"),
    ("Jets", "extraInfo(BTag) > 0.8 and daughterSumOf(E) > 20"),
    (None, "countInList(Jets, extraInfo(BTag) > 0.8) >= 2"),
]


def made_up_batch() -> bf.Batch:
    rng, size = np.random.default_rng(1), EVENTS * PARTICLES
    columns = {name: rng.exponential(3, size) for name in ("px", "energy", "charge")}
    particles = bf.Collection(bf.Particle, np.arange(EVENTS + 1) * PARTICLES, columns)
    daughters = bf.Link(particles, np.arange(size), np.arange(0, size + 1, PARTICLES // JETS))
    jets = bf.Collection(bf.Particle, np.arange(EVENTS + 1) * JETS, {}, {"daughters": daughters})
    jets.extra_info["BTag"] = rng.random(len(jets))
    return bf.Batch(np.arange(EVENTS), {"Particles": particles, "Jets": jets})


def main() -> None:
    batch = made_up_batch()
    print(f"Events of {JETS} jets and {PARTICLES} particles, in batches of {EVENTS}:")
    for collection, text in CUTS:
        cut, start = Expression(text), time.process_time()
        for _ in range(REPEATS):
            cut.passes(batch, collection)
        microseconds = 1e6 * (time.process_time() - start) / REPEATS / EVENTS
        print(f"{microseconds:6.2f} µs an event  {collection or 'events'}: {text}")


if __name__ == "__main__":
    main()
