"""Local logs of skill runs, token use and session ends. They hold names and counts, never a prompt or an answer."""

from __future__ import annotations

import json
import os

from harnessc_runtime.hooks import inputs
from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event

# Our column, and what a transcript's `message.usage` may call it.
_TOKENS = {
    "input_tokens": ("input_tokens", "input"),
    "output_tokens": ("output_tokens", "output"),
    "cache_write_tokens": ("cache_creation_input_tokens", "cacheWrite"),
    "cache_read_tokens": ("cache_read_input_tokens", "cacheRead"),
}
_MAX_LOG_BYTES = 1 << 20
SKILL_LOG, COST_LOG, END_LOG = LOGS = ("state/skill-runs.jsonl", "metrics/costs.jsonl", "metrics/session-ends.jsonl")


def skill(event: Event, call: Call) -> None:
    if name := inputs.text(event.input, "skill"):
        outcome = "failure" if event.name == "PostToolUseFailure" else "success"
        _log(SKILL_LOG, event, call, skill_id=inputs.shown(name, 128), outcome=outcome)


def cost(event: Event, call: Call) -> None:
    if not os.path.isfile(event.transcript):
        return
    messages = _messages_with_usage(event.transcript)
    usages = [message["usage"] for message in messages]
    totals = {
        column: sum(usage[key] for usage in usages for key in keys if isinstance(usage.get(key), int))
        for column, keys in _TOKENS.items()
    }
    if messages:
        _log(COST_LOG, event, call, model=messages[-1].get("model"), **totals)


def end_marker(event: Event, call: Call) -> None:
    _log(END_LOG, event, call, reason=event.source)


def _log(name: str, event: Event, call: Call, **fields: Any) -> None:
    record = {"v": 1, "timestamp": state.timestamp(), "session_id": event.session, "harness": event.harness, **fields}
    state.append(os.path.join(call.data_dir, name), record, limit=_MAX_LOG_BYTES)


def _messages_with_usage(transcript: str) -> list[dict[str, Any]]:
    messages = {}
    with open(transcript, encoding="utf-8", errors="replace") as file:
        for index, line in enumerate(file):
            try:
                message = json.loads(line)["message"] if '"usage"' in line else {}
                if isinstance(message["usage"], dict):
                    # A reply with several blocks is several lines, and each repeats the whole reply's usage.
                    messages[message.get("id", index)] = {key: message.get(key) for key in ("usage", "model")}
            except (ValueError, KeyError, TypeError):
                continue
    return list(messages.values())
