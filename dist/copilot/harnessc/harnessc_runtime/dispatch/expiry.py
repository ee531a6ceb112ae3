"""What keeps the state folder from growing with the number of sessions, projects and installs.

Only a session's first call pays for this. The files within one session are kept small by those who write them.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from harnessc_runtime.lib import crashes, state
from harnessc_runtime.lib.call import Call

MAX_KEPT = 256  # Of each kind.
SESSION_DAYS = 7
CACHE_DAYS = 30  # Counted from the writing, so a cache that is still in use is made again once a month.


def mark_used(call: Call) -> bool:
    """Note that the session is alive, and say whether it has a folder yet."""
    try:
        os.utime(call.session_dir)
    except OSError:
        return False
    return True


def sweep(call: Call) -> None:
    """Make room for a new session. One that has stored nothing needs none."""
    if not os.path.isdir(call.session_dir):
        return
    try:
        for path in _dispensable(call):
            _remove(path)
        _sweep_bytecode(os.path.join(call.state_dir, "bytecode"))
    except OSError as error:  # The harness is still owed its answer.
        crashes.log(call, "SessionStart", error)


def _dispensable(call: Call) -> Iterable[str]:
    sessions = state.paths_in(call.sessions_dir)
    yield from _stale(sessions, SESSION_DAYS)
    yield from (os.path.join(session, "calls") for session in sessions)  # Deliveries of format 1.
    yield from _stale(state.paths_in(os.path.join(call.state_dir, "hookify")), CACHE_DAYS)
    if chosen := call.env.get("GATEGUARD_STATE_DIR", "").strip():
        # Others may keep files there too. Ours are those with a lock beside them.
        paths = state.paths_in(state.expand_home(chosen, call.env))
        locks = (path for path in paths if os.path.basename(path).startswith("state-") and path.endswith(".json.lock"))
        for path in _stale((lock.removesuffix(".lock") for lock in locks), SESSION_DAYS):
            yield from (path, path + ".lock")


def _sweep_bytecode(root: str) -> None:
    """It mirrors the path of every runtime that was ever run, a dozen folders for each."""
    tree = {folder: names for folder, _, names in os.walk(root, topdown=False)}
    for folder in _stale((folder for folder, names in tree.items() if names), CACHE_DAYS):
        for name in tree[folder]:
            _remove(os.path.join(folder, name))
        try:
            os.removedirs(folder)
        except OSError:  # It has a subfolder that is still in use.
            continue


def _stale(paths: Iterable[str], days: int) -> list[str]:
    """Those that have not changed for so many days, and those beyond the newest MAX_KEPT."""
    ages = []
    for path in paths:
        try:
            ages.append((time.time() - os.path.getmtime(path), path))
        except FileNotFoundError:  # Another sweep has just deleted it.
            continue
    return [path for newer, (age, path) in enumerate(sorted(ages)) if newer >= MAX_KEPT or age > days * state.DAY]


def _remove(path: str) -> None:
    if os.path.isdir(path):
        import shutil

        shutil.rmtree(path, ignore_errors=True)
        return
    try:
        os.unlink(path)
    except (FileNotFoundError, NotADirectoryError):
        return
