"""Running another program from a hook, but never one that came with the repository.

Import this late: `subprocess` costs more than the rest of a call.
"""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping

from harnessc_runtime.lib import state, worktree

_MAX_LINKS = 40
# A file-system monitor and a git hook are programs, and a folder made to look like a bare repository can set either.
_GIT_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "safe.bareRepository=explicit",
    "core.quotePath=false",
)
_GIT_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")  # Set inside a git hook.


def search_path(env: Mapping[str, str]) -> list[str]:
    """The folders of PATH. A relative one would be looked up in the project."""
    return list(filter(os.path.isabs, env.get("PATH", os.defpath).split(os.pathsep)))


def confined(env: Mapping[str, str], project: str) -> dict[str, str]:
    """The environment with a PATH that has no folder of the project, for a program and all that it starts."""
    folders = [folder for folder in search_path(env) if not _within(folder, project, env)]
    return {**env, "PATH": os.pathsep.join(folders) or os.defpath}


def find(name: str, env: Mapping[str, str], project: str) -> str | None:
    """The program of this name on PATH that owes nothing to the project."""
    return next((path for path in candidates(name, search_path(env)) if not _within(path, project, env)), None)


def candidates(name: str, folders: list[str]) -> Iterator[str]:
    return filter(None, (shutil.which(name, path=folder) for folder in folders))


def may_be_tracked(program: str, env: Mapping[str, str], project: str) -> bool:
    """Whether the file, or a link on the way to it, may have come with the project. Only git can rule that out."""
    ours = _within(program, project, env)
    # A repository further up, such as one of dotfiles, knows nothing of a project that was unpacked below it.
    if ours and not worktree.is_repository(project) and not tracked(project, ".", env, project):
        return True
    return any(
        tracked(os.path.dirname(path), f":(literal,icase){os.path.basename(path)}", env, project) != [] for path in ours
    )


def tracked(folder: str, pathspec: str, env: Mapping[str, str], project: str) -> list[str] | None:
    """The matching files that git tracks, from this folder; None if it gave no answer."""
    own = {key: value for key, value in env.items() if key not in _OTHER_REPOSITORY}
    listing = git(["ls-files", "-z", "--", pathspec], folder, own, project)
    return None if listing is None else listing.split("\0")[:-1]


def _within(path: str, project: str, env: Mapping[str, str]) -> list[str]:
    """Of the links that lead to `path` and the place where they end, those in the project's worktree."""
    root = os.path.join(worktree.root_of(project), "")
    if os.path.join(os.path.realpath(state.user_home(env)), "").startswith(root):
        return []  # The home folder was not cloned from a stranger, and the user's own programs are in it.
    return [each for each in _route(path) if os.path.join(each, "").startswith(root)]


def folders_above(path: str) -> Iterator[str]:
    while (parent := os.path.dirname(path)) != path:
        path = parent
        yield path


def _route(path: str) -> list[str]:
    found, pending = [os.path.realpath(path)], [path]
    while pending and len(found) <= _MAX_LINKS:
        current = pending.pop()
        for link in filter(os.path.islink, (current, *folders_above(current))):
            folder = os.path.realpath(os.path.dirname(link))
            if (place := os.path.join(folder, os.path.basename(link))) not in found:
                found.append(place)
                pending.append(os.path.join(folder, os.readlink(link)))
    return found


def run(argv: list[str], cwd: str, env: Mapping[str, str], seconds: float) -> tuple[int | None, str]:
    """The exit code and both streams. The code is None, with the cause, if the program did not start or finish."""
    try:
        done = subprocess.run(
            argv,
            cwd=cwd,
            env=dict(env),
            timeout=seconds,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return None, str(error)
    return done.returncode, done.stdout


def git(args: list[str], cwd: str, env: Mapping[str, str], project: str) -> str | None:
    """The output, or None on failure. Git starts none of the programs that its settings name."""
    if not (program := find("git", env, project)):
        return None
    settings = list(_GIT_SETTINGS)
    if args[0] == "diff":  # It passes a changed file through the filter that `.gitattributes` asks for.
        filters = git(["config", "-z", "--name-only", "--get-regexp", r"^filter\."], cwd, env, project) or ""
        settings += [f"{name}=" for name in filters.split("\0") if name]
    options = [word for setting in settings for word in ("-c", setting)]
    code, output = run([program, *options, *args], cwd, {**confined(env, project), **_GIT_ENVIRONMENT}, 5)
    return output if code == 0 else None
