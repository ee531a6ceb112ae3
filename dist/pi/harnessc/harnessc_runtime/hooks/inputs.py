"""A tool call's input and a hook's settings, as the built-in hooks read them. A model may send any type anywhere."""

from __future__ import annotations

import os
from collections.abc import Mapping

from harnessc_runtime.lib import Any
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event

BACKGROUND_KEYS = ("run_in_background", "is_background", "background")
_MAX_PATH = 32_767  # No system opens a longer one, and resolving its links would take minutes.


def text(given: Mapping[str, Any], key: str) -> str:
    value = given.get(key)
    return value if isinstance(value, str) else ""


def command_line(event: Event) -> str:
    from harnessc_runtime.shell.commands import as_posix  # The hooks for files do without the parser.

    return as_posix(text(event.input, "command"), event.tool)


def edits(event: Event) -> list[dict[str, Any]]:
    """The input of each change in a call. An entry of a MultiEdit inherits the call's path."""
    listed = event.input.get("edits")
    entries = [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
    shared = {key: value for key, value in event.input.items() if key != "edits"}
    return [{**shared, **entry} for entry in entries] or [shared]


def edited_paths(event: Event, call: Call) -> list[str]:
    named = (text(edit, "file_path") or text(edit, "notebook_path") for edit in edits(event))
    return list(dict.fromkeys(resolve(path, event.cwd or call.project) for path in named if 0 < len(path) <= _MAX_PATH))


def resolve(path: str, base: str) -> str:
    return os.path.abspath(os.path.join(base, path))


def relative(path: str, folder: str) -> str:
    """`path` from `folder`, with forward slashes; the whole path if it lies elsewhere."""
    return path.removeprefix(os.path.join(folder, "")).replace(os.sep, "/")


def is_on(call: Call, variable: str) -> bool:
    return call.env.get(variable, "").strip().lower() in ("1", "true", "yes", "on", "enable", "enabled")


def number(call: Call, variable: str, default: int) -> int:
    value = call.env.get(variable, "").strip()
    return int(value) if value.isascii() and value.isdigit() else default


def shown(value: str, limit: int = 500) -> str:
    """Someone's text, fit for one line of a message: no control, bidirectional or invisible characters."""
    return "".join(char if char.isprintable() else " " for char in value[:limit]) + "..." * (len(value) > limit)
