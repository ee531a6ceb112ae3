"""Qwen Code's hook protocol: Claude Code's events and answers, with tools of its own."""

from __future__ import annotations

import json
import os
import re

from harnessc_runtime.dispatch import dialects
from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import TOOL_EVENTS, Event, Verdict

TOOLS = {
    "run_shell_command": "Bash",
    "monitor": "Bash",
    "read_file": "Read",
    "write_file": "Write",
    "edit": "Edit",
    "notebook_edit": "NotebookEdit",
    "grep_search": "Grep",
    "glob": "Glob",
    "list_directory": "LS",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "skill": "Skill",
    "agent": "Agent",
    "todo_write": "TodoWrite",
}
FIELDS = {"Bash": {"is_background": "run_in_background"}}
OWN_VARIABLES = ("QWEN_", "GEMINI_")
CONTEXT_CAP = 100_000
ABILITIES = (dialects.ASKS, dialects.REPLACES_OUTPUT)
OBSERVER = ("qwen", "--safe-mode", "--approval-mode=plan", "--max-tool-calls=0", "--chat-recording=false")


def decode(name: str, payload: dict[str, Any]) -> list[Event]:
    if name == "UserPromptSubmit" and not payload.get("prompt"):
        return []  # It also fires each time that a tool's result goes to the model.
    if name not in TOOL_EVENTS:
        return dialects.decode(name, payload, TOOLS)
    result = dialects.table(payload, "tool_response")
    output = dialects.text_of(result.get("llmContent", payload.get("error")))
    cwd = None
    if TOOLS.get(dialects.first_text(payload, "tool_name")) == "Bash":
        cwd = dialects.first_text(dialects.table(payload, "tool_input"), "directory")
        output = dialects.first_text(result, "returnDisplay") or output
    return dialects.decode(
        name,
        payload,
        TOOLS,
        FIELDS,
        output=output,
        cwd=cwd or dialects.first_text(payload, "cwd"),
        agent=_agent(payload),
        unattended=payload.get("permission_mode") == "yolo",  # Fed by a stream, it would wait for an answer for ever.
        call_id=dialects.first_text(payload, "tool_call_id", "tool_use_id"),  # The transcript has only the first.
    )


def _agent(payload: dict[str, Any]) -> str:
    """A tool event has only the agent's id. Its name is in the record that Qwen keeps beside the transcripts."""
    if not payload.get("agent_id"):
        return ""
    session, agent = (re.sub(r"[^A-Za-z0-9_-]", "_", str(payload.get(key))) for key in ("session_id", "agent_id"))
    project = os.path.dirname(os.path.dirname(dialects.first_text(payload, "transcript_path")))
    try:
        with open(os.path.join(project, "subagents", session, f"agent-{agent}.meta.json"), encoding="utf-8") as file:
            return str(json.load(file)["agentType"])
    except (OSError, ValueError, LookupError, TypeError):
        return re.split(r"-(?:call_|toolu_|chatcmpl-)|-[^-]*$", agent)[0]  # The id is the name and then the call's id.


def encode(name: str, verdict: Verdict, payload: dict[str, Any]) -> tuple[str, int]:
    if name == "PreToolUse":
        verdict = Verdict(verdict.deny, notice=dialects.joined(verdict.notice, verdict.context), ask=verdict.ask)
    elif verdict.output:  # Despite its name, this only puts the reason in place of the result.
        reason = dialects.joined(verdict.output, verdict.deny, verdict.context)
        rest = dialects.claude_answer(name, Verdict(notice=verdict.notice))
        return dialects.reply({"continue": False, "stopReason": reason, **rest})
    elif name in TOOL_EVENTS:  # After a call, only context reaches the model beside the result.
        verdict = Verdict(context=dialects.joined(verdict.deny, verdict.context), notice=verdict.notice)
    return dialects.reply(dialects.claude_answer(name, verdict))
