"""What git would say about a folder, read from its files: a hook cannot afford to start git."""

from __future__ import annotations

import os

from harnessc_runtime.lib import state
from harnessc_runtime.lib.call import project_root


def root_of(folder: str) -> str:
    """The root of the worktree that holds `folder`, or else the folder itself, with links resolved."""
    return project_root(os.path.realpath(folder))


def of_session(cwd: str, project: str) -> str:
    """A session may have moved into another worktree than the one that its harness calls the project."""
    root = root_of(cwd)
    return root if is_repository(root) else root_of(project)


def is_repository(root: str) -> bool:
    return os.path.exists(os.path.join(root, ".git"))


def text_of(path: str) -> str:
    """One of git's small files; empty if it is not there."""
    return state.skim(path).strip()


def git_folder(root: str) -> str:
    """In a linked worktree or a submodule, `.git` is a file that points elsewhere."""
    dot_git = os.path.join(root, ".git")
    return os.path.realpath(os.path.join(root, text_of(dot_git).removeprefix("gitdir:").strip() or ".git"))


def common_folder(root: str) -> str:
    """The folder that all worktrees of the repository share."""
    own = git_folder(root)
    return os.path.realpath(os.path.join(own, text_of(os.path.join(own, "commondir"))))


def branch(root: str) -> str:
    head = text_of(os.path.join(git_folder(root), "HEAD"))
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:12]
