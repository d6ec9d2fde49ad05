"""The declared type decides what a value means, in the file and on the command line alike."""

import json
import math

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support.jobs import load, refusal

import billfish as bf
from billfish.steering.job import load_job

ONE = "processors:\n  - type: mine.py:Tunable\n"


@pytest.mark.parametrize(
    ("key", "written", "expected"),
    [
        ("tolerance", "1e-6", 1e-6),
        ("tolerance", "1.0e3", 1000.0),
        ("tolerance", "-.inf", -math.inf),
        ("tolerance", "3", 3.0),
        ("tag", "712e0431", "712e0431"),
        ("tag", "2024.10", "2024.10"),
        ("tag", "no", "no"),
        ("tag", "null", "null"),
        ("tag", "2024-01-05", "2024-01-05"),
        ("tag", "1:30", "1:30"),
        ("tag", "a=b", "a=b"),
        ("runs", "[0010, 0008]", [10, 8]),
        ("runs", "7", [7]),
        ("runs", "[]", []),
        ("njets", "1e2", 100),
        ("beam_constraint", "false", False),
        ("beam_constraint", '"false"', False),
        ("beam_constraint", "0", False),
        ("beam_constraint", "Off", False),
        ("order", "2", 2),
        ("limit", "null", None),
        ("limit", "2", 2.0),
        ("weights", "{x: 1e-3}", {"x": 0.001}),
    ],
)
def test_both_routes_give_the_declared_type(tmp_path, key, written, expected):
    for job in (
        load(tmp_path, f"{ONE}    {key}: {written}\n"),
        load(tmp_path, ONE, f"Tunable.{key}={written}"),
    ):
        value = getattr(job.steps[0].processor, key)
        assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("key", "written", "cause"),
    [
        ("beam_constraint", "maybe", "valid boolean"),
        ("njets", "2.5", "valid integer"),
        ("njets", "1e999999999", "valid integer"),
        ("min_pt", "-1", "greater than or equal to 0"),
        ("min_pt", "0,5", "valid number"),
        ("min_pt", "", "no value"),
        ("method", "adaptiv", "Did you mean 'adaptive'?"),
        ("min_tp", "1", "no parameter 'min_tp'. Did you mean 'min_pt'?"),
        ("quality", "{min_hist: 1}", "no parameter 'min_hist'. Did you mean 'min_hits'?"),
        ("quality", "3", "takes a mapping"),
        ("runs", "[1, x]", "valid integer"),
    ],
)
def test_both_routes_refuse_a_wrong_value_and_say_where(tmp_path, key, written, cause):
    in_file = refusal(tmp_path, f"{ONE}    {key}: {written}\n")
    assert in_file.startswith("job.yaml:3: Tunable")
    assert cause in in_file
    typed = refusal(tmp_path, ONE, f"Tunable.{key}={written}")
    assert typed.startswith(f"--set Tunable.{key}: Tunable")
    assert cause in typed


def test_globaltags_stay_text(tmp_path):
    job = load(tmp_path, "globaltags: [2024.10, no, 712e0431, 010]\n")
    assert job.globaltags == ["2024.10", "no", "712e0431", "010"]


def test_a_misspelt_top_level_key_gets_the_nearest(tmp_path):
    message = refusal(tmp_path, "seed: 1\nglobaltag: [ild]\n")
    assert message == "job.yaml:2: no steering key 'globaltag'. Did you mean 'globaltags'?"


def test_a_group_of_parameters_keeps_the_processors_own_defaults(tmp_path):
    quality = load(tmp_path, f"{ONE}    quality: {{max_chi2: 4}}\n").steps[0].processor.quality
    assert (quality.min_hits, quality.max_chi2) == (5, 4)


def test_paths_start_from_the_file_that_names_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = f"output: out.root\n{ONE}    card: card.yaml\n"
    job = load(tmp_path / "sub", text)
    assert job.settings.output == tmp_path / "sub" / "out.root"
    assert job.steps[0].processor.card == tmp_path / "sub" / "card.yaml"
    typed = load(tmp_path / "sub", text, "Tunable.card=card.yaml").steps[0].processor.card
    assert typed.absolute() == tmp_path / "card.yaml"


def test_a_required_parameter_must_be_given():
    class Needy(bf.Processor):
        threshold: float

        def process(self, event): ...

    with pytest.raises(bf.BillfishError, match="Needy.threshold: is required"):
        load_job([Needy])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    tag=st.text(st.characters(codec="utf-8") | st.sampled_from("${}"), max_size=8),
    tolerance=st.floats(allow_nan=False),
    limit=st.none() | st.floats(allow_nan=False),
    runs=st.lists(st.integers(-(2**62), 2**62), max_size=3),
)
def test_the_resolved_steering_gives_the_same_job(tmp_path_factory, tag, tolerance, limit, runs):
    folder = tmp_path_factory.getbasetemp() / "resolved"
    job = load(folder, ONE)
    values = {"tag": tag, "tolerance": tolerance, "limit": limit, "runs": runs}
    vars(job.steps[0].processor).update(values)
    again = folder.parent / "again.yaml"
    again.write_text(
        yaml.safe_dump(json.loads(json.dumps(job.resolved(), allow_nan=False))), encoding="utf-8"
    )
    reloaded = load_job(again)
    assert (
        reloaded.steps[0].processor.parameter_values() == job.steps[0].processor.parameter_values()
    )
    assert reloaded.resolved() == job.resolved()
