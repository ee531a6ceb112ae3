"""Run a command within a time limit. As a script, `supervise.py SECONDS COMMAND...` does so for an async hook."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping


def run(
    argv: list[str], stdin: bytes, seconds: float, cwd: str | None = None, env: dict[str, str] | None = None
) -> tuple[int, str, str]:
    """The exit code, stdout and stderr. Past the limit, ends the command and its children and raises TimeoutError."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        argv, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd, env=env, start_new_session=True
    ) as child:
        try:
            out, err = child.communicate(stdin, seconds)
        except subprocess.TimeoutExpired as late:
            if child.poll() is None:
                _kill(child)
                raise TimeoutError(f"no answer within {seconds:g} s") from None
            # It did answer, but left something in the background that holds its pipes open.
            out, err = late.stdout or b"", late.stderr or b""
    return child.returncode, out.decode("utf-8-sig", "replace"), err.decode("utf-8-sig", "replace")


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
