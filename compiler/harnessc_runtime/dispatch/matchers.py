"""Claude Code's hook matchers, applied to neutral events."""

from __future__ import annotations

import re
from collections.abc import Mapping

from harnessc_runtime.lib import Any
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import TOOL_EVENTS, Event, mcp_spellings

MATCH_ALL = ("", "*", ".*")
_USUAL_SOURCES = {"SessionStart": "startup", "PreCompact": "auto", "SessionEnd": "other"}
_BY_AGENT = ("SubagentStart", "SubagentStop")
MATCHED_EVENTS = (*TOOL_EVENTS, *_USUAL_SOURCES, *_BY_AGENT)  # The others ignore a matcher.
_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-|, ")


def applies(hook: Mapping[str, Any], event: Event, call: Call) -> bool:
    matcher = hook.get("matcher", "")
    if "if" in hook and event.name not in TOOL_EVENTS:  # There is no call that it could hold for.
        return False
    if event.name in _USUAL_SOURCES:
        return matches(matcher, event.source or _USUAL_SOURCES[event.name])
    if event.name in _BY_AGENT:
        in_source = call.manifest.get("source_names", {}).get("agents", {}).get(event.agent)
        return matches(matcher, event.agent) or matches(matcher, in_source or f"{call.manifest['pack']}:{event.agent}")
    if event.name not in TOOL_EVENTS:
        return True
    if "agents" in hook and {event.agent, event.agent_as_given}.isdisjoint(hook["agents"]):
        return False
    if not any(matches_tool(matcher, tool, call.plugin) for tool in (event.tool, *event.aliases)):
        return False
    return "if" not in hook or _may_hold(hook["if"], event, call)


def _may_hold(rule: str, event: Event, call: Call) -> bool:
    if event.tool == "Bash" and rule.startswith("Bash(") and _has_unknown_words(str(event.input.get("command", ""))):
        return True
    from harnessc_runtime.permissions import scopes

    return scopes.rule_touches(rule, event, call)


def _has_unknown_words(command: str) -> bool:
    """Claude Code runs the hook when it cannot tell what the shell will make of the command."""
    if "$" not in command and "`" not in command:
        return False
    for token in re.findall(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|`|\$.""", command, re.DOTALL):
        if token[0] != "'" and re.search(r"`|\$[\w({@*]", re.sub(r"\\.", "", token)):
            return True
    return False


def matches_tool(matcher: str, tool: str, pack: str = "") -> bool:
    if tool.startswith("mcp__"):
        names = mcp_spellings(tool, pack)
        # A server's name loses its hyphens in Codex.
        folded = matcher if "[" in matcher else matcher.replace("-", "_")
        return any(matches(matcher, name) or matches(folded, name.replace("-", "_")) for name in names)
    return matches(matcher, tool) or (tool == "Agent" and matches(matcher, "Task"))


def plain_names(matcher: str) -> list[str] | None:
    """The names of a matcher that is only a list of them; None for a pattern."""
    if matcher in MATCH_ALL or not _PLAIN.issuperset(matcher):
        return None
    return [name.strip() for name in matcher.replace(",", "|").split("|") if name.strip()]


def matches(matcher: str, name: str) -> bool:
    """Plain names are exact, and anything else is an unanchored pattern, which the build has respelt for Python."""
    if matcher in MATCH_ALL:
        return True
    if (names := plain_names(matcher)) is not None:
        return name in names
    if matcher.startswith("^") and matcher[1:].isidentifier():  # Such as `^mcp__`, which every call is tried against.
        return name.startswith(matcher[1:])
    try:
        return re.search(matcher, name) is not None
    except re.error:
        return False
