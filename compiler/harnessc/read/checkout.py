"""What git knows of a pack's files: which it ignores, and whose line ends it changed.

The user's global ignore file does not count, so that a pack builds the same on every machine.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

_SECONDS = 60
# A repository's own settings could otherwise make git start a program, or refuse a folder that another user owns.
_LIST_FILES = ("git", "-c", "core.fsmonitor=false", "-c", "safe.directory=*", "ls-files", "-z")
_ANY_DEPTH = re.compile(r"^/?(?:\*\*/)+(?=[^/]+/?$)")


class _Rule(NamedTuple):
    folder: str  # Of its ignore file, ending in a slash.
    ignores: bool  # False for a pattern that starts with `!`.
    is_anchored: bool
    regex: re.Pattern[str]

    def matches(self, path: str, name: str) -> bool:
        """Only the entry itself: `!src/` says nothing about `src/key.pem`, though pathspec would match it."""
        return bool(self.regex.fullmatch(path[len(self.folder) :]) if self.is_anchored else self.regex.search(name))


class Checkout:
    """Paths are absolute and have no symlinks. `consult` is told each file that an answer depends on."""

    def __init__(self, consult: Callable[[str], None], excluded: Sequence[str] = ()) -> None:
        """`excluded` are lines to take for part of the repository's exclude file."""
        self._consult, self._more_excluded = consult, excluded
        self._repositories: dict[str, _Repository | None] = {}
        self._rules: dict[str, tuple[_Rule, ...]] = {}
        self._excluded: dict[str, bool] = {}

    def ignores(self, path: str, is_folder: bool) -> bool:
        """As for git, a file that is tracked is not ignored, and nor is a folder that holds one."""
        repository = self._repository(os.path.dirname(path))
        return bool(repository and self._is_excluded(path, is_folder) and path not in repository.tracked)

    def tracks(self, path: str) -> bool:
        """A folder is tracked if a file in it is."""
        repository = self._repository(os.path.dirname(path))
        return bool(repository and path in repository.tracked)

    def repository_of(self, folder: str) -> "_Repository | None":
        return self._repository(folder)

    def added_carriage_returns(self, path: str) -> bool:
        path = os.path.realpath(path)
        repository = self._repository(os.path.dirname(path))
        return bool(repository and path in repository.converted)

    def _repository(self, folder: str) -> "_Repository | None":
        if folder not in self._repositories:
            parent = os.path.dirname(folder)
            if os.path.exists(os.path.join(folder, ".git")):
                self._repositories[folder] = _Repository(folder, self._consult)
            else:
                self._consult(os.path.join(folder, ".git"))
                self._repositories[folder] = self._repository(parent) if parent != folder else None
        return self._repositories[folder]

    def _is_excluded(self, path: str, is_folder: bool) -> bool:
        folder, name = os.path.split(path)
        repository = self._repository(folder)
        if repository and folder != repository.top:
            if folder not in self._excluded:
                self._excluded[folder] = self._is_excluded(folder, True)
            if self._excluded[folder]:
                return True
        path, name = (text.replace(os.sep, "/") + "/" * is_folder for text in (path, name))
        return next((rule.ignores for rule in self._rules_in(folder) if rule.matches(path, name)), False)

    def _rules_in(self, folder: str) -> tuple[_Rule, ...]:
        """The rule that wins comes first."""
        if folder not in self._rules and (repository := self._repository(folder)):
            own = self._read(os.path.join(folder, ".gitignore"), folder)
            is_top = folder == repository.top
            outer = self._read(repository.excludes, folder) if is_top else self._rules_in(os.path.dirname(folder))
            if is_top and self._more_excluded:
                outer += tuple(_rules(iter(self._more_excluded), os.path.join(folder, "").replace(os.sep, "/")))
            self._rules[folder] = own + outer
        return self._rules.get(folder, ())

    def _read(self, file: str, folder: str) -> tuple[_Rule, ...]:
        self._consult(file)
        lines = [line for line in _text(file).split("\n") if line.strip() and not line.startswith("#")]
        return tuple(_rules(reversed(lines), os.path.join(folder, "").replace(os.sep, "/"))) if lines else ()


def _rules(lines: Iterator[str], folder: str) -> Iterator[_Rule]:
    from pathspec import GitIgnoreSpec  # It takes longer to import than a small pack takes to read.

    for line in lines:
        written = re.sub(r"(?<!\\) +$", "", line.removeprefix("!"))
        written = _ANY_DEPTH.sub("", re.sub(r"(?<=/\*\*)(?=/?$)", "/*", written))
        literal_start = "\\" * written.startswith(("!", "#"))
        with suppress(ValueError, re.error):  # Git skips a malformed pattern too.
            for pattern in GitIgnoreSpec.from_lines([literal_start + written], backend="simple").patterns:
                if pattern.regex:
                    yield _Rule(folder, not line.startswith("!"), "/" in written.rstrip("/"), pattern.regex)


def _text(file: str) -> str:
    if not os.path.isfile(file):
        return ""
    with open(file, encoding="utf-8-sig", errors="surrogateescape") as opened:
        return opened.read()


class _Repository:
    def __init__(self, top: str, consult: Callable[[str], None]) -> None:
        self.top, self._consult = top, consult
        # In a worktree or submodule, `.git` is a file that names the real folder.
        named = _text(os.path.join(top, ".git")).removeprefix("gitdir:").strip()
        self.own = os.path.join(top, named or ".git")
        self.excludes = os.path.join(self.own, _text(os.path.join(self.own, "commondir")).strip(), "info", "exclude")

    @cached_property
    def tracked(self) -> set[str]:
        """Files, and the folders above them."""
        paths = {self.top}
        for line in self._list_files():
            path = os.path.normpath(os.path.join(self.top, line))
            while path not in paths and len(path) > len(self.top):
                paths.add(path)
                path = os.path.dirname(path)
        return paths

    @cached_property
    def converted(self) -> set[str]:
        """Without the files for which the repository itself asks for CRLF, as those have it in every clone."""
        listed = (line.split("\t", 1) for line in self._list_files("--eol"))
        return {
            os.path.normpath(os.path.join(self.top, path))
            for ends, path in listed
            if ends.startswith("i/lf") and "eol=crlf" not in ends
        }

    def _list_files(self, *options: str) -> list[str]:
        """Where git cannot be run, nothing counts as tracked, so that no ignored file ships."""
        import subprocess

        self._consult(os.path.join(self.own, "index"))
        # A git hook that runs harnessc sets GIT_DIR and the like, perhaps for another repository.
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
        with suppress(OSError, subprocess.SubprocessError):
            argv = (*_LIST_FILES, *options)
            done = subprocess.run(argv, cwd=self.top, env=env, capture_output=True, check=True, timeout=_SECONDS)
            return os.fsdecode(done.stdout).split("\0")[:-1]
        return []
