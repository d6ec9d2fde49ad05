"""The pulls and precision of the fit in docs/tutorials/higgs-couplings.md, with both taggers.

python benchmarks/higgs_fractions.py FOLDER

FOLDER keeps the simulated events and tables, which are used again if they are there.
"""

import logging
import re
import sys
from pathlib import Path

import numpy as np

import billfish as bf

TUTORIAL = Path(__file__).parents[1] / "docs/tutorials/higgs-couplings.md"
#: For each sample: its decays and its number of events.
SAMPLES = {"bb": ("b", 10_000), "cc": ("c", 10_000), "gg": ("g", 10_000), "mix": ("bcg", 30_000)}
TAGGERS = ("flavour-tag", "flavour-tag-deep")
LUMINOSITY, TOYS, PARTS = 2000, 1000, 20


def tables(folder: Path, tagger: str) -> dict[str, Path]:
    steering = folder / "higgs.yaml"
    steering.write_text(re.findall(r'higgs.yaml"\n(.*?)```', TUTORIAL.read_text(), re.DOTALL)[0])
    found = {}
    for seed, (name, (decays, count)) in enumerate(SAMPLES.items(), 1):
        events, found[name] = folder / f"{name}.root", folder / f"{name}-{tagger}.root"
        if not events.exists():
            process = {"energy": 240, "z_decays": ["mu"], "higgs_decays": list(decays)}
            chosen = {f"Generator.{key}": value for key, value in process.items()}
            bf.run("simulate-zh", output=events, max_events=count, seed=seed, set=chosen)
        if not found[name].exists():
            bf.run(steering, events, found[name], set={"constants.tagger": tagger})
    return found


def odds(events: dict[str, np.ndarray], rows: np.ndarray | slice = slice(None)) -> bf.Histogram:
    histogram = bf.Histogram([-1, 1], [-1, 0, 1, 2])
    histogram.fill(events["b_odds"][rows], events["c_odds"][rows], weight=events["weight"][rows])
    return histogram


def show_pulls(label: str, fits: list[bf.TemplateFit], truth: np.ndarray) -> None:
    values, errors = np.array([list(fit.fractions.values()) for fit in fits]).T
    pulls, root = (values.T - truth) / errors.T, np.sqrt(len(fits))
    means, widths = pulls.mean(axis=0).round(2), pulls.std(axis=0, ddof=1).round(2)
    print(f"  {label}: means {means} ± {1 / root:.2f}, widths {widths} ± {0.5**0.5 / root:.2f}")


def independent_fits(templates: dict, mix: dict, totals: dict) -> list[bf.TemplateFit]:
    """No two share an event, in their data or in their templates."""
    return [
        bf.fit_templates(
            odds(mix, mix["entry"] % PARTS == part),
            {name: odds(each, each["entry"] % PARTS == part) for name, each in templates.items()},
            totals={name: total / PARTS for name, total in totals.items()},
        )
        for part in range(PARTS)
    ]


def toy_fits(shapes: dict, totals: dict, size: int, **options: bool) -> list[bf.TemplateFit]:
    """The data and templates of `size` events each are drawn anew from the whole sample's bins."""
    random, fits = np.random.default_rng(5), []
    chances = {name: shape.counts.ravel() / totals[name] for name, shape in shapes.items()}
    for _ in range(TOYS):
        data = random.poisson(sum(shape.counts.ravel() for shape in shapes.values()))
        drawn = {n: random.multinomial(size, [*p, 0])[:-1] for n, p in chances.items()}
        fits.append(bf.fit_templates(data, drawn, totals=dict.fromkeys(drawn, size), **options))
    return fits


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    logging.basicConfig(level=logging.ERROR)
    for tagger in TAGGERS:
        files = tables(folder, tagger)
        mix = bf.Sample(files.pop("mix"), None).table()
        samples = {name: bf.Sample(path, LUMINOSITY) for name, path in files.items()}
        totals = {name: sample.expected for name, sample in samples.items()}
        templates = {name: sample.table() for name, sample in samples.items()}
        shapes = {name: odds(events) for name, events in templates.items()}
        truth = np.array(list(totals.values())) / sum(totals.values())
        print(f"{tagger}: generated {truth.round(4)} of {sum(totals.values()):.0f} events")
        print("  efficiencies", [round(shapes[n].counts.sum() / totals[n], 3) for n in shapes])
        print(bf.fit_templates(odds(mix), shapes, totals=totals))
        expected = sum(shape.counts for shape in shapes.values())
        for counted in False, True:
            fit = bf.fit_templates(expected, shapes, totals=totals, template_errors=counted)
            shares = ", ".join(f"{n} {100 * s.error:.2f}%" for n, s in fit.strengths.items())
            print(f"  precision at {LUMINOSITY}/fb, template_errors={counted}: {shares}")
        print(f"  with a perfect tag: cc {100 / np.sqrt(shapes['cc'].counts.sum()):.2f}%")
        show_pulls("independent samples", independent_fits(templates, mix, totals), truth)
        for size, counted in (10_000, True), (2000, True), (2000, False):
            fits = toy_fits(shapes, totals, size, template_errors=counted)
            show_pulls(f"toys with templates of {size}, template_errors={counted}", fits, truth)


if __name__ == "__main__":
    main()
