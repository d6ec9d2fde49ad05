"""A card's beam spot and hit cuts reach the reconstruction, and foreign weights are flagged."""

import numpy as np
import pytest
import uproot
import yaml
from numpy.testing import assert_allclose, assert_array_equal
from support.simulated import detected, generated, started_generator

import billfish as bf
from billfish.conditions.folder import Folder
from billfish.conditions.run import Payload
from billfish.conditions.trained_on import trained_on
from billfish.locations import shipped_folder
from billfish.mva.weightfile import is_weightfile
from billfish_processors.simulation.blocks import TRUE_IP
from billfish_processors.simulation.card import load_card
from billfish_processors.simulation.recorded import record_of
from billfish_processors.tracks.selector import TrackSelector
from billfish_processors.vertexing.ip_fit import IPFit

EVENTS = 300
SPOT = {"position": [0.3, -0.2, 1.0], "size": [0.004, 0.002, 0.5]}


@pytest.fixture(scope="module")
def generator():
    return started_generator(quarks=["u"])


def variant(folder, **keys):
    (folder / "mine.yaml").write_text(yaml.safe_dump(keys))
    return folder / "mine.yaml"


def after(batch, *processors):
    for processor in processors:
        processor.process_batch(batch)
    return batch


def test_collisions_and_their_fit_take_the_cards_beam_spot(generator, tmp_path):
    card = variant(tmp_path, base="idea", beam_spot=SPOT)
    batch = after(
        detected(generated(generator, range(EVENTS)), card=card), TrackSelector(), IPFit()
    )
    true, fitted, error = (
        np.column_stack([batch.extra_info[key.format(axis)] for axis in "xyz"])
        for key in ("true_ip_{}", "ip_{}", "ip_{}_error")
    )
    truth = batch["MCParticles"]
    assert_allclose(truth["vertex"][truth.offsets[:-1]], true, atol=1e-12)
    in_widths = (true - SPOT["position"]) / SPOT["size"]
    assert_allclose(in_widths.mean(axis=0), 0, atol=4 / np.sqrt(EVENTS))
    assert_allclose(in_widths.std(axis=0), 1, atol=4 / np.sqrt(2 * EVENTS))
    assert (np.median(error[:, :2], axis=0) < SPOT["size"][:2]).all()
    assert_allclose(np.quantile(abs(fitted - true) / error, 0.683, axis=0), 1, atol=0.3)


def test_a_beam_spot_set_in_the_generator_wins_in_the_fit_too():
    batch = generated(started_generator(beam_spot=(0.1, 0, 0.01)), range(20))
    before = batch.extra_info[TRUE_IP[0]].copy()
    recorded = detected(batch, card="cld").file.sample["detector"]["beam_spot"]
    assert_array_equal(batch.extra_info[TRUE_IP[0]], before)
    assert recorded["size"] == [0.1, 1e-6, 0.01]


@pytest.mark.parametrize(
    ("card", "given", "is_constrained"),
    [("ild", {}, False), ("ild", {"beam_spot": "ild"}, True), ("cld", {"beam_spot": None}, False)],
)
def test_the_steering_has_the_last_word(generator, card, given, is_constrained):
    batch = detected(generated(generator, range(20)), card=card)
    errors = after(batch, TrackSelector(), IPFit(**given)).extra_info["ip_y_error"]
    assert (np.median(errors) < 1e-4) == is_constrained


def test_hit_cuts_follow_a_card_with_two_vertex_layers(generator, tmp_path):
    gone = dict.fromkeys([2, 4, 5, 6])
    card = variant(tmp_path, base="cld", barrels=gone, discs=[])
    batch = detected(generated(generator, range(20)), card=card)
    usual = {"vertex": 3, "forward": 3, "tracker": 20}
    after(batch, TrackSelector(min_hits={}), TrackSelector(min_hits=usual, selected="Usual"))
    assert len(batch["Usual"]) == 0
    assert len(batch["SelectedTracks"]) > 0.7 * len(batch["Tracks"])
    assert batch["SelectedTracks"]["vertex_hits"].min() == 1


def tagged(folder, card, name="events.root", tagging=(), **detector):
    given = {"Detector.card": str(card)} | {f"Detector.{k}": v for k, v in detector.items()}
    bf.run("simulate-z", output=folder / name, max_events=30, set=given, overwrite=True)
    bf.run("flavour-tag", folder / name, folder / "tags.root", set=tagging, overwrite=True)
    return uproot.open(folder / "tags.root")["jets"].arrays(library="np")


def test_leading_tracks_are_found_with_fewer_layers_than_ilds(tmp_path):
    assert np.mean(tagged(tmp_path, "idea")["Momentum1"] > 0) > 0.8
    assert not (
        tagged(tmp_path, "idea", tagging=["FlavourTag.leading_tracks.layers=5"])["Momentum1"] > 0
    ).any()


@pytest.mark.parametrize("name", ["events.root", "events.slcio", "events.edm4hep.root"])
def test_weights_of_another_card_are_flagged_once(tmp_path, caplog, name):
    tagged(tmp_path, "ild", name, field=2, material_scale=1.5)
    assert "was trained for" not in caplog.text
    tagged(tmp_path, variant(tmp_path, base="ild", barrels={1: {"radius": 15}}), name)
    assert caplog.text.count("trained for the card 'ild'") == 1
    assert "used with the card 'mine'" in caplog.text


def test_a_job_that_simulates_and_tags_is_flagged_too(caplog):
    steering = bf.Steering().add("EventGenerator").add("DetectorSimulation", card="cld")
    bf.run(steering.include("flavour-tag"), max_events=6, batch_size=2)
    assert caplog.text.count("used with the card 'cld'") == 1


def test_shipped_weights_belong_to_the_shipped_cards_as_they_are():
    folder = Folder(shipped_folder("conditions"))
    for tag, entry in ((t, e) for t in ("ild", "belle2", "atlas") for e in folder.tags[t].entries):
        if is_weightfile(data := folder.read(entry)):
            card = "cms" if entry.payload.endswith("-pp") else tag
            cards = trained_on(Payload(entry.payload, 1, entry.checksum, "any", data))
            assert cards == {record_of(load_card(card), card)["digest"]: card}, entry.payload


def test_a_damaged_record_is_refused(generator):
    batch = detected(generated(generator, range(2)))
    batch.file.sample["detector"] = {"hits": {"vertex": "many"}}
    with pytest.raises(bf.BillfishError, match="record of a card is damaged"):
        TrackSelector(min_hits={}).process_batch(batch)
