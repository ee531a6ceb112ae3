import json
import random
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import harnessc_targets
from harnessc.diagnostics.violations import violations
from harnessc.read.syntax.document import SCHEMAS

ALL = sorted([*SCHEMAS.glob("*.json"), *Path(harnessc_targets.__file__).parent.glob("*/schemas/*.json")])
TEXTS = ["", " ", "a", "ab", "Not A Name", "a/b", "allow", "subagent", "x" * 64, "x" * 65, "x" * 1_025, "1.0.0"]


def some_value(chance, schema, depth=0):
    """Mostly what the schema asks for, so that valid and invalid values have nearly the same shape."""
    schema = schema if isinstance(schema, dict) and chance.random() < 0.95 else {}
    if "properties" in schema and depth < 4:
        keys = [key for key in schema["properties"] if key in schema.get("required", ()) or chance.random() < 0.1]
        return {key: some_value(chance, schema["properties"][key], depth + 1) for key in keys}
    if "items" in schema:
        return [some_value(chance, schema["items"], depth + 1) for _ in range(chance.randrange(3))]
    return chance.choice(TEXTS if schema.get("type") == "string" else [*schema.get("enum", TEXTS), 0, 1, True, {}])


@pytest.mark.parametrize("schema", ALL, ids=lambda path: "/".join(path.parts[-3:]))
def test_validating_each_shape_once_gives_the_verdict_of_validating_every_value(schema):
    chance, written = random.Random(0), json.loads(schema.read_text())
    for value in (some_value(chance, written) for _ in range(150)):
        assert (violations(value, schema) == []) == Draft202012Validator(written).is_valid(value), value
