"""What the hooks have recorded, for `install` to announce and for `uninstall` to name or remove."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from harnessc_runtime.dispatch import catalogue
from harnessc_runtime.hooks import summaries, usage_logs
from harnessc_runtime.instincts import identity, observations, observer_state, places, registry
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import crashes, state, worktree
from harnessc_runtime.lib.call import Call
from harnessc_runtime.memory.store import Store

SWITCH = f"{catalogue.RECORDING_VARIABLE}=off"
_TAG = 8  # A session is known by this much of its id's digest, which is all that the name of a summary has.


class Remainder(NamedTuple):
    path: str
    what: str
    is_recorded: bool  # If not, it is the user's own, and `purge` leaves it.


class _Recording(NamedTuple):
    path: str
    what: str
    selects: Callable[[bytes], bool] | None = None  # For a log that holds other lines too: which are meant.


def is_recording(builtin_names: Iterable[str]) -> bool:
    """Whether any of these built-in hooks keeps something of a session."""
    return not set(builtin_names).isdisjoint(catalogue.RECORDERS)


def remains(env: Mapping[str, str], project: str | None) -> list[Remainder]:
    """Each place that holds something of the project in this folder or, with None, of any. Recordings come first."""
    found: dict[tuple[str, str], list[str]] = {}
    for path, what, _ in _recordings(env, project):
        found.setdefault((os.path.dirname(path), what), []).append(path)
    recorded = [Remainder(folder if paths[1:] else paths[0], what, True) for (folder, what), paths in found.items()]
    return recorded + [Remainder(path, what, False) for path, what in _belongings(env, project) if _has_files(path)]


def purge(env: Mapping[str, str], project: str | None) -> list[str]:
    """Remove what the hooks recorded, and return the paths that were changed. ECC's lines in a shared log stay."""
    recordings = _recordings(env, project)
    for path, _, selects in recordings:
        if selects:
            _drop_lines(path, selects)
        elif os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            os.unlink(path)
    return [each.path for each in recordings]


def _drop_lines(path: str, selects: Callable[[bytes], bool]) -> None:
    state.revise(path, lambda line: not selects(line))


def _scopes(env: Mapping[str, str], project: str | None) -> list[Project]:
    return [identity.identify(project, env)] if project else registry.scopes(places.base(env))


def _belongings(env: Mapping[str, str], project: str | None) -> Iterator[tuple[str, str]]:
    scopes = _scopes(env, project)
    for scope in scopes:
        yield scope.path("instincts"), "instincts"
        yield scope.path("evolved"), "skills evolved from instincts"
    roots = [project] if project else [scope.root for scope in scopes if os.path.isabs(scope.root)]
    vaults = [Store(env, root).roots[name] for root in roots for name in ("project", "team")]
    users = [] if project else [Store(env, state.user_home(env)).roots["user"]]
    yield from ((path, "memories") for path in dict.fromkeys(vaults + users))


def _has_files(folder: str) -> bool:
    return any(not name.startswith(".") for _, _, names in os.walk(folder) for name in names)


def _recordings(env: Mapping[str, str], project: str | None) -> list[_Recording]:
    call, root = Call(env, ""), worktree.root_of(project) if project else None
    scopes = _scopes(env, project)
    logs = [path for scope in scopes for path in observations.logs(scope)]
    saved = [path for path, header in summaries.ours(call) if not root or summaries.is_about(header, root)]
    sessions = state.paths_in(call.sessions_dir)
    # The other logs name a session but no project, so the sessions are gathered from the files that name both.
    tags = {path.split("-")[-2] for path in saved}
    if root:
        ids = {state.parse_line(line).get("session", "") for line in state.lines_of(*logs)}
        tags.update(_tag(each) for each in ids if each and isinstance(each, str))
        sessions = [path for path in sessions if _tags_of(path) & tags or _ran_in(path, root)]
        tags.update(*map(_tags_of, sessions))

    def is_tracked(line: bytes) -> bool:
        record = state.parse_line(line)
        return "v" in record and "harness" in record and (not root or _tag(str(record.get("session_id"))) in tags)

    def is_measured(line: bytes) -> bool:
        return not root or str(state.parse_line(line).get("session"))[:_TAG] in tags

    def is_failure(line: bytes) -> bool:
        return not root or str(state.parse_line(line).get("root")).startswith(os.path.join(root, ""))

    rotated = [
        *(_Recording(os.path.join(call.data_dir, name), "usage counts", is_tracked) for name in usage_logs.LOGS),
        _Recording(os.path.join(call.state_dir, "metrics.jsonl"), "GateGuard's metrics", is_measured),
        _Recording(crashes.path(env), "failures of hooks", is_failure),
    ]
    found = [
        *(_Recording(path, "observations of tool calls", observations.is_ours) for path in logs),
        *(_Recording(scope.path(observer_state.FILE), "the observer's progress") for scope in scopes),
        *(_Recording(path, "session summaries") for path in saved),
        *(_Recording(path, "working notes of sessions") for path in sessions),
        *(each._replace(path=each.path + suffix) for each in rotated for suffix in ("", ".1")),
    ]
    existing = (each for each in found if os.path.exists(each.path))
    return [each for each in existing if not each.selects or any(map(each.selects, state.lines_of(each.path)))]


def _tag(session: str) -> str:
    return state.digest(session)[:_TAG]


def _tags_of(session_folder: str) -> set[str]:
    """The folder is named for the session's id, or else for the digest of that."""
    name = os.path.basename(session_folder)
    return {_tag(name), name[:_TAG]}


def _ran_in(session_folder: str, root: str) -> bool:
    observed = state.read_json(os.path.join(session_folder, "project.json")).get("project", {})
    return observed.get("root") == root or summaries.is_about(
        state.read_json(os.path.join(session_folder, "notes.json")), root
    )
