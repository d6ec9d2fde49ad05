"""Steering past the stated limits is refused before it is built."""

import re

from support.jobs import load, refusal, write_steering

from billfish.steering.nodes import MAX_BYTES, MAX_DEPTH
from billfish.steering.splice import MAX_ENTRIES


def test_a_file_above_the_size_limit(tmp_path):
    assert "limit of 1 MiB" in refusal(tmp_path, "#" * MAX_BYTES + "\n")


def test_anchors_that_multiply(tmp_path):
    lines = [f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 10)}]" for i in range(1, 20)]
    assert "limit of 100,000 values" in refusal(tmp_path, "\n".join(["a0: &a0 x", *lines]))


def test_constants_that_multiply(tmp_path):
    lines = [f"  c{i}: " + f"${{c{i - 1}}}" * 10 for i in range(1, 20)]
    assert "8 MiB" in refusal(tmp_path, "\n".join(["constants:", "  c0: x", *lines]))


def test_list_constants_that_multiply(tmp_path):
    lines = [f"  c{i}: [" + f'"${{c{i - 1}}}", ' * 10 + "]" for i in range(1, 20)]
    assert "100,000 values" in refusal(tmp_path, "\n".join(["constants:", "  c0: [x]", *lines]))


def test_includes_that_multiply(tmp_path):
    write_steering(tmp_path, "seed: 1\n", "f0.yaml")
    for i in range(1, 12):
        write_steering(tmp_path, f"processors: [{f'include: f{i - 1}, ' * 10}]\n", f"f{i}.yaml")
    assert f"limit of {MAX_ENTRIES}" in refusal(tmp_path, "processors: [include: f11]\n")


def test_deep_nesting_of_lists_anchors_and_includes(tmp_path):
    limit = f"limit of {MAX_DEPTH} levels"
    assert limit in refusal(tmp_path, "keep: " + "[" * 40 + "]" * 40)
    assert re.search(f"{limit}|nesting depth", refusal(tmp_path, "keep: " + "[" * 50_000))
    lines = [f"a{i}: &a{i} [*a{i - 1}]" for i in range(1, 50)]
    assert limit in refusal(tmp_path, "\n".join(["a0: &a0 x", *lines]))
    for i in range(50):
        write_steering(tmp_path, f"processors: [include: f{i + 1}]\n", f"f{i}.yaml")
    assert limit in refusal(tmp_path, "processors: [include: f0]\n")


def test_too_many_aliases(tmp_path):
    lines = [f"  a{i}: px" for i in range(5001)]
    assert "at most 5000" in refusal(tmp_path, "\n".join(["aliases:", *lines]))


def test_a_large_real_steering_is_within_the_limits(tmp_path):
    entries = "".join(
        f"  - {{type: mine.py:Tunable, name: P{i}, njets: {i}}}\n" for i in range(300)
    )
    assert load(tmp_path, f"processors:\n{entries}").steps[-1].processor.njets == 299
