"""What our OpenCode plugin sends: Claude Code's envelope around OpenCode's own tool names and inputs."""

from __future__ import annotations

import os

from harnessc_runtime.dispatch import dialects
from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import Event, Verdict

TOOLS = {
    "bash": "Bash",
    "read": "Read",
    "write": "Write",
    "edit": "Edit",
    "apply_patch": dialects.PATCH,
    "grep": "Grep",
    "glob": "Glob",
    "webfetch": "WebFetch",
    "websearch": "WebSearch",
    "task": "Agent",
    "skill": "Skill",
    "todowrite": "TodoWrite",
}
_FILE = {"filePath": "file_path"}
FIELDS = {
    "Read": _FILE,
    "Write": _FILE,
    "Edit": {**_FILE, "oldString": "old_string", "newString": "new_string", "replaceAll": "replace_all"},
    "Grep": {"include": "glob"},
    "Skill": {"name": "skill"},
}
OWN_VARIABLES = ("OPENCODE",)
CONTEXT_CAP = 10_000  # It has no limit of its own; this is what hooks are written for.
ABILITIES = (dialects.REPLACES_OUTPUT, dialects.SETS_VARIABLES)
# No flag takes its tools away. The last rule that matches wins, and a user's own rule for a tool may follow their "*".
_NO_TOOLS = ",".join(f'"{tool}":"deny"' for tool in ("*", "bash", "edit", "task", "webfetch", "external_directory"))
OBSERVER = (
    "env",
    f"OPENCODE_PERMISSION={{{_NO_TOOLS}}}",
    "opencode",
    "run",
    "--pure",
    "--agent=plan",
    "--title=Habits",
)


def decode(name: str, payload: dict[str, Any]) -> list[Event]:
    if name == "PostToolUse" and ("error" in payload or payload.get("exit_code", 0) != 0):
        name = "PostToolUseFailure"
    native, given = dialects.first_text(payload, "tool_name"), dialects.table(payload, "tool_input")
    folder = dialects.first_text(given, "workdir") if native == "bash" else ""
    cwd = dialects.first_text(payload, "cwd")
    payload = {**payload, "tool_name": _spelt_out(native, payload.get("servers") or ())}
    cwd = os.path.normpath(os.path.join(cwd, folder)) if folder else cwd
    known = {"exit_code": payload.get("exit_code"), "skips_own_rules": payload.get("asks_itself") is not True}
    return dialects.decode(name, payload, TOOLS, FIELDS, cwd=cwd, **known)


def encode(name: str, verdict: Verdict, payload: dict[str, Any]) -> tuple[str, int]:
    answer = dialects.shim_answer(verdict)
    if "rewrite" in answer:
        answer["rewrite"] = dialects.native_input(answer["rewrite"], payload, TOOLS, FIELDS)
    return dialects.reply(answer)


def _spelt_out(tool: str, servers: list[str] | tuple[()]) -> str:
    """OpenCode calls a server's tool `server_tool`, which only the list of servers can take apart."""
    for server in () if tool in TOOLS else sorted(servers, key=len, reverse=True):
        prefix = "".join(c if c.isascii() and (c.isalnum() or c == "-") else "_" for c in server) + "_"
        if tool.startswith(prefix):
            return f"mcp__{prefix}_{tool[len(prefix) :]}"
    return tool
