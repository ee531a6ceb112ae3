"""The `apply_patch` text that OpenAI's models edit with, as the Write and Edit calls that it amounts to."""

from __future__ import annotations

from harnessc_runtime.lib import Any

_ACTIONS = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")


def calls(text: str) -> list[tuple[str, dict[str, Any]]]:
    """One (tool, input) for each path that the patch touches.

    A deletion is an Edit with `deleted` set. A move is an Edit of the old path, likewise, and a Write of the new one.
    """
    found: list[tuple[str, dict[str, Any]]] = []
    for action, path, lines in _sections(text):
        old = "\n".join(line[1:] for line in lines if line[:1] in ("-", " ", ""))
        new = "\n".join(line[1:] for line in lines if line[:1] in ("+", " ", ""))
        if action == "*** Move to" and found:
            found[-1][1]["deleted"] = True
        if action in ("*** Add File", "*** Move to"):
            found.append(("Write", {"file_path": path, "content": new + "\n" if lines else ""}))
        else:
            found.append(("Edit", {"file_path": path, "old_string": old, "new_string": new}))
        if action == "*** Delete File":
            found[-1][1]["deleted"] = True
    return found


def _sections(text: str) -> list[tuple[str, str, list[str]]]:
    sections: list[tuple[str, str, list[str]]] = []
    for line in text.replace("\r\n", "\n").rstrip("\n").split("\n"):
        # Codex trims a header before it reads it, so an indented one must not slip past a guard.
        action, colon, path = line.strip().partition(":")
        if colon and action in _ACTIONS:
            sections.append((action, path.strip(), []))
        elif sections:
            sections[-1][2].append(line)
    return sections
