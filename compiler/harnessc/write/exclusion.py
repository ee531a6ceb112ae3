"""The process lock: runs that would write in one place take turns."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

LOCK_FILE = ".harnessc.lock"
WAIT_SECONDS = 120
_PAUSE_SECONDS = 0.02

if sys.platform == "win32":  # Elsewhere filelock is not worth the time of its import, and it cannot lock a folder.
    from filelock import FileLock

    @contextmanager
    def exclusively(path: str) -> Iterator[None]:
        with FileLock(os.path.join(path, LOCK_FILE) if os.path.isdir(path) else path, timeout=WAIT_SECONDS):
            yield

else:
    import fcntl

    @contextmanager
    def exclusively(path: str) -> Iterator[None]:
        """Locks a folder as it is, which changes nothing in it, or else a file that exists only meanwhile."""
        deadline = time.monotonic() + WAIT_SECONDS
        while (descriptor := _locked(path)) is None:
            if time.monotonic() > deadline:
                raise TimeoutError(f"another run has held the lock on {path} for {WAIT_SECONDS} s")
            time.sleep(_PAUSE_SECONDS)
        try:
            yield
        finally:
            if os.path.isfile(path):
                with suppress(OSError):
                    os.unlink(path)
            os.close(descriptor)

    def _locked(path: str) -> int | None:
        """The holder deletes the file, so a lock counts only if the file that was opened is still there."""
        descriptor = os.open(path, os.O_RDONLY if os.path.isdir(path) else os.O_WRONLY | os.O_CREAT, 0o666)
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(descriptor), os.stat(path)):
                return descriptor
        os.close(descriptor)
        return None
