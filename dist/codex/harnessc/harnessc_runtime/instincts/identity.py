"""A project's id as ECC computes it, so that clones and worktrees of one repository share what was learned."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping

from harnessc_runtime.instincts import places, registry
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import state, worktree


def short_hash(text: str) -> str:
    return state.digest(text)[:12]


def without_credentials(remote: str) -> str:
    return re.sub(r"://[^/]*@", "://", remote, count=1)


def normalise(remote: str) -> str:
    is_network = not remote.startswith("file://") and ("://" in remote or re.match(r"[^@/:]+@[^:/]+:", remote))
    text = re.sub(r"^[A-Za-z][A-Za-z0-9+.-]*://", "", without_credentials(remote))
    text = re.sub(r"^[^@/:]+@([^:/]+):", r"\1/", text)
    text = re.sub(r"\.git/?$", "", text).rstrip("/")
    return text.lower() if is_network else text


def identify(folder: str, env: Mapping[str, str]) -> Project:
    """The project that holds `folder`. A folder in no repository is a project too, so that nothing leaks from it."""
    base = places.base(env)
    if env.get("CLV2_NO_PROJECT") == "1":
        return Project(base)
    root = worktree.root_of(folder)
    remote, main = "", root
    if worktree.is_repository(root):
        common = worktree.common_folder(root)
        remote, main = _origin(common, env), common.removesuffix(os.sep + ".git")
    name = os.path.basename(root)
    project = Project(base, short_hash(normalise(remote) or main), name, root, without_credentials(remote))
    for older in filter(None, (remote, project.remote)):
        _adopt(Project(base, short_hash(older)), project)
    return project


def current(env: Mapping[str, str], cwd: str) -> Project:
    """The project for a command. A plain folder in which no session has run stands for the global scope."""
    named = env.get("CLAUDE_PROJECT_DIR", "")
    project = identify(named if os.path.isdir(named) else cwd, env)
    is_known = os.path.isdir(named) or worktree.is_repository(project.root) or os.path.isdir(project.folder)
    return project if is_known else Project(project.base)


def _adopt(older: Project, project: Project) -> None:
    """Early versions of ECC hashed the URL as it was written."""
    if os.path.isdir(older.folder):
        with registry.lock(project.base):
            if os.path.isdir(older.folder) and not os.path.exists(project.folder):
                os.rename(older.folder, project.folder)


def _origin(common: str, env: Mapping[str, str]) -> str:
    """What `git remote get-url origin` prints: the first URL, with the longest `insteadOf` applied."""
    home = state.user_home(env)
    files = (
        os.path.join(env.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), "git", "config"),
        os.path.join(home, ".gitconfig"),
        os.path.join(common, "config"),
    )
    settings = [setting for path in files for setting in _settings(worktree.text_of(path))]
    url = next((value for *key, value in settings if key == ["remote", "origin", "url"]), "")
    aliases = [(short, full) for section, full, key, short in settings if (section, key) == ("url", "insteadof")]
    matching = [alias for alias in aliases if url and url.startswith(alias[0])]
    short, full = max(matching, key=lambda alias: len(alias[0]), default=("", ""))
    return full + url[len(short) :]


def _settings(text: str) -> Iterator[tuple[str, str, str, str]]:
    """(section, subsection, key, value). `configparser` would take git's indented keys for continued values."""
    section = subsection = ""
    for line in map(str.strip, text.splitlines()):
        if line.startswith("["):
            name, _, rest = line[1:].partition("]")[0].partition(" ")
            section, subsection = name.lower(), rest.strip().strip('"')
        elif section in ("remote", "url") and "=" in line:
            key, _, value = (part.strip() for part in line.partition("="))
            value = value.split('"')[1] if value.startswith('"') else value.split("#")[0].split(";")[0].strip()
            yield section, subsection, key.lower(), value.replace("\\\\", "\\")
