"""The runtime's own record of the current turn: which calls might be searches, and how each ended."""

from __future__ import annotations

import json
import os

from harnessc_runtime.hooks.gateguard import session
from harnessc_runtime.hooks.inputs import BACKGROUND_KEYS
from harnessc_runtime.lib import Any, secrets, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event

VERSION = 1
FILE = "gateguard-turn.jsonl"
MAX_INPUT = 8192
_MAX_BYTES = 256 * 1024
_FIELDS = ("command", "pattern", "path", "glob", "type", "file_path")
# How a search tool or a shell starts a complaint. An exit code is missing in some harnesses, and lost in any pipe.
_COMPLAINERS = ("rg", "grep", "egrep", "fgrep", "find", "ls", "tree", "fatal", "[fd error]", "sh", "bash", "zsh")


def handle(event: Event, call: Call) -> None:
    """Notes the start or the end of a tool call. Any other event begins a turn or forgets one, and wipes the record."""
    if session.is_off(call) or event.agent_id.strip():
        return
    if not event.tool:
        for part in filter(state.size_of, (_path(call) + ".1", _path(call))):
            state.write(part, "")
        return
    if event.name == "PreToolUse" or any(event.input.get(key) is True for key in BACKGROUND_KEYS):
        status = "running"
    else:
        status = "done" if event.name == "PostToolUse" and not _complains(event.output) else "failed"
    note(event, call, tool=event.tool, input=outline(event.input), cwd=event.cwd or call.project, status=status)


def outline(given: dict[str, Any]) -> dict[str, str]:
    """The fields that could make a call a search. One that was too long to be judged stays too long."""
    kept = {}
    for key in _FIELDS:
        if isinstance(value := given.get(key), str):
            if key == "command":
                from harnessc_runtime.lib.stored_commands import without_bodies

                text = secrets.excerpt(without_bodies(value), MAX_INPUT)
            else:
                text = secrets.excerpt(value, MAX_INPUT)
            kept[key] = text.ljust(MAX_INPUT + 1) if len(value) > MAX_INPUT else text
    return kept


def note(event: Event, call: Call, **fields: Any) -> None:
    entry = {"v": VERSION, "id": event.call_id, "turn": event.turn_id, "batch": event.batch_id, **fields}
    state.append(_path(call), entry, limit=_MAX_BYTES)


def read(event: Event, call: Call) -> list[dict[str, Any]]:
    """The entries of this turn, oldest first: for a call, its latest status and the folder that it started in."""
    entries: dict[str, dict[str, Any]] = {}
    for entry in map(state.parse_line, state.tail(_path(call), _MAX_BYTES).splitlines()):
        if entry.get("v") != VERSION or (entry["turn"] and event.turn_id and entry["turn"] != event.turn_id):
            continue
        key = json.dumps([entry["id"], entry["tool"], entry["input"]], sort_keys=True)
        earlier = entries.pop(key, entry)
        if earlier["status"] == "running":
            entry["cwd"] = earlier["cwd"]
        elif earlier["status"] == "done" and earlier is not entry and not entry["id"]:
            entries[f"{key} {len(entries)}"] = earlier  # Without ids, a repeat must not undo the run that finished.
        entries[key] = entry
    return list(entries.values())


def _path(call: Call) -> str:
    return os.path.join(call.session_dir, FILE)


def _complains(output: str) -> bool:
    for line in (output[:2000] + "\n" + output[-2000:]).splitlines():
        speaker, colon, _ = line.partition(": ")
        if colon and speaker.removeprefix("/usr").removeprefix("/bin/").removesuffix(":1") in _COMPLAINERS:
            return True
    return False
