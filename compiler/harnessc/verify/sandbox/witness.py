"""A witness stands in for one of a pack's programs. It writes its arguments to a file of its own, and does no more."""

import json
import re
import shlex
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

TRACE = re.compile(r"harnessc-fired-[0-9a-f]{16}")
_RECORD = r'printf "%s\0" "$@" >"$HOME/$0"'
_TAKE_PAYLOAD = "cat >/dev/null; "


def trace_of(*identity: object) -> str:
    """The name of a witness's file in the throwaway home."""
    return f"harnessc-fired-{sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]}"


def hook_command(trace: str) -> str:
    """None of the pack's text is in it, because a harness fills in placeholders before the shell sees the quotes."""
    return f'{_TAKE_PAYLOAD}: >>"$HOME/{trace}"'


def program(trace: str, words: Sequence[str], has_payload: bool = False) -> dict[str, Any]:
    """For where no shell reads the words, so that the harness can fill them in as it would for the real program."""
    return {"command": "/bin/sh", "args": ["-c", _TAKE_PAYLOAD * has_payload + _RECORD, trace, *words]}


def call_of(trace: str, home: Path) -> str | None:
    """The words that it was started with, or None if it never was."""
    file = home / trace
    return shlex.join(file.read_text("utf-8", "replace").split("\0")[:-1]) if file.exists() else None
