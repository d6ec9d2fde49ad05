"""Collections that per-event code writes."""

import math

import pytest
from hypothesis import given, settings
from support.model_events import OWNERS, SUBSETS, Node, batch_of, models, through_views, viewed

import billfish as bf
from billfish.store.assembly import assemble


def writing(work, **ports):
    """A processor that calls `work(event)` and writes First and Second."""

    class Writing(bf.Processor):
        first: bf.Writes = ports.get("first", "First")
        second: bf.Writes = "Second"

        def process(self, event):
            work(event)

    return Writing()


@settings(max_examples=60, deadline=None, derandomize=True)
@given(models)
def test_new_objects_with_links_to_old_and_new_ones_become_columns(model):
    batch = batch_of(model)
    written = {name: {} for name in ("Copies", "Heads", "Mixed")}
    expected = {}
    for event in batch.events():
        if "S" not in event:
            continue
        copies = [
            Node.new(
                uid=node.uid + 1000,
                pair=node.pair,
                hits=node.hits,
                one=node.one,
                many={end: end.uid + 0.25 for end in node.many},
                extra_info=node.extra_info,
            )
            for node in event["S"]
        ]
        heads = [Node.new(uid=-1, pair=[0, 0], many=[*copies, *event["B"]])]
        lists = {"Copies": copies, "Heads": heads, "Mixed": [*event["T"], *copies[::-1]]}
        for name, nodes in lists.items():
            written[name][event.index] = nodes
        expected[event.index] = {name: list(map(viewed, nodes)) for name, nodes in lists.items()}
    made = assemble(written, len(batch))
    for name, collection in made.items():
        batch[name] = collection
    for index in range(len(batch)):
        found = {n: v for n, v in through_views(batch, index).items() if n not in OWNERS + SUBSETS}
        assert found == {n: v for n, v in expected.get(index, {}).items() if n in made}
    assert set(made) == {name for name, lists in written.items() if any(lists.values())}


def test_a_new_object_reads_like_any_other_before_it_is_stored():
    track = bf.Track.new(d0=1)
    particle = bf.Particle.new(px=3, py=4, tracks=[track])
    assert (particle.pt, particle.pdg, particle.tracks, particle.daughters) == (5, 0, [track], [])
    assert math.isnan(particle.energy)
    assert bf.Vertex.new(tracks=[track]).ntracks == 1


def test_extra_info_set_after_the_collection_is_written_still_counts():
    def work(event):
        event["First"] = [bf.Particle.new(px=1)]
        event["Second"] = event["First"]
        event["Second"][0].extra_info["late"] = 2

    (event,) = bf.testing.run(writing(work), [{}]).events
    assert event["First"] == event["Second"]
    assert event["First"][0].extra_info["late"] == 2


def test_an_event_that_is_not_written_lacks_the_collection():
    def work(event):
        if event.event:
            event["First"] = []

    events = bf.testing.run(writing(work), [{}, {}]).events
    assert [("First" in event, "Second" in event, event["Second"]) for event in events] == [
        (False, False, []),
        (True, False, []),
    ]


def test_a_processor_may_read_the_input_that_it_shadows():
    def work(event):
        event["Jets"] = [jet for jet in event["Jets"] if jet.px > 1]
        event.extra_info["left"] = len(event["Jets"])

    events = [{"Jets": [bf.Particle.new(px=1), bf.Particle.new(px=2)]} for _ in range(2)]
    result = bf.testing.run(writing(work, first="Jets"), events)
    assert [(e.extra_info["left"], e["Jets"][0].px) for e in result.events] == [(1, 2), (1, 2)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bf.Particle.new(enrgy=1), "Did you mean 'energy'"),
        (lambda: bf.Particle.new(pt=1), "takes no 'pt'"),
        (lambda: bf.Particle.new(px="1"), "px takes numbers"),
        (lambda: bf.Particle.new(pdg=1.5), "whole numbers"),
        (lambda: bf.Particle.new(reference_point=[1, 2]), "takes 3 numbers"),
        (lambda: bf.Particle.new(tracks=[bf.Particle.new()]), "leads to a Track"),
    ],
)
def test_a_wrong_field_is_refused_where_the_object_is_made(make, message):
    with pytest.raises((KeyError, TypeError, ValueError), match=message):
        make()


def test_mistakes_in_a_written_list_are_refused():
    kept = []

    def from_an_earlier_event(event):
        kept.extend(event["Jets"])
        event["First"] = kept

    def twice(event):
        event["First"] = []
        event["First"] = []

    def assigning(make, name="First"):
        return lambda event: event.__setitem__(name, make(event))

    for work, message in [
        (from_an_earlier_event, "another event"),
        (twice, "written twice"),
        (assigning(lambda e: [], "Third"), "bf.Writes"),
        (assigning(lambda e: [{"px": 1}]), "bf.Particle.new"),
        (assigning(lambda e: [*e["Jets"], bf.Particle.new()]), "either new objects"),
        (assigning(lambda e: [bf.Track.new(), bf.Particle.new()]), "mixes"),
        (assigning(lambda e: [bf.Particle.new(tracks=[bf.Track.new()])]), "in no collection"),
    ]:
        with pytest.raises((bf.BillfishError, TypeError, ValueError), match=message):
            bf.testing.run(writing(work), [{"Jets": [bf.Particle.new()]} for _ in range(2)])


def test_a_field_cannot_take_a_name_that_views_need():
    with pytest.raises(TypeError, match="'row'"):
        type("Hit", (bf.Record,), {"row": bf.Column()})
