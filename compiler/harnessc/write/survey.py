"""Comparing a bundle's folder with what should be in it. This only reads."""

import os
import posixpath
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256

from harnessc.link.line_ends import needs_exact_bytes
from harnessc.read.tree import LOCK
from harnessc.write.lock import Lock, parse_record
from harnessc_targets.spec.outputs import File

INTENT = ".harnessc-intent.json"
TEMPORARY = ".harnessc-writing"
_HAS_MODES = os.name == "posix"


@dataclass
class Survey:
    folder: str
    files: Mapping[str, File]  # What should be there, with the lock.
    hashes: Mapping[str, str]
    intent: Lock = field(default_factory=Lock)
    present: dict[str, os.DirEntry[str]] = field(default_factory=dict)
    unchanged: dict[str, os.stat_result] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    conflicts: dict[str, str] = field(default_factory=dict)  # What `--force` may overwrite, and why it is not ours.
    obstacles: dict[str, str] = field(default_factory=dict)  # What only the user may remove.

    @property
    def is_interrupted(self) -> bool:
        return INTENT in self.present or TEMPORARY in self.present


def survey(folder: str, files: Mapping[str, File], hashes: Mapping[str, str]) -> Survey:
    found = Survey(folder, files, hashes)
    if os.path.islink(folder) or (os.path.exists(folder) and not os.path.isdir(folder)):
        found.obstacles[""] = "the bundle's folder is a file or a symlink"
        return found
    _scan(found, [""])
    lock, found.intent = _record(found, LOCK), _record(found, INTENT)
    listed = lock.hashes.keys() | found.intent.hashes.keys()
    _scan(found, sorted(_folders([*files, *listed])))
    for path in sorted(listed - files.keys() - {LOCK}):
        if (entry := found.present.get(path)) and not entry.is_dir(follow_symlinks=False):
            found.stale.append(path)
            _claim(found, lock, path, _content(entry))
    for path, file in files.items():
        _compare(found, lock, path, file)
    for path in _folders(files).difference(found.stale):
        if (entry := found.present.get(path)) and not entry.is_dir(follow_symlinks=False):
            found.obstacles[path] = "this file or symlink is where the bundle needs a folder"
    return found


def _folders(paths: Iterable[str]) -> set[str]:
    folders = set[str]()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def _scan(found: Survey, folders: Iterable[str]) -> None:
    """Parents come first and symlinks are never entered, so whatever is present is really inside the bundle."""
    for folder in folders:
        entry = found.present.get(folder)
        if entry.is_dir(follow_symlinks=False) if entry else not folder and os.path.isdir(found.folder):
            with os.scandir(entry.path if entry else found.folder) as listing:
                prefix = folder and folder + "/"
                found.present.update((prefix + child.name, child) for child in listing)


def _record(found: Survey, name: str) -> Lock:
    try:
        return parse_record(_content(found.present[name]) or b"") if name in found.present else Lock()
    except ValueError as error:
        found.conflicts[name] = f"this cannot be read ({error}), so it is unknown which files are ours"
        return Lock()


def _content(entry: os.DirEntry[str]) -> bytes | None:
    if not entry.is_file(follow_symlinks=False):
        return None
    with open(entry.path, "rb", buffering=0) as file:
        return file.read()


def _compare(found: Survey, lock: Lock, path: str, file: File) -> None:
    entry = found.present.get(path)
    if entry is None:
        found.missing.append(path)
    elif entry.is_dir(follow_symlinks=False):
        found.missing.append(path)
        if not _holds_only(entry.path, path, found.stale):
            found.obstacles[path] = "this folder is where the bundle needs a file"
    elif (content := _content(entry)) != file.content and not _is_converted(found, lock, file, content):
        found.changed.append(path)
        if path != LOCK:
            _claim(found, lock, path, content)
    elif _HAS_MODES and bool(entry.stat().st_mode & 0o100) != file.executable:
        found.changed.append(path)
    else:
        found.unchanged[path] = entry.stat()


def _is_converted(found: Survey, lock: Lock, file: File, content: bytes | None) -> bool:
    """Whether a clone gave an up-to-date file CRLF line ends, which harm only a script."""
    is_current = file.path == LOCK or found.hashes[file.path] in lock.hashes.get(file.path, ())
    return (
        is_current and not needs_exact_bytes(file) and (content or b"").replace(b"\r\n", b"\n") == file.content != b""
    )


def _holds_only(folder: str, path: str, stale: Collection[str]) -> bool:
    with os.scandir(folder) as listing:
        children = [(child, posixpath.join(path, child.name)) for child in listing]
    return all(
        _holds_only(child.path, below, stale) if child.is_dir(follow_symlinks=False) else below in stale
        for child, below in children
    )


def _hashes(content: bytes) -> set[str]:
    """As it is, and as it was before a clone changed its line ends."""
    return {sha256(each).hexdigest() for each in (content, content.replace(b"\r\n", b"\n"))}


def _claim(found: Survey, lock: Lock, path: str, content: bytes | None) -> None:
    """Records a conflict unless the file is as some build left it, which after a kill may be half written."""
    intended = found.intent.hashes.get(path, [])
    wanted = found.files[path].content if path in found.files else b""
    if content is None or not (
        _hashes(content).intersection([*lock.hashes.get(path, ()), *intended])
        or (intended and wanted.startswith(content))
    ):
        found.conflicts[path] = (
            "this file was edited after the build wrote it"
            if path in lock.hashes
            else "this file is not from a build, and the bundle needs its path"
        )
