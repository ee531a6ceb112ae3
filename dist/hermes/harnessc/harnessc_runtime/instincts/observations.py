"""Appending to `observations.jsonl`. This is on the path of every tool call."""

from __future__ import annotations

import os
import time

from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import Any, state

VERSION = 2
FILE = "observations.jsonl"
ARCHIVE = "observations.archive"
CORRECTION = "user_correction"  # The one event that is no tool call.
ROTATE_BYTES = 10 * 1024 * 1024
KEPT_DAYS = 30
KEPT_ARCHIVE_BYTES = 40 * 1024 * 1024


def append(project: Project, fields: dict[str, Any], prose: bool = False) -> None:
    path = project.path(FILE)
    if state.size_of(path) >= ROTATE_BYTES:
        _rotate(project)
    record = {"timestamp": state.timestamp(), **fields, "project_id": project.id, "project_name": project.name}
    state.append(path, {**record, "version": VERSION}, prose)


def is_ours(line: bytes) -> bool:
    """ECC writes to the same logs, but names neither the harness nor the call."""
    record = state.parse_line(line)
    if not record:  # A torn line may end before the harness.
        return b', "call": "' in line or b'"event": "user_correction"' in line
    return "harness" in record and ("call" in record or record.get("event") == CORRECTION)


def logs(project: Project) -> list[str]:
    """The archives and the live log, oldest first."""
    return [*archives(project), *filter(os.path.isfile, [project.path(FILE)])]


def archives(project: Project) -> list[str]:
    """Oldest first."""
    paths = (path for path in state.paths_in(project.path(ARCHIVE)) if path.endswith(".jsonl"))
    return sorted(paths, key=os.path.getmtime)


def expire(project: Project) -> None:
    """Delete old archives, and the oldest of too many. One that holds a line of ECC's is kept for its full time."""
    with state.Mutex(project.path(f".{FILE}")):
        newer_bytes = 0
        for path in reversed(archives(project)):
            is_old = os.path.getmtime(path) < time.time() - KEPT_DAYS * state.DAY
            is_surplus = newer_bytes >= KEPT_ARCHIVE_BYTES
            newer_bytes += state.size_of(path)
            if is_old or (is_surplus and all(map(is_ours, state.lines_of(path)))):
                os.unlink(path)


def _rotate(project: Project) -> None:
    # A writer that already has the file open finishes its line in the archive, so nothing is lost.
    with state.Mutex(project.path(f".{FILE}")):
        name = time.strftime(f"observations-%Y%m%d-%H%M%S-{os.getpid()}.jsonl", time.gmtime())
        if state.size_of(project.path(FILE)) >= ROTATE_BYTES and not os.path.exists(project.path(ARCHIVE, name)):
            state.make_folder(project.path(ARCHIVE))
            os.rename(project.path(FILE), project.path(ARCHIVE, name))
    expire(project)
