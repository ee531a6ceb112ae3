"""What Claude Code makes of a hook's command, and of its answer."""

from __future__ import annotations

import re

from harnessc_runtime.dispatch.dialects import first_text, table, text_of
from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.crashes import HookFailed
from harnessc_runtime.lib.events import STOP_EVENTS, Verdict
from harnessc_runtime.lib.secrets import redact

PLACEHOLDER = r"\$\{(CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR))\}"
OPTION = r"\$\{user_config\.([^}]+)\}"
_QUOTED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|"""
_GATES = ("PreToolUse", "UserPromptSubmit")
_CANNOT_BLOCK = ("SessionStart", "SubagentStart", "SessionEnd")
_STDOUT_IS_CONTEXT = ("SessionStart", "UserPromptSubmit")
# Python and dash exit with 2, the blocking code, when their script is missing.
_MISSING_SCRIPT = r"[^\n]*(?:[Pp]ython[\d.]*(?:\.exe)?|sh): (?:\d+: )?(?:[Cc]an't|cannot) open "
# The type or the values that each key of an answer may have. One fault makes Claude Code discard the whole answer.
_SHAPE: dict[str, Any] = {
    **dict.fromkeys(("continue", "suppressOutput"), bool),
    **dict.fromkeys(("reason", "stopReason", "systemMessage"), str),
    "decision": ("approve", "block"),
    "hookSpecificOutput": dict,
}
_SPECIFIC_SHAPE: dict[str, Any] = {"additionalContext": str}
_BEFORE_A_CALL: dict[str, Any] = {
    "permissionDecision": ("allow", "deny", "ask", "defer"),
    "permissionDecisionReason": str,
    "updatedInput": dict,
}
_DEFERRED = "A hook has put this call off, and it cannot be resumed here."
_END_THE_TURN = "A hook has ended this turn. Call no more tools, and wait for the user."


def option_variable(name: str) -> str:
    return f"CLAUDE_PLUGIN_OPTION_{name.upper()}"


def quote_placeholders(command: str) -> str:
    """Put quotes around each bare placeholder, which would fall apart in a path with a space."""
    if "$(" in command or "`" in command or "<<" in command:  # What looks bare in these may not be.
        return command
    return re.sub(_QUOTED + PLACEHOLDER, lambda m: f'"{m[0]}"' if m[1] else m[0], command, flags=re.DOTALL)


def verdict(name: str, code: int, stdout: str, stderr: str, tool: str = "") -> Verdict | None:
    """What a hook's exit code and output mean for the event `name`. Raises HookFailed."""
    if state.parse_line(stdout.lstrip().partition("\n")[0]).get("async") is True:
        return None  # Claude Code stops waiting at that line.
    answer = state.parse_object(stdout)
    fault = _fault(name, answer) if answer else ""
    said = _from_json(name, answer, tool) if answer and not fault else Verdict()
    if code == 2 and not re.match(_MISSING_SCRIPT, stderr):
        said.deny = said.deny or stderr.strip() or "The hook exited with code 2 and gave no reason."
    elif fault:
        raise HookFailed(f"Claude Code would not accept its answer: {fault}")
    elif code != 0 and answer is None:
        raise HookFailed(f"exit code {code}: {redact(stderr.strip()[-20_000:])[-500:]}")
    elif answer is None and name in _STDOUT_IS_CONTEXT:
        said.context = stdout.strip()
    if said.deny and name in _CANNOT_BLOCK:
        said.deny, said.notice = "", said.deny
    return said if said.parts() else None


def _fault(name: str, answer: dict[str, Any]) -> str:
    specific = table(answer, "hookSpecificOutput")
    if "hookSpecificOutput" in answer and specific.get("hookEventName") != name:
        return f'hookSpecificOutput lacks "hookEventName": "{name}"'
    inner = {**_SPECIFIC_SHAPE, **_BEFORE_A_CALL} if name == "PreToolUse" else _SPECIFIC_SHAPE
    for part, shape in ((answer, _SHAPE), (specific, inner)):
        for key, allowed in shape.items():
            if key in part and not (part[key] in allowed if isinstance(allowed, tuple) else type(part[key]) is allowed):
                return f"'{key}' has a value that it cannot have"
    return ""


def _from_json(name: str, answer: dict[str, Any], tool: str) -> Verdict:
    specific = table(answer, "hookSpecificOutput")
    said = Verdict(context=first_text(specific, "additionalContext"), notice=first_text(answer, "systemMessage"))
    reason = first_text({**answer, **specific}, "permissionDecisionReason", "reason", "stopReason").strip()
    decision = specific.get("permissionDecision") if name == "PreToolUse" else None
    ends_the_turn = answer.get("continue") is False and name != "PreCompact"
    if ends_the_turn and name not in _GATES:  # A denial here would make the model go on.
        said.notice, said.halts = said.notice or first_text(answer, "stopReason"), name in STOP_EVENTS
        said.context = _END_THE_TURN if name.startswith("PostToolUse") else said.context
    elif decision == "deny" or answer.get("decision") == "block" or ends_the_turn:
        said.deny = reason or "The hook gave no reason."
    elif decision == "ask":
        said.ask = reason or "A hook wants approval for this call, and gave no reason."
    elif decision == "defer":
        said.deny = f"{_DEFERRED} {reason}".strip()
    if name == "PreToolUse":
        said.rewrite = specific.get("updatedInput")
    elif name == "PostToolUse":
        said.output = _new_output(specific, tool)
    elif name in STOP_EVENTS and said.context:  # The model is sent back to act on it.
        said.deny, said.context = "\n\n".join(filter(None, (said.deny, said.context))), ""
    return said


def _new_output(specific: dict[str, Any], tool: str) -> str:
    """A built-in tool's result is an object, and Claude Code ignores any other value in its place."""
    value = specific.get("updatedToolOutput")
    if tool.startswith("mcp__"):
        value = specific.get("updatedMCPToolOutput") if value is None else value
    elif not isinstance(value, dict):
        return ""
    elif tool == "Read":
        value = table(value, "file").get("content")
    return "" if value is None else text_of(value) or "(no output)"
