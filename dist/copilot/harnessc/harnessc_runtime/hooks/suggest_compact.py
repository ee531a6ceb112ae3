"""Suggests compacting at a pause in the work, before the harness does so in the middle of something."""

from __future__ import annotations

import os

from harnessc_runtime.hooks import inputs
from harnessc_runtime.lib import state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict

_INTERVAL = 25


def handle(event: Event, call: Call) -> Verdict | None:
    with state.Update(os.path.join(call.session_dir, "edit-count.json")) as record:
        count = record["edits"] = record.get("edits", 0) + 1
    beyond = count - (inputs.number(call, "COMPACT_THRESHOLD", 50) or 50)
    if beyond < 0 or beyond % _INTERVAL:
        return None
    message = f"{count} edits in this session. If a phase of the work is done, now is a good time to compact."
    return Verdict(context=message, notice=message)
