"""Copilot CLI's hook protocol: Claude Code's tool names, with its own input fields and flat answers."""

from __future__ import annotations

import json

from harnessc_runtime.dispatch import dialects
from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import Event, Verdict

_SAME = "Agent AskUserQuestion Bash Edit Glob Grep Read TodoWrite WebFetch WebSearch Write"
TOOLS = {**{name: name for name in _SAME.split()}, "skill": "Skill", "apply_patch": dialects.PATCH}
OWN_VARIABLES = ("COPILOT_", "PLUGIN_ROOT")
CONTEXT_CAP = 100_000  # At session start it has no limit. After a tool call it cuts at 10 KiB by itself.
ABILITIES = (dialects.ASKS, dialects.REPLACES_OUTPUT)
OBSERVER = ("copilot", "--silent", "--available-tools=none", "--disable-builtin-mcps", "--no-custom-instructions")

_FIELDS = {
    "Read": {"path": "file_path"},
    "Write": {"path": "file_path", "file_text": "content"},
    "Edit": {"path": "file_path", "old_str": "old_string", "new_str": "new_string"},
    "Grep": {"paths": "path"},
    "Glob": {"paths": "path"},
    "Agent": {"agent_type": "subagent_type"},
}
_EXIT_CODE = " completed with exit code "


def decode(name: str, payload: dict[str, Any]) -> list[Event]:
    if name in ("UserPromptSubmit", "Stop") and payload.get("agent_id"):
        return []  # A subagent's task and its end are not the user's prompt and the end of the turn.
    native, *aliases = _tool_names(payload)
    result = payload.get("tool_result")
    output = dialects.first_text(result, "text_result_for_llm") if isinstance(result, dict) else payload.get("error")
    _, has_ended, code = str(output).rpartition("\n")[2].rpartition(_EXIT_CODE)
    if name == "PostToolUse" and ("error" in payload or (native == "Bash" and has_ended and code != "0>")):
        name = "PostToolUseFailure"
    is_new = payload.get("source") == "new"
    events = dialects.decode(
        name,
        {**payload, "tool_name": native, "tool_response": output},
        TOOLS,
        _FIELDS,
        # A subagent has a session id of its own.
        session=dialects.first_text(payload, "parent_agent_id", "session_id", "sessionId"),
        source="startup" if is_new else dialects.first_text(payload, "source", "trigger", "reason"),
        aliases=tuple(aliases),
        outcome_known=not (name == "PostToolUse" and native == "Bash" and not has_ended),
    )
    return [each for event in events for each in _for_each_path(event)]


def _tool_names(payload: dict[str, Any]) -> list[str]:
    """A server's tool is called `server-tool`, and either half may hold hyphens, so every reading is given."""
    name = dialects.first_text(payload, "tool_name")
    if name == "Edit" and "*** Begin Patch" in _patch_text(payload.get("tool_input")):
        return ["apply_patch"]
    return [f"mcp__{name[:at]}__{name[at + 1 :]}" for at, letter in enumerate(name) if letter == "-"] or [name]


def _patch_text(given: Any) -> str:
    if isinstance(given, dict):
        return "" if "path" in given else dialects.first_text(given, "input", "patch")
    return given if isinstance(given, str) else ""


def _for_each_path(event: Event) -> list[Event]:
    paths = event.input.get("path")
    if event.tool not in ("Grep", "Glob") or not isinstance(paths, list):
        return [event]
    return [Event(**{**vars(event), "input": {**event.input, "path": path}}) for path in paths or ["."]]


def encode(name: str, verdict: Verdict, payload: dict[str, Any]) -> tuple[str, int]:
    answer: dict[str, Any] = {}
    if verdict.deny and name == "PreToolUse":
        answer.update(permissionDecision="deny", permissionDecisionReason=verdict.deny)
    elif verdict.ask:
        answer.update(permissionDecision="ask", permissionDecisionReason=verdict.ask)
    elif verdict.deny and name in ("UserPromptSubmit", "Stop", "SubagentStop"):
        answer.update(decision="block", reason=verdict.deny)
    # After a tool call, "block" would take the result away from the model, so the reason is added to it instead.
    objection = verdict.deny if name.startswith("PostToolUse") else ""
    if context := dialects.joined(objection, verdict.context):
        answer["additionalContext"] = context
    if verdict.output:
        answer["modifiedResult"] = {"resultType": "success", "textResultForLlm": verdict.output}
    if verdict.rewrite is not None and name == "PreToolUse":
        answer["modifiedArgs"] = dialects.native_input(verdict.rewrite, payload, TOOLS, _FIELDS)
    # A line of this form is shown to the person and is not part of the answer.
    notice = json.dumps({"type": "progress", "message": verdict.notice}) if verdict.notice else ""
    return "\n".join(filter(None, (notice, dialects.reply(answer)[0]))), 0
