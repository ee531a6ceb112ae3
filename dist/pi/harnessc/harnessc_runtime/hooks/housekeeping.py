"""What is tidied as a session starts, so that no tool call waits for it and nobody has to ask."""

from __future__ import annotations

import contextlib
import os
import time

from harnessc_runtime.instincts import retention
from harnessc_runtime.lib import Any, crashes, state
from harnessc_runtime.lib.call import Call

INLINE_BYTES = 256 * 1024  # Starting a process takes about as long as sweeping this much.


def run(call: Call) -> None:
    try:
        _upgrade_state(call)
        due = retention.due(call.env, time.time())
        if sum(map(state.size_of, due)) > INLINE_BYTES:
            from harnessc_runtime.instincts import background

            background.start_sweep(call.env)
        elif due:
            retention.sweep(call.env, time.time())
    except OSError as error:  # The session is still owed its context.
        crashes.log(call, "SessionStart", error)


def _upgrade_state(call: Call) -> None:
    """Once for a state folder: GateGuard's journals and the crash log may date from before they were redacted."""
    path = os.path.join(call.state_dir, "upgraded.json")
    if state.read_json(path).get("redacted"):
        return
    from harnessc_runtime.hooks.gateguard import journal

    def outlined(line: bytes) -> dict[str, Any] | bool:
        entry = state.parse_line(line)
        if "command" in entry.get("input", ()):
            entry["input"] = journal.outline(entry["input"])
        return entry or False

    journals = [os.path.join(folder, journal.FILE) for folder in state.paths_in(call.sessions_dir)]
    for log in (*journals, crashes.path(call.env), crashes.path(call.env) + ".1"):
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            state.revise(log, outlined)
    state.write_json(path, {"version": 1, "redacted": True})
