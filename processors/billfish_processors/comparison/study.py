"""From detector cards to a report and a globaltag for each."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import billfish as bf
from billfish.conditions.catalogue import Catalogue
from billfish.conditions.files import checksum
from billfish.conditions.interval import ALWAYS
from billfish.conditions.listing import table
from billfish.conditions.tag import checked_name
from billfish.mva.recipes.workers import in_parallel
from billfish.mva.weightfile import Weightfile
from billfish.report.content import Row, Section, Table
from billfish.report.drawing import report_style
from billfish.report.files import page_path, write_files
from billfish.report.samples import Sample, read_samples
from billfish.report.taggers import taggers_of
from billfish.report.tags import FLAVOURS, find_tags
from billfish.report.working_points import working_points
from billfish_processors.comparison import residuals
from billfish_processors.comparison.figures import MISTAGS, Efficiencies, Outcome, efficiencies
from billfish_processors.comparison.sections import comparison_sections, shown
from billfish_processors.comparison.stages import CALIBRATION, NETS, Arm, Setup
from billfish_processors.flavour.nets import scores_of
from billfish_processors.simulation.card import load_card
from billfish_processors.simulation.recorded import record_of

_POINTS = "working-points-zvres"


def compare_cards(
    cards: Sequence[str | Path],
    output: str | Path = "comparison",
    *,
    prefix: str | None = None,
    train_events: int = 50_000,
    test_events: int = 40_000,
    trainings: int = 3,
    seed: int = 1,
    set: Sequence[str] = (),
    workers: int = 1,
    overwrite: bool = False,
) -> list[str]:
    """Do what `billfish compare` does, and return the lines that it prints."""
    if not cards or trainings < 2:
        raise bf.BillfishError("A comparison needs a card, and two trainings for their spread.")
    for card in cards:
        load_card(card)
    setup, labels = Setup(train_events, test_events, seed, list(set)), _labels(cards)
    tags = [f"{prefix or _as_name(Path(output).stem)}-{label}" for label in labels]
    with page_path(output, overwrite) as page, tempfile.TemporaryDirectory() as scratch:
        catalogue = _with_room_for(tags)
        arms = [
            Arm(label, str(card), number, Path(scratch), setup)
            for number, (label, card) in enumerate(zip(labels, cards, strict=True), 1)
        ]
        _work(arms, trainings, workers)
        outcomes = [_outcome(arm, trainings) for arm in arms]
        made, gaps = zip(*map(_payloads, arms, outcomes), strict=True)
        values, differences = efficiencies(outcomes)
        notes = [gap for gap in gaps if gap]
        with report_style():
            sections = comparison_sections(outcomes, values, differences)
        sections.append(_setup_section(arms, tags, trainings, notes))
        write_files(page, f"Detector comparison: {', '.join(labels)}", sections, overwrite)
    for tag, label, payloads in zip(tags, labels, made, strict=True):
        valid = {name: {ALWAYS: data} for name, data in payloads.items()}
        catalogue.database.add_all(tag, valid, new_tag=f"Trained for the card {label}.")
    ending = f"Wrote {page}, with PNG and CSV files beside it."
    return [*_summary(labels, tags, values), *notes, ending]


def _as_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.+-]+", "_", text).lstrip(".+-") or "_"


def _labels(cards: Sequence[str | Path]) -> list[str]:
    """The files' names, with a card's number if that is taken."""
    labels: list[str] = []
    for number, card in enumerate(cards, 1):
        label = _as_name(Path(card).stem)
        while label in labels:
            label += f"-{number}"
        labels.append(label)
    return labels


def _with_room_for(tags: Sequence[str]) -> Catalogue:
    catalogue = Catalogue()
    for tag in tags:
        try:
            catalogue.database_for_new(checked_name(tag, "globaltag"))
        except bf.BillfishError as error:
            raise bf.BillfishError(f"{error} --prefix sets how the names start.") from None
    return catalogue


def _work(arms: Sequence[Arm], trainings: int, workers: int) -> None:
    for arm in arms:
        arm.check()
    in_parallel(Arm.calibrate, [(arm,) for arm in arms], workers, "Calibrating")
    samples = [(arm, sample) for sample in ("train", "test") for arm in arms]
    in_parallel(Arm.describe_jets, samples, workers, "Simulating and reconstructing")
    seeds = [(arm, training, trainings) for arm in arms for training in range(trainings)]
    in_parallel(Arm.train_nets, seeds, workers, "Training")


def _outcome(arm: Arm, trainings: int) -> Outcome:
    jets, misses = (
        read_samples([arm.file("test.root")], name, [arm.label], False)[0]
        for name in ("jets", residuals.TABLE)
    )
    if lacking := [name for name in FLAVOURS if name not in jets.flavours]:
        raise bf.BillfishError(
            f"{arm.card}: the test events have no {lacking[0]} jets. Give more --test-events."
        )
    return Outcome(arm.label, [_tagged(jets, arm, each) for each in range(trainings)], misses)


def _tagged(jets: Sample, arm: Arm, training: int) -> Sample:
    data = arm.file(f"nets-{training}.weights").read_bytes()
    columns = jets.columns | scores_of(Weightfile.load(data), jets.columns)
    return replace(jets, columns=columns, payloads=frozenset({(NETS, checksum(data))}))


def _payloads(arm: Arm, outcome: Outcome) -> tuple[dict[str, bytes], str | None]:
    """Those of the first training, and why they have no working points if they have none."""
    files = {CALIBRATION: "calibration.weights", NETS: "nets-0.weights"}
    payloads = {name: arm.file(file).read_bytes() for name, file in files.items()}
    taggers, _ = taggers_of(outcome.jets[:1], find_tags(["BTag", "CTag"], ()))
    light = int(np.sum(outcome.jets[0].flavours["light"]))
    try:
        points = working_points(taggers)
    except bf.BillfishError:
        return payloads, (
            f"{arm.label} gets no working points: its {light:,} light jets are too few for the "
            "tight one. Give more --test-events."
        )
    points.training["detectors"] = Weightfile.load(payloads[NETS]).training["detectors"]
    return payloads | {_POINTS: points.to_bytes()}, None


def _setup_section(
    arms: Sequence[Arm], tags: Sequence[str], trainings: int, notes: Sequence[str]
) -> Section:
    setup = arms[0].setup
    rows = [_card_row(arm, tag) for arm, tag in zip(arms, tags, strict=True)]
    method = (
        f"Every card saw the same generated events (seed {setup.seed}) in billfish's fast "
        f"simulation: {setup.train_events:,} to learn from and {setup.test_events:,} others to be "
        f"judged on. Each has its own random numbers in the detector and its {trainings} "
        f"trainings. Settings: {', '.join(setup.overrides) or 'Z decays, and all defaults'}."
    )
    return Section(
        "Cards", [method, Table("As the cards have them", rows), *notes], {"cards": rows}
    )


def _card_row(arm: Arm, tag: str) -> Row:
    card = load_card(arm.card)
    record, spot = record_of(card, arm.card), card.beam_spot
    radii = [f"{each.radius:g}" for each in card.barrels if each.system == "vertex"]
    return {
        "Card": arm.label,
        "Digest": record["digest"],
        "Field, T": card.field,
        "Vertex layers, mm": ", ".join(radii),
        "Beam spot in the fit": "yes" if spot and spot.constrains_fit else "no",
        "Hits to pass": "{vertex} vertex, {forward} forward or {tracker} tracker".format_map(
            record["hits"]
        ),
        "Globaltag": tag,
    }


def _summary(labels: Sequence[str], tags: Sequence[str], values: Efficiencies) -> Iterator[str]:
    yield "Efficiency in % at 1% light mistag, ± statistical ± training seed:"
    medium = MISTAGS.index(0.01)
    rows = [
        [label, shown(values, (card, 0, medium)), shown(values, (card, 2, medium)), tag]
        for card, (label, tag) in enumerate(zip(labels, tags, strict=True))
    ]
    yield from table(["card", "b", "c", "globaltag"], rows)
