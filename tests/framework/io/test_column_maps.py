import awkward as ak
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import uproot
import yaml
from numpy.testing import assert_allclose
from support.jobs import table, write_steering

import billfish as bf
from billfish.io.description import describe, recorded_steering

N = 50
MAP = {
    "event": "number",
    "weight": "w",
    "extra_info": ["met"],
    "collections": {
        "Electrons": {
            "columns": {"pt": "0.001 * el_pt", "eta": "el_eta", "phi": "el_phi", "mass": 0},
            "extra_info": {"*": "el_*", "relative": "el_pt / met"},
        }
    },
}


def branches():
    random = np.random.default_rng(3)
    counts = random.integers(0, 4, N)
    lists = {
        f"el_{name}": ak.unflatten(random.uniform(0.1, 2, counts.sum()), counts)
        for name in ("pt", "eta", "phi", "iso")
    }
    scalars = {
        "number": np.arange(N) + 2**40,
        "w": random.normal(size=N),
        "met": np.arange(N) + 1.0,
    }
    return scalars | lists | {"other": ak.unflatten(np.ones(N), 1)}


def write(path, kind, data):
    pieces = [{k: v[start : start + 20] for k, v in data.items()} for start in range(0, N, 20)]
    if kind == "parquet":
        pq.write_table(pa.table({k: ak.to_list(v) for k, v in data.items()}), path, 20)
        return path
    with uproot.recreate(path) as file:
        made = getattr(file, kind)("t", pieces[0])
        for piece in pieces[1:]:
            made.extend(piece)
    return path


@pytest.fixture
def jagged(tmp_path):
    return write(tmp_path / "table.root", "mktree", branches())


def column(file, name, key, size=7):
    found = [batch[name] for batch in file.batches(size)]
    return np.concatenate([c[key] if key in c.type.fields else c.extra_info[key] for c in found])


def with_electrons(**keys):
    return MAP | {"collections": {"Electrons": MAP["collections"]["Electrons"] | keys}}


@pytest.mark.parametrize("kind", ["mktree", "mkrntuple", "parquet"])
def test_jagged_branches_become_collections(tmp_path, kind):
    data = branches()
    file = bf.open(write(tmp_path / "é table", kind, data), columns=MAP)
    pt, eta = ak.flatten(data["el_pt"]).to_numpy() / 1000, ak.flatten(data["el_eta"]).to_numpy()
    assert_allclose(column(file, "Electrons", "pz"), pt * np.sinh(eta))
    assert_allclose(column(file, "Electrons", "energy"), pt * np.cosh(eta))
    assert_allclose(column(file, "Electrons", "iso"), ak.flatten(data["el_iso"]))
    assert_allclose(column(file, "Electrons", "relative"), ak.flatten(data["el_pt"] / data["met"]))
    found = [(e.event, e.weight, e.extra_info["met"], len(e["Electrons"])) for e in file]
    wanted = data["number"], data["w"], data["met"], ak.num(data["el_pt"])
    assert found == list(zip(*wanted, strict=True))


def test_parquet_records_and_nulls(tmp_path):
    rows = [[{"x": 1.0, "n": 2}, {"x": None, "n": 3}], None, [{"x": 4.0, "n": None}]]
    pq.write_table(pa.table({"jets": rows}), tmp_path / "t.parquet")
    columns = {"collections": {"Jets": {"extra_info": {"*": "jets.*"}}}}
    file = bf.open(tmp_path / "t.parquet", columns=columns)
    found = [[dict(jet.extra_info) for jet in event["Jets"]] for event in file]
    assert found == [[{"x": 1, "n": 2}, {"n": 3}], [], [{"x": 4}]]


def flat(path, **trees):
    with uproot.recreate(path) as file:
        for name, events in trees.items():
            events = np.array(events)
            file.mktree(name, {"evt": events, "x": np.arange(len(events)), "shape": events / 2})
    return path


def rows_by_event(file):
    return [
        (event.event, *([each.extra_info["x"] for each in event[n]] for n in file.collections))
        for batch in file.batches(2)
        for event in batch.events()
    ]


@pytest.mark.parametrize("in_two_files", [False, True])
def test_flat_trees_are_joined_by_event_number(tmp_path, in_two_files):
    path = flat(tmp_path / "charged.root", a=[7, 7, 3, 9], b=[7, 5, 5, 9, 1])
    flat(tmp_path / "neutral.root", c=[7, 5, 5, 9, 1])
    second = {"tree": "c", "file": {"charged": "neutral"}} if in_two_files else {"tree": "b"}
    both = {"A": {"tree": "a", "extra_info": ["x"]}, "B": second | {"extra_info": ["x"]}}
    file = bf.open(path, columns={"event": "evt", "extra_info": ["shape"], "collections": both})
    wanted = [(7, [0, 1], [0]), (5, [], [1, 2]), (3, [2], []), (9, [3], [3]), (1, [], [4])]
    assert rows_by_event(file) == wanted
    assert [event.extra_info["shape"] for event in file] == [3.5, 2.5, 1.5, 4.5, 0.5]


def test_one_tree_is_split_by_cuts_and_its_events_need_not_be_adjacent(tmp_path):
    path = flat(tmp_path / "t.root", t=[1, 2, 3, 1, 3])
    both = {n: {"cut": cut, "extra_info": ["x"]} for n, cut in (("A", "x < 3"), ("B", "x >= 3"))}
    columns = {"event": "evt", "collections": both}
    wanted = [(1, [0], [3]), (2, [1], []), (3, [2], [4])]
    assert rows_by_event(bf.open(path, columns=columns)) == wanted
    assert len(bf.open(path, columns=columns | {"group_by": ["x > 2"]})) == 5
    with pytest.raises(bf.BillfishError, match="differs between rows.*group_by"):
        bf.open(path, columns=columns | {"extra_info": ["x"]})[0].extra_info["x"]


def test_a_row_without_an_event_number_is_refused(tmp_path):
    columns = {"event": "n", "collections": {"A": {"extra_info": ["x"]}}}
    for text, cause in (("n,x\n1,2\n,3\n", "no value in row 1"), ("n;x\n1;2\n", "by commas")):
        (tmp_path / "t.csv").write_text(text)
        with pytest.raises(bf.BillfishError, match=cause):
            bf.open(tmp_path / "t.csv", columns=columns)


def test_a_collection_can_be_required(tmp_path):
    columns = {"event": "evt", "collections": {"A": {"cut": "x > 9", "never_empty": True}}}
    with pytest.raises(bf.BillfishError, match="no row that passes 'x > 9' for A"):
        bf.open(flat(tmp_path / "t.root", t=[1, 2]), columns=columns)


def test_links_follow_a_cut(jagged):
    jets = {"cut": "el_iso > 1", "columns": {"px": "el_iso"}}
    vertices = {"type": "Vertex", "columns": {"x": "el_iso"}, "links": {"jet": {"to": "Jets"}}}
    for event in bf.open(jagged, columns={"collections": {"Jets": jets, "V": vertices}}):
        for vertex in event["V"]:
            assert (vertex.jet and vertex.jet.px) == (vertex.x if vertex.x > 1 else None)
    vertices["links"]["jet"]["index"] = 3
    with pytest.raises(bf.BillfishError, match="points past the end of Jets"):
        next(bf.open(jagged, columns={"collections": {"Jets": jets, "V": vertices}}).batches())[
            "V"
        ].verify()


def test_perigee_errors_become_a_helix_covariance(tmp_path):
    mean, errors = np.array([0.1, 2, 0.5, 0.7, -0.4]), np.array([0.02, 0.05, 1e-3, 2e-3, 1e-3])
    (tmp_path / "t.csv").write_text(
        "\N{BYTE ORDER MARK}d0, z0,phi,theta,q/p\r\n" + ",".join(map(str, mean)), encoding="utf-8"
    )
    columns = {n: n for n in ("d0", "z0", "phi", "theta")} | {"q_over_p": "q/p"}
    columns |= {"errors": errors.tolist(), "correlations": [0.3] * 10}
    tracks = {"Tracks": {"type": "Track", "columns": columns}}
    track = bf.open(tmp_path / "t.csv", 2.0, columns={"collections": tracks})[0]["Tracks"][0]
    covariance = (0.3 + 0.7 * np.eye(5)) * np.outer(errors, errors)
    d0, z0, phi, theta, q = np.random.default_rng(1).multivariate_normal(mean, covariance, 10**5).T
    helices = np.array([d0, phi, 2 * 2.99792458e-4 * q / np.sin(theta), z0, 1 / np.tan(theta)])
    assert_allclose([track.omega, track.tan_lambda], helices[[2, 4]].mean(axis=1), rtol=1e-3)
    scale = np.outer(*[helices.std(axis=1)] * 2)[np.tril_indices(5)]
    assert_allclose(track.covariance / scale, np.corrcoef(helices)[np.tril_indices(5)], atol=0.02)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"extra_info": ["el_izo"]}, "Electrons.extra_info.el_izo .* nearest are 'el_iso'"),
        ({"extra_info": ["mu_*"]}, "no branch of numbers fits"),
        ({"columns": {"enrgy": "el_pt"}}, "Did you mean 'energy'"),
        ({"columns": {"pt": "el_pt"}}, "a momentum is px, py and pz"),
        ({"columns": {"px": "el_pt +"}}, "cannot be understood"),
        ({"columns": {"px": "met[0]"}}, "holds no lists"),
        ({"columns": {"reference_point": ["met"]}}, "takes 3 formulas"),
        ({"type": "Partcle"}, "Did you mean 'Particle'"),
        ({"tree": "tt"}, "no tree 'tt'.* Did you mean 't'"),
        ({"links": {"tracks": {"to": "Electrons"}}}, "must have the type Track"),
    ],
)
def test_a_wrong_map_is_refused_on_opening(jagged, keys, message):
    with pytest.raises(bf.BillfishError, match=message):
        bf.open(jagged, columns=with_electrons(**keys))


def test_optional_formulas_are_left_out(jagged):
    file = bf.open(jagged, columns=with_electrons(extra_info=["el_iso?", "el_truth?"]))
    assert list(next(file.batches())["Electrons"].extra_info) == ["el_iso"]


def test_lists_of_unlike_lengths_and_fractional_codes_are_refused(jagged):
    with pytest.raises(bf.BillfishError, match="'other', which in entry 0 is not as long"):
        column(bf.open(jagged, columns=with_electrons(extra_info=["other"])), "Electrons", "other")
    with pytest.raises(bf.BillfishError, match="takes whole numbers"):
        column(
            bf.open(jagged, columns=with_electrons(columns={"pdg": "el_pt"})), "Electrons", "pdg"
        )


def test_damage_names_the_last_good_entry_and_can_be_salvaged(tmp_path):
    path = tmp_path / "t.root"
    with uproot.recreate(path) as file:
        tree = file.mktree("t", {"x": np.zeros(500)})
        tree.extend({"x": np.ones(500)})
    key = uproot.open(path)["t"]["x"].basket_key(1)
    for place, junk, cause in ((key.fKeylen + 12, b"\0" * 9, ""), (6, b"\x7f\0\0\0", "limit")):
        data = bytearray(path.read_bytes())
        data[key.fSeekKey + place : key.fSeekKey + place + len(junk)] = junk
        (bad := tmp_path / "bad.root").write_bytes(data)
        columns = {"collections": {"A": {"extra_info": ["x"]}}}
        with pytest.raises(bf.BillfishError, match=f"branch 'x'.*{cause}.*Entry 499 is the last"):
            column(bf.open(bad, columns=columns), "A", "x")
        assert column(bf.open(bad, columns=columns, salvage=True), "A", "x").tolist() == [0] * 500


def test_an_included_steering_brings_its_map_and_the_output_records_it(tmp_path, jagged):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "map.yaml").write_text(yaml.safe_dump(MAP))
    text = "columns: {base: map.yaml, extra_info: [w]}\ntables: {e: {collection: Electrons}}"
    write_steering(tmp_path / "sub", text, "inner.yaml")
    job = write_steering(tmp_path, "processors: [{include: sub/inner.yaml}]")
    bf.run(job, input=[jagged], output=tmp_path / "out.root")
    found = table(tmp_path / "out.root", "e")
    assert found["iso"] == ak.flatten(branches()["el_iso"]).tolist()
    again = write_steering(tmp_path, recorded_steering(tmp_path / "out.root"), "again.yaml")
    bf.run(again, output=tmp_path / "again.root")
    assert table(tmp_path / "again.root", "e") == found


def test_a_table_without_a_map_is_listed_but_not_read(jagged):
    assert "t: 50 rows" in describe(jagged, 10)
    with pytest.raises(bf.BillfishError, match="flat tables .t., not events.*column map"):
        bf.open(jagged)


def test_nanoaod_needs_no_map(shared):
    path = shared / "data" / "cms" / "nano_tt_v12.root"
    labels = column(bf.open(path), "Electrons", "genPartFlav", 100)
    assert [(labels == n).sum() for n in (1, 15, 5, 4, 3, 0)] == [48, 10, 63, 12, 10, 167]
    extended = {"base": "nanoaod", "collections": {"Electrons": {"extra_info": ["Electron_dz"]}}}
    file = bf.open(path, columns=extended)
    assert_allclose(column(file, "Electrons", "dz"), 10 * column(file, "Electrons", "Electron_dz"))


def test_the_shipped_maps_convert_tracks(shared):
    path = shared / "data" / "delphes" / "uproot-issue513.root"
    tracks, stored = next(bf.open(path).batches())["Tracks"], uproot.open(path)["Delphes"]
    closest = ak.flatten(stored["Track.Xd"].array()).to_numpy()
    assert np.corrcoef(-tracks["d0"] * np.sin(tracks["phi"]), closest)[0, 1] > 0.9
    file = bf.open(shared / "data" / "atlas" / "uproot-issue-951.root")
    pulls = column(file, "Tracks", "d0") / np.sqrt(column(file, "Tracks", "covariance")[:, 0])
    assert 0.8 < np.median(np.abs(pulls)) / 0.6745 < 2
    assert_allclose(
        2 * 2.99792458e-4 / np.abs(column(file, "Tracks", "omega")),
        column(file, "Particles", "pt"),
        rtol=1e-5,
    )
