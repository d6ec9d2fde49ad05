"""A user's kernels: cached between jobs, and never stale."""

import pytest
from support.jobs import billfish, write_events

PROCESSOR = """
import billfish as bf
from billfish.kernels import kernel
from neighbour import constant

@kernel
def doubled():
    return 2 * constant()

class Show(bf.Processor):
    def process_batch(self, batch):
        print("value", doubled(), "from cache", bool(doubled.stats.cache_hits))
"""
NEIGHBOUR = "from billfish.kernels import kernel\n@kernel\ndef constant():\n    return {}\n"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "show.py").write_text(PROCESSOR)
    (tmp_path / "job.yaml").write_text("input: a.root\nprocessors: [show.py:Show]")
    write_events(tmp_path / "a.root")

    def run(constant, cache):
        (tmp_path / "neighbour.py").write_text(NEIGHBOUR.format(constant))
        environment = {"BILLFISH_CACHE": str(tmp_path / cache), "NUMBA_DISABLE_JIT": "0"}
        return billfish("run", "job.yaml", cwd=tmp_path, env=environment)

    return run


def test_an_edit_to_a_kernel_beside_the_processor_is_seen(run):
    assert "value 2 from cache False" in run(1, "cache").stdout
    assert "value 2 from cache True" in run(1, "cache").stdout
    assert "value 42 from cache False" in run(21, "cache").stdout


def test_a_job_runs_with_one_notice_if_the_cache_cannot_be_written(run):
    result = run(1, "a.root/cache")
    assert "value 2 from cache False" in result.stdout
    assert result.stderr.count("Set BILLFISH_CACHE") == 1
