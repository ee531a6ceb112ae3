"""A harness's hook events, and how a command is registered for one."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from harnessc_targets.spec.keys import Key, TimeUnit, same

COMMAND_TYPE = Key("type", constant="command")


@dataclass(frozen=True, kw_only=True)
class HookFile:
    """The file at a layout's `hooks`, whose key `hooks` maps each event to a list. The defaults are Claude Code's."""

    keys: tuple[Key, ...] = (COMMAND_TYPE, *same("command timeout"))  # Of one handler. `{pack}` is the pack's name.
    grouped: bool = True  # The list holds groups, each with a `matcher` and its handlers under `hooks`.
    timeout_unit: TimeUnit = TimeUnit.WHOLE_SECONDS
    frame: Mapping[str, Any] = field(default_factory=dict)  # What stands beside `hooks`.
    is_shared: bool = True  # With the user's own hooks, in an install.


def anchored(names: Sequence[str]) -> str:
    return "^(" + "|".join(re.escape(name).replace("\\-", "-") for name in names) + ")$"


@dataclass(frozen=True, kw_only=True)
class HookSupport:
    # A neutral event to the harness's own; one that is missing is a loss. Two that share a native event get one
    # registration, under the first, and the dialect tells them apart.
    events: Mapping[str, str]
    file: HookFile | None = HookFile()  # None if a shim registers them.
    # A neutral event to what the harness does less well there ("cannot add context before a tool call").
    # Each hook on that event gets it as a loss.
    caveats: Mapping[str, str] = field(default_factory=dict)
    cannot_block: tuple[str, ...] = ()  # Neutral events at which the harness goes on, whatever a guard answers.
    no_transcript: tuple[str, ...] = ()  # Neutral events whose payload names no transcript.
    # A neutral event to the most seconds that it may be given.
    longest: Mapping[str, int] = field(default_factory=dict)
    matcher: Callable[[Sequence[str]], str] = anchored  # A matcher for some of the harness's own tool names.
    runs_foreign: bool = False  # It runs Claude Code's hooks itself, so its quirks register those.
    touch_event: str = "PostToolUse"  # At which a hook's text about a tool call reaches the model.
    shows_batches: bool = False  # A payload or its transcript tells which calls came in one reply of the model.
    prefixes_agents: bool = False  # A payload names the pack's agents with the layout's prefix.
    names_servers: bool = True  # A payload tells which server an MCP tool belongs to.
    free_tools: tuple[str, ...] = ()  # Decoded names of housekeeping tools that every agent may use, whatever its list.
