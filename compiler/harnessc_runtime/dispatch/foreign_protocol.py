"""Claude Code's side of the hook protocol: the payload that it sends, and what it makes of the answer."""

from __future__ import annotations

import re

from harnessc_runtime.dispatch.dialects import first_text, table
from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.crashes import HookFailed
from harnessc_runtime.lib.events import TOOL_EVENTS, Event, Verdict
from harnessc_runtime.lib.secrets import redact

PLACEHOLDER = r"\$\{(CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR))\}"
_QUOTED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|"""
_CANNOT_BLOCK = ("SessionStart", "PreCompact", "SessionEnd")
_STDOUT_IS_CONTEXT = ("SessionStart", "UserPromptSubmit")
# Python and dash exit with 2, the blocking code, when their script is missing.
_MISSING_SCRIPT = re.compile(r"[^\n]*(?:[Pp]ython[\d.]*(?:\.exe)?|sh): (?:\d+: )?(?:[Cc]an't|cannot) open ")


def quote_placeholders(command: str) -> str:
    """Put quotes around each bare placeholder, which would fall apart in a path with a space."""
    if "$(" in command or "`" in command or "<<" in command:  # What looks bare in these may not be.
        return command
    return re.sub(_QUOTED + PLACEHOLDER, lambda m: f'"{m[0]}"' if m[1] else m[0], command, flags=re.DOTALL)


def payload(event: Event) -> dict[str, Any]:
    common = {
        "session_id": event.session,
        "transcript_path": event.transcript,
        "cwd": event.cwd,
        "permission_mode": "default",
        "hook_event_name": event.name,
    }
    optional = {"prompt_id": event.turn_id, "agent_id": event.agent_id, "agent_type": event.agent}
    return {**common, **{key: value for key, value in optional.items() if value}, **_details(event)}


def _details(event: Event) -> dict[str, Any]:
    if event.name not in TOOL_EVENTS:
        by_event: dict[str, dict[str, Any]] = {
            "SessionStart": {"source": event.source or "startup"},
            "UserPromptSubmit": {"prompt": event.prompt},
            "PreCompact": {"trigger": event.source or "auto", "custom_instructions": ""},
            "Stop": {"stop_hook_active": event.stop_hook_active, "last_assistant_message": event.last_message},
            "SubagentStop": {"stop_hook_active": event.stop_hook_active, "last_assistant_message": event.last_message},
            "SessionEnd": {"reason": event.source or "other"},
        }
        return by_event.get(event.name, {})
    details: dict[str, Any] = {"tool_name": event.tool, "tool_input": event.input, "tool_use_id": event.call_id}
    if event.name == "PostToolUseFailure":
        details.update(error=event.output, is_interrupt=False)
    elif event.name == "PostToolUse":
        details["tool_response"] = _response(event)
    return details


def _response(event: Event) -> Any:
    if event.tool == "Bash":
        return {"stdout": event.output, "stderr": "", "interrupted": False, "isImage": False}
    if event.tool in ("Write", "Edit"):
        return {"filePath": event.input.get("file_path", ""), "success": True}
    return event.output if event.response is None else event.response


def verdict(name: str, code: int, stdout: str, stderr: str) -> Verdict | None:
    """What a hook's exit code and output mean for the event `name`."""
    answer = state.parse_object(stdout)
    said = _from_json(name, answer) if answer is not None else Verdict()
    if code == 2 and not _MISSING_SCRIPT.match(stderr):
        said.deny = stderr.strip() or said.deny or "The hook exited with code 2 and gave no reason."
    elif code != 0 and not said.deny:
        raise HookFailed(f"exit code {code}: {redact(stderr.strip()[-20_000:])[-500:]}")
    elif answer is None and name in _STDOUT_IS_CONTEXT:
        said.context = stdout.strip()
    if said.deny and name in _CANNOT_BLOCK:
        said.deny, said.notice = "", said.deny
    return said if any(vars(said).values()) else None


def _from_json(name: str, answer: dict[str, Any]) -> Verdict:
    specific = table(answer, "hookSpecificOutput")
    said = Verdict(context=first_text(specific, "additionalContext"), notice=first_text(answer, "systemMessage"))
    reason = first_text({**answer, **specific}, "permissionDecisionReason", "reason", "stopReason").strip()
    reason = reason or "The hook gave no reason."
    decision = specific.get("permissionDecision") if name == "PreToolUse" else None
    if answer.get("continue") is False and name not in ("PreToolUse", "UserPromptSubmit"):
        said.notice = said.notice or first_text(answer, "stopReason")  # A denial here would make the model go on.
    elif decision == "deny" or answer.get("decision") == "block" or answer.get("continue") is False:
        said.deny = reason
    elif decision == "ask":  # Other harnesses run the call, or hang, when a hook asks.
        said.deny = f"This needs the user's approval, which a hook cannot ask for here. {reason}"
    if name == "PreToolUse" and isinstance(specific.get("updatedInput"), dict):
        said.rewrite = specific["updatedInput"]
    return said
