"""Which rules an event sets off, within a fixed budget. A block rule that gets no answer in time blocks."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from itertools import chain

from harnessc_runtime.hooks import inputs
from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import Event

MAX_EVALUATIONS = 4096
MAX_SECONDS = 1.0
_KINDS = {"bash": "bash", "powershell": "bash", "write": "file", "edit": "file", "multiedit": "file"}
# What a rule's own `pattern` is tried on.
_PATTERN_FIELDS: dict[str, tuple[str, ...]] = {
    "bash": ("command",),
    "file": ("file_path", "content"),
    "prompt": ("prompt",),
    "stop": ("last_assistant_message", "reason"),
}
_PATTERN_FIELDS["all"] = (*chain(*_PATTERN_FIELDS.values()), "tool_name", "tool_response")
_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "contains": lambda value, wanted: wanted in value,
    "not_contains": lambda value, wanted: wanted not in value,
    "equals": lambda value, wanted: value == wanted,
    "starts_with": str.startswith,
    "ends_with": str.endswith,
}


def applies(rule: dict[str, Any], event: Event) -> bool:
    kind = {"UserPromptSubmit": "prompt", "Stop": "stop"}.get(event.name) or _KINDS.get(event.tool.lower())
    return bool(
        rule["enabled"]
        and rule["event"] in ("all", kind)
        and (not rule["tools"] or event.tool.lower() in rule["tools"])
    )


class Matcher:
    def __init__(self, event: Event) -> None:
        self._subjects = [_fields(event, edit) for edit in inputs.edits(event)]
        self._evaluations = 0
        self._deadline = time.monotonic() + MAX_SECONDS
        self._folded: dict[str, str] = {}

    @property
    def is_spent(self) -> bool:
        return self._evaluations >= MAX_EVALUATIONS or time.monotonic() > self._deadline

    def matches(self, rule: dict[str, Any]) -> bool | None:
        """None if a limit ran out before the answer was known."""
        result: bool | None = False
        for subject in self._subjects:
            if self.is_spent:
                return None
            holds: bool | None = True
            for test in rule["conditions"]:
                fields = [test["field"]] if test["field"] else _PATTERN_FIELDS[rule["event"]]
                answers = [self._test(test, subject[field]) for field in fields if field in subject]
                if True not in answers:
                    holds = None if None in answers else False
                if holds is False:
                    break
            if holds:
                return True
            result = None if holds is None else result
        return result

    def _test(self, test: dict[str, Any], value: str) -> bool | None:
        if self.is_spent:
            return None
        self._evaluations += 1
        if test["operator"] in _COMPARISONS:
            return _COMPARISONS[test["operator"]](value, test["pattern"])
        if value not in self._folded:
            # `re` takes the Turkish dotted and dotless i for an i; `casefold` does not.
            self._folded[value] = value.replace("\u0130", "i").replace("\u0131", "i").casefold()
        if not any(needle in self._folded[value] for needle in test["needles"]):
            return False
        from harnessc_runtime.lib import timed_regex

        return timed_regex.search(test["pattern"], value)


def _fields(event: Event, edit: dict[str, Any]) -> dict[str, str]:
    """The values that a rule can test. What the event does not have is left out."""
    found = {
        "command": edit.get("command"),
        "file_path": edit.get("file_path"),
        "content": edit.get("content", edit.get("new_string")),
        "new_string": edit.get("new_string", "" if "content" in edit else None),
        "old_string": edit.get("old_string"),
        "prompt": event.prompt if event.name == "UserPromptSubmit" else None,
        "last_assistant_message": event.last_message if event.name == "Stop" else None,
        "reason": event.source or None,
        "tool_name": event.tool or None,
        "tool_response": (event.response or event.output) if event.name == "PostToolUse" else None,
    }
    return {
        key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        for key, value in found.items()
        if value is not None
    }
