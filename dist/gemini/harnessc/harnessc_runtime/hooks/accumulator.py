"""Notes the source files that a turn edits, so that slow checks run once at its end and not after every edit."""

from __future__ import annotations

import os

from harnessc_runtime.hooks import inputs
from harnessc_runtime.lib import state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event

_LANGUAGES = {
    **dict.fromkeys((".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts"), "javascript"),
    **dict.fromkeys((".py", ".pyi"), "python"),
    ".go": "go",
    ".rs": "rust",
}
_READERS = ("format", "debug")  # Each has its own list, since either may be switched off.
_MAX_FILES = 2_000  # The list of a reader that is off is never taken.


def language(path: str) -> str:
    return _LANGUAGES.get(os.path.splitext(path)[1].lower(), "")


def record_path(call: Call) -> str:
    return os.path.join(call.session_dir, "edited.json")


def handle(event: Event, call: Call) -> None:
    inside = os.path.join(os.path.realpath(call.project), "")
    paths = [
        path
        for path in inputs.edited_paths(event, call)
        if language(path) and os.path.realpath(path).startswith(inside)
    ]
    if paths:
        with state.Update(record_path(call)) as record:
            for reader in _READERS:
                record[reader] = list(dict.fromkeys([*record.get(reader, ()), *paths]))[-_MAX_FILES:]


def take(call: Call, reader: str) -> list[str]:
    """The files edited since this reader last asked."""
    if not os.path.exists(record_path(call)):
        return []
    with state.Update(record_path(call)) as record:
        return sorted(record.pop(reader, ()))
