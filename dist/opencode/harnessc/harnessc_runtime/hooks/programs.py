"""Running another program from a hook. Import this late: `subprocess` costs more than the rest of a call."""

from __future__ import annotations

import os
import shutil
import subprocess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def find(name: str, env: Mapping[str, str]) -> str | None:
    return shutil.which(name, path=env.get("PATH", os.defpath))


def run(argv: list[str], cwd: str, env: Mapping[str, str], seconds: float) -> tuple[int | None, str]:
    """The exit code and both streams. The code is None, with the cause, if the program did not start or finish."""
    try:
        done = subprocess.run(
            argv,
            cwd=cwd,
            env=dict(env),
            timeout=seconds,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return None, str(error)
    return done.returncode, done.stdout


def git(args: list[str], cwd: str, env: Mapping[str, str]) -> str | None:
    """The output, or None on failure. A repository's file-system monitor is a program, so it is not started."""
    code, output = run(["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", *args], cwd, env, 5)
    return output if code == 0 else None
