"""A short summary of each session, in ECC's session files, for the next one in the same harness and worktree.

It is made from the session's own events, since every harness has a different transcript, and some have none.
"""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator

from harnessc_runtime.hooks.inputs import number
from harnessc_runtime.lib import secrets, state, worktree
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.console import one_line
from harnessc_runtime.lib.events import Event

MAX_PROMPTS = 8
MAX_FILES = 20
OFFERED_DAYS = 7
KEPT_DAYS = 30
MAX_KEPT = 1_000
_SUFFIX = "-session.tmp"
_BLANK_FORM = "[Session context goes here]"  # ECC saves this for a session in which nothing happened.
_START, _END = "<!-- ECC:SUMMARY:START -->", "<!-- ECC:SUMMARY:END -->"


def _tidy(text: str, limit: int) -> str:
    return one_line(secrets.excerpt(text, limit + 2_000, prose=True).replace("<!--", "<! --"), limit)


def _notes(call: Call) -> state.Update:
    return state.Update(os.path.join(call.session_dir, "notes.json"))


def note(event: Event, call: Call) -> None:
    """Remember a prompt, or the file of an edit."""
    if event.name == "UserPromptSubmit":
        key, limit, item = "prompts", MAX_PROMPTS, _tidy(event.prompt, 200) if not event.agent_id else ""
    else:
        path = str(event.input.get("file_path") or "")
        key, limit, item = "files", MAX_FILES, _tidy(path.removeprefix(call.project + os.sep), 120)
    if item:
        with _notes(call) as notes:
            notes["Worktree"] = state.alias(worktree.of_session(event.cwd, call.project))
            items = [*(known for known in notes.get(key, ()) if known != item), item]
            # The first prompt usually states the task, so it outlasts those in the middle.
            notes[key] = items[:1] + items[1:][1 - limit :]


def save(event: Event, call: Call) -> None:
    if event.agent_id:
        return
    with _notes(call) as notes:
        notes["reply"] = _tidy(event.last_message, 600) or notes.get("reply", "")
        sections = {
            "Requests": notes.get("prompts"),
            "Last reply": notes["reply"] and [notes["reply"]],
            "Files changed": notes.get("files"),
        }
        parts = ["\n- ".join([f"### {title}", *items]) for title, items in sections.items() if items]
        if not parts:
            return
        date, started = notes.setdefault("started", time.strftime("%Y-%m-%d %H:%M")).split()
        root = worktree.of_session(event.cwd, call.project)
        header = {
            "Date": date,
            "Started": started,
            "Last Updated": time.strftime("%H:%M"),
            "Project": os.path.basename(root),
            "Branch": worktree.branch(root) or "unknown",
            "Worktree": state.alias(root),
            "Harness": event.harness,
        }
        fields = "".join(f"**{key}:** {' '.join(value.splitlines())}\n" for key, value in header.items())
        text = f"# Session: {date}\n{fields}\n---\n{_START}\n" + "\n\n".join(parts) + f"\n{_END}\n"
        name = f"{date}-{state.digest(call.session or root)[:8]}{_SUFFIX}"
        state.write(os.path.join(call.data_dir, "session-data", name), text)


def ours(call: Call) -> Iterator[tuple[str, dict[str, str]]]:
    """The path and header of each summary that our hooks wrote. ECC's, and people's own notes, name no harness."""
    for _, path in _saved(call):
        if "Harness" in (header := _read(path)[0]):
            yield path, header


def is_about(header: dict[str, str], root: str) -> bool:
    place = header.get("Worktree", "")
    return place == state.alias(root) or (os.path.isabs(place) and os.path.realpath(place) == root)


def _saved(call: Call) -> Iterator[tuple[float, str]]:
    """(age in days, path) of each session file."""
    with contextlib.suppress(FileNotFoundError):
        for entry in list(os.scandir(os.path.join(call.data_dir, "session-data"))):
            with contextlib.suppress(FileNotFoundError):
                if entry.name.endswith(_SUFFIX) and entry.is_file(follow_symlinks=False):
                    yield (time.time() - entry.stat().st_mtime) / state.DAY, entry.path


def _read(path: str) -> tuple[dict[str, str], str]:
    head, _, body = state.skim(path, 64 * 1024).partition("\n---\n")
    pairs = (line[2:].partition(":**") for line in head.split("\n") if line.startswith("**"))
    return {key: value.strip() for key, _, value in pairs}, body.split(_START)[-1].split(_END)[0].strip()


def last_summary(root: str, harness: str, call: Call) -> tuple[tuple[dict[str, str], str] | None, bool]:
    """The header and text of this harness's newest summary of this worktree, and whether another has a newer one."""
    # ECC names no harness. In Claude Code's own folder it is that one; a folder that the user chose may be shared.
    unnamed = "" if call.env.get("ECC_AGENT_DATA_HOME", "").strip() else "claude"
    has_other = False
    for age, path in sorted(_saved(call)):
        if age <= OFFERED_DAYS:
            header, text = _read(path)
            if text and _BLANK_FORM not in text and is_about(header, root):
                if header.get("Harness", unnamed) == harness:
                    return (header, text), has_other
                has_other = True
    return None, has_other


def expire(call: Call) -> None:
    """Only files of ours, which name their harness, are deleted. People save notes of their own in that folder."""
    chosen_days = number(call, "ECC_SESSION_RETENTION_DAYS", -1)
    for newer, (age, path) in enumerate(sorted(_saved(call))):
        # Someone who has chosen a time gets that time, however many files it makes.
        is_due = 0 < chosen_days < age if chosen_days >= 0 else age > KEPT_DAYS or newer >= MAX_KEPT
        with contextlib.suppress(FileNotFoundError):
            if is_due and "Harness" in _read(path)[0]:
                os.unlink(path)
