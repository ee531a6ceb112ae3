"""Tidying the store: stale pending instincts, projects that are gone or are one, and ECC's old location."""

from __future__ import annotations

import calendar
import contextlib
import filecmp
import os
import shutil
import sys
import time

from harnessc_runtime.instincts import observations, registry, store
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import state
from harnessc_runtime.lib.console import Refusal

PENDING_DAYS = 30


def pending_ages(base: str, now: float) -> dict[str, int]:
    """The age in days of each file that awaits review, in every scope."""
    paths = [path for scope in registry.scopes(base) for path in store.files(scope, "pending")]
    return {path: int((now - _created(path)) // state.DAY) for path in paths}


def _created(path: str) -> float:
    try:
        dates = [time.strptime(each.header.get("created", "")[:10], "%Y-%m-%d") for each in store.read(path)]
        return calendar.timegm(max(dates))
    except ValueError:
        return os.path.getmtime(path)


def find(base: str, key: str) -> Project:
    for project in registry.projects(base):
        if project.id == key:
            return project
    raise Refusal(f"no project has the id {key}; `instinct projects` lists them")


def contents(folder: str) -> list[str]:
    """The files that hold something, relative to the folder. Locks and empty files do not."""
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names if name[0] != ".")
    return sorted(os.path.relpath(path, folder) for path in paths if state.size_of(path))


def is_empty(project: Project) -> bool:
    return contents(project.folder) in ([], ["project.json"])


def delete(project: Project) -> None:
    if os.path.isdir(project.folder):
        shutil.rmtree(project.folder)
    registry.forget(project)


def merge(source: Project, into: Project) -> None:
    """Every file is renamed into place, so a kill loses and doubles nothing. Of twins, the more confident is loaded."""
    if source.id == into.id:
        raise Refusal("a project cannot be merged into itself")
    with store.lock(into):
        for name in contents(source.folder):
            if name == observations.FILE:
                os.utime(source.path(name))  # Its 30 days in the archive start now.
                _move(source.path(name), into.path(observations.ARCHIVE, f"observations-{source.id}.jsonl"))
            elif os.path.dirname(name):  # The other files at the top describe the project that is going.
                _move(source.path(name), into.path(name))
        delete(source)


def _move(path: str, destination: str) -> None:
    state.make_folder(os.path.dirname(destination))
    os.rename(path, store.free_path(destination))


def has_legacy_data(legacy: str, base: str) -> bool:
    return os.path.realpath(legacy) != os.path.realpath(base) and bool(contents(legacy))


def migrate(legacy: str, base: str) -> None:
    """Move ECC's old folder. A session may already have run here, so only two files with one path are a conflict."""
    if _observer_runs(legacy):
        raise Refusal(f"ECC's observer is running in {legacy}; stop it first")
    names = _belongings(legacy)
    records = [name for name in names if os.path.basename(name) in ("projects.json", "project.json")]
    logs = [name for name in names if os.path.basename(name) == observations.FILE]
    rest = sorted(set(names) - {*records, *logs})
    for name in rest:
        if os.path.lexists(os.path.join(base, name)) and not _are_equal(legacy, base, name):
            raise Refusal(f"{name} differs between {legacy} and {base}; remove one of the two. Nothing was moved")
    with store.lock(Project(base)):
        for project in registry.projects(legacy):
            registry.register(Project(base, project.id, project.name, project.root, project.remote))
        for name in rest + logs:
            destination = os.path.join(base, name)
            if name in logs and os.path.exists(destination):
                os.utime(os.path.join(legacy, name))
                archive = os.path.join(os.path.dirname(destination), observations.ARCHIVE)
                destination = store.free_path(os.path.join(archive, "observations-migrated.jsonl"))
            _carry(os.path.join(legacy, name), destination)
    if os.path.islink(legacy):
        os.unlink(legacy)
    else:
        shutil.rmtree(legacy)


def _belongings(folder: str) -> list[str]:
    """All but locks and process ids. An empty file can be a switch, as `disabled` is, and a link is the user's too."""
    paths = (os.path.join(parent, name) for parent, folders, files in os.walk(folder) for name in folders + files)
    kept = (path for path in paths if os.path.islink(path) or os.path.isfile(path))
    return sorted(os.path.relpath(path, folder) for path in kept if not path.endswith((".lock", ".pid")))


def _are_equal(one: str, other: str, name: str) -> bool:
    return filecmp.cmp(os.path.join(one, name), os.path.join(other, name), shallow=False)


def _carry(path: str, destination: str) -> None:
    """The two folders may be on different disks, where a move is a copy that a kill can cut short."""
    state.make_folder(os.path.dirname(destination))
    temporary = os.path.join(os.path.dirname(destination), ".migrating")
    with contextlib.suppress(FileNotFoundError):
        os.unlink(temporary)
    if os.path.islink(path):
        os.symlink(os.path.realpath(path), temporary)
    else:
        shutil.copy2(path, temporary)
        os.chmod(temporary, os.stat(path).st_mode & 0o700)
    os.replace(temporary, destination)
    os.unlink(path)


def _observer_runs(legacy: str) -> bool:
    for scope in registry.scopes(legacy):
        # On Windows, signal 0 would end the process.
        with contextlib.suppress(OSError, ValueError, OverflowError):
            if sys.platform != "win32" and (pid := int(state.read_text(scope.path(".observer.pid")))) > 1:
                os.kill(pid, 0)
                return True
    return False
