"""Claude Code's permission rules, such as `Write(specs/**)` or `Bash(git log:*)`, applied to neutral events."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import lru_cache

from harnessc_runtime import shell
from harnessc_runtime.lib import globs, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import PATH_KEYS, Event, mcp_spellings
from harnessc_runtime.shell.spellings import command_in

WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
READING_TOOLS = ("Read", "Grep", "Glob", "LS")
_SUBJECT_KEYS = {"Agent": "subagent_type", "Skill": "skill", "WebSearch": "query", "PowerShell": "command"}


def parts(rule: str) -> tuple[str, str]:
    """The tool and the scope of a rule as written, `Tool` or `Tool(scope)`."""
    tool, _, scope = rule.strip().removesuffix(")").partition("(")
    return tool, scope.replace("\\(", "(").replace("\\)", ")")


def rule_touches(rule: str, event: Event, call: Call) -> bool:
    """Whether a hook's `if` concerns any part of this call."""
    tool, scope = parts(rule)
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
    if event.tool in WRITING_TOOLS + READING_TOOLS and _path_in(scope, path_of(event, call.env), call.project, call):
        return True
    return covers(scope, event, call) is not False


def covers(scope: str, event: Event, call: Call) -> bool | None:
    """For a grant of any tool but the shell: whether the call stays in the scope. None if that cannot be told."""
    if not scope:
        return True
    if event.tool in WRITING_TOOLS + READING_TOOLS:  # Where a link leads counts, not where it lies.
        return _path_in(scope, os.path.realpath(path_of(event, call.env)), os.path.realpath(call.project), call)
    if event.tool == "WebFetch" and scope.startswith("domain:") and "url" in event.input:
        from harnessc_runtime.shell.hosts import host_of

        return host_in(scope, host_of(str(event.input["url"])))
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


def host_in(scope: str, host: str) -> bool:
    """A leading `*.` is any subdomain, and any other `*` stays between two dots."""
    kind, _, pattern = (part.strip().lower().rstrip(".") for part in scope.partition(":"))
    wanted, labels = pattern.split("."), host.split(".")
    if wanted[0] == "*" and len(labels) >= len(wanted):
        labels = labels[-len(wanted) :]
    return kind == "domain" and len(wanted) == len(labels) and all(map(globs.matches_text, wanted, labels))


def path_of(event: Event, env: Mapping[str, str]) -> str:
    given = next((str(event.input[key]) for key in PATH_KEYS if event.input.get(key)), "")
    return os.path.normpath(os.path.join(event.cwd, state.expand_home(given, env)))


def path_restricted(scope: str, path: str, call: Call, is_real: bool) -> bool:
    """A deny or ask rule reaches further than a grant: `./a` and `a/**` hold at any depth, and in any letter case.

    With `is_real`, the path has its links resolved, and so the rule's own folder must have.
    """
    base, glob = _anchored(scope.removeprefix("./").removesuffix("/**") or "/**", call.project, call)
    if is_real and base:
        base = _real(base)
    elif is_real and (first := glob.partition("/")[0]) and globs.is_literal(first):  # `/tmp` and `/etc` on macOS.
        base, glob = _real(f"/{first}"), glob.partition("/")[2]
    return _below(base.lower(), glob.lower(), path.lower())


_real = lru_cache(maxsize=32)(os.path.realpath)


def _path_in(scope: str, path: str, project: str, call: Call) -> bool:
    return _below(*_anchored(scope, project, call), path)


def _anchored(scope: str, project: str, call: Call) -> tuple[str, str]:
    """A scope is a gitignore pattern below the project, or below the home folder (`~/`) or the root (`//`)."""
    if scope.startswith("//") or scope == "/":
        base, pattern = "", scope[2:] or "**"
    elif scope.startswith("~/") or scope == "~":
        base, pattern = state.user_home(call.env), scope[2:] or "**"
    else:
        base, pattern = project, scope.removeprefix(".").lstrip("/") if scope.startswith(("/", "./")) else scope
        pattern = pattern if "/" in scope.rstrip("/") else "**/" + pattern
    # A pattern takes all that is inside a folder that it matches. `a/**` also takes `a`, where a search may start.
    return base, globs.from_gitignore(pattern.rstrip("/")) + "/**"


def _below(base: str, glob: str, path: str) -> bool:
    start, path = base.replace(os.sep, "/").rstrip("/") + "/", path.replace(os.sep, "/")
    return path.startswith(start) and globs.matches(glob, path.removeprefix(start))
