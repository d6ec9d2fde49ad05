import subprocess
import sys

import pytest
from support.jobs import table, write_events

import billfish as bf
from billfish.cli.new import new


def test_the_new_processor_passes_its_test_and_its_steering_runs(tmp_path):
    new("HardBJets", tmp_path)
    tests = [sys.executable, "-m", "pytest", "-q", "test_hard_b_jets.py"]
    assert b"1 passed" in subprocess.run(tests, cwd=tmp_path, capture_output=True).stdout
    source = write_events(tmp_path / "in.root", 4, name="Particles")
    overrides = {"HardBJets.min_energy": 15}
    bf.run(tmp_path / "hard_b_jets.yaml", source, tmp_path / "out.root", set=overrides)
    assert table(tmp_path / "out.root", "events")["nHardBJets"] == [0, 0, 1, 2]


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "test_mine.py").write_text("precious")
    with pytest.raises(bf.BillfishError, match="test_mine.py: exists"):
        new("Mine", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_the_file_never_hides_a_module_that_exists(tmp_path):
    new("Random", tmp_path)
    assert (tmp_path / "random_processor.py").exists()


@pytest.mark.parametrize("name", ["my-processor", "../Up", "class", "2Jets", "run"])
def test_a_name_that_would_not_work_is_refused(tmp_path, name):
    with pytest.raises(bf.BillfishError, match="cannot name"):
        new(name, tmp_path)
