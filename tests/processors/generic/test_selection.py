import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import billfish as bf
from billfish_processors.generic.filter import Filter
from billfish_processors.generic.merge import Merge
from billfish_processors.generic.rank import Rank
from billfish_processors.generic.select import Select


def events_of(*energies):
    return [{"Particles": [bf.Particle.new(energy=e) for e in event]} for event in energies]


def energies(result, name):
    return [[particle.energy for particle in event[name]] for event in result.events]


def ranks(result, key="E_rank"):
    return [[p.extra_info[key] for p in event["Particles"]] for event in result.events]


@pytest.mark.parametrize("skip", [True, False])
def test_filter_returns_its_decision_and_may_skip(skip):
    processor = Filter(cut="countInList(Particles, hard) >= 2", skip=skip)
    events = events_of([6, 7], [], [6, 1, np.nan])
    result = bf.testing.run(processor, events, aliases={"hard": "E > 5"})
    assert result.returned() == [True, False, False]
    assert result.skipped == [False, skip, skip]


def test_select_makes_a_subset_and_counts_it():
    processor = Select(collection="Particles", selected="Middle", cut="2 < E <= 7")
    result = bf.testing.run(processor, events_of([7, 2, 3], [], [np.nan]))
    assert energies(result, "Middle") == [[7, 3], [], []]
    assert result.returned() == [2, 0, 0]
    assert result.events[0]["Middle"][1] == result.events[0]["Particles"][2]


def test_a_subset_keeps_its_type_for_the_checks():
    first = Select(collection="Particles", selected="Hard", cut="E > 1")
    second = Select("Again", collection="Hard", selected="Harder", cut="ndf > 1")
    with pytest.raises(bf.BillfishError, match="Again.cut: Particle has no variable 'ndf'"):
        bf.testing.run([first, second], events_of([2]))


@pytest.mark.parametrize("cut", ["extraInfo(E_rnak) == 1", "daughter(0, extraInfo(E_rnak))"])
def test_a_misspelt_rank_is_refused(cut):
    rank = Rank(collection="Particles", by="E")
    select = Select(collection="Particles", selected="Best", cut=cut)
    with pytest.raises(bf.BillfishError, match="Did you mean 'E_rank'"):
        bf.testing.run([rank, select], events_of([2]))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [[4, 3, 1, 2, 5], [], [1]]),
        ({"order": "lowest"}, [[4, 1, 2, 3, 5], [], [1]]),
        ({"shared_ranks": True}, [[3, 2, 1, 1, 3], [], [1]]),
    ],
)
def test_ties_keep_their_order_and_nan_comes_last(options, expected):
    events = events_of([np.nan, 1, 5, 5, np.nan], [], [np.nan])
    result = bf.testing.run(Rank(collection="Particles", by="E", **options), events)
    assert ranks(result) == expected


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(0, 3), max_size=5), max_size=4), st.booleans())
def test_best_agrees_with_sorting_each_event(events, shared):
    events = [[1], *events]
    rank = Rank(collection="Particles", by="E", selected="Best", best=2, shared_ranks=shared)
    ordered = [sorted(event, reverse=True) for event in events]
    expected = [[e for e in o if e in sorted(set(o))[-2:]] if shared else o[:2] for o in ordered]
    assert energies(bf.testing.run(rank, events_of(*events)), "Best") == expected


def test_best_without_a_list_is_refused():
    with pytest.raises(bf.BillfishError, match="best needs selected"):
        Rank(collection="Particles", by="E", best=1)


def test_a_second_ranking_does_not_replace_the_first_unless_asked():
    def ranks(**second):
        rank = {"type": "Rank", "collection": "Jets", "by": "E"}
        jets = [bf.Particle.new(energy=energy) for energy in (5, 9)]
        listed = [rank, rank | {"name": "Up", "order": "lowest", **second}]
        (event,) = bf.testing.run(listed, [{"Jets": jets}]).events
        return [jet.extra_info["E_rank"] for jet in event["Jets"]]

    with pytest.raises(bf.BillfishError, match="Up: .*other ranks as 'E_rank'"):
        ranks()
    assert (ranks(key="Up"), ranks(key="E_rank")) == ([2, 1], [1, 2])


def test_only_objects_that_pass_the_cut_are_ranked():
    processor = Rank(collection="Particles", by="E", cut="E < 8", selected="Best", best=2)
    result = bf.testing.run(processor, events_of([9, 2, 3, 5], [9]))
    assert [p.extra_info.get("E_rank") for p in result.events[0]["Particles"]] == [None, 3, 2, 1]
    assert energies(result, "Best") == [[5, 3], []]


def test_a_random_best_candidate_is_fair_and_follows_the_seed():
    def chosen(seed):
        processor = Rank(collection="Particles", order="random", selected="Best", best=1)
        return energies(bf.testing.run(processor, events_of(*[[0, 1, 2]] * 600), seed=seed), "Best")

    assert chosen(1) == chosen(1) != chosen(2)
    assert np.all(
        abs(np.bincount(np.ravel(chosen(1)).astype(int)) - 200) < 4 * np.sqrt(600 * 2 / 9)
    )


@pytest.mark.parametrize("parameters", [{}, {"by": "E", "order": "random"}])
def test_a_rank_needs_a_variable_or_chance(parameters):
    with pytest.raises(bf.BillfishError, match="either by"):
        Rank(collection="Particles", **parameters)


def test_merge_lists_each_object_once_and_shares_extra_info():
    processors = [
        Select("Hard", collection="Particles", selected="Hard", cut="E > 4"),
        Merge(collections=["Hard", "Others", "Particles"], merged="All"),
        Rank(collection="All", by="E"),
    ]
    events = [event | {"Others": [bf.Particle.new(energy=6)]} for event in events_of([1, 7, 5], [])]
    result = bf.testing.run(processors, events)
    assert energies(result, "All") == [[7, 5, 6, 1], [6]]
    assert result.returned("Merge") == [4, 1]
    assert ranks(result) == [[4, 1, 3], []]
