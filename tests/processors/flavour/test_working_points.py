import hashlib
from pathlib import Path

import pytest
import uproot
from support.tag_tables import even_jets, write_jets

import billfish as bf
from billfish import testing
from billfish.mva.weightfile import Weightfile
from billfish.report.write import write_report
from billfish_processors.flavour.working_points import WorkingPoints

POINTS = ("Loose", "Medium", "Tight")
EXAMPLE = Path(__file__).parents[3] / "examples/z-events.root"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Stores cuts of 0.5625, 0.61875 and 0.624375 under the globaltag even-points."""
    folder = tmp_path_factory.mktemp("points")
    used = [{"name": "nets", "checksum": hashlib.sha256(b"first nets").hexdigest()}]
    write_report(
        [write_jets(folder / "a.root", even_jets(), used)], folder, globaltag="even-points"
    )
    return folder


def marked(scores, tags=("BTag",), **payloads):
    jets = [bf.Particle.new() for _ in scores]
    for jet, score in zip(jets, scores, strict=True):
        jet.extra_info.update({} if score is None else {"BTag": score})
    processor = WorkingPoints(points="working-points", tags=list(tags))
    conditions = {"testing_payloads": {name: str(path) for name, path in payloads.items()}}
    result = testing.run(
        processor, [{"Jets": jets}], globaltags=["even-points"], conditions=conditions
    )
    return [result.batch["Jets"].extra_info[f"BTag{point}"].tolist() for point in POINTS]


def test_a_reports_cuts_reach_jets_through_its_globaltag(folder):
    assert marked([0.562, 0.563, 0.619, 0.6245, None]) == [
        [0, 1, 1, 1, 0],
        [0, 0, 1, 1, 0],
        [0, 0, 0, 1, 0],
    ]


def test_a_globaltag_that_exists_is_refused_before_any_file_is_written(folder):
    with pytest.raises(bf.BillfishError, match="exists already"):
        write_report([folder / "a.root"], folder / "again", globaltag="even-points")
    assert not (folder / "again").exists()


def test_cuts_are_refused_with_retrained_weights_another_tag_or_another_payload(folder):
    (nets := folder / "nets").write_bytes(b"first nets")
    assert marked([0.9], nets=nets) == [[1], [1], [1]]
    nets.write_bytes(b"retrained nets")
    with pytest.raises(bf.BillfishError, match="derived with other weights"):
        marked([0.9], nets=nets)
    with pytest.raises(bf.BillfishError, match="has no cuts for Btag. Did you mean 'BTag'"):
        marked([0.9], tags=["Btag"])
    Weightfile(tables={"BTag": [0.5]}).save(other := folder / "other.weights")
    with pytest.raises(bf.BillfishError, match="holds no working points"):
        marked([0.9], **{"working-points": other})


def test_the_shipped_points_suit_the_shipped_nets(tmp_path):
    steering = (
        bf.Steering().include("flavour-tag").add(WorkingPoints, points="working-points-zvres")
    )
    bf.run(steering, EXAMPLE, tmp_path / "tags.root")
    with uproot.open(tmp_path / "tags.root") as file:
        jets = file["jets"].arrays(library="np")
    bottom, light = (jets["TrueJetFlavour"] == code for code in (5, 1))
    assert jets["BTagMedium"][bottom].mean() > 0.8
    for tag in ("BTag", "CTag"):
        assert jets[f"{tag}Loose"][light].mean() == pytest.approx(0.1, abs=1.2 / light.sum() ** 0.5)
