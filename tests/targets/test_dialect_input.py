from importlib import import_module
from pathlib import Path

import pytest

import harnessc_targets
from harnessc_runtime.lib.events import TOOL_EVENTS, Verdict

TARGETS = sorted(path.parent.name for path in Path(harnessc_targets.__file__).parent.glob("*/dialect.py"))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("value", [None, True, 3, "a", ["a"], {"a": 1}], ids=str)
def test_a_denial_survives_tool_input_of_the_wrong_shape(target, value):
    dialect = import_module(f"harnessc_targets.{target}.dialect")
    fields = dict.fromkeys(("command", "path", "paths", "edits", "workdir", "dir_path", "patch"), value)
    for tool in dialect.TOOLS:
        for given in (value, fields):
            payload = {"tool_name": tool, "tool_input": given}
            assert all(dialect.decode(name, payload) for name in TOOL_EVENTS)
            assert "Not this" in dialect.encode("PreToolUse", Verdict("Not this"), payload)[0]
