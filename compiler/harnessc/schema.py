"""JSON Schema validation, with messages that name the place and never quote a value that might be a secret."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema_rs import Draft202012Validator, ValidationError

from harnessc.errors import did_you_mean

SCHEMAS = Path(__file__).with_name("schemas")
Place = tuple[str | int, ...]

_TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "empty",
    "number": "a number",
    "object": "a mapping",
    "string": "text",
}
_DEMANDS: dict[str, Callable[[Any], str]] = {
    "type": lambda types: "must be " + " or ".join(_TYPES[t] for t in ([types] if isinstance(types, str) else types)),
    "enum": lambda values: "must be one of " + ", ".join(map(str, values)),
    "const": lambda value: f"must be {value}",
    "pattern": lambda pattern: "must not be blank" if pattern == r"\S" else f"must match {pattern}",
    "maximum": lambda limit: f"must be at most {limit}",
    "minLength": lambda _: "must not be empty",
    "minItems": lambda _: "must not be empty",
    "maxLength": lambda limit: f"must be at most {limit} characters",
    "minimum": lambda limit: f"must be at least {limit}",
}


@cache
def _loaded(schema: Path) -> tuple[Any, Draft202012Validator]:
    """The Rust validator, since the pure Python one would take a quarter of a build's time."""
    written = json.loads(schema.read_bytes())
    return written, Draft202012Validator(written)


def violations(data: Any, schema: Path) -> Iterator[tuple[Place, str, str]]:
    """The place, message and help of each fault."""
    written, validator = _loaded(schema)
    if not validator.is_valid(data):
        errors = validator.iter_errors(data)
        yield from dict.fromkeys(fault for error in errors for fault in _explained(error, data, written))


def dotted(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")


def _place(steps: Iterable[str | int], data: Any) -> Iterator[str | int]:
    """The validator gives a key of digits as a number."""
    for step in steps:
        key = str(step) if isinstance(data, dict) else step
        yield key
        data = data.get(key) if isinstance(data, dict) else data and data[key]


def _explained(error: ValidationError, data: Any, schema: Any) -> Iterator[tuple[Place, str, str]]:
    place = tuple(_place(error.instance_path, data))
    subject = f"'{dotted(place)}'" if place else "the file"
    *steps, keyword = error.schema_path
    for step in steps:
        schema = schema[int(step) if isinstance(schema, list) else str(step)]
    instance: Any = error.instance
    if "unexpected" in error.kind.as_dict():
        for key in error.kind.as_dict()["unexpected"]:
            yield (
                (*place, key),
                f"{subject} has the unknown key '{key}'",
                did_you_mean(key, schema.get("properties", {})),
            )
    elif keyword == "required":
        missing = ", ".join(f"'{key}'" for key in schema["required"] if key not in instance)
        yield place, f"{subject} needs {missing}", ""
    else:
        demand = _DEMANDS.get(str(keyword), lambda _: "has a form that is not allowed")
        yield place, f"{subject} {demand(schema.get(keyword))}", schema.get("description", "")
