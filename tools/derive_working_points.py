"""Derive the working points of flavour-tag's BTag and CTag from simulated Z decays.

python tools/derive_working_points.py build/working-points-zvres.weights
"""

import sys
import tempfile
from pathlib import Path

import billfish as bf
from billfish.report.samples import read_samples
from billfish.report.taggers import taggers_of
from billfish.report.tags import find_tags
from billfish.report.working_points import working_points

#: The seed is none of those that the nets' samples have.
EVENTS, SEED = 50_000, 1001

with tempfile.TemporaryDirectory() as folder:
    steering = bf.Steering(log_level="warning")
    steering.add("EventGenerator", quarks=["u", "d", "s", "c", "b"]).add("DetectorSimulation")
    events, table = Path(folder) / "z.root", Path(folder) / "tags.root"
    bf.run(steering, output=events, max_events=EVENTS, seed=SEED)
    bf.run("flavour-tag", events, table)
    taggers, _ = taggers_of(
        read_samples([table], "jets", (), False), find_tags(["BTag", "CTag"], ())
    )
points = working_points(taggers)
points.training |= {"simulated_events": EVENTS, "seed": SEED}
points.save(sys.argv[1])
for tagger in taggers:
    for cut in points.tables[tagger.column]:
        rates = (
            "{} {:.2%} ± {:.2%}".format(name, *scores.rates(cut))
            for name, scores in tagger.scores.items()
        )
        print(f"{tagger.column} ≥ {cut:.4f}: {', '.join(rates)}")
