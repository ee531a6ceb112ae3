"""The payload that Claude Code would send a hook for an event."""

from __future__ import annotations

import re
from collections.abc import Mapping

from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import STOP_EVENTS, TOOL_EVENTS, Event

_WITH_MODE = (*TOOL_EVENTS, *STOP_EVENTS, "UserPromptSubmit")
# Claude Code's permission modes, by the letters of each name that a harness has for them.
_MODES = {
    "plan": "plan",
    "auto": "auto",
    "dontask": "dontAsk",
    **dict.fromkeys(("acceptedits", "autoedit"), "acceptEdits"),
    **dict.fromkeys(("bypasspermissions", "yolo"), "bypassPermissions"),
}
_EXIT_CODE = r"(?i)exit(?:ed with)? code:? ([0-9]+)"


def payload(event: Event, source_names: Mapping[str, Mapping[str, str]] | None = None) -> dict[str, Any]:
    """`source_names` is the manifest's."""
    names = source_names or {}
    common = {
        "session_id": event.session,
        "transcript_path": event.transcript or event.transcript_copy,
        "cwd": event.cwd,
        "hook_event_name": event.name,
    }
    if event.name in _WITH_MODE:
        common["permission_mode"] = _MODES.get("".join(filter(str.isalpha, event.mode)).lower(), "default")
    agent = names.get("agents", {}).get(event.agent, event.agent)
    optional = {"prompt_id": event.turn_id, "agent_id": event.agent_id, "agent_type": agent, "model": event.model}
    details = _call(event, names.get("servers", {})) if event.name in TOOL_EVENTS else _details(event)
    return {**common, **{key: value for key, value in optional.items() if value}, **details}


def _details(event: Event) -> dict[str, Any]:
    stop = {
        "stop_hook_active": event.stop_hook_active,
        "last_assistant_message": event.last_message,
        "background_tasks": [],
        "session_crons": [],
    }
    by_event: dict[str, dict[str, Any]] = {
        "SessionStart": {"source": event.source or "startup"},
        "UserPromptSubmit": {"prompt": event.prompt},
        "PreCompact": {"trigger": event.source or "auto", "custom_instructions": event.instructions},
        "Stop": stop,
        "SubagentStop": {**stop, "agent_transcript_path": event.agent_transcript},
        "SessionEnd": {"reason": event.source or "other"},
    }
    return by_event.get(event.name, {})


def _call(event: Event, servers: Mapping[str, str]) -> dict[str, Any]:
    given = {"replace_all": False, **event.input} if event.tool == "Edit" else event.input
    details: dict[str, Any] = {"tool_name": _tool(event, servers), "tool_input": given, "tool_use_id": event.call_id}
    if event.name == "PostToolUseFailure":
        details.update(error=_error(event), is_interrupt=False)
    elif event.name == "PostToolUse":
        details["tool_response"] = _response(event)
    return details


def _tool(event: Event, servers: Mapping[str, str]) -> str:
    """A server's name loses its hyphens in some harnesses."""
    for name in (event.tool, *event.aliases):
        for start, in_source in servers.items():
            if name.replace("-", "_").startswith(start):
                return in_source + name[len(start) :]
    return event.tool


def _error(event: Event) -> str:
    """Hooks are told to rely on the first line. A harness that has no field for the code gives it after the output."""
    codes = [event.exit_code] if event.exit_code else re.findall(_EXIT_CODE, event.output)
    return f"Exit code {codes[-1]}\n{event.output}" if codes and event.tool == "Bash" else event.output


def _response(event: Event) -> Any:
    given, path = event.input, event.input.get("file_path", "")
    if event.tool == "Bash":
        return {"stdout": event.output, "stderr": "", "interrupted": False, "isImage": False}
    if event.tool == "Read":
        return {"type": "text", "file": {"filePath": path, "content": event.output}}
    changed = {"filePath": path, "success": True, "userModified": False}
    if event.tool == "Write":
        return {**changed, "content": given.get("content", "")}
    if event.tool == "Edit":
        texts = {"oldString": given.get("old_string", ""), "newString": given.get("new_string", "")}
        return {**changed, **texts, "replaceAll": given.get("replace_all", False)}
    return event.output if event.response is None else event.response
