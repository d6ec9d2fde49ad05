"""The JSON Schema of steering files, which gives editors completion and help."""

from typing import Any

from pydantic.json_schema import models_json_schema

from billfish.processor import Parameters, Processor
from billfish.steering.job import EntryKeys
from billfish.steering.reference import summary_line
from billfish.steering.settings import Settings
from billfish.steering.splice import shipped_names

_ENTRY = {"$ref": "#/$defs/entry"}
#: Editors type scalars by their spelling, so a tag named 2024.10 looks like a number to them.
_ANY_SCALAR = ["string", "number", "boolean"]


def steering_schema(classes: dict[str, type[Processor]]) -> dict[str, Any]:
    """A schema that knows the parameters of these processors, and lets any other type pass."""
    models: list[type[Parameters]] = [
        Settings,
        EntryKeys,
        *(cls.parameter_model() for cls in classes.values()),
    ]
    references, root = models_json_schema([(model, "validation") for model in models])
    definitions = root["$defs"]
    for definition in definitions.values():
        properties = definition.get("properties", {})
        properties.update({key: _lenient(schema) for key, schema in properties.items()})
    settings, controls, *parameters = (
        definitions[references[model, "validation"]["$ref"].rpartition("/")[2]] for model in models
    )
    settings["properties"]["processors"] = _entries(Settings.model_fields["processors"].description)
    named = {
        name: {"const": name, "description": summary_line(cls)} for name, cls in classes.items()
    }
    kind = {"description": "A registered name, file.py:Class or a module path."}
    kind |= {"anyOf": [*named.values(), {"type": "string"}]}  # type: ignore[dict-item]
    common = controls["properties"] | {"type": kind, "name": {"type": _ANY_SCALAR}}
    by_type = [
        {
            "if": {"properties": {"type": {"const": name}}},
            # A group may give a required parameter.
            "then": {"properties": common | own["properties"], "additionalProperties": False},
        }
        for name, own in zip(classes, parameters, strict=True)
    ]
    include = {"anyOf": [{"enum": shipped_names()}, {"type": "string"}]}
    definitions["entry"] = {
        "anyOf": [
            kind,
            _object("type", common) | {"allOf": by_type},
            _object(
                "include",
                controls["properties"]
                | {"include": include, "constants": settings["properties"]["constants"]},
            )
            | {"additionalProperties": False},
            _object(
                "group",
                controls["properties"]
                | {"group": {"type": "string"}, "processors": _entries("The group's members.")},
            ),
        ]
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **settings, **root}


def _entries(description: str | None) -> dict[str, Any]:
    return {"description": description, "type": ["array", "null"], "items": _ENTRY}


def _object(required: str, properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "required": [required], "properties": properties}


def _lenient(schema: dict[str, Any]) -> dict[str, Any]:
    """Also accept what steering does: a constant, and one value where a list is wanted."""
    notes = {key: schema[key] for key in ("description", "default") if key in schema}
    own = {key: value for key, value in schema.items() if key not in notes}
    if own.get("type") == "string" and not {"enum", "const"} & own.keys():
        own["type"] = _ANY_SCALAR
    for part in ("items", "additionalProperties"):
        if isinstance(own.get(part), dict):
            own[part] = _lenient(own[part])
    if "anyOf" in own:
        own["anyOf"] = [_lenient(member) for member in own["anyOf"]]
    single = [own["items"]] if isinstance(own.get("items"), dict) else []
    empty = [{"type": "null"}] if own.get("type") in ("array", "object") or "$ref" in own else []
    return notes | {"anyOf": [own, *single, *empty, {"type": "string", "pattern": r"\$\{"}]}
