from importlib.metadata import EntryPoint

import numpy as np
import pytest
import uproot

from billfish import BillfishError
from billfish.report import write
from billfish.report.content import Section
from billfish.report.kinds import ReportKind


def counted(muons, events):
    counts = [
        f"{len(m.weights)} muons in {len(e.weights)}" for m, e in zip(muons, events, strict=True)
    ]
    return [Section("Counts", counts)], ["No truth."]


@pytest.fixture
def muons(tmp_path, monkeypatch):
    kind = ReportKind("Muon report", ("muons", "events"), counted)
    monkeypatch.setattr(EntryPoint, "load", lambda _: kind)
    monkeypatch.setattr(write, "registered_kinds", lambda: {"muons": EntryPoint("muons", "m", "g")})
    with uproot.recreate(tmp_path / "a.root") as file:
        file.mktree("muons", {"p": np.arange(3.0)})
        file.mktree("events", {"n": np.arange(2.0)})
    return tmp_path / "a.root"


def test_the_tables_of_a_file_choose_its_report(muons, tmp_path):
    written, gaps = write.write_report([muons, muons], tmp_path, merge=True)
    assert "Muon report: merged" in written[-1].read_text()
    assert "6 muons in 4" in written[-1].read_text()
    assert gaps == ["No truth."]


def test_options_for_jets_are_refused(muons, tmp_path):
    with pytest.raises(BillfishError, match="is for reports on jets"):
        write.write_report([muons], tmp_path, max_cos_theta=0.9)
