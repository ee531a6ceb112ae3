"""Appending to `observations.jsonl`. This is on the path of every tool call."""

from __future__ import annotations

import json
import os
import time

from harnessc_runtime import state
from harnessc_runtime.instincts import places
from harnessc_runtime.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harnessc_runtime.instincts.places import Project

FILE = "observations.jsonl"
ARCHIVE = "observations.archive"
MAX_CHARS = 5_000
ROTATE_BYTES = 10 * 1024 * 1024
ARCHIVE_DAYS = 30
DAY = 24 * 3600
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
_MARGIN = 2_000  # Redaction sees past the cut, or it would miss a secret that the cut shortens.


def timestamp(seconds: float | None = None) -> str:
    return time.strftime(TIME_FORMAT, time.gmtime(seconds))


def clean(text: str, limit: int = MAX_CHARS) -> str:
    return redact(text[: limit + _MARGIN])[:limit]


def clean_input(given: dict[str, Any]) -> str:
    """JSON text. Values are cleaned before encoding, which hides word boundaries, and after, when keys label them."""
    return clean(json.dumps(_cleaned(given), ensure_ascii=False))


def _cleaned(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return clean(value, 2_000)  # Short enough for the whole to stay valid JSON, in most calls.
    if isinstance(value, (dict, list)) and depth > 4:
        return "…"
    if isinstance(value, dict):
        return {key: _cleaned(item, depth + 1) for key, item in list(value.items())[:20]}
    return [_cleaned(item, depth + 1) for item in value[:20]] if isinstance(value, list) else value


def append(project: Project, fields: dict[str, Any]) -> None:
    path = project.path(FILE)
    if size_of(path) >= ROTATE_BYTES:
        _rotate(project)
    record = {"timestamp": timestamp(), **fields, "project_id": project.id, "project_name": project.name}
    state.append(path, record)


def is_ours(line: bytes) -> bool:
    """ECC writes to the same logs, but names neither the harness nor the call. A torn line may end before the harness."""
    record = state.parse_line(line)
    if not record:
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
            if os.path.getmtime(path) < time.time() - ARCHIVE_DAYS * DAY:
                os.unlink(path)


def _rotate(project: Project) -> None:
    # A writer that already has the file open finishes its line in the archive, so nothing is lost.
    with state.Lock(project.path(f".{FILE}")):
        name = time.strftime(f"observations-%Y%m%d-%H%M%S-{os.getpid()}.jsonl", time.gmtime())
        if size_of(project.path(FILE)) >= ROTATE_BYTES and not os.path.exists(project.path(ARCHIVE, name)):
            state.make_folder(project.path(ARCHIVE))
            os.rename(project.path(FILE), project.path(ARCHIVE, name))
    expire(project)
