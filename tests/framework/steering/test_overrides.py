"""--set, and the options that replace top-level keys."""

import pytest
from support.jobs import load, refusal, write_steering

from billfish.steering.job import load_job

ONE = "processors:\n  - type: mine.py:Tunable\n"


def test_nested_keys_lists_and_equals_signs_show_in_the_resolved_steering(tmp_path):
    overrides = ["Tunable.quality.max_chi2=3", "Tunable.runs=[1, 2]", "Tunable.tag=[a==1] or b>=2"]
    (entry,) = load(tmp_path, ONE, *overrides).resolved()["processors"]
    assert entry["quality"] == {"min_hits": 5, "max_chi2": 3}
    assert entry["runs"] == [1, 2]
    assert entry["tag"] == "[a==1] or b>=2"


def test_one_key_of_a_mapping_changes_and_the_others_stay(tmp_path):
    processor = load(tmp_path, ONE, "Tunable.weights.a=7").steps[0].processor
    assert processor.weights == {"a": 7, "b.c": 2}


@pytest.mark.parametrize("written", ["", "    weights: {a: 1, b.c: 5}\n"])
def test_a_key_may_have_a_dot_in_its_name(tmp_path, written):
    processor = load(tmp_path, ONE + written, "Tunable.weights.b.c=7").steps[0].processor
    assert processor.weights == {"a": 1, "b.c": 7}


def test_top_level_keys_and_their_parts_can_be_set(tmp_path):
    overrides = ["magnetic_field=3.5", "tables.jets.cut=pt > 5", "conditions.replay=no"]
    settings = load(tmp_path, "tables: {jets: {collection: Jets}}\n", *overrides).settings
    assert settings.magnetic_field == 3.5
    assert (settings.tables["jets"].collection, settings.tables["jets"].cut) == ("Jets", "pt > 5")
    assert settings.conditions.replay is False


def test_the_type_the_condition_and_the_log_level_can_be_set(tmp_path):
    overrides = ["Tunable.type=mine.py:Hard", "Tunable.if=event > 3", "Tunable.log_level=debug"]
    write_steering(tmp_path, ONE)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        (step,) = load(tmp_path, ONE, *overrides).steps
    assert (type(step.processor).__name__, step.processor.name) == ("Hard", "Tunable")
    assert (step.conditions[0].text, step.log_level) == ("event > 3", "debug")


def test_the_last_override_wins_and_globaltags_are_prepended(tmp_path):
    path = write_steering(tmp_path, "seed: 1\nglobaltags: [ild]\n")
    job = load_job(path, ["seed=2", "seed=3"], {"globaltags": ["a", "b"], "output": None})
    assert (job.settings.seed, job.globaltags) == (3, ["a", "b", "ild"])
    assert load_job(path, ["globaltags=[x, y]"], {"globaltags": ["a"]}).globaltags == [
        "a",
        "x",
        "y",
    ]


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("Tunabel.min_pt=1", "Did you mean 'Tunable'?"),
        ("magnetic_feild=1", "Did you mean 'magnetic_field'?"),
        ("Tunable.quality.nothing=1", "no parameter 'nothing'"),
        ("Tunable.min_pt.x=1", "takes one value"),
        ("Tunable.min_pt", "Name.parameter=value"),
        ("Tunable=1", "say what to set"),
        ("Tunable.name=Other", "cannot be renamed"),
        ("constants.nobody=1", "no constant 'nobody'"),
        ("Tunable.runs=[1,", "not valid YAML"),
    ],
)
def test_an_override_that_cannot_apply_is_an_error(tmp_path, override, cause):
    message = refusal(tmp_path, ONE, override)
    assert message.startswith(f"--set {override.partition('=')[0]}")
    assert cause in message


def test_a_members_override_keeps_the_rest_of_what_its_group_gives(tmp_path):
    text = """
        processors:
          - group: Both
            quality: {max_chi2: 4}
            weights: {x: 9}
            processors: [{type: mine.py:Tunable, name: A}, {type: mine.py:Tunable, name: B}]
    """
    job = load(tmp_path, text, "A.quality.min_hits=7", "A.weights.y=1", "B.weights.x=2")
    a, b = (step.processor for step in job.steps)
    assert (a.quality.min_hits, a.quality.max_chi2, a.weights) == (7, 4, {"x": 9, "y": 1})
    assert (b.quality.min_hits, b.quality.max_chi2, b.weights) == (5, 4, {"x": 2})


@pytest.mark.parametrize("override", ["tables.jest.cut=event < 3", "aliases.jest=4"])
def test_a_slip_does_not_add_a_table_or_alias(tmp_path, override):
    text = "tables: {jets: {collection: Jets}}\naliases: {jets: 3}"
    assert "has no 'jest'. Did you mean 'jets'?" in refusal(tmp_path, text, override)


def test_a_table_is_added_whole_or_by_its_collection(tmp_path):
    overrides = "tables.a={cut: event < 3}", "tables.b.collection=Jets", "tables.b.cut=E > 1"
    tables = load(tmp_path, "seed: 1", *overrides).settings.tables
    assert (tables["a"].cut, tables["b"].collection, tables["b"].cut) == (
        "event < 3",
        "Jets",
        "E > 1",
    )


def test_a_list_in_round_brackets_is_told_to_use_square_ones(tmp_path):
    assert refusal(tmp_path, ONE, "Tunable.runs=(1,2)").endswith("in square brackets: [1,2].")
