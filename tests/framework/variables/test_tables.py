import numpy as np
import pydantic
import pytest
from numpy.testing import assert_equal
from support.small_batch import small_batch

import billfish as bf
from billfish.variables.tables import TableSpec, branch_name, table_rows


def test_rows_carry_identity_columns_and_all_extra_info():
    spec = TableSpec(collection="Jets", columns={"jet": "index", "e": "twice"}, cut="E != 1")
    rows = table_rows(spec, small_batch(), {"twice": "2 * E"})
    expected = {
        "experiment": [4, 4, 4],
        "run": [7, 7, 7],
        "event": [10, 12, 12],
        "file": [3, 3, 3],
        "entry": [100, 102, 102],
        "weight": [0.5, 2, 2],
        "jet": [0, 0, 1],
        "e": [30, 0, 4],
        "BTag": [0.9, np.nan, 0.85],
    }
    assert_equal(rows, {name: np.array(column) for name, column in expected.items()})
    assert "".join(column.dtype.kind for column in rows.values()) == "iiiiififf"


def test_an_event_table_has_the_events_extra_info():
    rows = table_rows(TableSpec(columns=["event", "nParticlesInList(Jets)"]), small_batch())
    assert list(rows)[6:] == ["nParticlesInList_Jets", "thrust"]
    assert_equal(rows["thrust"], [0.9, np.nan, 0.7])


def test_column_types_do_not_depend_on_the_data():
    spec = TableSpec(collection="V", columns=["jet", "ntracks", "x", "is_primary", "jet.PDG"])
    empty = bf.Batch([0], {"V": bf.Collection.absent(bf.Vertex, 1)})
    full = small_batch()
    full["V"] = full["Vertices"]
    for batch in (empty, full):
        assert "".join(c.dtype.kind for c in table_rows(spec, batch).values())[6:] == "iifbf"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("daughter(0, p)", "daughter_0_p"),
        ("px - py", "px_minus_py"),
        ("tracks[0].d0", "tracks_0_d0"),
        ("1vtxprob", "_1vtxprob"),
        ("χ2", "u03c72"),
    ],
)
def test_branch_names(text, name):
    assert branch_name(text) == name


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (["jet.x", "jet_x"], "would both be"),
        ({"event": "index"}, "every table has"),
        ({"a/b": "px"}, "try 'a_over_b'"),
        ({"a": " "}, "needs a variable"),
    ],
)
def test_bad_column_names_are_refused(columns, cause):
    with pytest.raises(pydantic.ValidationError, match=cause):
        TableSpec(columns=columns)


def test_extra_info_never_overwrites_a_column():
    batch = small_batch()
    batch["Jets"].extra_info["weight"] = 9.0
    with pytest.raises(bf.BillfishError, match="ExtraInfo 'weight'"):
        table_rows(TableSpec(collection="Jets"), batch)
    rows = table_rows(TableSpec(collection="Jets", columns={"w": "extraInfo(weight)"}), batch)
    assert (rows["w"][0], rows["weight"][0]) == (9, 0.5)


def test_an_objects_own_weight_needs_another_name():
    with pytest.raises(bf.BillfishError, match="another name"):
        table_rows(TableSpec(collection="TruthLinks", columns=["weight"]), small_batch())
