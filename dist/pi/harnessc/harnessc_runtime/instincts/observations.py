"""Appending to `observations.jsonl`. This is on the path of every tool call."""

from __future__ import annotations

import os
import time

from harnessc_runtime.instincts import places
from harnessc_runtime.lib import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harnessc_runtime.instincts.places import Project

VERSION = 2
FILE = "observations.jsonl"
ARCHIVE = "observations.archive"
ROTATE_BYTES = 10 * 1024 * 1024
KEPT_DAYS = 30
DAY = 24 * 3600
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


def timestamp(seconds: float | None = None) -> str:
    return time.strftime(TIME_FORMAT, time.gmtime(seconds))


def append(project: Project, fields: dict[str, Any], prose: bool = False) -> None:
    path = project.path(FILE)
    if size_of(path) >= ROTATE_BYTES:
        _rotate(project)
    record = {"timestamp": timestamp(), **fields, "project_id": project.id, "project_name": project.name}
    state.append(path, {**record, "version": VERSION}, prose)


def is_ours(line: bytes) -> bool:
    """ECC writes to the same logs, but names neither the harness nor the call."""
    record = state.parse_line(line)
    if not record:  # A torn line may end before the harness.
        return b', "call": "' in line or b'"event": "user_correction"' in line
    return "harness" in record and ("call" in record or record.get("event") == "user_correction")


def logs(project: Project) -> list[str]:
    """The archives and the live log, oldest first."""
    return [*archives(project), *filter(os.path.isfile, [project.path(FILE)])]


def size_of(path: str) -> int:
    try:
        return os.path.getsize(path)
    except FileNotFoundError:
        return 0


def archives(project: Project) -> list[str]:
    """Oldest first."""
    paths = (project.path(ARCHIVE, name) for name in places.names_in(project.path(ARCHIVE)) if name.endswith(".jsonl"))
    return sorted(paths, key=os.path.getmtime)


def expire(project: Project) -> None:
    with state.Lock(project.path(f".{FILE}")):
        for path in archives(project):
            if os.path.getmtime(path) < time.time() - KEPT_DAYS * DAY:
                os.unlink(path)


def _rotate(project: Project) -> None:
    # A writer that already has the file open finishes its line in the archive, so nothing is lost.
    with state.Lock(project.path(f".{FILE}")):
        name = time.strftime(f"observations-%Y%m%d-%H%M%S-{os.getpid()}.jsonl", time.gmtime())
        if size_of(project.path(FILE)) >= ROTATE_BYTES and not os.path.exists(project.path(ARCHIVE, name)):
            state.make_folder(project.path(ARCHIVE))
            os.rename(project.path(FILE), project.path(ARCHIVE, name))
    expire(project)
