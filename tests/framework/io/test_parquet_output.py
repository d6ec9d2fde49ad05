import pyarrow.parquet as pq
import pytest
import uproot
from support.jobs import table, write_events

import billfish as bf
from billfish.io.description import describe, recorded_steering

STEERING = {
    "processors": [
        {
            "type": "Histogram",
            "name": "h",
            "x": {"variable": "event", "bins": 5, "low": 0, "high": 10},
        }
    ],
    "tables": {"jets": {"collection": "Jets", "columns": ["energy"]}, "events": {}},
}


def test_each_table_gets_a_file_with_the_rows_that_root_would_get(tmp_path):
    events = write_events(tmp_path / "in.root")
    for name in ("out.parquet", "out.root"):
        bf.run(STEERING, events, tmp_path / name)
    for name, file in (("jets", "out.parquet"), ("events", "out.events.parquet")):
        assert pq.read_table(tmp_path / file).to_pydict() == table(tmp_path / "out.root", name)
    assert uproot.open(tmp_path / "out.parquet.root")["h"].values().tolist() == [2] * 5
    assert "collection: Jets" in recorded_steering(tmp_path / "out.parquet")
    assert "billfish tables" in describe(tmp_path / "out.parquet", 10)


def test_a_neighbour_in_the_way_stops_the_job_at_its_start(tmp_path):
    events = write_events(tmp_path / "in.root")
    (tmp_path / "out.events.parquet").write_text("mine")
    with pytest.raises(bf.BillfishError, match="out.events.parquet: the output exists"):
        bf.run(STEERING, events, tmp_path / "out.parquet")
    with pytest.raises(bf.BillfishError, match="Parquet holds only tables"):
        bf.run({"format": "events"}, events, tmp_path / "other.parquet")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.root", "out.events.parquet"]
