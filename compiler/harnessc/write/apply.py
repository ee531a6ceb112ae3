"""Changing a bundle's folder, in an order after which the next build succeeds wherever this one is killed."""

import os
import posixpath
from contextlib import suppress

from harnessc.read.tree import LOCK
from harnessc.write.lock import Lock, intent_text
from harnessc.write.survey import INTENT, TEMPORARY, Survey

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def apply(found: Survey, pack: str) -> None:
    folder = found.folder
    if not (found.missing or found.changed or found.stale or found.is_interrupted):
        return
    os.makedirs(folder, exist_ok=True)
    _remove(f"{folder}/{TEMPORARY}")
    intended = dict(found.intent.hashes)
    for path in (*found.missing, *found.changed):
        if path != LOCK:
            intended[path] = list(dict.fromkeys([*intended.get(path, ()), found.hashes[path]]))
    _replace(folder, INTENT, intent_text(Lock(pack, intended)))
    for path in found.stale:
        os.unlink(f"{folder}/{path}")
    _prune(folder, [*found.stale, *(found.intent.hashes.keys() - found.files.keys())])
    _write_files(found)
    if LOCK not in found.files:
        _remove(f"{folder}/{LOCK}")
    elif LOCK in found.missing or LOCK in found.changed:
        _replace(folder, LOCK, found.files[LOCK].content)
    os.unlink(f"{folder}/{INTENT}")
    if not found.files:
        with suppress(OSError):
            os.rmdir(folder)


def _write_files(found: Survey) -> None:
    folder, made = found.folder, {""}
    for path in found.missing:
        if path in found.present:  # A folder, and empty but for other folders.
            for below, _, _ in os.walk(f"{folder}/{path}", topdown=False):
                os.rmdir(below)
        if path != LOCK:
            _make_folder(folder, path.rpartition("/")[0], made)
            _create(f"{folder}/{path}", found.files[path].content, found.files[path].executable)
    for path in found.changed:
        if path != LOCK:
            _replace(folder, path, found.files[path].content, found.files[path].executable)


def _make_folder(base: str, path: str, made: set[str]) -> None:
    if path not in made:
        _make_folder(base, path.rpartition("/")[0], made)
        made.add(path)
        with suppress(FileExistsError):
            os.mkdir(f"{base}/{path}")


def _create(path: str, content: bytes, executable: bool = False) -> None:
    descriptor = os.open(path, _CREATE, 0o777 if executable else 0o666)
    try:
        written = os.write(descriptor, content)
        while written < len(content):
            written += os.write(descriptor, content[written:])
    finally:
        os.close(descriptor)


def _replace(folder: str, path: str, content: bytes, executable: bool = False) -> None:
    """A rename never shows half a file, and never writes through a link."""
    _create(f"{folder}/{TEMPORARY}", content, executable)
    os.replace(f"{folder}/{TEMPORARY}", f"{folder}/{path}")


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def _prune(folder: str, removed: list[str]) -> None:
    inside = os.path.realpath(folder) + os.sep
    for path in removed:
        while (path := posixpath.dirname(path)) and os.path.realpath(f"{folder}/{path}").startswith(inside):
            try:
                os.rmdir(f"{folder}/{path}")
            except FileNotFoundError:
                continue
            except OSError:
                break
