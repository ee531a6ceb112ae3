"""Run a command within a time limit. As a script, `supervise.py SECONDS COMMAND...` does so for an async hook."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from io import BufferedWriter

_GRACE_SECONDS = 0.25


def run(
    argv: list[str], stdin: bytes, seconds: float, cwd: str | None = None, env: dict[str, str] | None = None
) -> tuple[int, str, str]:
    """The exit code, stdout and stderr. Past the limit, ends the command and its children and raises TimeoutError."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        argv, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd, env=env, start_new_session=True
    ) as child:
        # `communicate` gives up on the rest of its input once it has timed out, so it gets none.
        threading.Thread(target=_feed, args=(child.stdin, stdin), daemon=True).start()
        child.stdin = None
        out, err = _collect(child, seconds)
    return child.returncode, out.decode("utf-8-sig", "replace"), err.decode("utf-8-sig", "replace")


def _feed(pipe: BufferedWriter, data: bytes) -> None:
    with contextlib.suppress(OSError), pipe:  # The command need not read it.
        pipe.write(data)


def _collect(child: subprocess.Popen[bytes], seconds: float) -> tuple[bytes, bytes]:
    deadline = time.monotonic() + seconds
    while True:
        has_ended = child.poll() is not None
        try:
            return child.communicate(timeout=min(seconds, _GRACE_SECONDS))
        except subprocess.TimeoutExpired as late:
            if has_ended:  # It did answer, but left something in the background that holds its pipes open.
                return late.stdout or b"", late.stderr or b""
            if time.monotonic() >= deadline and child.poll() is None:
                _kill(child)
                raise TimeoutError(f"no answer within {seconds:g} s") from None


def detach(argv: list[str], env: Mapping[str, str], cwd: str | None = None, stdin: int = subprocess.DEVNULL) -> None:
    """Leave a command running with none of our pipes: a harness waits until everything that holds them has ended."""
    silent = subprocess.DEVNULL
    subprocess.Popen(argv, stdin=stdin, stdout=silent, stderr=silent, cwd=cwd, env=env, start_new_session=True)


def _kill(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)


if __name__ == "__main__":
    run(sys.argv[2:], sys.stdin.buffer.read(), float(sys.argv[1]))
