"""Strict YAML, as people really save it."""

import pytest
from support.jobs import load, refusal, write_steering

import billfish as bf
from billfish.steering.job import load_job


def test_a_repeated_parameter_is_refused_with_both_lines(tmp_path):
    text = """
        processors:
          - type: mine.py:Tunable
            min_pt: 1
            min_pt: 2
    """
    assert (
        refusal(tmp_path, text)
        == "job.yaml:4: the key 'min_pt' is given twice; first at job.yaml:3."
    )


def test_two_processors_blocks_are_refused(tmp_path):
    message = refusal(tmp_path, "processors: []\nseed: 1\nprocessors: []\n")
    assert message == "job.yaml:3: the key 'processors' is given twice; first at job.yaml:1."


def test_a_value_merged_from_an_anchor_can_be_overridden(tmp_path):
    text = """
        processors:
          - &first {type: "mine.py:Tunable", min_pt: 1, njets: 4, quality: {min_hits: 1}}
          - <<: *first
            name: Second
            min_pt: 2
    """
    first, second = (
        step.processor for step in load(tmp_path, text, "Second.quality.min_hits=9").steps
    )
    assert (first.min_pt, second.min_pt, second.njets) == (1, 2, 4)
    assert (first.quality.min_hits, second.quality.min_hits) == (1, 9)


def test_steering_saved_on_windows_in_a_folder_with_spaces_and_accents(tmp_path):
    text = "processors:\n  - type: mine.py:Tunable\n    tag: Zürich\n    min_pt: 2\n"
    clean = load(tmp_path / "mes données [1]", text)
    path = clean.files[0]
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert load_job(path).resolved() == clean.resolved()
    assert clean.steps[0].processor.tag == "Zürich"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named_as_the_cause(tmp_path, encoding):
    path = write_steering(tmp_path, "")
    path.write_bytes("description: Zürich\n".encode(encoding))
    with pytest.raises(bf.BillfishError, match="job.yaml:1: not UTF-8"):
        load_job(path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("seed: 1\naliases:\n  a: [x > 1] and [y < 2]\n", "job.yaml:3: not valid YAML.*Put quotes"),
        ("seed: 1\naliases:\n  a: !Veto\n", "job.yaml:3: .*tags such as !Veto.*Put quotes"),
        ("keep: [*Hits]\n", "job.yaml:1: no anchor &Hits.*Put quotes"),
        ("input: [${x}]\n", "job.yaml:1: not valid YAML.*Put quotes"),
        ("aliases:\n\ta: b\n", "job.yaml:2: not valid YAML.*Indent with spaces"),
        ("seed: !!python/object/apply:os.getpid []\n", "job.yaml:1: steering has no YAML tags"),
        ("seed: 1\n---\nseed: 2\n", "job.yaml:2: a second YAML document"),
        ("keep: &a [*a]\n", "job.yaml:1: no anchor &a ends above"),
        ("seed: \x01\n", "job.yaml:1: not valid YAML"),
        ("seed:\N{NO-BREAK SPACE}1\nrun: 1\n", "job.yaml:2: .*no-break spaces"),
        ("", "job.yaml:1: steering is a mapping"),
        ("- IPFit\n", "job.yaml:1: steering is a mapping"),
        ("<marlin>\n<!-- note: old -->\n</marlin>\n", "billfish convert"),
    ],
)
def test_what_is_not_steering_gets_its_line_and_cause(tmp_path, text, expected):
    with pytest.raises(bf.BillfishError, match=expected):
        load(tmp_path, text)


def test_a_closing_document_marker_is_harmless(tmp_path):
    assert load(tmp_path, "---\nseed: 4\n---\n").settings.seed == 4
