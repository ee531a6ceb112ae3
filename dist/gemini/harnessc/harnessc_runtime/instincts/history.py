"""Observations read back as steps: a call's start and end joined, whichever harness or version of ECC wrote them."""

from __future__ import annotations

import json
import re

from harnessc_runtime.console import one_line
from harnessc_runtime.instincts import observations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from harnessc_runtime.instincts.places import Project

CORRECTION = "user_correction"
MAX_BYTES = 2 * observations.ROTATE_BYTES
# For a harness that reports no exit code: what programs print when they could not do what was asked.
_FAILURE = (
    r"(?im)command not found|: not found$|no such file or directory|is not recognized as|permission denied"
    r"|missing script|no module named|no rule to make|exit(?:ed with)? code:? [1-9]|^(?:npm )?(?:error|err!|fatal)\W"
)
_TIMESTAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"


class Step:
    """One tool call, or one correction by the user."""

    def __init__(self, record: dict[str, Any]) -> None:
        self.time = record["timestamp"][:19] + "Z"
        self.session = str(record.get("session", ""))
        self.harness = str(record.get("harness", ""))
        self.tool = CORRECTION if record.get("event") == CORRECTION else str(record.get("tool", ""))
        self.input = _text(record.get("input"))
        self.output = ""
        self.failed: bool | None = None  # None: its end was not seen.

    @property
    def command(self) -> str:
        command = _object(self.input).get("command") if self.tool == "Bash" else None
        return command if isinstance(command, str) else ""

    @property
    def summary(self) -> str:
        return one_line(f"{self.tool}{' (failed)' * bool(self.failed)}: {self.command or self.input}", 200)

    def finish(self, record: dict[str, Any]) -> None:
        output, failed = _text(record.get("output")), record.get("failed")
        if not isinstance(failed, bool):
            streams = [value for value in _object(output).values() if isinstance(value, str)]
            failed = self.tool == "Bash" and bool(re.search(_FAILURE, "\n".join(streams) or output))
        self.output, self.failed = output[:200], failed


def _text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _object(text: str | bytes) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def steps(lines: Iterable[bytes]) -> list[Step]:
    """In the order of the file. Torn and foreign lines are passed over."""
    found: list[Step] = []
    running: dict[tuple[str, str, str], Step] = {}
    for record in map(_object, lines):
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
    for path in reversed([*observations.archives(project), project.path(observations.FILE)]):
        if total < MAX_BYTES and (size := observations.size_of(path)):
            chosen.insert(0, path)
            total += size
    return chosen


def lines_of(paths: Iterable[str]) -> Iterator[bytes]:
    for path in paths:
        with open(path, "rb") as file:
            yield from file
