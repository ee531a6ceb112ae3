"""Hooks in Claude Code: built-in ones go through the dispatcher, and the pack's own stay native."""

import re
import shlex
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from harnessc_ir import Grade, Handler, Hook, Pack, ValueKind, ValuePart
from harnessc_ir.nodes.values import parts_of, respelt
from harnessc_runtime.dispatch.flags import PROFILES
from harnessc_runtime.dispatch.foreign_protocol import quote_placeholders
from harnessc_targets.emit.hook_manifest import hooks_of, placed, relocated
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Settings
from harnessc_targets.emit.render import present
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, Output


def native_hooks(plan: Plan, settings: Settings) -> Iterator[Output]:
    for hook in plan.pack.hooks:
        if group := (yield from _native_group(plan, hook)):
            settings.hooks.setdefault(hook.event, []).append(group)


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
    if plan.layout.scope is not Scope.BUNDLE and any(handler.names_plugin_options for handler in hook.handlers):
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
        command = respelt(handler.command, lambda part: carried if part.kind is ValueKind.PACK_ROOT else part.text)
        return {"command": command}
    command = quote_placeholders(handler.command)
    if handler.args is not None:  # Only a shell can set a variable for the hook.
        command = " ".join(map(_shell_word, handler.words))
    exports = f'export CLAUDE_PLUGIN_ROOT="{carried}" PYTHONDONTWRITEBYTECODE=1;'
    if plan.layout.scope is not Scope.BUNDLE and handler.names_plugin_data:
        data = f"${{CLAUDE_CONFIG_DIR:-$HOME/.claude}}/plugins/data/{plan.pack.name}"
        exports += f' export CLAUDE_PLUGIN_DATA="{data}"; mkdir -p "$CLAUDE_PLUGIN_DATA";'
    if plan.layout.scope is not Scope.BUNDLE:  # Claude Code refuses a settings hook that has the plain spelling.
        command = respelt(command, _with_a_default)
    return {"command": f"{exports} {command}", "args": None}


def _with_a_default(part: ValuePart) -> str:
    is_plain = part.kind in (ValueKind.PACK_ROOT, ValueKind.PLUGIN_DATA) and part.default is None
    return f"${{{part.name}:-}}" if is_plain else part.text


def _shell_word(argument: str) -> str:
    """In a list of arguments Claude Code fills in its own three folders, and nothing else."""

    def is_filled(part: ValuePart) -> bool:
        return part.kind not in (ValueKind.TEXT, ValueKind.VARIABLE) and part.default is None

    word = ""
    for filled, run in groupby(parts_of(argument), is_filled):
        texts = [part.text for part in run]
        word += "".join(f'"{text}"' for text in texts) if filled else shlex.quote("".join(texts))
    return word or "''"


def _matcher(plan: Plan, matcher: str) -> str:
    """The tools of the pack's own servers have the plugin's name in theirs, but only in a plugin."""
    for server in plan.pack.mcp_servers:
        plain, in_plugin = f"mcp__{server.name}__", f"mcp__plugin_{plan.pack.name}_{server.name}__"
        matcher = matcher.replace(*((plain, in_plugin) if plan.layout.scope is Scope.BUNDLE else (in_plugin, plain)))
    return matcher
