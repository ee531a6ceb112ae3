"""Tell a second delivery of a call from a new call, so that it gets the same verdict and no second side effect.

Hooks are delivered twice when a pack is both a plugin and installed, or when one harness reads another's settings.
"""

from __future__ import annotations

import json
import os
import time

from harnessc_runtime.lib import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

    from harnessc_runtime.lib.call import Call
    from harnessc_runtime.lib.events import Event

VERSION = 1
_TWIN_WAIT_SECONDS = 600  # The twin may be running a slow hook. The harness's own time limit comes first.
_SESSION_LIFE_SECONDS = 7 * 24 * 3600


class Delivery:
    """`with Delivery(events, call) as answered:` gives what each hook has said of this call, and stores additions.

    A twin waits until the block ends. Calls are the same if their ids are. Without an id, equal events are one call
    until a registration delivers it for the second time. With no usable state, every delivery is new.
    """

    def __init__(self, events: list[Event], call: Call) -> None:
        self._events = events
        self._call = call
        self._file: BinaryIO | None = None
        self._record: dict[str, Any] = {"version": VERSION, "by": [], "answered": {}}

    def __enter__(self) -> dict[str, Any]:
        call, has_id = self._call, bool(self._events[0].call_id)
        root = state.alias(call.root)
        try:
            earlier = self._open() if call.session or has_id else {}
        except (OSError, ValueError):
            earlier = {}
        if earlier.get("version") == VERSION and (has_id or root not in earlier["by"]):
            self._record = earlier
        self._record["by"] = sorted({root, *self._record["by"]})
        answered: dict[str, Any] = self._record["answered"]
        return answered

    def __exit__(self, *error: object) -> None:
        if self._file is None:
            return
        # Written in place, as the lock is on this very file. Half a record does not parse, and counts as none.
        try:
            with self._file as file:
                state.overwrite(file, self._record)
        except OSError:
            return

    def _open(self) -> dict[str, Any]:
        folder = os.path.join(self._call.session_dir, "calls")
        if not os.path.isdir(folder):
            forget_old_sessions(os.path.dirname(self._call.session_dir))
        descriptor = state.open_private(os.path.join(folder, self._key()), os.O_RDWR)
        self._file = open(descriptor, "r+b")  # noqa: SIM115  (closed by __exit__)
        state.acquire(descriptor, _TWIN_WAIT_SECONDS)
        record = json.loads(self._file.read() or "{}")
        return record if isinstance(record, dict) else {}

    def _key(self) -> str:
        facts = [
            (e.name, e.call_id, e.turn_id, e.agent_id, e.tool, e.input, e.prompt, e.source, e.last_message)
            for e in self._events
        ]
        return state.digest(json.dumps([self._call.manifest["pack"], facts], sort_keys=True))[:32]


def forget_old_sessions(folder: str) -> None:
    oldest = time.time() - _SESSION_LIFE_SECONDS
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        session = os.path.join(folder, name)
        try:
            used = max(os.path.getmtime(path) for path in (session, session + "/calls") if os.path.exists(path))
        except (OSError, ValueError):  # Another process has just deleted it.
            continue
        if used < oldest:
            import shutil

            shutil.rmtree(session, ignore_errors=True)
