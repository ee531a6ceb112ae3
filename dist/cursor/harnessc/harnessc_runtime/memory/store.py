"""The vault on disk. It only ever creates files, and it follows no symbolic link."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Mapping, Sequence

from harnessc_runtime.lib import state, worktree
from harnessc_runtime.lib.console import Refusal
from harnessc_runtime.memory import document
from harnessc_runtime.memory.document import InvalidMemory, Memory

GITIGNORE = b"*\n!.gitignore\n"
MAX_ENTRIES = 5_000
MAX_SCAN_BYTES = 16 * 1024 * 1024
MAX_DEPTH = 8
# Without O_NONBLOCK, opening a named pipe would wait for ever.
_READ_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


class Scan:
    """What a pass over the vault found. Paths are in the form shown to users, `<scope>:<kind>s/<id>.md`."""

    def __init__(self) -> None:
        self.memories: dict[str, Memory] = {}
        self.invalid: list[dict[str, str]] = []
        self.symlinks: list[str] = []
        self.bytes = 0
        self.truncated = False

    def reject(self, shown: str, error: Exception) -> None:
        known = error if isinstance(error, InvalidMemory) else InvalidMemory("it cannot be read as UTF-8 text")
        self.invalid.append({"path": shown, "code": known.code, "message": str(known)})


class Store:
    def __init__(self, env: Mapping[str, str], cwd: str) -> None:
        def place(variable: str, default: str) -> tuple[str, ...]:
            chosen = env.get(variable, "").strip()
            return (os.path.join(cwd, state.expand_home(chosen, env)),) if chosen else (default, ".ecc", "memory")

        shared = place("ECC_MEMORY_PROJECT_ROOT", worktree.root_of(cwd))
        # Each scope is a folder that the user chose, then names below it, which a cloned repository may have planted.
        self._places = {
            "project": (*shared, "project"),
            "team": (*shared, "team"),
            "user": place("ECC_MEMORY_USER_ROOT", state.user_home(env)),
        }
        self.roots = {scope: os.path.abspath(os.path.join(*parts)) for scope, parts in self._places.items()}

    def _first_link(self, scope: str, *below: str) -> str | None:
        path, *names = *self._places[scope], *below
        for name in names:
            path = os.path.join(path, name)
            if os.path.islink(path):
                return path
        return None

    def prepare(self, scope: str, kind: str) -> str:
        """The folder for a kind, created and checked."""
        if link := self._first_link(scope, f"{kind}s"):
            raise Refusal(f"{link} is a symbolic link, which the vault never follows")
        if scope == "project":
            _keep_out_of_git(os.path.join(self.roots[scope], ".gitignore"))
        folder = os.path.join(self.roots[scope], f"{kind}s")
        state.make_folder(folder)
        return folder

    def add(self, memory: Memory) -> str:
        scope, kind, name = memory["scope"], memory["kind"], f"{memory['id']}.md"
        state.create(os.path.join(self.prepare(scope, kind), name), document.serialise(memory).encode())
        return f"{scope}:{kind}s/{name}"

    def scan(self, scopes: Sequence[str], only_kind: str = "", wanted: str = "") -> Scan:
        """Read the vault. Past a limit the oldest ids are left out, but never the file named for the id `wanted`."""
        scan = Scan()
        files: list[tuple[str, str, str]] = []
        for scope in dict.fromkeys(scopes):
            below = [f"{only_kind}s"] if only_kind else []
            if self._first_link(scope, *below):
                scan.symlinks.append(f"{scope}:{''.join(below) or '.'}")
            else:
                folder = os.path.join(self.roots[scope], *below)
                files += _walk(folder, f"{scope}:" + "".join(f"{name}/" for name in below), scan)
        files.sort(key=lambda file: (file[0] == f"{wanted}.md", file), reverse=True)
        for count, (_, path, shown) in enumerate(files):
            if count >= MAX_ENTRIES or scan.bytes >= MAX_SCAN_BYTES:
                scan.truncated = True
                break
            _load(path, shown, scan)
        return scan


def _walk(folder: str, prefix: str, scan: Scan) -> Iterator[tuple[str, str, str]]:
    """(name, path, shown path) of each Markdown file."""
    if prefix.count("/") > MAX_DEPTH:
        scan.truncated = True
        return
    try:
        entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
    except FileNotFoundError:
        return
    except OSError as error:
        scan.reject(prefix, InvalidMemory(f"the folder cannot be listed: {error.strerror}"))
        return
    for entry in entries:
        if entry.is_symlink():
            scan.symlinks.append(prefix + entry.name)
        elif entry.is_dir():
            yield from _walk(entry.path, f"{prefix}{entry.name}/", scan)
        elif entry.name.endswith(".md"):
            yield entry.name, entry.path, prefix + entry.name


def _load(path: str, shown: str, scan: Scan) -> None:
    try:
        data = _read(path)
        scan.bytes += len(data)
        memory = document.parse(data.decode("utf-8-sig"))
        place = f"{memory['scope']}:{memory['kind']}s/"
        if not shown.startswith(place):
            raise InvalidMemory(f"its scope and kind place it in {place}", "location-mismatch")
    except (InvalidMemory, OSError, UnicodeError) as error:
        scan.reject(shown, error)
    else:
        scan.memories[shown] = memory


def _read(path: str) -> bytes:
    descriptor = os.open(path, _READ_FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_size > document.MAX_FILE_BYTES:
            raise InvalidMemory("it is not a regular file of at most 128 KiB")
        return os.read(descriptor, status.st_size)
    finally:
        os.close(descriptor)


def _keep_out_of_git(path: str) -> None:
    try:
        if not os.path.lexists(path):
            state.create(path, GITIGNORE)
    except FileExistsError:
        pass  # Another writer was first; its file is checked like any other.
    if os.path.islink(path) or not os.path.isfile(path) or _read(path) != GITIGNORE:
        raise Refusal(f"{path} was changed, so project memories might be committed; delete it to have it restored")
