"""The log of hooks that failed. A failure lets the call through, so `doctor` is where it comes to light."""

from __future__ import annotations

import json
import os
import sys
import time

from harnessc_runtime.lib import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from harnessc_runtime.lib.call import Call

VERSION = 1
_MAX_BYTES = 256 * 1024


def path(env: Mapping[str, str]) -> str:
    return os.path.join(state.home(env), "crashes.jsonl")


def log(call: Call, event: str, error: BaseException | str) -> str:
    """Record a failure, on stderr too, and return its description."""
    text = state.excerpt(error if isinstance(error, str) else _describe(error), 1000)
    print(f"harnessc: {call.hook_id or 'the dispatcher'} failed on {event}: {text}", file=sys.stderr)
    record = {
        "version": VERSION,
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "harness": call.manifest.get("harness", ""),
        "pack": call.manifest.get("pack", ""),
        "root": call.root,
        "event": event,
        "hook": call.hook_id,
        "error": text,
    }
    file = path(call.env)
    try:
        if os.path.exists(file) and os.path.getsize(file) > _MAX_BYTES:
            os.replace(file, file + ".1")
        state.append(file, record)
    except OSError as cause:
        print(f"harnessc: could not log that: {cause}", file=sys.stderr)
    return text


def read(env: Mapping[str, str]) -> list[dict[str, Any]]:
    """The logged failures, oldest first. `root` is the folder of the bundle's `hook.py`."""
    if not os.path.isfile(path(env)):
        return []
    records = []
    with open(path(env), "rb") as file:
        for line in file:
            try:
                records.append(json.loads(line))
            except ValueError:  # The half line of a killed writer.
                continue
    return [record for record in records if isinstance(record, dict) and record.get("version") == VERSION]


def _describe(error: BaseException) -> str:
    trace, where = error.__traceback__, ""
    while trace:
        file = trace.tb_frame.f_code.co_filename
        if "harnessc" in file:
            where = f" ({os.path.basename(file)}:{trace.tb_lineno})"
        trace = trace.tb_next
    return f"{type(error).__name__}: {error}{where}"
