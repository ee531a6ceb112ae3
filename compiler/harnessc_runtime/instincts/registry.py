"""`projects.json`, which names the projects that have a folder. Each folder's `project.json` repeats its record."""

from __future__ import annotations

import os

from harnessc_runtime.instincts import places
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.state import timestamp


def records(base: str) -> dict[str, dict[str, Any]]:
    """By id. A project that a damaged registry lacks is found by its folder."""
    listed = state.read_json(os.path.join(base, "projects.json"))
    found = {key: value for key, value in listed.items() if isinstance(value, dict)}
    for name in state.names_in(os.path.join(base, "projects")):
        if name not in found and os.path.isdir(Project(base, name).folder):
            found[name] = state.read_json(Project(base, name).path("project.json"))
    # An id becomes a path, and `projects delete` removes that path.
    return {key: value for key, value in found.items() if state.file_name(key) == key != places.GLOBAL}


def projects(base: str) -> list[Project]:
    return [
        Project(base, key, str(record.get("name") or key), str(record.get("root", "")), str(record.get("remote", "")))
        for key, record in sorted(records(base).items())
    ]


def register(project: Project) -> None:
    if project.is_global:
        return
    with _lock(project.base):
        known, now = records(project.base), timestamp()
        record = {"created_at": now, **known.get(project.id, {}), "last_seen": now}
        record.update(id=project.id, name=project.name, root=project.root, remote=project.remote)
        _write(project.path("project.json"), record)
        _write(os.path.join(project.base, "projects.json"), {**known, project.id: record})


def forget(project: Project) -> None:
    with _lock(project.base):
        known = records(project.base)
        known.pop(project.id, None)
        _write(os.path.join(project.base, "projects.json"), known)


def _lock(base: str) -> state.Mutex:
    return state.Mutex(os.path.join(base, ".projects.json"))  # The lock file that ECC takes.


def _write(path: str, data: dict[str, Any]) -> None:
    state.write_json(path, data, indent=2)
