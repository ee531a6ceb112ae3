"""Cursor's hook protocol, as its documentation gives it."""

from __future__ import annotations

import json

from harnessc_runtime.dispatch import dialects
from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import Event, Verdict

# `Write` also edits, so like a patch it has to be registered for hooks on either.
TOOLS = {"Shell": "Bash", "Read": "Read", "Write": dialects.PATCH, "Delete": "Edit", "Grep": "Grep", "Task": "Agent"}
OWN_VARIABLES = ("CURSOR_",)
CONTEXT_CAP = 10_000

_DECODED = {**TOOLS, "Write": "Write"}
_FIELDS = {tool: {"path": "file_path", "contents": "content"} for tool in ("Read", "Write", "Edit")}


def decode(name: str, payload: dict[str, Any]) -> list[Event]:
    if name in ("Stop", "SubagentStop") and payload.get("status") in ("aborted", "error"):
        return []  # Claude Code sends no Stop then, and a follow-up would restart what the user has just stopped.
    native, given = dialects.first_text(payload, "tool_name"), dialects.table(payload, "tool_input")
    if native.startswith("MCP:"):
        native = "mcp__cursor__" + native.removeprefix("MCP:")  # The server is not named.
    elif native == "Write" and "old_string" in given:
        native = "Edit"
    roots = payload.get("workspace_roots") or [""]
    response = payload.get("tool_output", payload.get("error_message"))
    return dialects.decode(
        name,
        {
            **payload,
            "tool_name": native,
            "tool_input": {**given, "deleted": True} if native == "Delete" else given,
            "tool_response": response,
        },
        _DECODED,
        _FIELDS,
        session=dialects.first_text(payload, "conversation_id", "session_id"),
        turn_id=dialects.first_text(payload, "generation_id"),
        cwd=dialects.first_text(given, "working_directory") or dialects.first_text(payload, "cwd") or roots[0],
        agent=dialects.first_text(payload, "subagent_type"),
        aliases=("Edit",) if native == "Write" else (),
        stop_hook_active=bool(payload.get("loop_count")),
        outcome_known=not (name == "PostToolUse" and native == "Shell"),
    )


def encode(name: str, verdict: Verdict, payload: dict[str, Any]) -> tuple[str, int]:
    """Always one JSON object: Cursor blocks a call when a hook prints anything else, or nothing."""
    answer: dict[str, Any] = {}
    if name == "PreToolUse":
        # It also blocks one when `permission` is missing, so there is no way to have no opinion.
        answer = {"permission": "deny" if verdict.deny else "allow", "agent_message": verdict.deny}
        answer.update(user_message=verdict.deny or verdict.notice, updated_input=_native(verdict.rewrite, payload))
    elif name == "UserPromptSubmit":
        answer = {"continue": not verdict.deny, "user_message": verdict.deny or verdict.notice}
    elif name in ("SessionStart", "PostToolUse"):
        answer = {"additional_context": dialects.joined(verdict.deny, verdict.context)}
    elif name in ("Stop", "SubagentStop"):
        answer = {"followup_message": verdict.deny}
    elif name == "PreCompact":
        answer = {"user_message": verdict.notice}
    return json.dumps({key: value for key, value in answer.items() if value not in ("", None)}), 0


def _native(rewrite: dict[str, Any] | None, payload: dict[str, Any]) -> dict[str, Any] | None:
    """The input under the keys that this payload used, which the documentation does not fix."""
    names = {key: neutral for key, neutral in _FIELDS["Write"].items() if key in dialects.table(payload, "tool_input")}
    return rewrite and dialects.renamed_back(rewrite, names)
