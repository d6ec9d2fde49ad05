import base64
import csv
import os
from html.parser import HTMLParser
from urllib.parse import unquote

import matplotlib
import numpy as np
import pytest
import uproot
from support.tag_tables import JETS, even_jets, write_jets
from typer.testing import CliRunner

from billfish import BillfishError
from billfish.cli.main import app
from billfish.report.samples import read_samples
from billfish.report.write import write_report


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data + "\n"


def rows(folder, name, **wanted):
    with (folder / f"report-{name}.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def numbers(row, *names):
    return [float(row[name]) for name in names]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The report on `even_jets`, where the higher half of each flavour is forward."""
    folder, jets = tmp_path_factory.mktemp("report"), even_jets()
    index = np.arange(3 * JETS)
    jets["cos_theta"] = np.where(index % JETS < JETS / 2, 0.05, -0.95)
    jets["NumVertices"] = np.where(jets["TrueJetFlavour"] == 5, 1.0 + index % 4, 1.0)
    jets["TrueHadronCharge"] = np.ones(3 * JETS)
    jets["BCharge"] = np.where(index % 5 == 0, 0.0, 2.0)
    jets["TruePartonCharge"] = np.ones(3 * JETS)
    jets["BQuarkCharge"] = np.tile([-0.9, -0.9, -0.9, 0.9, 0.0], 3 * JETS // 5)
    table = write_jets(folder / "even.root", jets)
    result = CliRunner().invoke(app, ["report", str(table), "-o", str(folder)])
    assert result.exit_code == 0, result.exception
    return folder


def test_working_points_and_areas_equal_their_closed_forms(folder):
    for point, mistag in (("loose", 0.1), ("medium", 0.01), ("tight", 0.001)):
        (row,) = rows(folder, "working-points", point=point)
        cut = 0.625 * (1 - mistag)
        b, c = 2 * (1 - cut), 2 * (0.75 - cut)
        found = numbers(row, "cut", "efficiency", "c_mistag", "purity")
        assert found == pytest.approx([cut, b, c, b / (b + c + 3 * mistag)], abs=2e-4)
        error = np.sqrt(mistag * (1 - mistag) / JETS)
        found = numbers(row, "light_mistag", "light_mistag_error", "light_mistag_jets")
        assert found == pytest.approx([mistag, error, mistag * JETS])
    (row,) = rows(folder, "working-points", point="80% efficiency")
    assert numbers(row, "cut", "light_mistag") == pytest.approx([0.6, 0.04], abs=2e-4)
    areas = {row["background"]: float(row["auc"]) for row in rows(folder, "auc")}
    assert areas == pytest.approx({"c": 0.875, "light": 0.975, "all": 0.95}, abs=1e-4)
    (row,) = rows(folder, "cuts", category="no secondary", cut="0.7")
    assert numbers(row, "efficiency", "purity") == pytest.approx([0.6, 0.6])


def test_trends_vertex_rates_and_charges_equal_their_closed_forms(folder):
    central, forward = rows(folder, "trends", rate="b efficiency")
    assert numbers(central, "low", "value") == pytest.approx([0, 0.525], abs=1e-3)
    assert numbers(forward, "low", "value") == [0.9, 1]
    shares = [float(row["value"]) for row in rows(folder, "categories", flavour="b")]
    assert shares == [0.25, 0.25, 0.5]
    (row,) = rows(folder, "charge", true="positive", found="positive")
    assert numbers(row, "value", "jets") == pytest.approx([0.8, 0.6 * 0.75 * JETS])
    (row,) = rows(folder, "quark-charge", cut="0.5")
    assert numbers(row, "efficiency", "wrong", "power") == pytest.approx([0.8, 0.25, 0.2])


def test_every_column_is_histogrammed_by_flavour_and_category(folder):
    columns = {row["column"] for row in rows(folder, "distributions")}
    assert columns == {"BTag", "BCharge", "BQuarkCharge", "NumVertices", "cos_theta"}
    bins = rows(folder, "distributions", column="BTag", flavour="b", category="2+ secondaries")
    assert [float(row["share"]) for row in bins] == pytest.approx([0.5 / 20] * 20)


def test_the_page_holds_its_pictures_and_links_only_to_the_files_beside_it(folder):
    page = Page(folder / "report.html")
    sources = [each["src"].split(",") for tag, each in page.elements if tag == "img"]
    assert {kind for kind, _ in sources} == {"data:image/png;base64"}
    pictures = {path.read_bytes() for path in folder.glob("*.png")}
    assert {base64.b64decode(data) for _, data in sources} == pictures
    links = {unquote(each["href"]) for _, each in page.elements if "href" in each}
    assert {link for link in links if link[0] != "#"} == {p.name for p in folder.glob("*.csv")}
    assert "10.00 ± 0.30 (1,000)" in page.text


def test_names_stay_text_in_an_overlay(tmp_path, monkeypatch):
    monkeypatch.setitem(matplotlib.rcParams, "text.usetex", True)
    hostile = ['=1+1,<script>alert(1)</script>"$\\frac{$', " @x\r\n_漢" + os.fsdecode(b"\xff")]
    jets = even_jets()
    jets["mine"] = -jets.pop("BTag")
    files = [write_jets(tmp_path / name, jets) for name in ("<b>é &amp;.root", "second.root")]
    write_report(files, tmp_path, labels=hostile, tags=["mine=bc"])
    page = Page(tmp_path / "report.html")
    assert not {"script", "b"} & {tag for tag, _ in page.elements}
    assert hostile[0] in page.text
    assert "<b>é &amp;.root" in page.text
    found = rows(tmp_path, "auc", background="b")
    assert [row["sample"] for row in found] == [f"'{hostile[0]}", "' @x  _漢\ufffd"]
    assert float(found[0]["auc"]) == pytest.approx(0.875, abs=1e-4)


def test_strange_and_gluon_tags_are_judged_by_the_parton(tmp_path):
    jets = even_jets()
    jets["TrueParton"] = np.repeat([-3.0, 21.0, 2.0], JETS)
    jets["STag"] = jets.pop("BTag")
    jets["GTag"] = -jets["STag"]
    write_report([write_jets(tmp_path / "a.root", jets)], tmp_path)
    areas = {(row["tag"], row["background"]): float(row["auc"]) for row in rows(tmp_path, "auc")}
    assert (areas["STag", "g"], areas["STag", "ud"]) == pytest.approx((0.875, 0.975), abs=1e-4)
    assert areas["GTag", "uds"] == pytest.approx((0.875 + 3 * 0.225) / 4, abs=1e-4)


def test_without_truth_it_shows_distributions_and_says_what_it_cannot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [write_jets(tmp_path / f"{n}.root", {"BTag": np.full(50, 0.3 * n)}) for n in (1, 2)]
    _, gaps = write_report(files, merge=True)
    assert any("no efficiency, purity, mistag rate or working point for BTag" in g for g in gaps)
    assert all(gap in Page(tmp_path / "report.html").text for gap in gaps)
    assert [row["share"] for row in rows(tmp_path, "distributions")] == ["0.5", "0.5"]


@pytest.mark.parametrize("taken", ["report.html", "report-samples.csv"])
def test_any_existing_file_stops_the_whole_report_unless_overwritten(tmp_path, taken):
    table = write_jets(tmp_path / "a.root", {"x": np.arange(5.0)})
    (tmp_path / taken).write_text("mine")
    with pytest.raises(BillfishError, match=f"{taken}: the output exists"):
        write_report([table], tmp_path / "report.html")
    assert {path.name for path in tmp_path.iterdir()} == {"a.root", taken}
    assert (tmp_path / taken).read_text() == "mine"
    write_report([table], tmp_path / "report.html", overwrite=True)
    assert (tmp_path / taken).read_text() != "mine"


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"weight": [1.0, np.inf]}, {}, "row 1 of jets has the weight inf"),
        ({"weight": [1.0, -1.0]}, {}, "weights that sum to 0"),
        ({"BTag": []}, {}, "has no rows"),
        ({"BTag": [0.5]}, {"table": "jet"}, "Did you mean 'jets'"),
        ({"BTag": [0.5]}, {"tags": ["Btag=b"]}, "Did you mean 'BTag'"),
        ({"BTag": [0.5]}, {"tags": ["BTag"]}, "COLUMN=TARGET"),
        ({"BTag": [0.5]}, {"labels": ["a", "b"]}, "once for each sample"),
        ({"x": np.arange(9.0)}, {"category": "x"}, "has 9 values"),
        ({"cos_theta": [-0.95]}, {"max_cos_theta": 0.9}, "no jet has"),
        ({"BTag": [0.5]}, {"globaltag": "points"}, "need a tag, and jets with truth"),
        ({"BTag": [1, 0], "TrueJetFlavour": [5, 1]}, {"globaltag": "points"}, "needs 10,000"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(tmp_path, columns, options, message):
    table = write_jets(tmp_path / "a.root", columns)
    with pytest.raises(BillfishError, match=message):
        write_report([table], tmp_path / "new", **options)
    assert list(tmp_path.iterdir()) == [table]


def test_an_event_file_of_another_format_is_told_from_a_damaged_table(tmp_path):
    (events := tmp_path / "events.slcio").write_bytes(bytes(64))
    with pytest.raises(BillfishError, match="no ROOT file. A report takes the output"):
        write_report([events], tmp_path)


def test_a_placeholder_score_gives_no_point_and_cms_categories_are_known(tmp_path):
    jets = even_jets()
    has_vertex = jets["BTag"] > 0.62
    jets["SimpleSecondaryVertex"] = np.where(has_vertex, jets.pop("BTag"), -1)
    jets["VertexCategory"] = np.where(has_vertex, 0, 2)
    write_report([write_jets(tmp_path / "a.root", jets)], tmp_path)
    points = {row["point"]: float(row["efficiency"]) for row in rows(tmp_path, "working-points")}
    assert (points["loose"], points["70% efficiency"]) == pytest.approx((0.76, 0.7))
    assert "80% efficiency" not in points
    assert [row["value"] for row in rows(tmp_path, "categories", category="vertex")][0] == "0.76"


@pytest.mark.parametrize("make", ["mktree", "mkrntuple"])
def test_a_table_that_another_program_wrote_is_read(tmp_path, make):
    jets = {"BTag": np.array([0.9, 0.1, 0.4]), "TrueJetFlavour": np.array([5, 1, 4])}
    with uproot.recreate(tmp_path / "theirs.root") as file:
        getattr(file, make)("jets", jets)
    (sample,) = read_samples([tmp_path / "theirs.root"], "jets", [], merge=False)
    assert sample.columns["BTag"][sample.flavours["b"]].tolist() == [0.9]
