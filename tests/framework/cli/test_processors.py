"""`billfish processors`: the reference and the schema, both made from the classes."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from support.jobs import write_steering
from typer.testing import CliRunner

from billfish.cli.main import app
from billfish.locations import shipped_folder
from billfish.steering.settings import Settings

DOCS = Path(__file__).parents[3] / "docs"


def processors(*arguments):
    return CliRunner().invoke(app, ["processors", *arguments], catch_exceptions=False).stdout


def test_the_manuals_reference_is_current():
    written = (DOCS / "processors.md").read_text(encoding="utf-8")
    assert written == processors("--markdown"), (
        "billfish processors --markdown > docs/processors.md"
    )


def test_the_manual_lists_every_steering_key():
    page = (DOCS / "steering.md").read_text(encoding="utf-8")
    assert [key for key in Settings.model_fields if f"| `{key}` |" not in page] == []


def test_a_users_class_is_documented_from_its_declarations(tmp_path):
    write_steering(tmp_path, "")
    lines = processors(f"{tmp_path}/mine.py:Tunable", f"{tmp_path}/mine.py:Hard").splitlines()
    assert {
        "min_pt: 0.1  (number, ≥ 0)",
        "method: kalman  (kalman or adaptive)",
        "quality.min_hits: 5  (integer)",
        "jets: Jets  (Particle)",
        "nHard  (the event)",
        "Its energy.",
    } <= {line.strip() for line in lines}


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(processors("--schema"))
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def test_the_schema_accepts_valid_steering(validator):
    text = """
        constants: {n: 4, files: [a, b]}
        input: a.slcio
        globaltags: [2024.10, no]
        processors:
          - IPFit
          - {type: JetFinder, njets: "${n}", if: event > 1}
          - {type: mine.py:Any, anything: 1}
          - {group: G, njets: 2, processors: [{include: flavour-tag, constants: {a: 1}}]}
        tables: {events: , jets: {collection: Jets, columns: [px]}}
    """
    for steering in (text, *(p.read_text() for p in shipped_folder("steering").glob("*.yaml"))):
        validator.validate(yaml.safe_load(steering))


@pytest.mark.parametrize(
    "text",
    [
        "globaltag: [ild]",
        "format: table",
        "processors: [{type: JetFinder, njest: 2}]",
        "processors: [{type: JetFinder, njets: two}]",
        "processors: [{group: G, processors: [{name: X}]}]",
        "tables: {jets: {colection: Jets}}",
    ],
)
def test_the_schema_marks_mistakes(validator, text):
    assert not validator.is_valid(yaml.safe_load(text))
