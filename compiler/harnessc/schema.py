"""JSON Schema validation, with messages that name the place and never quote a value that might be a secret."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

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
def _validator(schema: Path) -> Draft202012Validator:
    return Draft202012Validator(json.loads(schema.read_bytes()))


def violations(data: Any, schema: Path) -> Iterator[tuple[Place, str, str]]:
    """The place, message and help of each fault."""
    for error in _validator(schema).iter_errors(data):
        yield from _explained(error)


def dotted(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")


def _explained(error: ValidationError) -> Iterator[tuple[Place, str, str]]:
    place: Place = tuple(error.absolute_path)
    subject = f"'{dotted(place)}'" if place else "the file"
    schema: Any = error.schema
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        known, patterns = schema.get("properties", {}), schema.get("patternProperties", {})
        for key in instance:
            if key not in known and not any(re.search(pattern, key) for pattern in patterns):
                yield (*place, key), f"{subject} has the unknown key '{key}'", did_you_mean(key, known)
    elif error.validator == "required":
        missing = ", ".join(f"'{key}'" for key in schema["required"] if key not in instance)
        yield place, f"{subject} needs {missing}", ""
    else:
        demand = _DEMANDS.get(str(error.validator), lambda _: "has a form that is not allowed")
        yield place, f"{subject} {demand(error.validator_value)}", schema.get("description", "")
