"""The steps of a model: their declarations, and the check that they fit together."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from billfish.errors import suggestion
from billfish.mva.columns import Kinds
from billfish.mva.steps.base import Step
from billfish.mva.steps.binned import Histogram, Likelihood
from billfish.mva.steps.cuts import Cuts
from billfish.mva.steps.learners import AdaBoost, Network, Trees
from billfish.mva.steps.linear import Decorrelate, Fisher, Normalise, Standardising
from billfish.mva.steps.lists import Categorise, Count, Sort, Split
from billfish.steering.nodes import Items, Place, Section, from_python
from billfish.steering.values import validated

_CLASSES: list[type[Step]] = [Normalise, Decorrelate, Sort, Count, Split, Categorise]
_CLASSES += [Cuts, Histogram, Likelihood, Fisher, Network, Trees, AdaBoost]
STEPS = {cls.type_name(): cls for cls in _CLASSES}


class Planned(NamedTuple):
    """A step whose inputs are filled in."""

    step: Step
    outputs: tuple[str, ...]
    place: Place


def plan_steps(
    steps: Any, features: Kinds, classes: Sequence[str], source: str = "steps"
) -> list[Planned]:
    """Validate declared steps: a steering tree, or plain data that errors will call `source`."""
    if not isinstance(steps, Items):
        listed = steps if isinstance(steps, list | tuple) else [steps]
        trees = [from_python(each, Place(f"{source}[{n}]")) for n, each in enumerate(listed)]
        steps = Items(trees, Place(source))
    kinds, unused_lists, planned = dict(features), {n for n in features if features[n]}, []
    for node in steps:
        step, keys = _declared(node, steps.place)
        if not step.inputs:
            _check_none_dropped(step, unused_lists, keys)
            step = step.model_copy(update={"inputs": step.default_inputs(kinds)})
        _check_inputs(step, kinds, keys)
        outputs = step.gives(kinds, classes)
        if not step.in_place:
            unused_lists -= {*step.inputs, *step.keys()}
            for name in outputs.keys() & kinds.keys():
                raise keys.place.error(f"{step.type_name()}: its output {name!r} exists already.")
        kinds |= outputs
        planned.append(Planned(step, tuple(outputs), keys.place))
    if not planned or any(kinds[name] for name in planned[-1].outputs):
        raise steps.place.error("the steps must end in one that gives single numbers.")
    return planned


def _declared(node: Any, place: Place) -> tuple[Step, Section]:
    if not isinstance(node, Section) or not isinstance(node.get("type"), str):
        raise getattr(node, "place", place).error("a step needs a type, as in `type: network`.")
    if (name := node["type"]) not in STEPS:
        raise node.place_of("type").error(f"no step {str(name)!r}. {suggestion(name, STEPS)}")
    keys = Section({key: value for key, value in node.items() if key != "type"}, node.place)
    return validated(STEPS[name], STEPS[name], keys, name), keys


def _check_none_dropped(step: Step, unused_lists: set[str], keys: Section) -> None:
    if step.takes == "numbers" and unused_lists:
        raise keys.place.error(
            f"{step.type_name()} takes no lists, so {min(unused_lists)!r} would go unused. "
            "Put a split, count or likelihood step before it, or name its inputs."
        )


def _check_inputs(step: Step, kinds: Kinds, keys: Section) -> None:
    label, place = step.type_name(), keys.place_of("inputs")
    if not step.inputs:
        raise place.error(f"{label}: there is no variable that it can take.")
    if len(set(step.inputs)) < len(step.inputs):
        raise place.error(f"{label}: an input is listed twice.")
    for name in [*step.inputs, *step.keys()]:
        if name not in kinds:
            raise place.error(f"{label}: no variable {name!r}. {suggestion(name, kinds)}")
        if step.takes != "either" and kinds[name] != (step.takes == "lists"):
            found = "a list" if kinds[name] else "a single number"
            raise place.error(f"{label} takes {step.takes}, but {name!r} is {found}.")
    for name in step.each if isinstance(step, Standardising) else ():
        if name not in step.inputs:
            hint = suggestion(name, step.inputs)
            raise keys.place_of("each", name).error(f"{label}.each: no input {name!r}. {hint}")
