"""Observations read back as steps: a call's start and end joined, whichever harness or version of ECC wrote them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from harnessc_runtime.instincts import observations, outline
from harnessc_runtime.instincts.observations import CORRECTION
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.console import one_line

MAX_BYTES = 2 * observations.ROTATE_BYTES
_TIMESTAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"


class Step:
    """One tool call, or one correction by the user."""

    def __init__(self, record: dict[str, Any]) -> None:
        self.time = record["timestamp"][:19] + "Z"
        self.session = str(record.get("session", ""))
        self.harness = str(record.get("harness", ""))
        self.tool = CORRECTION if record.get("event") == CORRECTION else str(record.get("tool", ""))
        self.input = _text(record.get("input"))
        if self.tool != CORRECTION and "version" not in record:  # ECC's records hold all that a tool was given.
            self.input = json.dumps(outline.of_input(self.tool, state.parse_line(self.input)), ensure_ascii=False)
        self.error = ""
        self.failed: bool | None = None  # None: its end was not seen.

    @property
    def command(self) -> str:
        command = state.parse_line(self.input).get("command") if self.tool == "Bash" else None
        return command if isinstance(command, str) else ""

    @property
    def summary(self) -> str:
        return one_line(f"{self.tool}{' (failed)' * bool(self.failed)}: {self.command or self.input}", 200)

    def finish(self, record: dict[str, Any]) -> None:
        if "version" not in record:
            record = outline.of_result(self.tool, _text(record.get("output")), record.get("failed"))
        self.error, self.failed = _text(record.get("error")), record.get("failed") is True


def _text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def steps(lines: Iterable[bytes]) -> list[Step]:
    """In the order of the file. Torn and foreign lines are passed over."""
    found: list[Step] = []
    running: dict[tuple[str, str, str], Step] = {}
    for record in map(state.parse_line, lines):
        event = record.get("event")
        is_dated = re.match(_TIMESTAMP, str(record.get("timestamp")), re.ASCII)
        if not is_dated or event not in ("tool_start", "tool_complete", CORRECTION):
            continue
        step = Step(record)
        # ECC gives calls no id. An end then belongs to the latest start of that tool.
        key = (step.session, step.tool, str(record.get("call", "")))
        if event == "tool_complete" and key in running:
            step = running.pop(key)
        else:
            found.append(step)
        if event == "tool_start":
            running[key] = step
        elif event == "tool_complete":
            step.finish(record)
    return found


def recent_files(project: Project) -> list[str]:
    """The newest files of observations, up to about MAX_BYTES, oldest first."""
    chosen: list[str] = []
    total = 0
    for path in reversed(observations.logs(project)):
        if total < MAX_BYTES and (size := state.size_of(path)):
            chosen.insert(0, path)
            total += size
    return chosen
