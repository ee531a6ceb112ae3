"""What our Pi extension sends: Claude Code's envelope around Pi's own tool names and inputs."""

from __future__ import annotations

from harnessc_runtime.dispatch import dialects
from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import Event, Verdict

TOOLS = {
    "bash": "Bash",
    "powershell": "PowerShell",
    "read": "Read",
    "write": "Write",
    "edit": "Edit",
    "grep": "Grep",
    "find": "Glob",
    "ls": "LS",
    "delegate": "Agent",
}
_FILE = {"path": "file_path"}
_EDIT = {"oldText": "old_string", "newText": "new_string"}
FIELDS = {"Read": _FILE, "Write": _FILE, "Edit": {**_FILE, **_EDIT}, "Grep": {"ignoreCase": "-i"}}
OWN_VARIABLES = ("PI_", "HARNESSC_PI_")
CONTEXT_CAP = 10_000  # It has no limit of its own; this is what hooks are written for.
ABILITIES = (dialects.ASKS, dialects.CANCELS_COMPACTION, dialects.REPLACES_OUTPUT, dialects.SETS_VARIABLES)
OBSERVER = ("pi", "--print", "--no-session", "--no-tools", "--no-extensions", "--no-mcp", "--no-skills", "-nc")

_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")


def decode(name: str, payload: dict[str, Any]) -> list[Event]:
    events = _events(name, payload)
    for event in events:
        event.unattended = payload.get("has_ui") is not True
    return events


def _events(name: str, payload: dict[str, Any]) -> list[Event]:
    if name == "PostToolUse" and payload.get("is_error") is True:
        name = "PostToolUseFailure"
    tool, given = dialects.first_text(payload, "tool_name"), payload.get("tool_input")
    if tool not in TOOLS or not isinstance(given, dict):
        return dialects.decode(name, payload, TOOLS)
    given = {**given, "path": _as_pi_reads(given["path"])} if isinstance(given.get("path"), str) else {**given}
    # One call may make several edits. Each is an event, and like the files of a patch they cannot be rewritten.
    listed = given.pop("edits", None) if tool == "edit" else None
    edits = [edit for edit in listed if isinstance(edit, dict)] if isinstance(listed, list) else []
    inputs = [{**edit, **given} for edit in edits] or [given]
    payloads = ({**payload, "tool_input": each} for each in inputs)
    return [e for each in payloads for e in dialects.decode(name, each, TOOLS, FIELDS, from_patch=len(inputs) > 1)]


def encode(name: str, verdict: Verdict, payload: dict[str, Any]) -> tuple[str, int]:
    answer = dialects.shim_answer(verdict)
    if "rewrite" in answer:
        given = answer["rewrite"] = dialects.native_input(answer["rewrite"], payload, TOOLS, FIELDS)
        if payload.get("tool_name") == "edit":
            given["edits"] = [{key: given.pop(key, "") for key in _EDIT}]
    return dialects.reply(answer)


def _as_pi_reads(path: str) -> str:
    """Hooks get a path as the model wrote it, but `@ruff.toml` and a `file:` URL both reach `ruff.toml`."""
    path = path.translate(_SPACES).removeprefix("@")
    if not path.startswith("file://"):
        return path
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    return url2pathname(urlsplit(path.replace("\\", "/")).path)
