"""The log of hooks that failed. A failure lets the call through, so `doctor` is where it comes to light."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping

from harnessc_runtime.lib import Any, secrets, state
from harnessc_runtime.lib.call import Call

VERSION = 1
_MAX_BYTES = 256 * 1024


class HookFailed(Exception):
    """A foreign hook gave no answer that means anything. The fault is not ours, so no line of ours is named."""


def path(env: Mapping[str, str]) -> str:
    return os.path.join(state.home(env), "crashes.jsonl")


def log(call: Call, event: str, error: BaseException | str) -> str:
    """Record a failure, on stderr too, and return its description."""
    text = secrets.excerpt(str(error) if isinstance(error, (str, HookFailed)) else _describe(error), 1000)
    print(f"harnessc: {call.hook_id or 'the dispatcher'} failed on {event}: {text}", file=sys.stderr)
    record = {
        "version": VERSION,
        "time": state.timestamp(),
        "harness": call.manifest.get("harness", ""),
        "pack": call.manifest.get("pack", ""),
        "root": call.root,
        "event": event,
        "hook": call.hook_id,
        "error": text,
    }
    try:
        state.append(path(call.env), record, limit=_MAX_BYTES)
    except OSError as cause:
        print(f"harnessc: could not log that: {cause}", file=sys.stderr)
    return text


def read(env: Mapping[str, str]) -> list[dict[str, Any]]:
    """The logged failures, oldest first. `root` is the folder of the bundle's `hook.py`."""
    records = map(state.parse_line, state.tail(path(env)).splitlines())
    return [record for record in records if record.get("version") == VERSION]


def _describe(error: BaseException) -> str:
    trace, where = error.__traceback__, ""
    while trace:
        file = trace.tb_frame.f_code.co_filename
        if "harnessc" in file:
            where = f" ({os.path.basename(file)}:{trace.tb_lineno})"
        trace = trace.tb_next
    return f"{type(error).__name__}: {error}{where}"
