"""Where an install goes, and the one way from a relative path to the disk."""

import os
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from harnessc.build.bundle import is_plain_path
from harnessc.diagnostics import install_codes as problems
from harnessc.diagnostics.errors import UsageError, unknown
from harnessc_ir import Location
from harnessc_targets import TARGETS, load_target
from harnessc_targets.spec.layout import Scope


@dataclass(frozen=True)
class Place:
    """All that a run knows of the machine."""

    project: Path
    home: Path
    env: Mapping[str, str]
    scope: Scope = Scope.PROJECT

    @property
    def anchor(self) -> Path:
        """What a layout's `reads_too` is relative to."""
        return real(self.project if self.scope is Scope.PROJECT else self.home)

    def root_of(self, target: str) -> Path:
        return real(self.project) if self.scope is Scope.PROJECT else self.user_root_of(target)

    def user_root_of(self, target: str) -> Path:
        home = load_target(target).layouts[Scope.USER].home
        assert home
        if given := self.env.get(home.variable, "").strip():
            start = self.home / given[2:] if given == "~" or given.startswith("~/") else self.project / given
            return real(start / home.below)
        return real(self.home / home.default)

    def shown(self, path: Path) -> str:
        if not path.is_relative_to(self.anchor):
            return str(path)
        return ("" if self.scope is Scope.PROJECT else "~/") + path.relative_to(self.anchor).as_posix()

    def command(self, words: str) -> str:
        """For a hint, so that it can be typed as it stands."""
        return f"`harnessc {words}{' --scope user' * (self.scope is Scope.USER)}`"

    def bases(self, targets: tuple[str, ...] = ()) -> list["Base"]:
        """Those of the named targets, or of all."""
        known = installable(self.scope)
        for name in targets:
            if name not in TARGETS:
                raise unknown("target", name, known)
            if name not in known:
                raise UsageError(f"'{name}' is a package to publish; make it with `harnessc build --target {name}`")
        if self.scope is Scope.PROJECT and self.anchor == real(self.home):
            raise UsageError("this is the home folder, not a project; change to a project, or pass --scope user")
        return [Base(self, root) for root in dict.fromkeys(map(self.root_of, targets or known))]


def installable(scope: Scope) -> list[str]:
    return [name for name in TARGETS if scope in load_target(name).layouts and not load_target(name).curated]


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


class Base:
    """A folder with a ledger: the project, or one harness's folder in the home."""

    def __init__(self, place: Place, root: Path) -> None:
        self.place, self.root = place, root
        self._resolved: dict[str, str] = {"": ""}

    def at(self, path: str) -> Location:
        return Location(self.place.shown(self.root / path))

    def canonical(self, path: str, follow: bool = False) -> str:
        """The one name of a file that symlinks give several. A link in its last part counts only with `follow`.

        Raises PackError for a path that leads out of a project. In the home, links to dotfiles are the user's own.
        """
        if not is_plain_path(path) or os.path.splitdrive(path)[0]:
            raise problems.UNSAFE_DESTINATION.refusal(self.at("."), f"{path!r} is not a path below this folder")
        folder, name = posixpath.split(path)
        return self._resolve(path) if follow else posixpath.join(self._resolve(folder), name)

    def _resolve(self, path: str) -> str:
        if path not in self._resolved:
            found = real(self.root / path)
            below = found.relative_to(self.root).parts if found.is_relative_to(self.root) else None
            if self.place.scope is Scope.PROJECT and (below is None or ".git" in map(str.lower, below)):
                message = f"this leads to {found}, and a project install changes only the project's own files"
                hint = "replace the symlink with a file or folder of the project, or pass --scope user"
                raise problems.UNSAFE_DESTINATION.refusal(self.at(path), message, hint)
            self._resolved[path] = path if below is None else "/".join(below)
        return self._resolved[path]
