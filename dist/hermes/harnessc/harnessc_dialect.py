"""Hermes's shell hooks. Several neutral events share one of its own, so a delivery may decode to nothing."""

from __future__ import annotations

import os
import re

from harnessc_runtime.dispatch import dialects
from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.events import TOOL_EVENTS, Event, Verdict

# `patch` and `search_files` each do two jobs, told apart by an argument. The second job's name here is the
# tool's, a colon and a word.
TOOLS = {
    "terminal": "Bash",
    "read_file": "Read",
    "write_file": "Write",
    "patch": "Edit",
    "patch:files": dialects.PATCH,
    "search_files": "Grep",
    "search_files:names": "Glob",
    "web_extract": "WebFetch",
    "web_search": "WebSearch",
    "skill_view": "Skill",
    "delegate_task": "Agent",
    "todo": "TodoWrite",
}
_PATH = {"path": "file_path"}
FIELDS = {
    "Bash": {"background": "run_in_background"},
    "Read": _PATH,
    "Write": _PATH,
    "Edit": _PATH,
    "Grep": {"file_glob": "glob"},
    "Skill": {"name": "skill", "file_path": "file"},
    "Agent": {"goal": "prompt"},
}
OWN_VARIABLES = ("HERMES_", "TERMINAL_")
CONTEXT_CAP = 10_000  # Past this, Hermes passes on only the two ends.


def decode(name: str, payload: dict[str, Any]) -> list[Event]:
    extra = dialects.table(payload, "extra")
    # A tool that a script calls through `execute_code` comes without the session.
    session = dialects.first_text(payload, "session_id") or os.environ.get("HERMES_SESSION_ID", "")
    known: dict[str, Any] = {"session": session, "turn_id": dialects.first_text(extra, "turn_id")}
    if name in TOOL_EVENTS:
        return _tool_events(name, payload, extra, known)
    is_subagent = extra.get("platform") == "subagent"
    if name in ("SessionStart", "SubagentStart"):
        name = "SubagentStart" if is_subagent else "SessionStart"
        return dialects.decode(name, payload, TOOLS, source="startup", **known) if extra.get("is_first_turn") else []
    if is_subagent or (payload.get("hook_event_name") == "post_llm_call" and _was_verified(extra)):
        return []
    return dialects.decode(
        name,
        payload,
        TOOLS,
        prompt=dialects.text_of(extra.get("user_message")),
        last_message=dialects.first_text(extra, "final_response", "assistant_response"),
        stop_hook_active=bool(extra.get("attempt")),
        **known,
    )


def _tool_events(name: str, payload: dict[str, Any], extra: dict[str, Any], known: dict[str, Any]) -> list[Event]:
    if extra.get("status") == "blocked":
        return []
    tool, given = payload.get("tool_name"), dialects.table(payload, "tool_input")
    if tool == "patch" and given.get("mode") == "patch":
        payload = {**payload, "tool_name": "patch:files", "tool_input": _plain(dialects.first_text(given, "patch"))}
    elif tool == "search_files" and given.get("target") in ("files", "find"):
        payload = {**payload, "tool_name": "search_files:names"}
    elif tool == "terminal" and (folder := dialects.first_text(given, "workdir")):
        payload = {**payload, "cwd": os.path.join(dialects.first_text(payload, "cwd"), folder)}
    output = dialects.text_of(extra.get("result"))
    failed = extra.get("status") == "error"
    if tool == "terminal" and (result := state.parse_line(output)):
        output, failed = dialects.first_text(result, "output", "error"), failed or bool(result.get("exit_code"))
        known = {**known, "exit_code": result.get("exit_code")}
    # Some models number their calls from one in every reply.
    batch, call = (dialects.first_text(extra, key) for key in ("api_request_id", "tool_call_id"))
    name = "PostToolUseFailure" if failed else name
    ids = {"batch_id": batch, "call_id": call and f"{batch} {call}"}
    return dialects.decode(name, payload, TOOLS, FIELDS, output=output, **ids, **known)


def _plain(patch: str) -> str:
    """Hermes takes any spacing in a patch's headers, and has a header of its own for a move."""
    patch = re.sub(r"(?m)^\*\*\*[^\S\n]*(Add|Update|Delete|Move)[^\S\n]+File:", r"*** \1 File:", patch)
    return re.sub(r"(?m)^\*\*\* Move File:(.+?)->", r"*** Update File:\1\n*** Move to:", patch)


def _was_verified(extra: dict[str, Any]) -> bool:
    """Whether this turn changed a file, in which case `pre_verify` has reported its end already."""
    for message in reversed(extra.get("conversation_history") or ()):
        if message.get("role") == "user" and not any(key.endswith("_synthetic") for key in message):
            break
        if message.get("role") == "tool" and '"files_modified": [' in dialects.text_of(message.get("content")):
            return True
    return False


def encode(name: str, verdict: Verdict, payload: dict[str, Any]) -> tuple[str, int]:
    if name in ("PreToolUse", "Stop"):
        return dialects.reply({"decision": "block", "reason": verdict.deny} if verdict.deny else {})
    objection = verdict.deny and f"A hook objects to this message, so do not act on it. Tell the user:\n{verdict.deny}"
    context = dialects.joined(objection, verdict.context)
    is_heard = name in ("SessionStart", "SubagentStart", "UserPromptSubmit")
    return dialects.reply({"context": context} if context and is_heard else {})
