"""Gemini CLI's hook protocol."""

from __future__ import annotations

import os
import sys

from harnessc_runtime.dispatch import dialects
from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import TOOL_EVENTS, Event, Verdict

TOOLS = {
    "run_shell_command": "Bash",
    "read_file": "Read",
    "write_file": "Write",
    "replace": "Edit",
    "grep_search": "Grep",
    "glob": "Glob",
    "list_directory": "LS",
    "web_fetch": "WebFetch",
    "google_web_search": "WebSearch",
    "activate_skill": "Skill",
    "invoke_agent": "Agent",
    "write_todos": "TodoWrite",
}
FIELDS = {
    "Bash": {"is_background": "run_in_background"},
    "Edit": {"allow_multiple": "replace_all"},
    "Grep": {"dir_path": "path", "include_pattern": "glob"},
    "Glob": {"dir_path": "path"},
    "LS": {"dir_path": "path"},
    "Skill": {"name": "skill"},
    "Agent": {"agent_name": "subagent_type"},
}
OWN_VARIABLES = ("GEMINI_",)
CONTEXT_CAP = 100_000
ABILITIES = (dialects.REPLACES_OUTPUT,)
OBSERVER = (
    *("gemini", "--model", "flash-lite", "--skip-trust", "--approval-mode", "default"),
    *("--extensions", "none", "--allowed-mcp-server-names", "none"),
)

_CONTEXT_END = "</hook_context>\n\n"
_SHELL_FAILURES = ("Exit Code: ", "Signal: ", "Error: ")


def decode(name: str, payload: dict[str, Any]) -> list[Event]:
    if name == "PreCompact" and payload.get("trigger") != "manual":
        return []
    if name == "SessionStart" and _is_prompt(payload):  # Registered there only to deliver what was held.
        return []
    if name in TOOL_EVENTS:
        return _tool_events(name, payload)
    prompt = dialects.first_text(payload, "prompt")
    if prompt.startswith("<hook_context>"):  # Headless, what the session-start hooks said is put before the prompt.
        prompt = prompt.partition(_CONTEXT_END)[2] or prompt
    last_message = dialects.first_text(payload, "prompt_response")
    return dialects.decode(name, payload, TOOLS, prompt=prompt, last_message=last_message)


def _tool_events(name: str, payload: dict[str, Any]) -> list[Event]:
    server, result = (dialects.table(payload, key) for key in ("mcp_context", "tool_response"))
    if server:  # The tool's own name does not show where the server's ends.
        payload = {**payload, "tool_name": f"mcp__{server.get('server_name')}__{server.get('tool_name')}"}
    output = dialects.text_of(result.get("llmContent"))
    output = output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    failed, cwd = bool(result.get("error")), dialects.first_text(payload, "cwd")
    if payload.get("tool_name") == "run_shell_command":
        cwd = os.path.join(cwd, dialects.first_text(dialects.table(payload, "tool_input"), "dir_path")).rstrip("/")
        # A failed command has no `error`. Its status is on the line before the last, behind whatever it printed.
        output = output.rpartition("\nProcess Group PGID: ")[0] or output
        is_displayed = output.removeprefix("Output: ") == result.get("returnDisplay")
        failed = failed or (output.rpartition("\n")[2].startswith(_SHELL_FAILURES) and not is_displayed)
        output = output.removeprefix("Output: ")
    name = "PostToolUseFailure" if failed else name
    return dialects.decode(name, payload, TOOLS, FIELDS, output=output, cwd=cwd)


def _is_prompt(payload: dict[str, Any]) -> bool:
    return payload.get("hook_event_name") == "BeforeAgent"


def _held_for_prompt(name: str, context: str, payload: dict[str, Any]) -> str:
    """The context to answer with now. That of a session's start is held until the next prompt.

    Gemini drops it after `/clear`. Headless it puts it before the prompt, and then no longer sees a command there.
    """
    if not (session := dialects.first_text(payload, "session_id")):
        return context
    folder = Call(os.environ, "", session).session_dir
    entry_script = os.path.abspath(sys.argv[0])  # Each pack has its own, whereas packs may share this module.
    path = os.path.join(folder, f"held-{state.file_name(entry_script)}.json")
    try:
        if _is_prompt(payload) and os.path.exists(path):
            with state.Update(path) as held:
                return dialects.joined(held.pop("context", ""), context)
        if name == "SessionStart" and context:
            with state.Update(path) as held:
                held["context"] = context
            return ""
    except OSError:
        pass
    return context


def encode(name: str, verdict: Verdict, payload: dict[str, Any]) -> tuple[str, int]:
    answer: dict[str, Any] = {}
    notice, context = verdict.notice, verdict.context
    if verdict.deny and name in ("PreToolUse", "UserPromptSubmit", "Stop"):
        answer.update(decision="deny", reason=verdict.deny)
    elif verdict.output:  # After a call, a denial hides the result from the model.
        answer.update(decision="deny", reason=dialects.joined(verdict.output, verdict.deny, context))
        context = ""
    elif verdict.deny:
        context = dialects.joined(verdict.deny, context)
    if name in ("SessionStart", "UserPromptSubmit") and not answer:
        context = _held_for_prompt(name, context, payload)
    if name == "PreToolUse":
        notice, context = dialects.joined(notice, context), ""
    if notice:
        answer["systemMessage"] = notice
    if context:
        answer["hookSpecificOutput"] = {"additionalContext": context}
    if verdict.rewrite is not None and name == "PreToolUse":
        answer["hookSpecificOutput"] = {"tool_input": dialects.native_input(verdict.rewrite, payload, TOOLS, FIELDS)}
    return dialects.reply(answer)
