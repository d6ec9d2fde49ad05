"""Random events as plain Python data, the same events as a batch, and the way back through views.

An object is known by its `uid`. The owners are A, B and C; S and T are subsets of any of them.
"""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

import billfish as bf
from billfish.store.collection import union
from billfish.store.jagged import offsets_from_counts

OWNERS, SUBSETS = ("A", "B", "C"), ("S", "T")


class Node(bf.Record):
    uid = bf.Column(dtype=np.int64)
    pair = bf.Column(width=2)
    hits = bf.ListColumn(dtype=np.int64)
    one = bf.LinkToOne()
    many = bf.LinkToMany()
    twice = bf.Derived("", lambda nodes: 2 * nodes["uid"])


@dataclass
class Model:
    #: For each event, the uids in each collection that it has.
    events: list[dict[str, list[int]]]
    objects: dict[int, dict]

    def expected(self, index):
        return {name: [self.objects[u] for u in uids] for name, uids in self.events[index].items()}


def random_model(seed):
    rng = np.random.default_rng(seed)
    model = Model([], {})
    # Which owners the links of each owner lead into, and which each subset draws on.
    reach = {n: rng.choice(OWNERS, rng.integers(1, 4), replace=False) for n in OWNERS + SUBSETS}
    for _ in range(rng.integers(1, 6)):
        event = {}
        for name in OWNERS:
            if rng.random() < 0.8:
                event[name] = [len(model.objects) + i for i in range(rng.integers(4))]
                model.objects |= dict.fromkeys(event[name])

        def some(name, most, event=event):
            pool = [uid for owner in reach[name] for uid in event.get(owner, [])]
            return rng.choice(pool, rng.integers(most + 1)).tolist() if pool else []

        for name in OWNERS:
            for uid in event.get(name, []):
                many = some(name, 3)
                model.objects[uid] = {
                    "uid": uid,
                    "pair": [uid + 0.5, -uid],
                    "hits": list(range(uid % 3)),
                    "one": next(iter(some(name, 1)), None),
                    "many": many,
                    "weights": [0.5 + each if name == "A" else 1.0 for each in many],
                    "info": {"x": uid / 4} if rng.random() < 0.5 else {},
                }
        event |= {name: some(name, 4) for name in SUBSETS if rng.random() < 0.8}
        model.events.append(event)
    return model


models = st.integers(0, 2**32).map(random_model)


@st.composite
def models_with_choice(draw):
    """A model, and the rising positions of some of its events."""
    model = draw(models)
    chosen = draw(st.sets(st.integers(0, len(model.events) - 1)))
    return model, np.array(sorted(chosen), np.int64)


def batch_of(model):
    """Built from columns, as a reader would."""
    uids = {n: [u for e in model.events for u in e.get(n, [])] for n in OWNERS + SUBSETS}
    home = {uid: (name, row) for name in OWNERS for row, uid in enumerate(uids[name])}
    made = {}

    def layout(name):
        offsets = offsets_from_counts([len(event.get(name, [])) for event in model.events])
        return offsets, [name in event for event in model.events]

    def link(wanted, offsets=None, weights=None):
        names = sorted({home[uid][0] for uid in wanted if uid is not None}) or ["A"]
        target = made[names[0]] if len(names) == 1 else union([made[name] for name in names])
        row_of = {uid: row for row, uid in enumerate(target["uid"].tolist())}
        return bf.Link(target, [row_of.get(uid, -1) for uid in wanted], offsets, weights)

    for name in OWNERS:
        objects = [model.objects[uid] for uid in uids[name]]
        hits, many, weights = (_flat(objects, key) for key in ("hits", "many", "weights"))
        columns = {
            "uid": np.array(uids[name], np.int64),
            "pair": np.array([each["pair"] for each in objects]).reshape(-1, 2),
            "hits": bf.Jagged(hits[0], np.array(hits[1], np.int64)),
        }
        links = {
            "one": lambda objects=objects: link([each["one"] for each in objects]),
            "many": lambda m=many, w=weights[1] if name == "A" else None: link(m[1], m[0], w),
        }
        offsets, present = layout(name)
        made[name] = bf.Collection(Node, offsets, columns, links, present=present)
        for row, each in enumerate(objects):
            made[name].extra_info.at(row).update(each["info"])
    for name in SUBSETS:
        offsets, present = layout(name)
        owner_index = [OWNERS.index(home[uid][0]) for uid in uids[name]]
        rows = [home[uid][1] for uid in uids[name]]
        made[name] = bf.Subset(
            [made[o] for o in OWNERS], offsets, rows, owner_index, present=present
        )
    return bf.Batch(100 + np.arange(len(model.events)), made)


def _flat(objects, key):
    offsets = offsets_from_counts([len(each[key]) for each in objects])
    return offsets, [item for each in objects for item in each[key]]


def viewed(node):
    return {
        "uid": node.uid,
        "pair": node.pair,
        "hits": node.hits,
        "one": node.one and node.one.uid,
        "many": [each.uid for each in node.many],
        "weights": node.link_weights("many"),
        "info": dict(node.extra_info),
    }


def through_views(batch, index):
    event = bf.Event(batch, index)
    return {name: [viewed(node) for node in event[name]] for name in event.names}


def through_columns(batch, index):
    return {
        name: [_row(batch[name], row) for row in range(*batch[name].offsets[index : index + 2])]
        for name in batch.names
        if batch[name].present[index]
    }


def _row(nodes, row):
    one, many = nodes.link("one"), nodes.link("many")
    items = slice(*many.offsets[row : row + 2])
    for link, rows in ((one, one.rows[row : row + 1]), (many, many.rows[items])):
        assert (link.target.event_index[rows[rows >= 0]] == nodes.event_index[row]).all()
    weights = np.ones(len(many.rows)) if many.weights is None else many.weights
    masks = {key: nodes.extra_info.masked(key) for key in nodes.extra_info}
    return {
        "uid": nodes["uid"][row],
        "pair": nodes["pair"][row].tolist(),
        "hits": nodes["hits"].row(row),
        "one": one.target["uid"][one.rows[row]] if one.rows[row] >= 0 else None,
        "many": [many.target["uid"][each] for each in many.rows[items]],
        "weights": weights[items].tolist(),
        "info": {key: values[row] for key, (values, has) in masks.items() if has[row]},
    }
