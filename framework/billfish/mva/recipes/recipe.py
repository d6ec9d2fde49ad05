"""The keys of a recipe, and reading one with its overrides."""

import inspect
import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import pydantic

from billfish.conditions.tag import checked_name
from billfish.declarations import parameter
from billfish.errors import BillfishError, suggestion
from billfish.locations import shipped_folder
from billfish.mva.steps import STEPS, Planned, plan_steps
from billfish.mva.variables import is_list, parsed
from billfish.processor import Parameters
from billfish.steering.nodes import Budget, Items, Place, Section, Text, Typed
from billfish.steering.overrides import Override, parse_overrides, put_value
from billfish.steering.registry import file_module, named_module
from billfish.steering.values import as_yaml, validated
from billfish.steering.yaml_text import parse_file
from billfish.variables.tables import Columns, named_columns

_MAX_BASES = 8
#: These hold trees that others validate, with their lines.
_TREES = ("steps", "processors", "options", "simulation", "columns")

Classes = dict[str, list[float]]
Positive = Annotated[float, pydantic.Field(gt=0, allow_inf_nan=False)]


class ModelKeys(Parameters):
    classes: Classes = parameter(
        ..., "Each class's labels. Of two, the signal is last.", min_length=2
    )
    where: str | None = parameter(None, "The cut that chooses its objects, also in use.")


class Keys(Parameters):
    """docs/training.md describes them."""

    description: str = ""
    payload: str | list[str]
    contract: int = parameter(1, ge=1)
    seed: int = parameter(1, ge=0, lt=2**31)
    input: list[str] = []
    per_file: dict[str, int] = parameter({}, max_length=1)
    trainer: str | None = None
    globaltags: list[str] = []
    collection: str | None = None
    table: str | None = None
    features: Columns = []
    more_features: Columns = []
    optional: list[str] = []
    label: str | None = None
    weight: str = "weight"
    cut: str | None = None
    balance: dict[float, Positive] = {}
    balance_limit: float = parameter(3.0, ge=1)
    hold_out: int = parameter(5, ge=2, lt=2**31)
    models: dict[str, ModelKeys] = {}


@dataclass
class Recipe:
    keys: Keys
    #: As written, for places and for the trees that others validate.
    root: Section
    #: The overrides that are meant for the steering.
    steering_overrides: dict[str, Any]

    @property
    def payloads(self) -> list[str]:
        given = self.keys.payload
        return [
            checked_name(name, "payload") for name in ([given] if isinstance(given, str) else given)
        ]

    @property
    def features(self) -> dict[str, str]:
        return named_columns(self.keys.features) | named_columns(self.keys.more_features)

    def plan(self, model: str) -> list[Planned]:
        kinds = {name: is_list(text) for name, text in self.features.items()}
        return plan_steps(self.root.items_of("steps"), kinds, list(self.keys.models[model].classes))


def load_recipe(name: str | Path, overrides: Iterable[str] | Mapping[str, Any] = ()) -> Recipe:
    root, passed_on = _read(Text(str(name), Place("recipe")), 0), {}
    for override in parse_overrides(overrides):
        if not _applied(override, root):
            passed_on[".".join(override.path)] = override.value
    root.reject_unknown([*Keys.model_fields, *_TREES], "no recipe key")
    own = Section({key: value for key, value in root.items() if key not in _TREES}, root.place)
    recipe = Recipe(validated(Keys, Keys, own), root, passed_on)
    if not recipe.keys.trainer:
        _check_declared(recipe)
    elif passed_on or "steps" in root:
        key = next(iter(passed_on), "steps")
        raise root.place_of("trainer").error(f"a recipe with a trainer has no {key!r} to set.")
    return recipe


def _read(name: Text, depth: int) -> Section:
    """A recipe, whose keys replace those of its `base`."""
    folder, local = shipped_folder("steering") / "training", name.place.path(name)
    shipped = {path.stem: path for path in folder.glob("*.yaml")}
    if (path := local if local.is_file() else shipped.get(name)) is None:
        hint = suggestion(name, shipped)
        raise name.place.error(f"{str(name)!r} is neither a file nor a shipped recipe. {hint}")
    root = parse_file(path, Budget())
    if not isinstance(root, Section):
        raise BillfishError(f"{path}: a recipe is a mapping of keys, such as payload and steps.")
    if (base := root.pop("base", None)) is None:
        return root
    if not isinstance(base, Text) or depth >= _MAX_BASES:
        raise base.place.error(f"base: takes one recipe, at most {_MAX_BASES} levels deep.")
    inherited = {key: value for key, value in _read(base, depth + 1).items() if key not in root}
    return Section(inherited | root, root.place)


def _applied(override: Override, root: Section) -> bool:
    head, *rest = override.path
    dotted, value = Text(".".join(override.path), override.place), override.value
    if dotted in root.section_of("per_file"):
        root["per_file"].put(dotted, value)
    elif head in STEPS and rest:
        steps = [
            s for s in root.items_of("steps") if isinstance(s, Section) and s.get("type") == head
        ]
        if not steps:
            raise override.place.error(f"the recipe has no {head} step.")
        for step in steps:
            put_value(step, rest, value)
    elif head in Keys.model_fields or head in _TREES or not rest:
        is_tree = head in _TREES and not rest and isinstance(value, Typed)
        put_value(root, [head, *rest], as_yaml(value) if is_tree else value)
    else:
        return False
    return True


def _check_declared(recipe: Recipe) -> None:
    keys, root = recipe.keys, recipe.root
    for key in ("features", "label", "models", "steps"):
        if not root.get(key):
            raise root.place.error(f"a recipe without a trainer needs the key {key}.")
    if len(recipe.payloads) != 1:
        raise root.place_of("payload").error("a recipe without a trainer makes one payload.")
    texts = [("features", text) for text in recipe.features.values()]
    texts += [(key, getattr(keys, key)) for key in ("label", "weight", "cut")]
    for key, text in [*texts, *(("models", model.where) for model in keys.models.values())]:
        try:
            parsed(text or "1")
        except BillfishError as error:
            raise root.place_of(key).error(f"{key}: {error}") from None
    for name in set(keys.optional) - set(recipe.features):
        hint = suggestion(name, recipe.features)
        raise root.place_of("optional").error(f"optional: no feature {name!r}. {hint}")
    for name, model in keys.models.items():
        labels = [label for own in model.classes.values() for label in own]
        if len(set(labels)) < len(labels):
            raise root.place_of("models", name).error(f"{name}: a label is in two classes.")
        recipe.plan(name)


def function_with_options(
    reference: Any, options: Section, label: str, given: Iterable[str]
) -> tuple[Callable[..., Any], dict[str, Any]]:
    """The function that `module:name` or `file.py:name` means, and its validated options.

    Its first parameter and those in `given` are the caller's to fill.
    """
    if not isinstance(reference, Text) or ":" not in reference:
        place = reference.place if isinstance(reference, Text | Items) else options.place
        raise place.error(f"{label}: name a function, as module:function or file.py:function.")
    origin, _, name = reference.rpartition(":")
    if origin.endswith(".py"):
        module = file_module(reference.place.path(origin), reference)
    else:
        module = named_module(origin, reference)
    if not inspect.isfunction(function := getattr(module, name, None)):
        raise reference.place.error(f"{origin} has no function {name!r}.")
    hints = typing.get_type_hints(function)
    fields: dict[str, Any] = {
        key: (hints.get(key, Any), ... if each.default is each.empty else each.default)
        for key, each in list(inspect.signature(function).parameters.items())[1:]
        if key not in given
    }
    model = pydantic.create_model(name, __base__=Parameters, **fields)
    return function, dict(validated(model, model, options, label))
