"""The runtime's files, and their one writer. They are private, redacted, and survive a kill or many writers at once.

Values are redacted before they are encoded, because JSON's escapes hide line ends and word boundaries.
"""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Callable, Container, Iterator, Mapping

from harnessc_runtime.lib import Any, secrets

LOCK_WAIT_SECONDS = 5.0
DAY = 24 * 3600
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
_BINARY = getattr(os, "O_BINARY", 0)


class NewerFormat(OSError):
    """A later harnessc wrote this file. It is left as it is."""


def alias(text: str) -> str:
    """A stand-in that is stored unchanged, for a text that must be recognised later. Usually the text itself."""
    return text if secrets.redact(text) == text else digest(text)[:32]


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


def timestamp(seconds: float | None = None) -> str:
    return time.strftime(TIME_FORMAT, time.gmtime(seconds))


def size_of(path: str) -> int:
    try:
        return os.path.getsize(path)
    except FileNotFoundError:
        return 0


def names_in(folder: str) -> list[str]:
    """Sorted, without the dot-names that locks and unfinished writes have. A missing folder is empty."""
    return sorted(name for name in os.listdir(folder) if not name.startswith(".")) if os.path.isdir(folder) else []


def paths_in(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in names_in(folder)]


def read_bytes(path: str, limit: int = -1) -> bytes:
    with open(path, "rb") as file:
        return file.read(limit)


def read_text(path: str) -> str:
    with open(path, encoding="utf-8-sig") as file:
        return file.read()


def skim(path: str, limit: int = -1) -> str:
    """The text of a file that may hold anything. Bad bytes are replaced, and what is no regular file is empty."""
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(limit)


def lines_of(*paths: str) -> Iterator[bytes]:
    for path in paths:
        with open(path, "rb") as file:
            yield from file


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


def write(path: str, text: str) -> None:
    """Replace the file with this prose."""
    _put(path, secrets.redact(text, prose=True).encode("utf-8", "replace"))


def write_json(path: str, data: Mapping[str, Any], indent: int | None = None) -> None:
    _put(path, _encode(data, prose=True, indent=indent))


def write_document(path: str, text: str) -> None:
    """Replace a file that is the user's own, such as an instinct, word for word. Never for what a hook has seen."""
    _put(path, text.encode("utf-8", "replace"), durable=True)


def create(path: str, data: bytes) -> None:
    """Like `write_document`, but never in place of another file. Raises FileExistsError."""
    _put(path, data, durable=True, replaces=False)


def append(path: str, record: Mapping[str, Any], prose: bool = False, limit: int = 0) -> None:
    """Add one line of JSON, whole. If a killed writer left half a line, this one still starts on its own.

    A log that has reached `limit` bytes first becomes `path.1`, in place of the one before.
    """
    if limit and size_of(path) >= limit:
        with Mutex(path):
            if size_of(path) >= limit:  # A writer that already has it open finishes its line in `path.1`.
                os.replace(path, path + ".1")
    line = _encode(record, prose)
    while True:
        with open(open_private(path, os.O_RDWR | os.O_APPEND), "r+b", buffering=0) as file:
            acquire(file.fileno())
            if os.fstat(file.fileno()).st_nlink:  # Otherwise `revise` replaced the file while we waited.
                torn = file.seek(0, os.SEEK_END) > 0 and file.seek(-1, os.SEEK_END) >= 0 and file.read(1) != b"\n"
                file.write(b"\n" * torn + line)
                return


def tail(path: str, size: int = sys.maxsize) -> bytes:
    """The last `size` bytes of a log, reaching back into `path.1`. A missing log is empty."""
    found = b""
    for part in (path, path + ".1"):  # In this order, a rotation between the two reads hides no line.
        try:
            with open(part, "rb", buffering=0) as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - size + len(found)))
                found = file.read() + found
        except FileNotFoundError:
            continue
    return found


def revise(path: str, judge: Callable[[bytes], bool | Mapping[str, Any]]) -> bool:
    """Keep (True), drop (False) or replace each line of a log, and say whether that changed it.

    Those who append wait only while the last lines are judged. The file keeps its age, and goes if it is left empty.
    """

    def revised(line: bytes) -> bytes:
        verdict = judge(line)
        return line * verdict if isinstance(verdict, bool) else _encode(verdict, prose=False)

    with open(path, "rb") as file:
        old = file.readlines()
        if old and not old[-1].endswith(b"\n"):
            file.seek(-len(old.pop()), os.SEEK_CUR)
        new = list(map(revised, old))
        acquire(file.fileno())
        old += file.readlines()
        new += map(revised, old[len(new) :])
        status = os.fstat(file.fileno())
        if new == old:
            return False
        if not os.path.samestat(status, os.stat(path)):  # It was rotated or revised meanwhile.
            return revise(path, judge)
        if sys.platform == "win32":  # An open file cannot be replaced there.
            file.close()
        if any(new):
            _put(os.path.realpath(path), b"".join(new), durable=True)
            os.utime(path, (status.st_atime, status.st_mtime))
        else:
            os.unlink(path)
    return True


def parse_object(text: str | bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def parse_line(line: str | bytes) -> dict[str, Any]:
    """The object on a line of a log; empty if the line is torn or is something else."""
    return parse_object(line) or {}


def _encode(data: Mapping[str, Any], prose: bool, indent: int | None = None, stored: Container[str] = ()) -> bytes:
    return json.dumps(secrets.redacted(dict(data), prose, stored), indent=indent).encode() + b"\n"


def _put(path: str, data: bytes, durable: bool = False, replaces: bool = True) -> None:
    """In one step: a reader sees the old content or the new. `durable` also outlasts a power cut."""
    folder, name = os.path.split(path)
    temporary = os.path.join(folder, f".{name}.{os.urandom(6).hex()}.tmp")
    try:
        with open(open_private(temporary, os.O_WRONLY | os.O_EXCL), "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if replaces:
            os.replace(temporary, path)
        else:
            os.link(temporary, path)  # Linking, unlike renaming, refuses a name that is taken.
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)


def acquire(descriptor: int, wait: float = LOCK_WAIT_SECONDS, byte: int | None = None) -> None:
    """Lock an open file until it is closed, or its process dies. Raises TimeoutError after `wait` seconds.

    With `byte`, only that position is locked, and only against other processes, so one empty file holds many locks.
    """
    deadline = time.monotonic() + wait
    while not _try_lock(descriptor, byte):
        if time.monotonic() >= deadline:
            raise TimeoutError(f"another process held a lock for over {wait:g} s")
        time.sleep(0.003)


def _try_lock(descriptor: int, byte: int | None) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            if byte is not None:
                os.lseek(descriptor, byte, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            if byte is None:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            else:
                fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
    except (BlockingIOError, PermissionError):
        return False
    return True


class Mutex:
    """`with Mutex(path):` excludes others who lock the same path. The lock is the file `path + ".lock"`."""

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
        data = parse_object(read_bytes(path)) or {}
    except (FileNotFoundError, NotADirectoryError):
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
        self._lock = Mutex(path)

    def __enter__(self) -> dict[str, Any]:
        self._lock.__enter__()
        try:
            self._data = read_json(self._path, self._version)
            self._before = json.dumps(self._data)
        except BaseException:
            self._lock.__exit__()
            raise
        return self._data

    def __exit__(self, error_type: object, *error: object) -> None:
        try:
            if error_type is None and json.dumps(self._data) != self._before:
                # Otherwise adding one item to a list would take longer the longer the session has run.
                lists = (value for value in json.loads(self._before).values() if isinstance(value, list))
                stored = {item for items in lists for item in items if isinstance(item, str)}
                _put(self._path, _encode({"version": self._version, **self._data}, prose=True, stored=stored))
        finally:
            self._lock.__exit__()
