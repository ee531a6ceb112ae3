"""`projects.json`, which names the projects that have a folder. Each folder's `project.json` repeats its record."""

from __future__ import annotations

import os

from harnessc_runtime.instincts import places
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import Any, state

FILE = "projects.json"


def records(base: str) -> dict[str, dict[str, Any]]:
    """By id. A project that a damaged registry lacks is found by its folder."""
    listed = state.read_json(os.path.join(base, FILE))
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


def scopes(base: str) -> list[Project]:
    """The global scope, and then every project."""
    return [Project(base), *projects(base)]


def register(project: Project) -> None:
    if project.is_global:
        return
    with lock(project.base):
        known, now = records(project.base), state.timestamp()
        record = {"created_at": now, **known.get(project.id, {}), "last_seen": now}
        record.update(id=project.id, name=project.name, root=project.root, remote=project.remote)
        state.write_json(project.path("project.json"), record, indent=2)
        state.write_json(os.path.join(project.base, FILE), {**known, project.id: record}, indent=2)


def forget(project: Project) -> None:
    with lock(project.base):
        known = records(project.base)
        known.pop(project.id, None)
        state.write_json(os.path.join(project.base, FILE), known, indent=2)


def lock(base: str) -> state.Mutex:
    return state.Mutex(os.path.join(base, ".projects.json"))  # The lock file that ECC takes.
