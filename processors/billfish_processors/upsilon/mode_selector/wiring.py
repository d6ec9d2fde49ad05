"""The layout of the networks that share weights across slots, for torch and for ONNX.

Slots talk through the state of their group, so the cost is linear in the number that are filled.
"""

from billfish_processors.networks.operations import Operations, Rows
from billfish_processors.upsilon.mode_selector.names import SLOTS
from billfish_processors.upsilon.mode_selector.shared_inputs import RIVALS

#: How many numbers describe a slot, what a group tells the others, and a group.
_SLOT, _MESSAGE, _GROUP = 48, 16, 32


def logits(do: Operations, inputs: dict[str, Rows], with_slots: bool) -> dict[str, Rows]:
    """Three logits for each event, and for the main network one for each slot."""

    def dense(width: int, *blocks: Rows) -> Rows:
        return do.silu(do.linear(width, *blocks))

    group_of, event_of = inputs["group_of_slot"], inputs["event_of_group"]
    modes = do.gathered(do.table(SLOTS // 2, _SLOT), inputs["mode_of_slot"])
    slots = dense(_SLOT, do.silu(do.plus(do.linear(_SLOT, inputs["slots"]), modes)))
    messages = do.times(do.linear(_MESSAGE, slots), inputs["shares"])
    pooled = do.normalised(do.scattered(messages, group_of, inputs["groups"]))
    told = dense(_MESSAGE, pooled, inputs["groups"])
    rivals = [do.gathered(told, inputs[name]) for name in RIVALS]
    event = do.gathered(inputs["events"], event_of)
    groups = dense(_GROUP, told, *rivals, inputs["groups"], event)
    context = do.gathered(do.linear(_SLOT, groups), group_of)
    slots = do.silu(do.plus(do.linear(_SLOT, slots), context))
    replies = do.times(do.linear(_MESSAGE, slots), inputs["shares"])
    groups = dense(_GROUP, groups, do.scattered(replies, group_of, inputs["groups"]))
    events = dense(_GROUP, do.scattered(groups, event_of, inputs["events"]), inputs["events"])
    found = {"event_logits": do.linear(3, events)}
    if with_slots:
        found["slot_logits"] = do.linear(1, slots)
    return found
