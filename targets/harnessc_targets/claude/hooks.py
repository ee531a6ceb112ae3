"""Hooks in Claude Code: built-in ones go through the dispatcher, and the pack's own stay native."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from harnessc_ir import Grade, Handler, Hook, Option, Pack, ValueKind, ValuePart
from harnessc_ir.nodes.mcp import in_tool_names
from harnessc_ir.nodes.values import options_in, parts_of, respelt, strings_in, with_options
from harnessc_runtime.dispatch.flags import PROFILES
from harnessc_runtime.dispatch.foreign_protocol import quote_placeholders
from harnessc_targets.claude.tool_names import PREFIXED, in_plugin
from harnessc_targets.emit.hook_manifest import hooks_of, placed, relocated
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Settings
from harnessc_targets.emit.render import present
from harnessc_targets.emit.restrictions import is_guard
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, Output

_LIST_OF_NAMES = re.compile(r"[\w|, -]+", re.ASCII)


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
        if handler.type == "command" and not plan.layout.mirrors:
            written = {**written, "type": "command", **_with_root(plan, relocated(plan, handler))}
        handlers.append({key: value for key, value in written.items() if value is not None})
    if not handlers:
        return None
    yield placed(hook, plan.layout.hooks)
    matcher = _matcher(plan, hook.matcher)
    if plan.layout.mirrors and matcher != hook.matcher:
        yield plan.loss(hook, "matcher", Grade.APPROXIMATED, PREFIXED)
    yield from () if plan.layout.mirrors else _unset_options(plan, hook)
    return present({"matcher": matcher, "hooks": handlers})


def _unset_options(plan: Plan, hook: Hook) -> Iterator[Output]:
    defaults = {option.name: option.default for option in plan.pack.options}
    for handler in hook.handlers:
        for name in options_in(strings_in(handler.written)):
            if defaults.get(name) is None or handler.args is None:
                is_filled = handler.args is not None and name in defaults
                outcome = (
                    f"is taken from {Option(name=name, location=hook.location).variable}" if is_filled else "is unset"
                )
                grade = Grade.WIDENED if is_guard(plan, hook, handler) else Grade.APPROXIMATED
                yield plan.loss(hook, "option", grade, f"only a plugin has options, so '{name}' {outcome}")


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
        command = " ".join(_shell_word(word, plan.pack.options) for word in handler.words)
    exports = f'export CLAUDE_PLUGIN_ROOT="{carried}" PYTHONDONTWRITEBYTECODE=1;'
    for option in plan.pack.options:
        if option.default is not None and option.name.isidentifier() and option.name.isascii():
            exports += f' [ -n "${option.variable}" ] || export {option.variable}={shlex.quote(option.default)};'
    if plan.layout.scope is not Scope.BUNDLE and handler.names_plugin_data:
        data = f"${{CLAUDE_CONFIG_DIR:-$HOME/.claude}}/plugins/data/{plan.pack.name}"
        exports += f' export CLAUDE_PLUGIN_DATA="{data}"; mkdir -p "$CLAUDE_PLUGIN_DATA";'
    if plan.layout.scope is not Scope.BUNDLE:  # Claude Code refuses a settings hook that has the plain spelling.
        command = respelt(command, _with_a_default)
    return {"command": f"{exports} {command}", "args": None}


def _with_a_default(part: ValuePart) -> str:
    is_plain = part.kind in (ValueKind.PACK_ROOT, ValueKind.PLUGIN_DATA) and part.default is None
    return f"${{{part.name}:-}}" if is_plain else part.text


def _shell_word(argument: str, options: Sequence[Option]) -> str:
    """In a list of arguments Claude Code fills in its own three folders and the options, and nothing else."""
    variables = {option.name: option.variable for option in options}

    def is_filled(part: ValuePart) -> bool:
        return part.kind not in (ValueKind.TEXT, ValueKind.VARIABLE) and part.default is None

    def quoted(text: str) -> str:
        inside = text.replace("'", "'\\''")
        filled = with_options(inside, lambda name: f"""'"${variables[name]}"'""" if name in variables else None)
        return shlex.quote(text) if filled == inside else f"'{filled}'"

    word = ""
    for filled, run in groupby(parts_of(argument), is_filled):
        texts = [part.text for part in run]
        word += "".join(f'"{text}"' for text in texts) if filled else quoted("".join(texts))
    return word or "''"


def _matcher(plan: Plan, matcher: str) -> str:
    """The tools of the pack's own servers have the plugin's name in theirs, but only in a plugin."""
    for server in plan.pack.mcp_servers:
        plain, long = f"mcp__{in_tool_names(server.name)}__", f"mcp__{in_plugin(plan.pack.plugin_name, server)}__"
        if plan.layout.mirrors:
            matcher = _with_both(matcher, plain, long)
        else:
            matcher = matcher.replace(long, plain)
            matcher = matcher.replace(plain, long) if plan.layout.scope is Scope.BUNDLE else matcher
    return matcher


def _with_both(matcher: str, plain: str, long: str) -> str:
    """In the source the plain name matches the user's own server of that name, which must stay guarded."""
    if _LIST_OF_NAMES.fullmatch(matcher):  # A bracket would turn it into a pattern, which matches more.
        names = re.findall(r"[\w-]+", matcher)
        return "|".join([matcher, *(new for name in names if (new := name.replace(plain, long)) not in names)])
    either = f"(?:{plain[:-2]}|{long[:-2]})__"  # A `*` after it must not repeat the whole name.
    return matcher if long in matcher else matcher.replace(plain, either)
