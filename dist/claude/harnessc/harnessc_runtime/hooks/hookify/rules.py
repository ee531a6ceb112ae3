"""The text of a rule file as a rule. A pure function, which the compiler also runs over the rules of a pack."""

from __future__ import annotations

from collections.abc import Collection

from harnessc_runtime.hooks.hookify import header, patterns
from harnessc_runtime.hooks.hookify.header import Fields, RuleError
from harnessc_runtime.lib import Any

__all__ = ["RuleError", "parse", "risks"]

MAX_BYTES = 64 * 1024
MAX_CONDITIONS = 16
MAX_PATTERN = 512
EVENTS = ("bash", "file", "stop", "prompt", "all")
OPERATORS = ("regex_match", "contains", "not_contains", "equals", "starts_with", "ends_with")
FIELDS = (
    *("command", "file_path", "content", "new_string", "old_string"),
    *("prompt", "last_assistant_message", "reason", "tool_name", "tool_response"),
)
_ALIASES = {"new_text": "new_string", "old_text": "old_string", "user_prompt": "prompt"}
_KEYS = ("name", "enabled", "event", "action", "tool_matcher", "pattern", "conditions")


def parse(text: str) -> dict[str, Any]:
    """The rule, as JSON data: name, enabled, event, action, tools, conditions and message. Raises RuleError.

    A condition has field ("" for a rule's own `pattern`), operator, pattern and line; a regex also has needles.
    """
    if len(text.encode("utf-8", "replace")) > MAX_BYTES:
        raise RuleError(1, f"the file is larger than {MAX_BYTES // 1024} KiB")
    fields, message = header.split(text)
    _refuse_unknown(fields, _KEYS)
    line, name = fields.get("name", (1, ""))
    if not 0 < len(name.strip()) <= 100:
        raise RuleError(line, "`name` is required, with at most 100 characters")
    if ("pattern" in fields) == ("conditions" in fields):
        raise RuleError(fields.get("conditions", (1,))[0], "give either `pattern` or `conditions`")
    rule = {
        "name": name,
        "enabled": _choice(fields, "enabled", ("true", "false"), "true") == "true",
        "event": _choice(fields, "event", EVENTS, "all"),
        "action": _choice(fields, "action", ("warn", "block"), "warn"),
        "tools": _tools(*fields.get("tool_matcher", (1, "*"))),
        "conditions": _conditions(*fields["conditions"])
        if "conditions" in fields
        else [_test("", "regex_match", fields)],
        "message": message,
    }
    if not message:
        raise RuleError(text.rstrip().count("\n") + 1, "the message, below the header, is empty")
    return rule


def risks(rule: dict[str, Any]) -> list[RuleError]:
    """The rule's regexes that only a timer makes safe."""
    regexes = [each for each in rule["conditions"] if each["operator"] == "regex_match"]
    found = ((each["line"], patterns.risk(each["pattern"])) for each in regexes)
    return [RuleError(line, f"the pattern could take very long: {why}") for line, why in found if why]


def _refuse_unknown(fields: Fields, known: Collection[str]) -> None:
    for key, (line, _) in fields.items():
        if key not in known:
            raise RuleError(line, f"unknown key `{key}`; expected one of {', '.join(known)}")


def _choice(fields: Fields, key: str, valid: Collection[str], default: str) -> str:
    line, given = fields.get(key, (1, default))
    if given.lower() not in valid:
        raise RuleError(line, f"`{key}` is {given[:40]!r}; expected one of {', '.join(valid)}")
    return str(given.lower())


def _tools(line: int, matcher: str) -> list[str]:
    """Lower-case names; none means every tool."""
    names = [name.strip().lower() for name in matcher.split("|")]
    if names == ["*"]:
        return []
    if not all(name.replace("_", "").replace("-", "").replace(".", "").isalnum() for name in names):
        raise RuleError(line, "`tool_matcher` is * or tool names joined by |, not a regex")
    return names


def _conditions(line: int, items: str | list[Fields]) -> list[dict[str, Any]]:
    if isinstance(items, str) or not 0 < len(items) <= MAX_CONDITIONS:
        raise RuleError(line, f"`conditions` is an indented list of 1 to {MAX_CONDITIONS} items")
    found = []
    for item in items:
        _refuse_unknown(item, ("field", "operator", "pattern"))
        if "field" not in item or "pattern" not in item:
            raise RuleError(min(at for at, _ in item.values()), "a condition needs `field` and `pattern`")
        field = _choice(item, "field", (*FIELDS, *_ALIASES), "")
        found.append(_test(_ALIASES.get(field, field), _choice(item, "operator", OPERATORS, "regex_match"), item))
    return found


def _test(field: str, operator: str, fields: Fields) -> dict[str, Any]:
    line, pattern = fields["pattern"]
    if not 0 < len(pattern) <= MAX_PATTERN:
        raise RuleError(line, f"`pattern` must have 1 to {MAX_PATTERN} characters")
    test = {"field": field, "operator": operator, "pattern": pattern, "line": line}
    if operator == "regex_match":
        try:
            source = patterns.to_python(pattern)
        except ValueError as error:
            raise RuleError(line, f"`pattern` is not a valid regex: {error}") from None
        test.update(pattern=source, needles=patterns.needles(source))
    return test
