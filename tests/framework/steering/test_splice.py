"""Constants, includes and groups."""

import json

import pytest
from support.jobs import load, refusal, write_steering

from billfish.steering.job import load_job

CHAIN = """
    constants: {pt: 1, name: Inner}
    input: never.root
    output: never.root
    globaltags: [low, shared]
    conditions: {sources: [tags]}
    aliases: {e: energy}
    processors:
      - type: mine.py:Tunable
        name: ${name}
        min_pt: ${pt}
    tables:
      jets: {collection: Jets, columns: [e]}
      events: {}
"""


def names(job):
    return [step.processor.name for step in job.steps]


def test_an_empty_constant_expands_to_nothing(tmp_path):
    job = load(tmp_path, 'constants: {suffix: ""}\noutput: tags${suffix}.root\n')
    assert job.settings.output.name == "tags.root"


def test_an_undefined_constant_is_reported_by_name(tmp_path):
    message = refusal(tmp_path, 'constants: {suffix: ""}\noutput: tags${sufix}.root\n')
    assert message == "job.yaml:2: no constant 'sufix'. Did you mean 'suffix'?"


def test_constants_use_earlier_ones_and_yield_to_the_command_line(tmp_path):
    text = """
        constants:
          energy: 250
          tag: ild-${energy}
          early: [1, 2]
        description: $${energy} is ${energy}
        globaltags: ${tag}
        processors:
          - type: mine.py:Tunable
            runs: [0, "${early}", 3]
    """
    job = load(tmp_path, text)
    assert (job.globaltags, job.settings.description) == (["ild-250"], "${energy} is 250")
    assert job.steps[0].processor.runs == [0, 1, 2, 3]
    job = load(tmp_path, text, "constants.energy=500", "constants.early=[7, 8]")
    assert (job.globaltags, job.steps[0].processor.runs) == (["ild-500"], [0, 7, 8, 3])


def test_the_environment_is_not_consulted(tmp_path):
    assert "no constant 'HOME'" in refusal(tmp_path, "output: ${HOME}/a.root\n")


def test_an_include_brings_processors_tables_and_lower_globaltags_only(tmp_path):
    write_steering(tmp_path, CHAIN, "sub/chain.yaml")
    text = """
        globaltags: [shared, high]
        processors:
          - mine.py:Hard
          - include: sub/chain.yaml
          - mine.py:CountBJets
        tables:
          events: {cut: event > 1}
    """
    job = load(tmp_path, text, "Inner.njets=6")
    assert names(job) == ["Hard", "Inner", "CountBJets"]
    assert job.steps[1].processor.njets == 6
    assert job.globaltags == ["shared", "high", "low"]
    assert job.sources == [str(tmp_path / "sub" / "tags")]
    assert (job.settings.input, job.settings.output) == ([], None)
    assert job.settings.tables["events"].cut == "event > 1"
    assert job.settings.tables["jets"].columns == ["e"]


def test_a_file_can_be_included_twice_with_other_constants(tmp_path):
    write_steering(tmp_path, CHAIN, "chain.yaml")
    text = """
        constants: {pt: 2}
        processors:
          - include: chain
          - include: chain.yaml
            constants: {name: Again, pt: 3}
    """
    assert [(s.processor.name, s.processor.min_pt) for s in load(tmp_path, text).steps] == [
        ("Inner", 2),
        ("Again", 3),
    ]
    assert "chain.yaml has no constant 'nmae'" in refusal(tmp_path, text.replace("name:", "nmae:"))


def test_an_include_cycle_is_shown(tmp_path):
    write_steering(tmp_path, "seed: 1\nprocessors: [include: job.yaml]\n", "other.yaml")
    message = refusal(tmp_path, "processors: [include: other.yaml]\n")
    assert message == "other.yaml:2: the includes form a cycle: job.yaml → other.yaml → job.yaml."


def test_two_includes_that_disagree_on_a_table_are_refused(tmp_path):
    write_steering(tmp_path, "tables: {jets: {collection: A}}\n", "a.yaml")
    write_steering(tmp_path, "tables: {jets: {collection: B}}\n", "b.yaml")
    message = refusal(tmp_path, "processors: [include: a.yaml, include: b.yaml]\n")
    assert message.startswith("b.yaml:1: tables: 'jets' is defined differently at a.yaml:1")


def test_a_mistake_in_an_included_file_names_that_file(tmp_path):
    write_steering(tmp_path, CHAIN.replace("min_pt", "min_tp"), "chain.yaml")
    assert refusal(tmp_path, "processors: [include: chain]\n").startswith("chain.yaml:10: Inner")


GROUPS = """
    processors:
      - group: Outer
        if: event > 1
        min_pt: 3
        runs: [1]
        log_level: error
        processors:
          - {type: "mine.py:Tunable", name: A, runs: [2]}
          - group: Nested
            if: event < 8
            min_pt: 4
            processors:
              - {type: "mine.py:Tunable", name: B, if: event != 5, log_level: debug}
              - mine.py:Hard
"""


def test_a_group_shares_parameters_conditions_and_log_level(tmp_path):
    a, b, hard = load(tmp_path, GROUPS, "Outer.njets=5").steps
    assert (a.processor.min_pt, a.processor.runs, a.processor.njets) == (3, [2], 5)
    assert (b.processor.min_pt, b.processor.runs, b.processor.njets) == (4, [1], 5)
    assert [c.text for c in b.conditions] == ["event > 1", "event < 8", "event != 5"]
    assert hard.conditions == b.conditions[:2]
    assert [step.log_level for step in (a, b, hard)] == ["error", "debug", "error"]


def test_the_resolved_steering_keeps_shared_conditions_shared(tmp_path):
    resolved = load(tmp_path, GROUPS).resolved()
    again = load_job(write_steering(tmp_path, json.dumps(resolved), "elsewhere/again.yaml"))
    assert again.resolved() == resolved
    assert again.steps[2].conditions == again.steps[1].conditions[:2]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("[mine.py:Hard, mine.py:Hard]", "'Hard' is already used at job.yaml:1"),
        ("[{typ: IPFit}]", "Did you mean 'type'?"),
        ("[{name: X}]", "needs one of type:, include: or group:"),
        ("[include: simulate-zz]", "Did you mean 'simulate-z"),
        ("[{group: G, min_tp: 1, processors: [mine.py:Tunable]}]", "Did you mean 'min_pt'?"),
        ("[{type: mine.py:Hard, name: seed}]", "cannot be a name"),
        ("[{type: mine.py:Hard, if: }]", "if: has no value"),
        ("{type: mine.py:Hard}", "a dash before each entry"),
        ("[[mine.py:Hard]]", "type: takes a name"),
    ],
)
def test_a_malformed_list_of_processors_is_explained(tmp_path, entries, expected):
    message = refusal(tmp_path, f"processors: {entries}\n")
    assert message.startswith("job.yaml:1: ")
    assert expected in message
