"""Claude Code's permission rules, such as `Write(specs/**)` or `Bash(git log:*)`, applied to neutral events."""

from __future__ import annotations

import os
import re

from harnessc_runtime import shell
from harnessc_runtime.lib import globs, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import PATH_KEYS, Event, mcp_spellings

WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
READING_TOOLS = ("Read", "Grep", "Glob", "LS")
_SUBJECT_KEYS = {"Agent": "subagent_type", "Skill": "skill", "WebSearch": "query", "PowerShell": "command"}


def rule_touches(rule: str, event: Event, call: Call) -> bool:
    """Whether a rule as written, `Tool` or `Tool(scope)`, concerns any part of this call."""
    tool, _, scope = rule.strip().removesuffix(")").partition("(")
    is_about = names_tool(tool, event.tool, call) or (tool == "Edit" and event.tool in WRITING_TOOLS)
    return is_about and touches(scope, event, call)


def names_tool(granted: str, tool: str, call: Call) -> bool:
    if granted.startswith("mcp__"):
        server, _, name = granted.removeprefix("mcp__").partition("__")
        pattern = f"mcp__{server}__{name or '*'}".replace("-", "_")  # A server's name loses its hyphens in Codex.
        spellings = mcp_spellings(tool, call.plugin)
        return any(globs.matches_text(pattern, each.replace("-", "_")) for each in spellings)
    return granted == tool or (granted, tool) in (("Task", "Agent"), ("Edit", "MultiEdit"), ("Glob", "LS"))


def touches(scope: str, event: Event, call: Call) -> bool:
    """For a denial or a filter: whether some part of the call is in the scope. Doubt is True."""
    if not scope:
        return True
    if event.tool == "Bash":
        script = shell.parse(str(event.input.get("command", "")))
        spellings = ((c.prefix + c.argv, c.argv, [c.name, *c.args]) for c in script.commands)
        return script.too_complex or any(command_in(scope, " ".join(words)) for each in spellings for words in each)
    if event.tool in WRITING_TOOLS + READING_TOOLS and _path_in(scope, _path(event), call.project, call):
        return True
    return covers(scope, event, call) is not False


def covers(scope: str, event: Event, call: Call) -> bool | None:
    """For a grant of any tool but the shell: whether the call stays in the scope. None if that cannot be told."""
    if not scope:
        return True
    if event.tool in WRITING_TOOLS + READING_TOOLS:  # Where a link leads counts, not where it lies.
        return _path_in(scope, os.path.realpath(_path(event)), os.path.realpath(call.project), call)
    if event.tool == "WebFetch" and scope.startswith("domain:") and "url" in event.input:
        from urllib.parse import urlsplit

        host = urlsplit(str(event.input["url"]).replace("\\", "/")).hostname or ""
        return globs.matches_text(scope.removeprefix("domain:").lower(), host)
    subject = event.input.get(_SUBJECT_KEYS.get(event.tool, ""))
    if not isinstance(subject, str) or (event.tool == "PowerShell" and re.search(r"[;|&(\n>]", subject)):
        return None
    items = map(str.strip, scope.split(","))
    if event.tool in ("Agent", "Skill"):
        return any(_names_asset(item, subject, call.plugin + ":") for item in items)
    return any(command_in(item, subject) for item in items)


def _names_asset(item: str, name: str, own: str) -> bool:
    """The plugin's own prefix is optional, but not before a wildcard: `kit:*` would then take everyone's skills."""
    short = item if "*" in item else item.removeprefix(own)
    return globs.matches_text(item, name) or command_in(short, name.removeprefix(own))


def command_in(scope: str, command: str) -> bool:
    """`git log:*` and `git log *` take `git log` with any arguments, but not `git logo`."""
    if scope.endswith((":*", " *")):
        return globs.matches_text(scope[:-2], command) or globs.matches_text(scope[:-2] + " *", command)
    return globs.matches_text(scope, command)


def _path(event: Event) -> str:
    given = next((str(event.input[key]) for key in PATH_KEYS if event.input.get(key)), "")
    return os.path.normpath(os.path.join(event.cwd, given))


def _path_in(scope: str, path: str, project: str, call: Call) -> bool:
    """A scope is a gitignore pattern below the project, or below the home folder (`~/`) or the root (`//`)."""
    if scope.startswith("//"):
        base, pattern = "", scope[2:]
    elif scope.startswith("~/"):
        base, pattern = state.user_home(call.env), scope[2:]
    else:
        base, pattern = project, scope.removeprefix(".").lstrip("/") if scope.startswith(("/", "./")) else scope
        pattern = pattern if "/" in scope.rstrip("/") else "**/" + pattern
    start, path = base.replace(os.sep, "/").rstrip("/") + "/", path.replace(os.sep, "/")
    # A pattern takes all that is inside a folder that it matches. `a/**` also takes `a`, where a search may start.
    glob = globs.from_gitignore(pattern.rstrip("/")) + "/**"
    return path.startswith(start) and globs.matches(glob, path.removeprefix(start))
