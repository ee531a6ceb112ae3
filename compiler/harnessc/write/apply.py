"""The only code that changes a bundle or an install, in an order after which the next run succeeds wherever this one
is killed."""

import os
import stat
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from harnessc.write.paths import RUNTIMES, folders_of, parents

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_USER_ONLY, _ANYONE = 0o700, 0o7777  # The mode bits that a file may have.


class Change(NamedTuple):
    path: str
    content: bytes | None  # None removes the file.
    is_new: bool = False
    executable: bool = False
    is_private: bool = False  # Nobody but the user may read it.
    is_durable: bool = False  # It is on the disk before the next step, even if the power fails.
    back_up: bool = False  # It overwrites or removes an edit.
    is_shared: bool = False
    before: bytes | None = None  # Of a shared file.


@dataclass(frozen=True, kw_only=True)
class ChangeSet:
    root: str
    journal: Sequence[Change]  # First: makes both the old and the new content ours, so that the next run knows either.
    changes: Sequence[Change]
    closing: Sequence[Change]  # Last: records what is ours now, and ends the journal.
    unused_folders: Collection[str] = ()  # They go unless they hold something of the user's.
    registrations: Collection[str] = ()  # The files that register hooks.
    leftovers: Collection[str] = ()  # The temporary files that a killed run may have left.
    # A harness may read it at any moment, so the changes take turns and not even a new file is seen half written.
    is_live: bool = True


class ChangedMeanwhile(Exception):
    """Another program has written the shared file at this path since it was read."""


class _Turn(IntEnum):
    """A hook is registered after its scripts are written, and unregistered before they are removed."""

    NEW_RUNTIME = auto()
    MENDED_RUNTIME = auto()
    NEW_FILE = auto()
    CHANGED_FILE = auto()  # What a changed module or manifest names must be there already.
    MANIFEST = auto()
    REGISTRATION = auto()
    OLD_FILE = auto()
    OLD_RUNTIME = auto()


def apply(change_set: ChangeSet) -> None:
    root = change_set.root
    for file in filter(os.path.lexists, (os.path.join(root, path) for path in change_set.leftovers)):
        os.unlink(file)
    _make_all(change_set, change_set.journal)
    blocking = _in_the_way(change_set)
    _make_all(
        change_set, (change for change in change_set.changes if change.path in blocking and change.content is None)
    )
    remove_folders(root, blocking.intersection(change_set.unused_folders))
    others = [change for change in change_set.changes if change.path not in blocking or change.content is not None]
    if change_set.is_live:
        others.sort(key=lambda change: _turn(change, change_set.registrations))
    _make_all(change_set, others)
    remove_folders(root, change_set.unused_folders)
    _make_all(change_set, change_set.closing)


def _in_the_way(change_set: ChangeSet) -> set[str]:
    """The files and folders that must go before others can be written. Some file systems ignore letter case."""
    going = [change.path for change in change_set.changes if change.content is None and not change.is_shared]
    going += change_set.unused_folders
    files = {change.path.casefold() for change in change_set.changes if going and change.content is not None}
    if not files:
        return set()
    needed = files | folders_of(files)
    return {path for path in going if path.casefold() in needed or not files.isdisjoint(parents(path.casefold()))}


def _turn(change: Change, registrations: Collection[str]) -> _Turn:
    if change.is_shared or change.path in registrations:
        return _Turn.REGISTRATION
    is_runtime = change.path.startswith(f"{RUNTIMES}/")
    if change.content is None:
        return _Turn.OLD_RUNTIME if is_runtime else _Turn.OLD_FILE
    if is_runtime:
        return _Turn.NEW_RUNTIME if change.is_new else _Turn.MENDED_RUNTIME
    if change.path.endswith("/manifest.json"):
        return _Turn.MANIFEST
    return _Turn.NEW_FILE if change.is_new else _Turn.CHANGED_FILE


def _make_all(change_set: ChangeSet, changes: Iterable[Change]) -> None:
    folders = set[str]()
    for change in changes:
        file, like = f"{change_set.root}/{change.path}", None
        if change.is_shared:
            file = os.path.realpath(file).replace(os.sep, "/")
            like = _status_if_unchanged(file, change)
        if change.content is None:
            _remove(file)
            continue
        if (folder := file.rpartition("/")[0]) not in folders:
            _make_folder(folder)
            folders.add(folder)
        if change.is_new and not change_set.is_live:
            _create(file, change, None)
        else:
            write_file(file, change, like)


def _make_folder(folder: str) -> None:
    try:
        os.mkdir(folder)
    except FileNotFoundError:
        os.makedirs(folder, exist_ok=True)
    except OSError:
        if not os.path.isdir(folder):
            raise


def _status_if_unchanged(file: str, change: Change) -> os.stat_result | None:
    content = status = None
    with suppress(FileNotFoundError, NotADirectoryError), open(file, "rb") as stream:
        content, status = stream.read(), os.fstat(stream.fileno())
    if content != change.before:
        raise ChangedMeanwhile(change.path)
    return status


def write_file(file: str, change: Change, like: os.stat_result | None = None) -> None:
    """A rename never shows half a file, and never writes through a link. `like` gives the owner and the mode."""
    temporary = temporary_of(file)
    try:
        _create(temporary, change, like)
    except FileExistsError:
        os.unlink(temporary)
        _create(temporary, change, like)
    os.replace(temporary, file)


def _create(file: str, change: Change, like: os.stat_result | None) -> None:
    content, allowed = change.content or b"", _USER_ONLY if change.is_private else _ANYONE
    # The copy of a private file is private from its first byte.
    descriptor = os.open(file, _CREATE, 0o600 if like else (0o777 if change.executable else 0o666) & allowed)
    try:
        written = os.write(descriptor, content)
        while written < len(content):
            written += os.write(descriptor, content[written:])
        if change.is_durable:
            os.fsync(descriptor)
    finally:
        os.close(descriptor)
    if like:
        with suppress(PermissionError, AttributeError):
            os.chown(file, like.st_uid, like.st_gid)
        os.chmod(file, stat.S_IMODE(like.st_mode) & allowed)


def temporary_of(file: str) -> str:
    """Beside it, with a name that is short enough for any file system."""
    name = os.path.basename(file)
    return f"{file.removesuffix(name)}.{os.fsencode(name)[:200].decode(errors='ignore')}.harnessc-tmp"


def _remove(file: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(file)


def remove_folders(root: str, folders: Iterable[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):  # It holds something of the user's.
            os.rmdir(os.path.join(root, folder))
