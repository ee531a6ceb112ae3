"""Hooks in Claude Code: built-in ones go through the dispatcher, and the pack's own stay native."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from harnessc_ir import Grade, Handler, Hook, Pack
from harnessc_runtime.dispatch.flags import PROFILES
from harnessc_runtime.dispatch.foreign_protocol import PLACEHOLDER, quote_placeholders
from harnessc_runtime.lib.events import EVENTS
from harnessc_targets.emit.documents import json_file, present
from harnessc_targets.emit.hook_manifest import hooks_of, placed, relocated
from harnessc_targets.emit.hook_wiring import HookSupport, wire
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, Fragment, Output

HOOKS = HookSupport(
    events={event: event for event in (*EVENTS, "SubagentStart")},
    matcher="|".join,
    runs_foreign=True,
    prefixes_agents=True,
    shows_batches=True,
)

_ROOT = "${CLAUDE_PLUGIN_ROOT}"


def hooks(plan: Plan) -> Iterator[Output]:
    scoped = [a for a in plan.pack.agents if any(grant.scope for grant in (*(a.tools or ()), *a.disallowed_tools))]
    groups: dict[str, list[dict[str, Any]]] = {}
    for registration in (yield from wire(plan, scoped)):
        handler = {"type": "command", "command": registration.command, "timeout": registration.timeout}
        groups[registration.event] = [present({"matcher": registration.matcher, "hooks": [handler]})]
    for hook in plan.pack.hooks:
        if group := (yield from _native_group(plan, hook)):
            groups.setdefault(hook.event, []).append(group)
    source = plan.pack.hooks[0].location.path if plan.pack.hooks else ""
    if groups and plan.layout.scope is Scope.BUNDLE:
        yield json_file(plan.layout.hooks, {"hooks": groups}, "hooks", source)
    elif groups:
        yield Fragment(plan.layout.hooks, {"hooks": groups}, source, "hooks")


def user_config(pack: Pack) -> dict[str, Any] | None:
    """The plugin's options. A hook is told only the values that the user has saved, not these defaults."""
    if not any(handler.builtin for hook in hooks_of(pack) for handler in hook.handlers):
        return None
    switch = {
        "type": "boolean",
        "title": "Run hooks",
        "description": "Guards, reminders and learning.",
        "default": True,
    }
    profile = {"type": "string", "title": "Hook profile", "description": ", ".join(PROFILES), "default": "standard"}
    return {"hooks_enabled": switch, "hook_profile": profile}


def _native_group(plan: Plan, hook: Hook) -> Emitting[dict[str, Any] | None]:
    handlers = []
    for handler in (handler for handler in hook.handlers if not handler.builtin):
        written = dict(handler.written)
        if handler.type == "command":
            written = {**written, "type": "command", **_with_root(plan, relocated(plan, handler))}
        handlers.append({key: value for key, value in written.items() if value is not None})
    if not handlers:
        return None
    yield placed(hook, plan.layout.hooks)
    if plan.layout.scope is not Scope.BUNDLE and any("${user_config." in str(handler) for handler in handlers):
        yield plan.loss(
            hook, "command", Grade.APPROXIMATED, "only a plugin has options, so '${user_config...}' is unset"
        )
    return present({"matcher": _matcher(plan, hook.matcher), "hooks": handlers})


def _with_root(plan: Plan, handler: Handler) -> dict[str, Any]:
    """The command, with the root variable naming the carried pack both in its text and for its scripts."""
    if plan.layout.in_place:
        return {"command": handler.command}
    carried = plan.layout.root + "/" + re.sub(r'["$`\\]', r"\\\g<0>", plan.carried)  # A folder may have any name.
    if handler.written.get("shell") == "powershell":
        return {"command": handler.command.replace(_ROOT, carried)}
    command = quote_placeholders(handler.command)
    if handler.args is not None:  # Only a shell can set a variable for the hook.
        command = " ".join(map(_shell_word, (handler.command, *handler.args)))
    exports = f'export CLAUDE_PLUGIN_ROOT="{carried}" PYTHONDONTWRITEBYTECODE=1;'
    if plan.layout.scope is not Scope.BUNDLE and "CLAUDE_PLUGIN_DATA" in command:
        data = f"${{CLAUDE_CONFIG_DIR:-$HOME/.claude}}/plugins/data/{plan.pack.name}"
        exports += f' export CLAUDE_PLUGIN_DATA="{data}"; mkdir -p "$CLAUDE_PLUGIN_DATA";'
    if plan.layout.scope is not Scope.BUNDLE:  # Claude Code refuses a settings hook that has the plain spelling.
        command = re.sub(r"\$\{(CLAUDE_PLUGIN_(?:ROOT|DATA))\}", r"${\1:-}", command)
    return {"command": f"{exports} {command}", "args": None}


def _shell_word(argument: str) -> str:
    pieces = re.split(PLACEHOLDER, argument)  # Text, a variable's name, text, and so on.
    return "".join(f'"${{{p}}}"' if i % 2 else p and shlex.quote(p) for i, p in enumerate(pieces)) or "''"


def _matcher(plan: Plan, matcher: str) -> str:
    """The tools of the pack's own servers have the plugin's name in theirs, but only in a plugin."""
    for server in plan.pack.mcp_servers:
        plain, in_plugin = f"mcp__{server.name}__", f"mcp__plugin_{plan.pack.name}_{server.name}__"
        matcher = matcher.replace(*((plain, in_plugin) if plan.layout.scope is Scope.BUNDLE else (in_plugin, plain)))
    return matcher
