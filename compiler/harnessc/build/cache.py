"""The memory of the last build, which lets a build with nothing to do end without loading the compiler.

It holds the file status of all that the build read and wrote, and of the compiler itself. It is only ever a shortcut:
if it is missing, damaged or out of date in any way, the build runs in full.
"""

import marshal
import os
import sys
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import platformdirs

import harnessc_targets

Stamp = list[int] | None

_KEPT = 20
# File times advance in ticks of up to 10 ms, so a second change within one tick leaves the same status.
_TICK_NS = 12_000_000
_COARSE_TICK_NS = 2_000_000_000


class Memory(NamedTuple):
    result: dict[str, Any]
    compiler: dict[str, Stamp]
    files: dict[str, Stamp]  # All that the build read and wrote.
    steps: dict[bytes, Any]  # See `harnessc.memo`.

    @property
    def is_current(self) -> bool:
        return _are_unchanged(self.files)


def stamp_of(status: os.stat_result) -> list[int]:
    return [status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino]


def stamp(path: str) -> Stamp:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return None


def _are_unchanged(stamps: Mapping[str, Stamp]) -> bool:
    return all(stamp(path) == was for path, was in stamps.items())


def recall(key: str) -> Memory | None:
    """The last build of this kind, if this very compiler made it."""
    with suppress(OSError, EOFError, ValueError, TypeError, zlib.error), open(_path(key), "rb") as file:
        full_key, *fields = marshal.loads(zlib.decompress(file.read()))
        memory = Memory(*fields)
        return memory if full_key == _full(key) and _are_unchanged(memory.compiler) else None
    return None


def remember(key: str, memory: Memory, outputs: Mapping[str, Stamp], started_ns: int) -> None:
    """`memory` has the status of each input as it was when it was read, which was after `started_ns`."""
    inputs = {**memory.compiler, **memory.files}
    if _settled_at(was for path, was in inputs.items() if path not in outputs) > started_ns:
        return
    whole = memory._replace(files={**memory.files, **outputs})
    content = zlib.compress(marshal.dumps((_full(key), *whole)), 0)  # For its checksum alone.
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
    return repr((key, os.getcwd(), __file__, sys.version))


def _path(key: str) -> str:
    name = f"{zlib.crc32(_full(key).encode()):08x}"
    return os.path.join(platformdirs.user_cache_dir("harnessc", appauthor=False), "builds", name)


def compiler_stamps() -> dict[str, Stamp]:
    """Of our own files, and of the folder of libraries, which changes when one is upgraded."""
    import harnessc_ir
    import harnessc_runtime

    paths = [os.path.dirname(platformdirs.__path__[0])]
    others = (package.__path__[0] for package in (harnessc_ir, harnessc_runtime, harnessc_targets))
    for top in (os.path.dirname(os.path.dirname(__file__)), *others):
        for folder, folders, names in os.walk(top):
            folders[:] = [name for name in folders if name not in ("__pycache__", "core")]
            paths += (os.path.join(folder, name) for name in names)
    return {path: stamp(path) for path in paths}
