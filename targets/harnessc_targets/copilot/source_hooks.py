"""Copilot CLI runs the hooks of a project's `.claude/settings.json` by itself, and not as Claude Code does.

Nothing stops it from doing so, and the dispatcher would only run them a second time.
"""

from collections.abc import Iterator

from harnessc_ir import Grade, Handler, Hook, Loss
from harnessc_runtime.dispatch.matchers import MATCH_ALL
from harnessc_runtime.lib.events import EVENTS, TOOL_EVENTS
from harnessc_targets.emit.js_regex import takes
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.restrictions import grade, is_guard

_REFUSE_AN_EMPTY_MATCHER = ("PreToolUse PostToolUse PermissionRequest PreCompact SubagentStart Notification").split()
_KNOWN_EVENTS = {*EVENTS, *_REFUSE_AN_EMPTY_MATCHER, "SubagentStop"}
_FILE_TOOLS = ("Read", "Write", "Edit")
_TOOLS = (*_FILE_TOOLS, "Bash", "Glob", "Grep", "WebFetch", "WebSearch")
_IGNORED_KEYS = {
    "if": "so the hook runs where it should not",
    "async": "so it waits for the hook, which can then deny a call",
    "asyncRewake": "so it waits for the hook, which can then deny a call",
}


def source_hook_losses(plan: Plan) -> Iterator[Loss]:
    refusal = next((cause for hook in plan.hooks_in_place if (cause := _refusal(hook))), "")
    for hook in plan.hooks_in_place:
        for handler in hook.handlers:
            for field, stops_it, what in _faults(hook, handler, refusal):
                how = grade(is_guard(plan, hook, handler)) if stops_it else Grade.APPROXIMATED
                message = f"Copilot CLI reads this hook from the source and {what}"
                yield plan.loss(hook, field, how, message, handler.location)


def _refusal(hook: Hook) -> str:
    """Why this hook makes Copilot refuse the whole file, or ""."""
    if hook.event in _REFUSE_AN_EMPTY_MATCHER and hook.has_empty_matcher:
        return f'the empty matcher on line {hook.location.line}; write "*" there'
    taken = ("command", "http", "prompt") if hook.event == "SessionStart" else ("command", "http")
    for handler in hook.handlers if hook.event in _KNOWN_EVENTS else ():
        if handler.type not in taken:
            return f"the '{handler.type}' hook on line {handler.location.line}"
    return ""


def _faults(hook: Hook, handler: Handler, refusal: str) -> Iterator[tuple[str, bool, str]]:
    """Each with its field, and whether it keeps the hook from doing its work."""
    if refusal:
        yield "event", True, f"never runs it, since it refuses the whole file for {refusal}"
    elif hook.event not in _KNOWN_EVENTS:
        yield "event", True, f"never runs it, since it has no event like '{hook.event}'"
    elif handler.args:
        yield "args", True, "leaves out its 'args'"
    else:
        yield from (
            (key, False, f"ignores '{key}', {so}") for key, so in _IGNORED_KEYS.items() if handler.written.get(key)
        )
        if hook.event == "SessionStart":
            yield "event", False, "ignores its matcher, and any plain text that it prints"
        elif hook.event in TOOL_EVENTS:
            yield from _tool_faults(hook)


def _tool_faults(hook: Hook) -> Iterator[tuple[str, bool, str]]:
    tools = [tool for tool in _TOOLS if takes(hook.matcher, tool)]
    whole = hook.matcher if hook.matcher in MATCH_ALL else f"^(?:{hook.matcher})$"
    if missed := [tool for tool in tools if not takes(whole, tool)]:
        yield "matcher", True, f"takes its matcher as a pattern for the whole name, so it does not run for {missed[0]}"
    elif "mcp__" in hook.matcher:
        yield "matcher", True, "calls a server's tool 'SERVER-TOOL', which 'mcp__' does not match"
    if any(tool in _FILE_TOOLS for tool in tools):
        yield "input", True, "gives it a file tool's input under other keys, such as 'path' for 'file_path'"
