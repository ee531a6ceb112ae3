"""Takes expired observations out of every project's logs, and brings the rest up to the present format.

Format 1, which has no `version`, held each tool's whole input and output. ECC's lines in the same logs are not touched.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping

from harnessc_runtime.instincts import observations, observer_state, outline, places, registry
from harnessc_runtime.lib import Any, secrets, state


def due(env: Mapping[str, str], now: float) -> list[str]:
    """The logs that have not been swept for a day."""
    swept = state.read_json(_record(env)).get("swept", {})
    logs = (path for scope in registry.scopes(places.base(env)) for path in observations.logs(scope))
    return [path for path in logs if abs(now - swept.get(state.alias(path), 0)) >= state.DAY]


def sweep(env: Mapping[str, str], now: float) -> None:
    """A log is noted only once it is done, so the next session finishes a sweep that was killed."""
    oldest = state.timestamp(now - observations.KEPT_DAYS * state.DAY)
    # If the lock is held, another process is doing the same work.
    with contextlib.suppress(TimeoutError), state.Mutex(_record(env) + ".running", wait=0):
        for path in due(env, now):
            with contextlib.suppress(FileNotFoundError):
                if state.revise(path, lambda line: _judge(line, oldest)):
                    _forget_cursor(path)
            with state.Update(_record(env)) as record:
                recent = {log: at for log, at in record.get("swept", {}).items() if now - at < state.DAY}
                record["swept"] = {**recent, state.alias(path): now}


def _record(env: Mapping[str, str]) -> str:
    return os.path.join(state.home(env), "retention.json")


def _forget_cursor(log: str) -> None:
    """The observer's place in the live log is a byte offset. It counts no step twice, so it may start again."""
    if os.path.exists(path := os.path.join(os.path.dirname(log), observer_state.FILE)):
        with state.Update(path) as saved:
            saved.pop("cursor", None)


def _judge(line: bytes, oldest: str) -> bool | dict[str, Any]:
    if not observations.is_ours(line):
        return True
    record = state.parse_line(line)
    if str(record.get("timestamp", "")) < oldest:
        return False
    return True if "version" in record else _upgraded(record)


def _upgraded(record: dict[str, Any]) -> dict[str, Any]:
    tool, output = str(record.get("tool", "")), str(record.pop("output", ""))
    if record.get("event") == "tool_start":
        record["input"] = secrets.Encoded(outline.of_input(tool, state.parse_line(str(record.get("input")))))
    elif record.get("event") == "tool_complete":
        record.update(outline.of_result(tool, output, record.get("failed")))
    return {**record, "version": observations.VERSION}
