"""The memory of the last build, which lets a build with nothing to do end without loading the compiler.

It holds the file status of all that the build read and wrote, and of the compiler itself. It is only ever a shortcut:
if it is missing, damaged or out of date in any way, the build runs in full.
"""

import json
import os
import sys
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from platformdirs import user_cache_dir

import harnessc
import harnessc_targets

Stamp = list[int] | None

_KEPT = 100
# File times advance in ticks of up to 10 ms, so a second change within one tick leaves the same status.
_TICK_NS = 12_000_000
_COARSE_TICK_NS = 2_000_000_000


def stamp_of(status: os.stat_result) -> list[int]:
    return [status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino]


def stamp(path: str) -> Stamp:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return None


def recall(key: str) -> Any:
    """What was remembered under this key, if no file has changed since; else None."""
    with suppress(OSError, ValueError, KeyError, TypeError, zlib.error), open(_path(key), "rb") as file:
        entry = json.loads(zlib.decompress(file.read()))
        if entry["key"] == _full(key) and all(stamp(path) == was for path, was in entry["stamps"].items()):
            return entry["value"]
    return None


def remember(key: str, value: Any, read: Mapping[str, Stamp], written: Iterable[str], started_ns: int) -> None:
    """`read` has the status of each file as it was when it was read, which was after `started_ns`."""
    inputs = {**{path: stamp(path) for path in _own_files()}, **read}
    outputs = {path: stamp(path) for path in written}
    if _settled_at(was for path, was in inputs.items() if path not in outputs) > started_ns:
        return
    entry = {"key": _full(key), "stamps": inputs | outputs, "value": value}
    content = zlib.compress(json.dumps(entry).encode(), 1)
    wait_ns = _settled_at(outputs.values()) - time.time_ns()
    if wait_ns <= _TICK_NS:
        time.sleep(max(wait_ns, 0) / 1e9)
        with suppress(OSError):
            _store(_path(key), content)


def _settled_at(stamps: Iterable[Stamp]) -> int:
    """The time after which any change to these files shows in their status."""
    latest = max((each[0] for each in stamps if each), default=0)
    return latest + (_TICK_NS if latest % 10**9 else _COARSE_TICK_NS)


def _store(path: str, content: bytes) -> None:
    """A torn write does no harm, since zlib's checksum then fails."""
    folder = os.path.dirname(path)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with open(path, "wb") as file:
        file.write(content)
    with os.scandir(folder) as listing:
        for entry in sorted(listing, key=lambda entry: entry.stat().st_mtime)[:-_KEPT]:
            os.unlink(entry.path)


def _full(key: str) -> str:
    return repr((key, os.getcwd(), harnessc.__file__, sys.version))


def _path(key: str) -> str:
    name = f"{zlib.crc32(_full(key).encode()):08x}"
    return os.path.join(user_cache_dir("harnessc", appauthor=False), "builds", name)


def _own_files() -> Iterator[str]:
    import harnessc_ir
    import harnessc_runtime

    for package in (harnessc, harnessc_ir, harnessc_runtime, harnessc_targets):
        for folder, folders, names in os.walk(package.__path__[0]):
            folders[:] = [name for name in folders if name not in ("__pycache__", "core")]
            yield from (os.path.join(folder, name) for name in names)
