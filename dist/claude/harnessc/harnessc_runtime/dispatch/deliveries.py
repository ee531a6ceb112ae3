"""Tell a second delivery of a call from a new call, so that it gets the same verdict and no second side effect.

Hooks are delivered twice when a pack is both a plugin and installed, or when one harness reads another's settings.
"""

from __future__ import annotations

import json
import os

from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event

VERSION = 2  # Format 1 was a file for each call, which `expiry` clears.
LOG = "deliveries.jsonl"
MAX_LOG_BYTES = 128 * 1024  # Some 400 events. A twin comes within a few.
_CLAIMS = "deliveries.claims"  # Empty. A call locks one position in it, so that only its twins wait for it.
_TWIN_WAIT_SECONDS = 600  # The twin may be running a slow hook. The harness's own time limit comes first.


class Delivery:
    """`with Delivery(events, call) as answered:` gives what each hook has said of this call, and stores additions.

    A twin waits until the block ends. Calls are the same if their ids are. Without an id, equal events are one call
    until a registration delivers it for the second time. With no usable state, every delivery is new.
    """

    def __init__(self, events: list[Event], call: Call) -> None:
        self._call = call
        self._has_id = bool(events[0].call_id)
        self._log = os.path.join(call.session_dir, LOG)
        self._claim: int | None = None
        self._record: dict[str, Any] = {"version": VERSION, "call": _key(events, call), "by": [], "answered": {}}

    def __enter__(self) -> dict[str, Any]:
        registration = state.digest(self._call.root)[:12]
        try:
            earlier = self._claim_and_read() if self._call.session or self._has_id else {}
        except OSError:
            earlier = {}
        if earlier.get("version") == VERSION and (self._has_id or registration not in earlier["by"]):
            self._record = earlier
        self._record["by"] = sorted({registration, *self._record["by"]})
        answered: dict[str, Any] = self._record["answered"]
        return answered

    def __exit__(self, *error: object) -> None:
        if self._claim is None:
            return
        try:
            state.append(self._log, self._record, prose=True, limit=MAX_LOG_BYTES)
        except OSError:
            return
        finally:
            os.close(self._claim)

    def _claim_and_read(self) -> dict[str, Any]:
        """The call's newest record. Half a record does not parse, and counts as none."""
        key = self._record["call"]
        self._claim = state.open_private(os.path.join(self._call.session_dir, _CLAIMS), os.O_RDWR)
        state.acquire(self._claim, _TWIN_WAIT_SECONDS, byte=int(key[:7], 16))
        before, field, after = state.tail(self._log).rpartition(f'"call": "{key}"'.encode())
        return state.parse_line(before.rpartition(b"\n")[2] + field + after.partition(b"\n")[0]) if field else {}


def _key(events: list[Event], call: Call) -> str:
    facts = [
        (e.name, e.call_id, e.turn_id, e.agent_id, e.tool, e.input, e.prompt, e.source, e.last_message) for e in events
    ]
    return state.digest(json.dumps([call.manifest["pack"], facts], sort_keys=True))[:32]
