"""Claude Code's hook protocol. The neutral events are modelled on it, so there is little to translate."""

from __future__ import annotations

from harnessc_runtime.dispatch import dialects
from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import Event, Verdict

_SAME = "Agent Bash Edit Glob Grep MultiEdit NotebookEdit PowerShell Read Skill WebFetch WebSearch Write"
TOOLS = {name: name for name in _SAME.split()}
OWN_VARIABLES: tuple[str, ...] = ()
CONTEXT_CAP = 10_000
ABILITIES = (dialects.ASKS,)
OBSERVER = ("claude", "--print", "--model", "haiku", "--tools", "", "--safe-mode", "--no-session-persistence")

# Copilot and Cursor also run the hooks in Claude Code's settings, with their own names in the payload.
_GUEST_TOOLS = {"Shell": "Bash", "Task": "Agent"}
_GUEST_KEYS = {"path": "file_path", "file_text": "content", "old_str": "old_string", "new_str": "new_string"}
_GUEST_FIELDS = dict.fromkeys(("Read", "Write", "Edit"), _GUEST_KEYS)


def decode(name: str, payload: dict[str, Any]) -> list[Event]:
    session = dialects.first_text(payload, "conversation_id", "session_id")
    return dialects.decode(name, payload, _GUEST_TOOLS, _GUEST_FIELDS, session=session)


def encode(name: str, verdict: Verdict, payload: dict[str, Any]) -> tuple[str, int]:
    return dialects.reply(dialects.claude_answer(name, verdict))
