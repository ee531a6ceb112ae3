"""Private files that many hook processes write at once, and that survive a kill at any moment."""

from __future__ import annotations

import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

LOCK_WAIT_SECONDS = 5.0
_BINARY = getattr(os, "O_BINARY", 0)


class NewerFormat(OSError):
    """A later harnessc wrote this file. It is left as it is."""


def user_home(env: Mapping[str, str]) -> str:
    return env.get("HOME") or env.get("USERPROFILE") or os.path.expanduser("~")


def expand_home(path: str, env: Mapping[str, str]) -> str:
    return user_home(env) + path[1:] if path == "~" or path.startswith(("~/", "~\\")) else path


def home(env: Mapping[str, str]) -> str:
    """The folder for all of the runtime's own state. The entry script repeats this rule to place its bytecode."""
    base = env.get("XDG_STATE_HOME") or env.get("LOCALAPPDATA") or os.path.join(user_home(env), ".local", "state")
    return env.get("HARNESSC_STATE_DIR") or os.path.join(base, "harnessc")


def digest(text: str) -> str:
    """SHA-256 in hex. CPython's own module is tried first, because `hashlib` spends milliseconds loading OpenSSL."""
    try:
        module = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256")
    except ImportError:
        module = __import__("hashlib")
    return str(module.sha256(text.encode("utf-8", "replace")).hexdigest())


def file_name(key: str) -> str:
    """A name for `key` that is safe in any folder, and is no other key's."""
    plain = 0 < len(key) <= 64 and key.isascii() and key.replace("-", "").replace("_", "").isalnum()
    return key if plain else digest(key)[:32]


def make_folder(path: str) -> None:
    """Create `path` and its missing parents, each for this user only (`os.makedirs` does that for the last alone)."""
    parent = os.path.dirname(path)
    if parent and parent != path and not os.path.isdir(parent):
        make_folder(parent)
    os.makedirs(path, 0o700, exist_ok=True)


def open_private(path: str, flags: int) -> int:
    flags |= os.O_CREAT | _BINARY
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        make_folder(os.path.dirname(path))
        return os.open(path, flags, 0o600)


def write(path: str, text: str, durable: bool = False) -> None:
    """Replace the file in one step: a reader sees the old text or the new. `durable` also outlasts a power cut."""
    folder, name = os.path.split(path)
    temporary = os.path.join(folder, f".{name}.{os.urandom(6).hex()}.tmp")
    try:
        with open(open_private(temporary, os.O_WRONLY | os.O_EXCL), "wb") as file:
            file.write(text.encode("utf-8", "replace"))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except BaseException:
        if os.path.exists(temporary):
            os.unlink(temporary)
        raise


def append_line(path: str, line: str) -> None:
    """Add one line, whole. If a killed writer left half a line, this one still starts on its own."""
    with open(open_private(path, os.O_RDWR | os.O_APPEND), "r+b", buffering=0) as file:
        acquire(file.fileno())
        torn = file.seek(0, os.SEEK_END) > 0 and file.seek(-1, os.SEEK_END) >= 0 and file.read(1) != b"\n"
        file.write(b"\n" * torn + line.encode("utf-8", "replace") + b"\n")


def acquire(descriptor: int, wait: float = LOCK_WAIT_SECONDS) -> None:
    """Lock an open file until it is closed, or its process dies. Raises TimeoutError after `wait` seconds."""
    deadline = time.monotonic() + wait
    while not _try_lock(descriptor):
        if time.monotonic() >= deadline:
            raise TimeoutError(f"another process held a lock for over {wait:g} s")
        time.sleep(0.003)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


class Lock:
    """`with Lock(path):` excludes others who lock the same path. The lock is the file `path + ".lock"`."""

    def __init__(self, path: str, wait: float = LOCK_WAIT_SECONDS) -> None:
        self._path = path + ".lock"
        self._wait = wait

    def __enter__(self) -> None:
        self._descriptor = open_private(self._path, os.O_RDWR)
        try:
            acquire(self._descriptor, self._wait)
        except BaseException:
            os.close(self._descriptor)
            raise

    def __exit__(self, *error: object) -> None:
        os.close(self._descriptor)


def read_json(path: str, version: int = 1) -> dict[str, Any]:
    """What `Update` stored, without its version; empty if the file is missing or damaged."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            data = json.load(file)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}
    if not isinstance(data, dict):
        return {}
    found = data.pop("version", version)
    if isinstance(found, int) and found > version:
        raise NewerFormat(f"{path} has format {found}, and this harnessc reads up to {version}: update the bundle")
    return data


class Update:
    """`with Update(path) as data:` locks, reads a JSON object, and stores it again if the block changed it.

    Raises OSError, from the `with` statement, when the state cannot be read or saved.
    """

    def __init__(self, path: str, version: int = 1) -> None:
        self._path = path
        self._version = version
        self._lock = Lock(path)

    def __enter__(self) -> dict[str, Any]:
        self._lock.__enter__()
        try:
            self._data = read_json(self._path, self._version)
            self._before = self._text()
        except BaseException:
            self._lock.__exit__()
            raise
        return self._data

    def __exit__(self, error_type: object, *error: object) -> None:
        try:
            if error_type is None and (text := self._text()) != self._before:
                write(self._path, text)
        finally:
            self._lock.__exit__()

    def _text(self) -> str:
        return json.dumps({"version": self._version, **self._data})
