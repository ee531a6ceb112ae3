"""Whether the model had seen a search's result when it asked for an edit.

A harness that runs a batch one call after another sends the same events as for two batches. If it has no batch id,
its transcript tells them apart, in any format: the calls of one reply are written before their results are.
"""

from __future__ import annotations

import json
import os
import time

from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import Event

_TAIL_BYTES = 1 << 20
_WAIT_SECONDS = 0.3  # Claude Code writes a call to its transcript up to a tenth of a second after the hook starts.


def same_batch(search: dict[str, Any], edit: Event) -> bool:
    if search["status"] == "running":
        return True
    if search["batch"] and edit.batch_id:
        return bool(search["batch"] == edit.batch_id)
    if not (search["id"] and edit.call_id and os.path.isfile(edit.transcript)):
        return False
    lines = _lines_up_to(edit.transcript, edit.call_id)
    mentions = [line for line in lines if _quoted(search["id"]) in line]
    if not mentions:
        return False
    ids = _message_id(mentions[0]), _message_id(lines[-1])
    return ids[0] == ids[1] if all(ids) else len(mentions) == 1


def _quoted(call_id: str) -> bytes:
    return json.dumps(call_id).encode()


def _lines_up_to(transcript: str, call_id: str) -> list[bytes]:
    """The end of the transcript, down to the first line that names the call; nothing if none does in time."""
    while True:
        with open(transcript, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            tail = file.read()
        if (found := tail.find(_quoted(call_id))) >= 0 and (end := tail.find(b"\n", found)) >= 0:
            return tail[:end].split(b"\n")
        if time.monotonic() >= _DEADLINES.setdefault(call_id, time.monotonic() + _WAIT_SECONDS):
            return []
        time.sleep(0.02)


_DEADLINES: dict[str, float] = {}  # One wait for a call, however many files and searches it is compared with.


def _message_id(line: bytes) -> Any:
    try:
        return json.loads(line)["message"]["id"]
    except (ValueError, KeyError, TypeError):
        return None
