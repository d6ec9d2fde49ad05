"""Collections, subsets, links and ExtraInfo, against a model in plain Python."""

import awkward as ak
import numpy as np
import pytest
from hypothesis import given, settings
from support.model_events import (
    OWNERS,
    SUBSETS,
    Node,
    batch_of,
    models,
    random_model,
    through_columns,
    through_views,
)

import billfish as bf
from billfish.store.collection import union

quick = settings(max_examples=60, deadline=None, derandomize=True)


@quick
@given(models)
def test_views_and_columns_both_give_the_model(model):
    batch = batch_of(model)
    for name in batch.names:
        batch[name].verify()
    for index in range(len(batch)):
        assert through_views(batch, index) == model.expected(index)
        assert through_columns(batch, index) == model.expected(index)


@quick
@given(models)
def test_a_subset_of_a_subset_holds_the_owners_objects(model):
    batch = batch_of(model)
    batch["Even"] = batch["S"].select(batch["S"]["uid"] % 2 == 0)
    assert not any(isinstance(owner, bf.Subset) for owner in batch["Even"].owners)
    for event in batch.events():
        assert event["Even"] == [node for node in event["S"] if node.uid % 2 == 0]
    assert batch["Even"]["twice"].tolist() == (2 * batch["Even"]["uid"]).tolist()


@quick
@given(models)
def test_rows_of_finds_the_same_object_or_nothing(model):
    batch = batch_of(model)
    for here in ("A", "S"):
        uids = batch[here]["uid"].tolist()
        for other in ("A", "B", "T"):
            rows = batch[here].rows_of(batch[other])
            for uid, row in zip(batch[other]["uid"], rows, strict=True):
                assert uids[row] == uid if uid in uids else row == -1


@quick
@given(models)
def test_links_followed_backwards_agree_with_a_search(model):
    batch = batch_of(model)
    for event in batch.events():
        for node in (node for name in OWNERS for node in event[name]):
            for name in ("A", "T"):
                searched = [each for each in event[name] for end in each.many if end == node]
                assert event.linking_to(node, name, "many") == searched
                searched = [each for each in event[name] if each.one == node]
                assert event.linking_to(node, name, "one") == searched
    back = batch["A"].backlink("many", batch["S"])
    for row, uid in enumerate(batch["S"]["uid"]):
        times = sum(model.objects[a]["many"].count(uid) for a in batch["A"]["uid"])
        assert back.weights_of(row) == [uid + 0.5] * times


@quick
@given(models)
def test_a_union_lists_each_events_objects_once(model):
    batch = batch_of(model)
    joined = union([batch["B"], batch["S"], batch["A"]])
    for index, event in enumerate(model.events):
        expected = sorted(uid for name in OWNERS for uid in event.get(name, []))
        assert sorted(node.uid for node in joined.records(index)) == expected


def test_a_subset_of_mixed_types_keeps_the_columns_that_they_share():
    reco = bf.Collection(bf.Particle, [0, 1], {"px": np.array([1.0])})
    true = bf.Collection(bf.MCParticle, [0, 1], {"px": np.array([2.0])})
    assert union([reco, true])["px"].tolist() == [1, 2]


def test_an_untyped_empty_owner_does_not_hide_the_columns_of_a_subset():
    reco = bf.Collection(bf.Particle, [0, 1], {"px": np.array([1.0])})
    assert union([bf.Collection.absent(bf.Record, 1), reco])["px"].tolist() == [1]


def test_relations_are_followed_from_either_end_strongest_first():
    reco = bf.Collection(bf.Particle, [0, 2], {"px": np.array([1.0, 2.0])})
    true = bf.Collection(bf.MCParticle, [0, 2], {"pdg": np.array([11, 22])})
    links = {"source": bf.Link(reco, [0, 0, 1]), "target": bf.Link(true, [0, 1, 1])}
    relations = bf.Collection(bf.Relation, [0, 3], {"weight": np.array([0.2, 0.8, 1.0])}, links)
    (event,) = bf.Batch([0], {"Reco": reco, "True": true, "Links": relations}).events()
    assert [(p.pdg, w) for p, w in event.related(event["Reco"][0], "Links")] == [
        (22, 0.8),
        (11, 0.2),
    ]
    assert [(p.px, w) for p, w in event.related(event["True"][1], "Links")] == [(2, 1.0), (1, 0.8)]


def test_missing_extra_info_is_a_key_error_in_views_and_nan_in_columns():
    jets = bf.Collection(bf.Particle, [0, 3])
    first, second, third = jets.records(0)
    first.extra_info["tag"] = np.float32(0.5)
    second.extra_info["tag"] = float("nan")
    assert type(first.extra_info["tag"]) is float
    assert "tag" in second.extra_info
    with pytest.raises(KeyError):
        third.extra_info["tag"]
    np.testing.assert_equal(jets.extra_info["tag"], [0.5, np.nan, np.nan])
    assert jets.extra_info.masked("tag")[1].tolist() == [True, True, False]


@pytest.mark.parametrize("value", ["0.5", None, [1.0, 2.0], 1j])
def test_extra_info_takes_real_numbers_only(value):
    jets = bf.Collection(bf.Particle, [0, 3])
    with pytest.raises((TypeError, ValueError)):
        jets.record(0).extra_info["tag"] = value
    with pytest.raises((TypeError, ValueError)):
        jets.extra_info["tag"] = value


def test_stored_data_cannot_be_changed():
    batch = batch_of(random_model(3))
    name = next(name for name in OWNERS + SUBSETS if len(batch[name]))
    with pytest.raises(ValueError, match="read-only"):
        batch[name]["uid"][0] = 1
    with pytest.raises(AttributeError, match="written once"):
        batch[name].record(0).uid = 1
    batch[name].record(0).pair.clear()
    assert len(batch[name].record(0).pair) == 2


def test_the_awkward_view_shares_memory_with_the_columns():
    hits = bf.Jagged(np.array([0, 2, 2, 3]), np.array([7, 8, 9]))
    nodes = bf.Collection(
        Node, [0, 1, 1, 3], {"uid": np.arange(3), "pair": np.ones((3, 2)), "hits": hits}
    )
    nodes.extra_info["x"] = [0.5, 1.5, 2.5]
    view = nodes.to_awkward()
    assert view.hits.tolist() == [[[7, 8]], [], [[], [9]]]
    assert ak.sum(view.x, axis=1).tolist() == [0.5, 0, 4]
    for name, column in (
        ("uid", nodes["uid"]),
        ("pair", nodes["pair"]),
        ("x", nodes.extra_info["x"]),
    ):
        assert np.shares_memory(view.layout.content[name].data, column)
    assert nodes.to_awkward("twice").tolist()[2] == [{"twice": 2}, {"twice": 4}]


@pytest.mark.parametrize("offsets", [[1, 2], [0, 2, 1], []])
def test_offsets_must_rise_from_zero(offsets):
    with pytest.raises(ValueError, match="offsets"):
        bf.Collection(bf.Track, offsets)


def test_a_subset_cannot_move_an_object_to_another_event():
    tracks = bf.Collection(bf.Track, [0, 1, 2])
    with pytest.raises(ValueError, match="event"):
        tracks.subset(np.array([1, 0]), np.array([0, 1, 2])).verify()


@pytest.mark.parametrize(
    ("name", "rows", "offsets"),
    [
        ("one", [0, 0], None),
        ("one", [0, 2], None),
        ("one", [0, -2], None),
        ("one", [0], None),
        ("many", [0, 1], None),
        ("many", [0, -1], [0, 1, 2]),
        ("many", [0, 1], [0, 1, 1]),
    ],
)
def test_a_malformed_link_is_found(name, rows, offsets):
    link = bf.Link(bf.Collection(Node, [0, 1, 2]), rows, offsets)
    with pytest.raises(ValueError, match=f"link '{name}'"):
        bf.Collection(Node, [0, 1, 2], links={name: link}).verify()


def test_event_parameters_are_lists_in_the_view():
    energies = bf.Jagged(np.array([0, 1, 3]), np.array([250.0, 1.0, 2.0]))
    events = bf.Batch([0, 1], parameters={"Energy": lambda: energies}).events()
    assert [dict(event.parameters) for event in events] == [{"Energy": [250]}, {"Energy": [1, 2]}]


def test_reprs_say_what_things_are():
    batch = bf.Batch([7], {"Tracks": bf.Collection(bf.Track, [0, 1], {"d0": [0.25]})}, run=3)
    (event,) = batch.events()
    assert repr(batch["Tracks"]) == "<Collection Tracks: 1 Track in 1 events>"
    assert repr(event) == "<Event 7 of run 3>"
    assert repr(event["Tracks"][0]).startswith("Track(d0=0.25, phi=nan")


def test_verifying_makes_no_column_that_was_left_for_later():
    made = []
    tracks = bf.Collection(bf.Track, [0, 1], {"d0": lambda: made.append("d0") or np.ones(1)})
    tracks.verify()
    assert made == []
    assert (tracks["d0"].tolist(), made) == ([1.0], ["d0"])
