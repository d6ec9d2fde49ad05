import re
import subprocess
import sys
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[1] / "tools"
TARGETS = sorted(path.stem for path in (TOOLS / "fuzz_targets").glob("[a-z]*.py"))
FAULTY = """
import numpy as np
from billfish.kernels import kernel

def seeds():
    return [b"good"]

def run(path):
    if path.read_bytes() != b"good":
        {fault}

@kernel
def beyond(values):
    return values[1]
"""


def fuzz(tools, target, *options):
    command = [sys.executable, tools / "fuzz.py", target, *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("target", TARGETS)
def test_damaged_inputs_are_accepted_or_explained(target):
    result = fuzz(TOOLS, target, "--runs", "100")
    assert result.returncode == 0, result.stdout + result.stderr
    counts = {word: int(n) for n, word in re.findall(r"(\d+) (accepted|refused)", result.stdout)}
    assert sum(counts.values()) == 100
    assert counts["refused"] > 5


@pytest.mark.parametrize(
    ("fault", "finding"),
    [
        ("beyond(np.zeros(1))", "IndexError"),
        ("np.empty(3 << 30, np.uint8)", "MemoryError"),
        ("while True: pass", "TooSlow"),
    ],
)
def test_the_fuzzer_notices_faults(tmp_path, monkeypatch, fault, finding):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (tmp_path / "fuzz.py").write_bytes((TOOLS / "fuzz.py").read_bytes())
    (tmp_path / "fuzz_targets").mkdir()
    (tmp_path / "fuzz_targets/faulty.py").write_text(FAULTY.format(fault=fault))
    timeout = "0.1" if finding == "TooSlow" else "60"
    result = fuzz(tmp_path, "faulty", "--runs", "2", "--timeout", timeout)
    assert result.returncode == 1
    assert f"{finding} at" in result.stdout
    assert list(tmp_path.glob("fuzz-faulty-*/finding-*"))
