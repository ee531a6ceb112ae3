"""What a build would do to one bundle's folder. This only reads."""

import os
from collections.abc import Mapping
from dataclasses import replace

from harnessc.write.apply import Change, ChangeSet, temporary_of
from harnessc.write.claims import Claim, Desired
from harnessc.write.decide import Decision, Destination, decide
from harnessc.write.line_ends import needs_exact_bytes
from harnessc.write.lock import INTENT, Lock, intent_text, parse_record
from harnessc.write.observe import HAS_MODES, Disk, file_destinations, is_executable, is_folder
from harnessc.write.paths import LOCK, folders_of
from harnessc_targets.spec.outputs import File

_THE_BUILD = frozenset(["build"])  # A bundle has one owner.
_EARLIER_TEMPORARY = ".harnessc-writing"  # A killed build of the first release may have left it.


class Survey:
    """`files` are what should be there, with the lock. `builder` names their pack and its marketplace."""

    def __init__(self, folder: str, files: Mapping[str, File], hashes: Mapping[str, str], builder: Lock) -> None:
        self.folder, self.files, self._hashes, self._builder = folder, files, hashes, builder
        self.unchanged: dict[str, os.stat_result] = {}
        self.missing: list[str] = []
        self.changed: list[str] = []
        self.stale: list[str] = []
        self.conflicts: dict[str, str] = {}  # What `--force` may overwrite, and why it is not ours.
        self.obstacles: dict[str, str] = {}  # What only the user may remove.
        self._emptied: list[str] = []  # Folders whose place a file takes.
        self._disk = Disk(folder, enters_links=False)
        self._lock = self._intent = Lock()
        self._leftovers: list[str] = []  # The temporary files of a killed build.
        self.is_interrupted = False
        if not os.path.lexists(folder):
            self.missing += files
        elif os.path.islink(folder) or not os.path.isdir(folder):
            self.obstacles[""] = "the bundle's folder is a file or a symlink"
        else:
            self._read_records()
            self._compare_all()

    def _read_records(self) -> None:
        self._lock, self._intent = self._record(LOCK), self._record(INTENT)
        temporaries = (_EARLIER_TEMPORARY, *map(temporary_of, (LOCK, INTENT, *self._intent.hashes)))
        self._leftovers = list(filter(self._disk.status, temporaries))
        self.is_interrupted = bool(self._leftovers or self._disk.status(INTENT))
        for path in self._leftovers:
            self._disk.vacate(path)

    def _record(self, name: str) -> Lock:
        status = self._disk.status(name)
        try:
            return parse_record(self._disk.content(name, status) or b"") if status else Lock()
        except ValueError as error:
            self.conflicts[name] = f"this cannot be read ({error}), so it is unknown which files are ours"
            return Lock()

    def _compare_all(self) -> None:
        listed = (*self._lock.hashes.items(), *self._intent.hashes.items())
        owned = {Claim(path, each): _THE_BUILD for path, hashes in listed for each in hashes if path != LOCK}
        desired = (Desired(Claim(path, self._hashes[path]), file, _THE_BUILD) for path, file in self.files.items())
        for destination in file_destinations(owned, desired):
            self._disk.observe(destination)
            self._compare(destination)
        for path in self._disk.obstacles(folders_of(self.missing)):
            self.obstacles[path] = "this file or symlink is where the bundle needs a folder"

    def _compare(self, destination: Destination) -> None:
        path, status = destination.path, destination.status
        if destination.found is None or is_folder(status):
            if destination.desired:
                self._make_room(path, status)
            return
        decision, _ = decide(destination, _THE_BUILD, adopts_equal=True)
        if decision in (Decision.EDITED, Decision.USERS) and path != LOCK and not self._is_half_written(destination):
            self.conflicts[path] = (
                "this file was edited after the build wrote it"
                if path in self._lock.hashes
                else "this file is not from a build, and the bundle needs its path"
            )
        if not destination.desired:
            self.stale.append(path)
            self._disk.vacate(path)
        elif decision is Decision.LEAVE and status and self._serves(self.files[path], destination.found[0], status):
            self.unchanged[path] = status
        else:
            self.changed.append(path)

    def _make_room(self, path: str, folder: os.stat_result | None) -> None:
        self.missing.append(path)
        if folder and (emptied := self._disk.emptied_folders(path)):
            self._emptied += emptied
        elif folder:
            self.obstacles[path] = "this folder is where the bundle needs a file"

    def _serves(self, file: File, found: str, status: os.stat_result) -> bool:
        """Of a file that is as desired but perhaps for its mode and line ends. A clone's CRLF harms only a script."""
        if HAS_MODES and is_executable(status) != file.executable:
            return False
        desired = self._hashes[file.path]
        is_current = file.path == LOCK or desired in self._lock.hashes.get(file.path, ())
        return found == desired or (is_current and not needs_exact_bytes(file))

    def _is_half_written(self, destination: Destination) -> bool:
        """As a killed build may leave a new file."""
        content = self._disk.content(destination.path, destination.status)
        desired = destination.desired.value.content if destination.desired else b""
        return content is not None and bool(self._intent.hashes.get(destination.path)) and desired.startswith(content)

    def change_set(self) -> ChangeSet | None:
        """None if there is nothing to do."""
        if not (self.missing or self.changed or self.stale or self.is_interrupted):
            return None
        written = {path: self._change(path, is_new=True) for path in self.missing}
        written |= {path: self._change(path, is_new=False) for path in self.changed}
        closing = [written.pop(LOCK)._replace(is_new=False)] if LOCK in written else []
        if not self.files:
            closing.append(Change(LOCK, None))
        intended = dict(self._intent.hashes)
        for path in written:
            intended[path] = list(dict.fromkeys([*intended.get(path, ()), self._hashes[path]]))
        left = folders_of([*self.stale, *(self._intent.hashes.keys() - self.files.keys())])
        unused = filter(self._disk.has_folder, left and left - folders_of(self.files))
        return ChangeSet(
            root=self.folder,
            journal=[Change(INTENT, intent_text(replace(self._builder, hashes=intended)))],
            changes=[*(Change(path, None) for path in self.stale), *written.values()],
            closing=[*closing, Change(INTENT, None)],
            unused_folders=[*unused, *self._emptied],
            leftovers=self._leftovers,
            is_live=False,
        )

    def _change(self, path: str, is_new: bool) -> Change:
        return Change(path, self.files[path].content, is_new, self.files[path].executable)
