"""What is caught before the first event."""

import re

import pytest
from support.jobs import load, refusal, table, write_events, write_steering

import billfish as bf
from billfish.loop.dataflow import check_dataflow
from billfish.loop.drawing import as_dot, as_text
from billfish.loop.spelling import near_miss

HARD = "processors:\n  - mine.py:Hard\n"
COUNT = "  - type: mine.py:CountBJets\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            f"{HARD}{COUNT}    jets: HardJest",
            "job.yaml:4: CountBJets.jets: .*Did you mean 'HardJets'",
        ),
        (
            f"processors:\n{COUNT}    jets: HardJets\n  - mine.py:Hard",
            "job.yaml:3: CountBJets.jets: 'HardJets' is written by Hard, which runs later",
        ),
        (
            f"{HARD}  - {{type: mine.py:Hard, name: B}}",
            "job.yaml:3: B.selected: Hard writes 'HardJets' too",
        ),
        (f"{HARD}{COUNT}    if: Hrad", "job.yaml:4: CountBJets.if: (?s:.*)Did you mean 'Hard'"),
        (f"{HARD}{COUNT}    if: Hard.any", "job.yaml:4: .*Hard returns no 'any'"),
        (
            f"processors:\n{COUNT}    if: Hard\n  - mine.py:Hard",
            "job.yaml:3: (?s:.*)Hard has not run by then",
        ),
        (f"{HARD}  - mine.py:Tunable\n{COUNT}    if: Tunable", "Tunable returns no single value"),
        (f"{HARD}{COUNT}    if: event >", "job.yaml:4: CountBJets.if: "),
        (f"{HARD}{COUNT}    if: eventExtraInfo(nHrad)", "job.yaml:4: .*Did you mean 'nHard'"),
        (
            f"processors:\n{COUNT}    if: eventExtraInfo(nHard)\n  - mine.py:Hard",
            "job.yaml:3: .*'nHard' is set by Hard, which runs later",
        ),
        (
            f"{HARD}tables:\n  t:\n    collection: HardJets\n    columns:\n    - px\n    - enrgy",
            "job.yaml:8: tables.t: (?s:.*)Did you mean 'energy'",
        ),
        (
            f"{HARD}tables:\n  t:\n    collection: HardJets\n    cut: extraInfo(Scroe) > 1",
            "job.yaml:6: .*Did you mean 'Score'",
        ),
        (
            f"{HARD}tables:\n  t:\n    colection: HardJets",
            "job.yaml:5: .*Did you mean 'collection'",
        ),
        (f"{HARD}tables:\n  t:\n    collection: hardjets", "job.yaml:5: .*Did you mean 'HardJets'"),
        (f"{HARD}keep:\n- drop *\n- keep HardJet", "job.yaml:5: keep: .*Did you mean 'HardJets'"),
        (f"{HARD}keep: [HardJets]", "job.yaml:3: keep: .*not a rule"),
        (f"{HARD}keep: [drop *]\ntables: {{t: {{}}}}", "job.yaml:3: keep: .*Add format: events"),
        (f"{HARD}  - {{type: Filter, cut: Hard > 1}}", "Only if: and tables: can use what Hard"),
        (f"{HARD}{COUNT}    if: Hard.some", 'declare the key, as in returns = {"some"'),
        (f"{HARD}{COUNT}    if: nHard > 1", r"For ExtraInfo write eventExtraInfo\(nHard\)"),
        ("processors: [{type: Ntuple, name: t}]\ntables: {t: {}}", "job.yaml:1: .*has a 't' too"),
        ("include: flavour-tag", "job.yaml:1: write it under processors:"),
        ("aliases:\n  a: 1\n  b: 2 +", "job.yaml:3: aliases.b: "),
        (
            "processors: [{type: mine.py:Hard, jets: Tracks}]",
            "needs Particle objects, but 'Tracks' holds Track",
        ),
    ],
)
def test_a_mistake_is_found_without_data(tmp_path, text, expected):
    assert re.search(expected, refusal(tmp_path, text))


def test_a_collection_that_one_input_lacks_names_that_file_and_what_it_holds(tmp_path):
    inputs = [write_events(tmp_path / "a.root"), write_events(tmp_path / "b.root", name="Jets4")]
    with pytest.raises(bf.BillfishError) as caught:
        bf.run(write_steering(tmp_path, HARD), inputs)
    assert re.search(
        r"job.yaml:2: Hard.jets: .*'Jets' in .*b.root.*holds: Jets4\.", str(caught.value)
    )


def test_an_optional_collection_may_be_missing(tmp_path):
    class Maybe(bf.Processor):
        truth: bf.Reads = bf.reads("MCParticles", optional=True, sets={"Seen": ""})
        unset: bf.Reads | None = None

        def process(self, event):
            self.counts["without"] += self.truth not in event

    summary = bf.run([Maybe], write_events(tmp_path / "a.root"))
    assert summary.processors["Maybe"]["counts"] == {"without": 10}


class Label(bf.Processor):
    sets_on_event = {"Labelled": ""}
    jets: bf.Reads = bf.reads("Jets", sets={"Label": ""})
    truth: bf.Reads = bf.reads("Truth", optional=True)

    def process(self, event): ...


def test_an_optional_collection_that_the_user_names_must_be_there(tmp_path):
    with pytest.raises(bf.BillfishError, match="Label.truth: no collection 'Generated'"):
        bf.run([Label(truth="Generated")], write_events(tmp_path / "a.root"))


@pytest.mark.parametrize(("truth", "has_columns"), [("Truth", False), ("Jets", True)])
def test_declared_keys_are_columns_unless_an_optional_input_is_lacking(
    tmp_path, truth, has_columns
):
    tables = {"jets": {"collection": "Jets"}, "events": {}}
    steering = bf.Steering(processors=[Label(truth=truth)], tables=tables)
    bf.run(steering, write_events(tmp_path / "a.root"), tmp_path / "out.root")
    assert ("Label" in table(tmp_path / "out.root", "jets")) == has_columns
    assert ("Labelled" in table(tmp_path / "out.root", "events")) == has_columns


@pytest.mark.parametrize(
    ("cut", "expected"),
    [
        ("extraInfo(Nonsense) > 0", "'Nonsense' is set on objects by no input.*Choose from: BTag"),
        ("daughter(0, extraInfo(Nonsense)) > 0", "'Nonsense' is set on objects by no input"),
        ("eventExtraInfo(BTag) > 0", "'BTag' is set on events by no input"),
    ],
)
def test_a_key_that_nothing_can_have_set_is_refused(tmp_path, cut, expected):
    select = {"type": "Select", "collection": "Jets", "selected": "Some", "cut": cut}
    with pytest.raises(bf.BillfishError, match=f"Select.cut: the ExtraInfo {expected}"):
        bf.run([select], write_events(tmp_path / "a.root"))


def test_a_key_that_only_a_later_input_has_passes(tmp_path, caplog):
    plain, ranked = write_events(tmp_path / "a.root"), tmp_path / "b.root"
    bf.run([{"type": "Rank", "collection": "Jets", "by": "E"}], plain, ranked)
    cut = "countInList(Jets, extraInfo(E_rank) == 3)"
    summary = bf.run([{"type": "Filter", "cut": cut}], [plain, ranked])
    assert summary.processors["Filter"]["counts"]["events passed"] == 2
    assert not caplog.records


class Parents(bf.Processor):
    jets: bf.Reads = bf.reads("Jets", sets={"BTag": ""})
    parents: bf.Writes = bf.writes("Parents", bf.Particle)

    def process(self, event):
        event[self.parents] = [bf.Particle.new(daughters=[jet]) for jet in event[self.jets]]


def test_a_key_on_objects_that_an_input_holds_only_behind_links_passes(tmp_path):
    bf.run([Parents(parents="Jets")], write_events(tmp_path / "a.root"), tmp_path / "b.root")
    cut = "countInList(Jets, daughter(0, extraInfo(BTag)) > 0)"
    summary = bf.run([{"type": "Filter", "cut": cut}], tmp_path / "b.root")
    assert summary.processors["Filter"]["counts"]["events passed"] == 7


@pytest.mark.parametrize(
    ("cut", "rows", "warnings"),
    [
        ("daughter(0, extraInfo(BTag)) > 0", 13, []),
        ("daughters[0].extraInfo(BTag) > 0", 13, []),
        ("extraInfo(BTag) > 0", 0, ["nothing in Parents ever had the ExtraInfo 'BTag'."]),
    ],
)
def test_a_key_is_watched_where_it_is_read(tmp_path, caplog, cut, rows, warnings):
    steering = {"processors": [Parents], "tables": {"t": {"collection": "Parents", "cut": cut}}}
    bf.run(steering, write_events(tmp_path / "a.root"), tmp_path / "out.root")
    assert len(table(tmp_path / "out.root", "t")["event"]) == rows
    assert [message.rpartition(": ")[2] for message in caplog.messages] == warnings


def test_reading_an_input_before_it_is_shadowed_is_allowed(tmp_path):
    text = f"processors:\n{COUNT}  - {{type: mine.py:Hard, selected: Jets}}\n{COUNT}    name: After"
    steering = write_steering(
        tmp_path, f"{text}\ntables: {{events: {{columns: [CountBJets, After]}}}}"
    )
    bf.run(steering, write_events(tmp_path / "a.root", 4), tmp_path / "out.root")
    events = table(tmp_path / "out.root", "events")
    assert (events["CountBJets"], events["After"]) == ([0, 0, 1, 1], [0, 0, 0, 1])


def test_a_key_from_the_input_or_set_undeclared_passes_and_one_never_seen_warns(tmp_path, caplog):
    class Retag(bf.Processor):
        jets: bf.Reads = bf.reads("Jets", sets={"BTag": "", "BTags": ""})
        sets_on_event = {"nBJets": ""}

        def process(self, event): ...

    write_steering(tmp_path, "")
    steering = bf.Steering().add(f"{tmp_path}/mine.py:CountBJets")
    condition = (
        "eventExtraInfo(nBJets) + countInList(Jets, extraInfo(BTag)) > eventExtraInfo(other)"
    )
    steering.add(f"{tmp_path}/mine.py:Tunable", if_=condition).add(Retag)
    bf.run(steering, write_events(tmp_path / "a.root"))
    (record,) = caplog.records
    assert "Tunable.if: no event ever had the ExtraInfo 'other'" in record.message


def test_a_slip_in_one_of_the_inputs_keys_is_refused(tmp_path):
    steering = write_steering(tmp_path, "tables: {t: {collection: Jets, cut: extraInfo(Btag) > 0}}")
    with pytest.raises(bf.BillfishError, match="job.yaml:1: .*Did you mean 'BTag'"):
        bf.run(steering, write_events(tmp_path / "a.root"))


def test_a_declared_need_that_nothing_can_meet_is_refused(tmp_path):
    class Needy(bf.Processor):
        jets: bf.Reads = bf.reads("Jets", needs=("BTag", "Flavour"))

        def process(self, event): ...

    with pytest.raises(bf.BillfishError, match="Needy.jets: .*ExtraInfo 'Flavour'"):
        bf.run([Needy], write_events(tmp_path / "a.root"))


@pytest.mark.parametrize(
    ("name", "meant"),
    [("Jest", "Jets"), ("jets", "Jets"), ("Jet", "Jets"), ("eJts", "Jets"), ("BTga", "BTag")]
    + [("CTag", None), ("Jets2", None), ("RefinedJets", None)],
)
def test_slips_are_told_from_other_names(name, meant):
    assert near_miss(name, ["Jets", "BTag"]) == meant


def test_the_flow_is_drawn(tmp_path):
    text = f"{HARD}{COUNT}    if: Hard > 1\ntables: {{hard: {{collection: HardJets}}}}"
    job = load(tmp_path, text)
    (flow,) = check_dataflow(job, [])
    assert as_text(job, flow).splitlines()[:4] == [
        "●    input       ─► Jets",
        "○ ●  Hard        Jets ─► HardJets",
        "○ │  CountBJets  Jets [if Hard > 1]",
        "  ○  table hard  HardJets",
    ]
    assert '"Hard" -> "table hard" [label="HardJets"];' in as_dot(job, flow)


def test_reading_a_standard_name_whose_collection_was_shadowed_warns(shared, caplog):
    select = {
        "type": "Select",
        "collection": "Particles",
        "selected": "PandoraPFOs",
        "cut": "E > 5",
    }
    steering = [select, {"type": "Rank", "collection": "Particles", "by": "E"}]
    bf.run(steering, shared / "data/lcio/test_miniDST.slcio", max_events=1)
    (message,) = caplog.messages
    assert "Rank.collection: 'Particles' is still the input's 'PandoraPFOs'" in message
