"""The memory of the last build, which lets a build with nothing to do end without loading the compiler.

It holds the file status of all that the build read and wrote, and of the compiler itself. It is only ever a shortcut:
if it is missing, damaged or out of date in any way, the build runs in full.
"""

import marshal
import os
import sys
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from platformdirs import user_cache_dir

import harnessc
import harnessc_targets

if TYPE_CHECKING:
    from harnessc.read.tree import Tree

Stamp = list[int] | None

_KEPT = 20
# File times advance in ticks of up to 10 ms, so a second change within one tick leaves the same status.
_TICK_NS = 12_000_000
_COARSE_TICK_NS = 2_000_000_000


class Memory(NamedTuple):
    result: dict[str, Any]
    stamps: dict[str, Stamp]
    texts: dict[str, tuple[bytes, dict[str, Any]]]  # Each asset that can be retouched, and what its folder listed.


def stamp_of(status: os.stat_result) -> list[int]:
    return [status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino]


def stamp(path: str) -> Stamp:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return None


def stamps_of(tree: "Tree") -> dict[str, Stamp]:
    """Of all that was read or listed."""
    links = {path: stamp(path) for path in (os.path.join(tree.root, link) for link in tree.symlinks)}
    git = {path: status and stamp_of(status) for path, status in tree.consulted.items()}
    return links | git | {path: stamp_of(status) for path, status in tree.footprint.items()}


def recall(key: str) -> Memory | None:
    with suppress(OSError, EOFError, ValueError, TypeError, zlib.error), open(_path(key), "rb") as file:
        full_key, *fields = marshal.loads(zlib.decompress(file.read()))
        return Memory(*fields) if full_key == _full(key) else None
    return None


def changed(memory: Memory) -> Iterator[str]:
    return (path for path, was in memory.stamps.items() if stamp(path) != was)


def remember(key: str, memory: Memory, outputs: Mapping[str, Stamp], started_ns: int) -> None:
    """`memory` has the status of each input as it was when it was read, which was after `started_ns`."""
    if _settled_at(was for path, was in memory.stamps.items() if path not in outputs) > started_ns:
        return
    whole = memory._replace(stamps={**memory.stamps, **outputs})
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
    return repr((key, os.getcwd(), harnessc.__file__, sys.version))


def _path(key: str) -> str:
    name = f"{zlib.crc32(_full(key).encode()):08x}"
    return os.path.join(user_cache_dir("harnessc", appauthor=False), "builds", name)


def own_files() -> Iterator[str]:
    import harnessc_ir
    import harnessc_runtime

    for package in (harnessc, harnessc_ir, harnessc_runtime, harnessc_targets):
        for folder, folders, names in os.walk(package.__path__[0]):
            folders[:] = [name for name in folders if name not in ("__pycache__", "core")]
            yield from (os.path.join(folder, name) for name in names)
