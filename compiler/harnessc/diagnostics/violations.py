"""JSON Schema validation, with messages that name the place and never quote a value that might be a secret."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harnessc.diagnostics.errors import did_you_mean
from harnessc.memo import remembered

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

Place = tuple[str | int, ...]
Fault = tuple[Place, str, str]  # With its message and its help.
_COMPARE_WHOLE_VALUES = ("uniqueItems", "format")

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


def violations(data: Any, schema: Path) -> list[Fault]:
    """Thousands of headers have a few dozen shapes between them, so a shape that passed is not validated again."""
    shapes = _shapes(schema)
    shape = shapes.of(data)
    if shape in shapes.valid or _is_valid(str(schema), shape, example=data):
        shapes.valid.add(shape)
        return []
    return list(dict.fromkeys(fault for error in _errors(str(schema), data) for fault in _explained(error)))


class _Shapes:
    """All that a schema can tell of a value: everything, except that text is cut down to the tests that it passes."""

    def __init__(self, schema: Any) -> None:
        keywords = [(key, value) for part in _mappings(schema) for key, value in part.items()]
        self.valid = set[object]()
        self._is_exact = any(key in _COMPARE_WHOLE_VALUES for key, _ in keywords)
        self._named = json.dumps([value for key, value in keywords if key in ("enum", "const")])
        self._patterns = [re.compile(v) for key, v in keywords if key == "pattern" and isinstance(v, str)]
        self._lengths = [v for key, v in keywords if key in ("minLength", "maxLength") and isinstance(v, int)]
        self._of_text = lru_cache(maxsize=4_096)(self._tests_passed)

    def of(self, value: Any) -> object:
        if isinstance(value, str):
            return self._of_text(value)
        if isinstance(value, dict):
            return "{", *((str(key), self.of(item)) for key, item in value.items())
        return ("[", *map(self.of, value)) if isinstance(value, list | tuple) else ("=", repr(value))

    def _tests_passed(self, text: str) -> object:
        size = len(text)
        if self._is_exact or (size < len(self._named) and json.dumps(text) in self._named):
            return str(text)
        return *(bool(p.search(text)) for p in self._patterns), *((size < n, size > n) for n in self._lengths)


def _mappings(value: Any) -> Iterator[dict[str, Any]]:
    yield from [value] if isinstance(value, dict) else ()
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _mappings(item)


@cache
def _shapes(schema: Path) -> _Shapes:
    return _Shapes(json.loads(schema.read_bytes()))


@cache
def _validator(schema: str) -> "Draft202012Validator":
    from jsonschema import Draft202012Validator  # A rebuild in which every shape is remembered never loads it.

    return Draft202012Validator(json.loads(Path(schema).read_bytes()))


def _errors(schema: str, data: Any) -> Iterator["ValidationError"]:
    return iter(_validator(schema).iter_errors(json.loads(json.dumps(data))))  # To it, a tuple is no list.


@remembered
def _is_valid(schema: str, shape: object, *, example: Any) -> bool:
    return next(_errors(schema, example), None) is None


def dotted(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")


def _explained(error: "ValidationError") -> Iterator[Fault]:
    place = tuple(error.absolute_path)
    subject = f"'{dotted(place)}'" if place else "the file"
    schema: Any = error.schema if isinstance(error.schema, dict) else {}
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        known, patterns = schema.get("properties", {}), schema.get("patternProperties", ())
        for key in instance:
            if key not in known and not any(re.search(pattern, key) for pattern in patterns):
                yield (*place, key), f"{subject} has the unknown key '{key}'", did_you_mean(key, known)
    elif error.validator == "required":
        missing = ", ".join(f"'{key}'" for key in schema["required"] if key not in instance)
        yield place, f"{subject} needs {missing}", ""
    else:
        demand = _DEMANDS.get(str(error.validator), lambda _: "has a form that is not allowed")
        yield place, f"{subject} {demand(error.validator_value)}", schema.get("description", "")
