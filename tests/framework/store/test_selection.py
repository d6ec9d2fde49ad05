"""Showing a processor some events of a batch, and scattering its results back."""

import numpy as np
import pytest
from hypothesis import given, settings
from support.model_events import (
    Node,
    batch_of,
    models_with_choice,
    through_columns,
    through_views,
)

import billfish as bf
from billfish.store.lazy import Deferred
from billfish.store.selection import EventSelection

quick = settings(max_examples=60, deadline=None, derandomize=True)


@quick
@given(models_with_choice())
def test_a_selection_holds_exactly_the_chosen_events(case):
    model, chosen = case
    narrow = EventSelection(batch_of(model), chosen).batch
    assert narrow.event.tolist() == (100 + chosen).tolist()
    for position, index in enumerate(chosen):
        assert through_views(narrow, position) == model.expected(index)
        assert through_columns(narrow, position) == model.expected(index)


@quick
@given(models_with_choice())
def test_a_selection_of_a_selection_is_the_smaller_selection(case):
    model, chosen = case
    outer = EventSelection(batch_of(model), chosen).batch
    inner = EventSelection(outer, np.arange(len(chosen))[::2]).batch
    for position, index in enumerate(chosen[::2]):
        assert through_columns(inner, position) == model.expected(index)


@quick
@given(models_with_choice())
def test_extra_info_lands_on_the_chosen_events_only(case):
    model, chosen = case
    whole = batch_of(model)
    narrow = EventSelection(whole, chosen).batch
    narrow["S"].extra_info["y"] = narrow["S"]["uid"]
    narrow.extra_info["number"] = narrow.event
    for index in chosen:
        for uid in model.events[index].get("S", []):
            model.objects[uid]["info"]["y"] = uid
    for index, event in enumerate(whole.events()):
        assert through_views(whole, index) == model.expected(index)
        assert dict(event.extra_info) == ({"number": 100 + index} if index in chosen else {})


def write_copies(batch):
    """New objects that link to old ones and to each other, and subsets of both kinds."""
    source = batch["S"]
    rows = np.arange(len(source))
    links = {
        "one": bf.Link(source, rows),
        "many": lambda: bf.Link(batch["Copies"], rows, np.arange(len(source) + 1), rows * 0 + 3),
    }
    batch["Copies"] = bf.Collection(Node, source.offsets, {"uid": source["uid"] + 1000}, links)
    batch["Copies"].extra_info["z"] = source["uid"]
    batch["EvenCopies"] = batch["Copies"].select(batch["Copies"]["uid"] % 2 == 0)
    batch["Odd"] = source.select(source["uid"] % 2 == 1)
    batch["Again"] = batch["B"]
    batch["A"] = batch["A"].select(batch["A"]["uid"] > 2)


@quick
@given(models_with_choice())
def test_scattering_gives_what_the_whole_batch_would_and_absence_elsewhere(case):
    model, chosen = case
    direct, whole = batch_of(model), batch_of(model)
    write_copies(direct)
    selection = EventSelection(whole, chosen)
    write_copies(selection.batch)
    selection.scatter()
    for index in range(len(whole)):
        untouched = {name: nodes for name, nodes in model.expected(index).items() if name != "A"}
        expected = through_views(direct, index) if index in chosen else untouched
        np.testing.assert_equal(through_views(whole, index), expected)
    for event in whole.events():
        assert all(copy.one in event["S"] for copy in event["Copies"])
        assert all(copy.many == [copy] for copy in event["Copies"])
    whole["Odd"].extra_info["shared"] = 1
    assert whole["S"].extra_info.masked("shared")[1].sum() == len(whole["Odd"])


def three_events():
    tracks = bf.Collection(bf.Track, [0, 1, 2, 4], {"d0": np.arange(4.0)})
    pfos = bf.Collection(
        bf.Particle, [0, 1, 2, 3], links={"tracks": bf.Link(tracks, [0, 1, 2, 3], [0, 1, 2, 4])}
    )
    return bf.Batch([1, 2, 3], {"LDC": tracks, "PFOs": pfos}, aliases={"Tracks": "LDC"})


def test_a_shadowed_input_stays_the_target_of_old_links_and_of_its_alias():
    whole = three_events()
    whole["LDC"] = bf.Collection(bf.Track, [0, 0, 0, 1], {"d0": np.array([9.0])})
    for batch in (whole, EventSelection(whole, np.array([0, 2])).batch):
        last = list(batch.events())[-1]
        assert [track.d0 for track in last["LDC"]] == [9]
        assert [track.d0 for track in last["Tracks"]] == [2, 3]
        assert last["PFOs"][0].tracks == last["Tracks"]
        assert batch.names == ["LDC", "PFOs"]


def test_a_name_cannot_be_written_again_through_a_selection():
    whole = three_events()
    whole["Good"] = whole["Tracks"]
    narrow = EventSelection(whole, np.array([1])).batch
    with pytest.raises(bf.BillfishError, match="written twice"):
        narrow["Good"] = narrow["Tracks"]


def test_skips_and_stops_come_back_at_the_right_positions():
    whole = bf.Batch(np.arange(8))
    selection = EventSelection(whole, np.array([1, 3, 5, 7]))
    selection.batch.skip(np.array([1]))
    selection.batch.stop_job(2)
    selection.scatter()
    assert np.flatnonzero(whole.active).tolist() == [0, 1, 2, 4, 5]


def test_a_selection_decodes_nothing_that_is_not_used():
    def never():
        raise AssertionError("decoded")

    whole = bf.Batch([1, 2], {"Big": never}, parameters={"big": never})
    selection = EventSelection(whole, np.array([1]))
    selection.scatter()
    assert "Big" in selection.batch


def test_the_names_of_parameters_are_not_looked_up_until_somebody_asks():
    asked = []
    whole = bf.Batch([0, 1])
    energies = bf.Jagged(np.arange(3), np.array([91.0, 250.0]))
    whole.parameters = Deferred(lambda: asked.append(True) or {"Energy": energies})
    (event,) = EventSelection(whole, np.array([1])).batch.events()
    assert not asked
    assert dict(event.parameters) == {"Energy": [250.0]}


@pytest.mark.parametrize("selected", [False, True])
def test_extra_info_that_was_read_keeps_its_values_when_the_key_is_set_again(selected):
    whole = bf.Batch([0, 1])
    batch = EventSelection(whole, np.arange(2)).batch if selected else whole
    batch.extra_info["Score"] = [1, 2]
    before = batch.extra_info["Score"]
    batch.extra_info["Score"] = 10 * before
    assert (before.tolist(), whole.extra_info["Score"].tolist()) == ([1, 2], [10, 20])
