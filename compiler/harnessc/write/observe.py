"""What is on the disk where a whole file of ours is, or would be. This only reads."""

import os
import stat
from collections.abc import Iterable, Mapping

from harnessc.write.claims import PART, Claim, Desired, Owners, digest, in_parts
from harnessc.write.decide import Destination
from harnessc.write.line_ends import with_lf

HAS_MODES = os.name == "posix"
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def file_destinations(owned: Mapping[Claim, Owners], desired: Iterable[Desired]) -> list[Destination]:
    """Those that are no longer desired come first, since their removal may make room for the others."""
    wanted = {each.claim.path: Destination(each.claim.path, desired=each) for each in desired if not each.claim.keys}
    unwanted: dict[str, Destination] = {}
    for claim, owners in owned.items():
        if not claim.keys:
            destination = wanted.get(claim.path) or unwanted.setdefault(claim.path, Destination(claim.path))
            destination.owned[claim] = owners
    return [*(unwanted[path] for path in sorted(unwanted)), *wanted.values()]


def is_folder(status: os.stat_result | None) -> bool:
    return status is not None and stat.S_ISDIR(status.st_mode)


def is_executable(status: os.stat_result) -> bool:
    return bool(status.st_mode & stat.S_IXUSR)


class Disk:
    """All below `root`, as it will be once the files that were vacated are gone.

    Unless it `enters_links`, nothing is seen through a symlink, so whatever is found is really inside the root.
    """

    def __init__(self, root: str | os.PathLike[str], *, enters_links: bool) -> None:
        self.root, self._enters_links = os.fspath(root), enters_links
        self._folders = {"": os.path.isdir(root)}
        self._vacated: dict[str, list[os.stat_result]] = {}

    def status(self, path: str) -> os.stat_result | None:
        """None if nothing is there."""
        if not self.has_folder(path.rpartition("/")[0]):
            return None
        try:
            status = os.lstat(f"{self.root}/{path}")
        except (FileNotFoundError, NotADirectoryError):
            return None
        # On some file systems, a file that goes also answers to its name in another letter case.
        vacated = self._vacated and self._vacated.get(path.casefold())
        return None if vacated and any(os.path.samestat(status, each) for each in vacated) else status

    def has_folder(self, path: str) -> bool:
        if path not in self._folders:
            status = self.status(path)
            may_be_entered = status is not None and self._enters_links and stat.S_ISLNK(status.st_mode)
            self._folders[path] = os.path.isdir(f"{self.root}/{path}") if may_be_entered else is_folder(status)
        return self._folders[path]

    def content(self, path: str, status: os.stat_result | None) -> bytes | None:
        """None unless it is a plain file."""
        if status is None or not stat.S_ISREG(status.st_mode):
            return None
        descriptor = os.open(f"{self.root}/{path}", _READ)  # A file object would cost as much as the reading.
        try:
            parts = []
            while part := os.read(descriptor, status.st_size or 4096):
                parts.append(part)
            return b"".join(parts)
        finally:
            os.close(descriptor)

    def observe(self, destination: Destination) -> None:
        """A folder, a symlink and an unreadable file have no hash, so they are never ours."""
        try:
            status = destination.status = self.status(destination.path)
            content = self.content(destination.path, status)
        except OSError:
            destination.found = []
            return
        if content is None:
            destination.found = None if status is None else []
            return
        desired = destination.desired
        destination.found = [desired.claim.digest if desired and content == desired.value.content else digest(content)]
        if any(claim.digest.startswith(PART) for claim in (*destination.owned, *([desired.claim] if desired else ()))):
            destination.found = [in_parts(content), digest(content)]
        if len(as_committed := with_lf(content)) < len(content):  # Git may have checked it out with other line ends.
            destination.found = [*destination.found, digest(as_committed)]

    def vacate(self, path: str) -> None:
        """Notes that this run removes the file."""
        if status := self.status(path):
            self._vacated.setdefault(path.casefold(), []).append(status)
            self._folders[path] = False

    def emptied_folders(self, path: str) -> list[str]:
        """A folder and those below it, provided that no file is left in any. Then a file can take its place."""
        folders = [path]
        for folder in folders:
            for below in (f"{folder}/{name}" for name in os.listdir(f"{self.root}/{folder}")):
                if is_folder(status := self.status(below)):
                    folders.append(below)
                elif status:
                    return []
        return folders

    def obstacles(self, folders: Iterable[str]) -> list[str]:
        """Those of the folders in whose place something else is."""
        return sorted(folder for folder in folders if not self.has_folder(folder) and self.status(folder))
