"""What a bundle asks of the hook runtime, and the events that its harness must register for that.

An emitter calls `wire` and writes each `Registration` in its harness's format. A shim instead starts
`[*INTERPRETER, <entry_path(plan)>, registration.neutral]` itself. Link then adds the runtime.
"""

import math
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from harnessc_ir import Agent
from harnessc_runtime.dispatch.dialects import PATCH
from harnessc_runtime.dispatch.matchers import plain_names
from harnessc_runtime.lib.events import TOOL_EVENTS, Verdict
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import Emitting

if TYPE_CHECKING:
    from harnessc_runtime.dispatch.dialects import Dialect

# Isolated from the project's and the user's Python settings, with no site packages to load, in UTF-8 in any locale.
INTERPRETER = ("python3", "-I", "-S", "-X", "utf8")
ENTRY = "hook.py"

_CLAUDE_TOOLS = "Agent Bash Edit Glob Grep LS MultiEdit NotebookEdit PowerShell Read Skill WebFetch WebSearch Write"
_DID_NOT_RUN = Verdict(notice="harnessc hooks did not run: see harnessc doctor")
_BUILT_IN_SECONDS = 10
_FOREIGN_SECONDS = 600  # Claude Code's default.
_MARGIN_SECONDS = 5  # So that the dispatcher outlives a slow hook and still delivers what the others said.


def anchored(names: Sequence[str]) -> str:
    return "^(" + "|".join(re.escape(name).replace("\\-", "-") for name in names) + ")$"


@dataclass(frozen=True, kw_only=True)
class HookSupport:
    # A neutral event to the harness's own; one that is missing is a loss. Two that share a native event get one
    # registration, under the first, and the dialect tells them apart.
    events: Mapping[str, str]
    # A neutral event to what the harness does less well there ("cannot add context before a tool call").
    # Each hook on that event gets it as a loss.
    caveats: Mapping[str, str] = field(default_factory=dict)
    cannot_block: tuple[str, ...] = ()  # Neutral events at which the harness goes on, whatever a guard answers.
    # A neutral event to the most seconds that it may be given.
    longest: Mapping[str, int] = field(default_factory=dict)
    matcher: Callable[[Sequence[str]], str] = anchored  # A matcher for some of the harness's own tool names.
    has_shell: bool = True  # False if the command is split into words and run without one.
    runs_foreign: bool = False  # It runs Claude Code's hooks itself, so the emitter registers those.
    shows_batches: bool = False  # A payload or its transcript tells which calls came in one reply of the model.
    prefixes_agents: bool = False  # A payload names the pack's agents with the layout's prefix.
    free_tools: tuple[str, ...] = ()  # Decoded names of housekeeping tools that every agent may use, whatever its list.


@dataclass(frozen=True, kw_only=True)
class Registration:
    event: str  # The harness's own name for it.
    command: str
    timeout: int  # Seconds.
    matcher: str = ""  # Empty for every tool.
    neutral: str = ""  # The argument of the entry script.
    tools: tuple[str, ...] = ()  # The harness's own tool names that `matcher` stands for.


Wiring = Sequence[Registration]


def wire(plan: Plan, policies: Sequence[Agent] = (), root: str | None = None) -> Emitting[Wiring]:
    """`policies` are the agents whose tool lists the dispatcher must enforce; the emitter reports those as by-hook.

    `root` replaces the layout's name for the base. Either may hold anything that expands inside double quotes.
    """
    from harnessc_targets.emit.hook_manifest import manifest  # It builds on this module.

    support = plan.target.hooks or HookSupport(events={})
    hooks = yield from manifest(plan, support, policies)
    shared: dict[str, list[str]] = {}
    for neutral, native in support.events.items():
        shared.setdefault(native, []).append(neutral)
    registrations = []
    for native, (neutral, *others) in shared.items():
        if not hooks.keys() & {neutral, *others}:
            continue
        entries = [entry for name in (neutral, *others) for entry in hooks.get(name, ())]
        tools = _tools(plan, entries) if neutral in TOOL_EVENTS else ()
        registration = Registration(
            event=native,
            command=_command(plan, support, neutral, plan.layout.root if root is None else root),
            timeout=min(_seconds(entries), support.longest.get(neutral, 999)),  # Qwen reads 1000 as milliseconds.
            matcher=support.matcher(tools) if tools else "",
            neutral=neutral,
            tools=tools,
        )
        registrations.append(registration)
    return registrations


def entry_path(plan: Plan) -> str:
    return f"{plan.layout.support}/{ENTRY}"


def dialect_of(plan: Plan) -> "Dialect":
    dialect: Dialect = import_module(f"harnessc_targets.{plan.target.harness}.dialect")
    return dialect


def native_tools(plan: Plan, matcher: str) -> list[str] | None:
    """The harness's own tools that a matcher of plain names takes. None if that can only be told at run time."""
    names = plain_names(matcher)
    if names is None or any(name.startswith("mcp__") for name in names):
        return None
    wanted = {"Agent" if name == "Task" else name for name in names}
    unknown = sorted(wanted.difference(_CLAUDE_TOOLS.split()))  # These keep their own name in an event.
    if wanted & {"Write", "Edit"}:
        wanted.add(PATCH)
    return [native for native, neutral in dialect_of(plan).TOOLS.items() if neutral in wanted] + unknown


def _tools(plan: Plan, entries: Sequence[Mapping[str, Any]]) -> tuple[str, ...]:
    each = [native_tools(plan, entry.get("matcher", "")) for entry in entries]
    return () if None in each else tuple(sorted({name for names in each for name in names or ()}))


def _seconds(entries: Sequence[Mapping[str, Any]]) -> int:
    limits: list[float] = [
        entry.get("timeout") or (_BUILT_IN_SECONDS if "builtin" in entry else _FOREIGN_SECONDS)
        for entry in entries
        if not entry.get("async")
    ]
    return math.ceil(max([_BUILT_IN_SECONDS, *limits])) + _MARGIN_SECONDS


def _command(plan: Plan, support: HookSupport, event: str, root: str) -> str:
    script = f"{root}/{entry_path(plan)}" if root else entry_path(plan)
    command = f'{" ".join(INTERPRETER)} "{script}" {event}'
    if not support.has_shell:
        return command
    # With no Python the exit code is 127, and with no script 2. Some harness takes each of those, and 1, for a denial.
    notice, _ = dialect_of(plan).encode(event, _DID_NOT_RUN, {})
    return f"{command} || echo {shlex.quote(notice)}" if notice else f"{command} || exit 0"
