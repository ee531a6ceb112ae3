"""Where an install goes, the one way from a relative path to the disk, and reading what is there."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from harnessc.diagnostics import install_codes as codes
from harnessc.diagnostics.errors import UsageError, unknown
from harnessc.write import ledger
from harnessc.write.ledger import Ledger
from harnessc.write.observe import Disk
from harnessc.write.paths import LEDGER, LOCAL_LEDGER, is_plain_path
from harnessc.write.shared_files import Containers, SharedFile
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
    is_local: bool = False  # The personal layer of a project, which git does not see.

    @property
    def is_committed(self) -> bool:
        return self.scope is Scope.PROJECT and not self.is_local

    @property
    def layers(self) -> list["Place"]:
        """This one, and the personal one on top of a team's."""
        return [self, replace(self, is_local=True)] if self.is_committed else [self]

    @property
    def anchor(self) -> Path:
        """What a layout's `reads_too` is relative to."""
        return real(self.project if self.scope is Scope.PROJECT else self.home)

    @property
    def hook_env(self) -> dict[str, str]:
        """What the runtime finds its state folder by."""
        return {"HOME": str(self.home), **self.env}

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
        return f"`harnessc {words}{' --scope user' * (self.scope is Scope.USER)}{' --local' * self.is_local}`"

    def bases(self, targets: tuple[str, ...] = ()) -> list["Base"]:
        """Those of the named targets, or of all. A project has one for all."""
        for name in targets:
            if name not in TARGETS:
                raise unknown("target", name, installable(self.scope))
            if not _is_installable(name, self.scope):
                raise UsageError(f"'{name}' is a package to publish; make it with `harnessc build --target {name}`")
        if self.scope is Scope.PROJECT and self.anchor == real(self.home):
            raise UsageError("this is the home folder, not a project; change to a project, or pass --scope user")
        if self.scope is Scope.PROJECT:
            return [Base(self, self.anchor)]
        return [Base(self, root) for root in dict.fromkeys(map(self.root_of, targets or installable(self.scope)))]


def installable(scope: Scope) -> list[str]:
    return [name for name in TARGETS if _is_installable(name, scope)]


def _is_installable(name: str, scope: Scope) -> bool:
    return name in TARGETS and scope in load_target(name).layouts and not load_target(name).curated


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


class Base:
    """A folder with a ledger: the project, or one harness's folder in the home."""

    def __init__(self, place: Place, root: Path) -> None:
        self.place, self.root = place, root
        self.ledger = LOCAL_LEDGER if place.is_local else LEDGER
        self._resolved: dict[str, str] = {}
        self._direct = {"": True}

    def other_layer(self) -> "Base":
        """Of a project: the personal layer for the team's, and the team's for the personal one."""
        return Base(replace(self.place, is_local=not self.place.is_local), self.root)

    def at(self, path: str) -> Location:
        return Location(self.place.shown(self.root / path))

    def canonical(self, path: str, follow: bool = False) -> str:
        """The one name of a file that symlinks give several. A link in its last part counts only with `follow`.

        Raises PackError for a path that leads out of a project. In the home, links to dotfiles are the user's own.
        """
        if not is_plain_path(path) or os.path.splitdrive(path)[0]:
            raise codes.UNSAFE_DESTINATION.refusal(self.at("."), f"{path!r} is not a path below this folder")
        folder, _, name = path.rpartition("/")
        return self._resolve(path) if follow else f"{self._resolve(folder)}/{name}".removeprefix("/")

    def _resolve(self, path: str) -> str:
        if self._is_direct(path):
            return path
        if path not in self._resolved:
            found = real(self.root / path)
            below = found.relative_to(self.root).parts if found.is_relative_to(self.root) else None
            if self.place.scope is Scope.PROJECT and (below is None or ".git" in map(str.lower, below)):
                message = f"this leads to {found}, and a project install changes only the project's own files"
                hint = "replace the symlink with a file or folder of the project, or pass --scope user"
                raise codes.UNSAFE_DESTINATION.refusal(self.at(path), message, hint)
            self._resolved[path] = path if below is None else "/".join(below)
        return self._resolved[path]

    def _is_direct(self, path: str) -> bool:
        """Whether no link is on the way. That takes one look for each folder, and resolving takes one for each part."""
        if path not in self._direct:
            folder, _, name = path.rpartition("/")
            is_plain = os.name == "posix" and name.lower() != ".git"  # Windows has more kinds of link.
            self._direct[path] = is_plain and self._is_direct(folder) and not os.path.islink(f"{self.root}/{path}")
        return self._direct[path]

    def real(self, path: str) -> str:
        """The absolute path, with all symlinks resolved."""
        return f"{self.root}/{path}" if self._is_direct(path) else os.path.realpath(self.root / path)

    def disk(self) -> Disk:
        """In the home, a folder may be a link to the user's dotfiles."""
        return Disk(self.root, enters_links=True)


Ledgers = Mapping[Base, Ledger]


def read_ledger(base: Base) -> Ledger:
    found = ledger.load(base.root / base.canonical(base.ledger, follow=True), base.at(base.ledger), base.canonical)
    for _, target in found.records:
        if not _is_installable(target, base.place.scope):
            message = f"it names the target '{target}', which is not known"
            raise ledger.unusable(base.at(base.ledger), message, "upgrade harnessc")
    return _still_personal(base, found) if base.place.is_local and found.records else found


def _still_personal(base: Base, found: Ledger) -> Ledger:
    """A pull overwrites a file that git ignores without a word. That file is then the team's."""
    from harnessc.read.checkout import Checkout

    tracks = Checkout(lambda file: None).tracks
    if tracks(str(base.root / base.ledger)):
        hint = f"it is one person's, so run `git rm --cached {base.ledger}`, and delete it unless it is yours"
        raise ledger.unusable(base.at(base.ledger), "it was committed", hint)
    lost = {claim.path for claim in found.claims if tracks(str(base.root / claim.path))}
    records = {key: replace(each, hooks="") if each.hooks in lost else each for key, each in found.records.items()}
    return replace(found.without(lost), records=records, is_tidy=False) if lost else found


def read_shared(base: Base, path: str, containers: Containers | None = None) -> tuple[bytes | None, SharedFile]:
    """The file's bytes, if it exists, and what they say."""
    content = None
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            content = (base.root / path).read_bytes()
        return content, SharedFile(path, content or b"", containers)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        hint = "mend the file and run this again; nothing was changed"
        if b"\n<<<<<<< " in b"\n" + (content or b""):
            cause = "a merge left conflict markers in it"
            hint = "keep your own settings and either side of the installed ones, and run this again"
        raise codes.UNMERGEABLE_FILE.refusal(base.at(path), f"cannot be read: {cause}", hint) from error
