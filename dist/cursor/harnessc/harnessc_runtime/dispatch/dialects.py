"""How a harness talks to its hooks: the protocol of a target's `dialect.py`, and the parts that dialects share.

A dialect imports only the standard library and this runtime, runs on Python 3.9, and is on every hook's start-up path.
For a harness that resembles Claude Code it is a few tables:

    TOOLS = {"run_shell_command": "Bash", "write_file": "Write", "apply_patch": dialects.PATCH}
    FIELDS = {"Write": {"path": "file_path"}}
    OWN_VARIABLES = ("ACME_",)
    CONTEXT_CAP = 10_000

    def decode(name, payload):
        return dialects.decode(name, payload, TOOLS, FIELDS)

    def encode(name, verdict, payload):
        return dialects.reply(dialects.claude_answer(name, verdict))

It may also have OBSERVER: the command that answers a prompt on stdin with the cheapest model, and can change nothing.
And it may have ABILITIES: which of ASKS, CANCELS_COMPACTION, REPLACES_OUTPUT and SETS_VARIABLES `encode` carries out.
"""

from __future__ import annotations

import json
from collections.abc import Mapping

from harnessc_runtime.lib import Any
from harnessc_runtime.lib.events import TOOL_EVENTS, Event, Verdict

Fields = Mapping[str, Mapping[str, str]]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Dialect(Protocol):
        @property
        def TOOLS(self) -> Mapping[str, str]:
            """The harness's tool names, each with its neutral name or PATCH. Matchers are derived from this."""

        @property
        def OWN_VARIABLES(self) -> tuple[str, ...]:
            """Prefixes of the variables by which a foreign hook would notice that this is not Claude Code."""

        @property
        def CONTEXT_CAP(self) -> int:
            """How many characters of context the harness takes from one hook."""

        def decode(self, name: str, payload: dict[str, Any]) -> list[Event]:
            """What happened: nothing, one event, or one for each file of a patch.

            `name` is the neutral event that the command was registered for. The events may have another, as where
            one native event reports success and failure alike. The dispatcher fills in `harness`, strips the pack's
            prefix from `agent` and makes `file_path` absolute.
            """

        def encode(self, name: str, verdict: Verdict, payload: dict[str, Any]) -> tuple[str, int]:
            """The text for stdout and the exit code, which should be 0: the registered command hides any other.

            `name` is that of the first decoded event. Also called with an empty verdict, and with an empty payload
            if it was unreadable. Never says "allow" where that would skip the harness's own permission prompt.
            """


PATCH = "apply_patch"
"""In TOOLS: a tool whose input is `apply_patch` text. It is decoded as a Write or an Edit for each file."""

ASKS = "a verdict's question, which never lets the call run unless a person approves it"
CANCELS_COMPACTION = "a denial at PreCompact"
REPLACES_OUTPUT = "a verdict's output"
SETS_VARIABLES = "a verdict's variables"

# Event field: the keys of a Claude-like payload that hold it.
_TEXT_FIELDS = {
    "session": ("session_id",),
    "cwd": ("cwd",),
    "transcript": ("transcript_path",),
    "transcript_copy": ("transcript_copy",),
    "turn_id": ("prompt_id", "turn_id"),
    "mode": ("permission_mode",),
    "model": ("model",),
    "agent": ("agent_type",),
    "agent_transcript": ("agent_transcript_path",),
    "agent_id": ("agent_id",),
    "call_id": ("tool_use_id",),
    "prompt": ("prompt",),
    "source": ("source", "trigger", "reason"),
    "instructions": ("custom_instructions",),
    "last_message": ("last_assistant_message",),
}
_TAKES_CONTEXT = ("SessionStart", "SubagentStart", "UserPromptSubmit", *TOOL_EVENTS)
_CAN_BLOCK = ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop", "SubagentStop")


def decode(
    name: str, payload: Mapping[str, Any], tools: Mapping[str, str], fields: Fields | None = None, **known: Any
) -> list[Event]:
    """Read a payload with Claude Code's keys. `known` sets Event fields that the harness keeps elsewhere.

    `fields` renames input keys for each neutral tool, from the harness's to Claude Code's. A dialect whose payload
    has other keys passes `{**payload, "tool_name": ...}`.
    """
    common: dict[str, Any] = {field: first_text(payload, *keys) for field, keys in _TEXT_FIELDS.items()}
    common["stop_hook_active"] = payload.get("stop_hook_active") is True
    if name not in TOOL_EVENTS:
        return [Event(name, **{**common, **known})]
    response = payload.get("tool_response", payload.get("error"))
    common.update(response=response, output=text_of(response))
    native = first_text(payload, "tool_name")
    common["from_patch"] = tools.get(native) == PATCH
    calls = tool_calls(native, payload.get("tool_input"), tools, fields)
    return [Event(name, **{**common, "tool": tool, "input": given, **known}) for tool, given in calls]


def tool_calls(
    native: str, given: Any, tools: Mapping[str, str], fields: Fields | None = None
) -> list[tuple[str, dict[str, Any]]]:
    """A native call as neutral (tool, input) pairs."""
    tool = tools.get(native, native)
    if tool == PATCH:
        from harnessc_runtime.lib import patch

        texts = given.values() if isinstance(given, dict) else [given]
        calls = [call for text in texts if isinstance(text, str) for call in patch.calls(text)]
        return calls or [("Edit", {})]
    names = (fields or {}).get(tool, {})
    return [(tool, {names.get(key, key): value for key, value in given.items()} if isinstance(given, dict) else {})]


def native_input(
    rewrite: Mapping[str, Any], payload: Mapping[str, Any], tools: Mapping[str, str], fields: Fields
) -> dict[str, Any]:
    """A rewritten input for the payload's tool, with the harness's own keys again."""
    return renamed_back(rewrite, fields.get(tools.get(first_text(payload, "tool_name"), ""), {}))


def renamed_back(rewrite: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """`names` is one tool's row of `fields`."""
    back = {neutral: native for native, neutral in names.items()}
    return {back.get(key, key): value for key, value in rewrite.items()}


def abilities(dialect: Dialect) -> tuple[str, ...]:
    return getattr(dialect, "ABILITIES", ())


def first_text(payload: Mapping[str, Any], *keys: str) -> str:
    """The first of these values that is a non-empty string."""
    return next((value for key in keys if (value := payload.get(key)) and isinstance(value, str)), "")


def table(payload: Mapping[str, Any], key: str) -> dict[str, Any]:
    """This value if it is an object, and otherwise an empty one."""
    value = payload.get(key)
    return value if isinstance(value, dict) else {}


def joined(*texts: str) -> str:
    """The texts that are not empty, as paragraphs."""
    return "\n\n".join(filter(None, texts))


def text_of(result: Any) -> str:
    """The text in a tool's result: a string, a list of blocks, a shell's two streams, or else its JSON."""
    if result is None or isinstance(result, str):
        return result or ""
    if isinstance(result, list):
        return "\n".join(map(text_of, result))
    if isinstance(result, dict) and (keys := [key for key in ("stdout", "stderr", "text") if key in result]):
        return "\n".join(filter(None, (text_of(result[key]) for key in keys)))
    return json.dumps(result, ensure_ascii=False)


def claude_answer(name: str, verdict: Verdict) -> dict[str, Any]:
    """A verdict in Claude Code's reply format; empty when there is nothing to say."""
    answer: dict[str, Any] = {"systemMessage": verdict.notice} if verdict.notice else {}
    specific: dict[str, Any] = {}
    if verdict.deny and name == "PreToolUse":
        specific.update(permissionDecision="deny", permissionDecisionReason=verdict.deny)
    elif verdict.ask and name == "PreToolUse":
        specific.update(permissionDecision="ask", permissionDecisionReason=verdict.ask)
    elif verdict.deny and name in _CAN_BLOCK:
        answer.update(decision="block", reason=verdict.deny)
    if verdict.context and name in _TAKES_CONTEXT:
        specific["additionalContext"] = verdict.context
    if verdict.rewrite is not None and name == "PreToolUse":
        specific["updatedInput"] = verdict.rewrite
    if specific:
        answer["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return answer


def reply(answer: Mapping[str, Any]) -> tuple[str, int]:
    """An answer as `encode` returns it: ASCII JSON, or no output for an empty one."""
    return json.dumps(answer) if answer else "", 0


def shim_answer(verdict: Verdict) -> dict[str, Any]:
    """A verdict for a JavaScript shim of ours: the parts of it that are set, under their own names."""
    return {key: value for key, value in vars(verdict).items() if value and key != "off_switch"}
