"""The flavour-tag steering as users run it."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.jobs import billfish, table
from support.lcio_writer import GOOD_COVARIANCE, Obj, charged, dst_event, write_lcio

import billfish as bf
from billfish.conditions.folder import write_tag
from billfish.mva import train
from billfish.mva.weightfile import Weightfile
from billfish.report.statistics import auc
from billfish_processors.tracks.packing import BAD_TRACKS

SAMPLE = Path(__file__).parents[3] / "examples/z-events.root"
TAGS = ("BTag", "CTag", "BCTag")


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    output = tmp_path_factory.mktemp("tagged") / "tags.root"
    bf.run("flavour-tag", SAMPLE, output)
    return output


def test_the_tables_have_the_promised_columns_and_agree(tagged):
    jets, vertices, events = (table(tagged, name) for name in ("jets", "vertices", "events"))
    identity = {"experiment", "run", "event", "file", "entry", "weight"}
    assert identity | {"jet", "px", "py", "pz", "energy", *TAGS, "BCharge", "CCharge"} < set(jets)
    assert identity | {"jet", "x", "y", "z", "chi2", "ntracks", "mass"} < set(vertices)
    assert identity | {"ip_x", "ip_y", "ip_z"} < set(events)
    rows = 2 * np.array(vertices["entry"]) + vertices["jet"]
    assert (np.bincount(rows, minlength=len(jets["jet"])) + 1).tolist() == jets["NumVertices"]
    flavour = np.array(jets["TrueJetFlavour"])
    assert auc(np.array(jets["BTag"]), flavour == 5) > 0.93
    assert auc(np.array(jets["CTag"]), flavour == 4) > 0.85


def test_batch_size_changes_no_geometry_and_tags_by_rounding_only(tagged, tmp_path):
    bf.run("flavour-tag", SAMPLE, tmp_path / "out.root", batch_size=17)
    for name in ("jets", "vertices", "events"):
        first, second = table(tagged, name), table(tmp_path / "out.root", name)
        for column in first:
            np.testing.assert_allclose(first[column], second[column], 0, 1e-5 * (column in TAGS))


def test_tags_do_not_depend_on_truth(tagged, tmp_path):
    blind = bf.Steering(keep=["drop *", "keep Particles", "keep Tracks"])
    bf.run(blind, SAMPLE, tmp_path / "blind.root")
    bf.run("flavour-tag", tmp_path / "blind.root", tmp_path / "out.root")
    jets = table(tmp_path / "out.root", "jets")
    assert "TrueJetFlavour" not in jets
    assert jets["BTag"] == table(tagged, "jets")["BTag"]


def test_retrained_nets_are_swapped_in_by_globaltag(tagged, tmp_path):
    light_and_heavy = {"Generator.quarks": ["u", "c", "b"]}
    bf.run("simulate-z", output=tmp_path / "z.root", max_events=3000, seed=5, set=light_and_heavy)
    bf.run("flavour-tag", tmp_path / "z.root", tmp_path / "jets.root")
    nets = train("flavour-nets-zvres", [tmp_path / "jets.root"], {"seed": 3, "network.epochs": 3})
    write_tag(tmp_path / "tags", "mine", {"flavour-nets-zvres": nets.to_bytes()}, publish=True)
    steering = bf.Steering(conditions={"sources": [str(tmp_path / "tags")]}).include("flavour-tag")
    bf.run(steering, SAMPLE, tmp_path / "out.root", globaltags="mine")
    jets = {key: np.array(values) for key, values in table(tmp_path / "out.root", "jets").items()}
    two = jets["NumVertices"] == 2
    expected = nets["c_net-2vtx"].evaluate({key: values[two] for key, values in jets.items()})
    np.testing.assert_allclose(jets["CTag"][two], expected, atol=1e-5)
    assert jets["CTag"].tolist() != table(tagged, "jets")["CTag"]

    eight = Weightfile({name: nets[name] for name in list(nets)[:-1]})
    write_tag(tmp_path / "tags", "short", {"flavour-nets-zvres": eight.to_bytes()})
    with pytest.raises(bf.BillfishError, match="no model 'bc_net-3vtx'"):
        bf.run(steering, SAMPLE, globaltags="short")


def event_of(*charged_particles, neutrals=()):
    return dst_event(
        [p for p, _ in charged_particles] + list(neutrals), [t for _, t in charged_particles]
    )


def test_awkward_events_get_finite_tags_and_bad_tracks_are_counted(tmp_path):
    def ordinary():
        return [charged(1.0 + i, 0.2 * i + 3 * (i % 2), 0.1 * i, (-1) ** i) for i in range(8)]

    def photons():
        return [Obj(pdg=22, momentum=(x, 1.0, 0.0), energy=np.hypot(x, 1)) for x in (5, -5, 6)]

    negative = (-1e-4, *GOOD_COVARIANCE[1:])
    events = [
        event_of(*ordinary()),
        event_of(*ordinary(), charged(d0=np.nan), charged(covariance=negative)),
        event_of(),
        event_of(neutrals=photons()),
        event_of(charged(d0=0.3), neutrals=photons()),
        event_of(*(charged(d0=0.3) for _ in range(4))),
        event_of(*(charged(d0=0.01 * i) for i in range(4)), neutrals=photons()),
        event_of(*ordinary(), *(charged(d0=0.3) for _ in range(3))),
    ]
    source = write_lcio(tmp_path / "odd.slcio", events)
    output, summary = tmp_path / "out.root", tmp_path / "summary.json"
    done = billfish("run", "flavour-tag", "-i", source, "-o", output, "--summary", summary)
    assert done.returncode == 0, done.stderr
    assert f"{BAD_TRACKS}: 2" in done.stdout + done.stderr
    assert json.loads(summary.read_text())["events_written"] == len(events)
    jets, per_event = table(output, "jets"), table(output, "events")
    assert np.bincount(jets["entry"]).tolist() == [2, 2, 0, 2, 2, 2, 2, 2]
    assert np.isfinite([*jets.values()]).all()
    assert np.isfinite([*per_event.values()]).all()
    assert set(jets["NumVertices"]) == {1}
    assert per_event["ip_x"][0] == per_event["ip_x"][1]


def test_a_file_of_empty_events_gives_empty_tables_with_all_columns(tmp_path):
    bf.run(
        "flavour-tag", write_lcio(tmp_path / "empty.slcio", [event_of()] * 2), tmp_path / "o.root"
    )
    assert table(tmp_path / "o.root", "jets")["BTag"] == []
    assert table(tmp_path / "o.root", "events")["ip_fitted"] == [0, 0]


def test_a_second_finder_leaves_the_first_ones_count_alone(tagged, tmp_path):
    steering = bf.Steering().include("flavour-tag").add("ZVMST", vertices="MSTVertices")
    bf.run(steering, SAMPLE, tmp_path / "out.root")
    jets = table(tmp_path / "out.root", "jets")
    assert jets["NumVertices"] == table(tagged, "jets")["NumVertices"]
    assert 0.85 < np.mean(np.equal(jets["NumMSTVertices"], jets["NumVertices"])) < 1
