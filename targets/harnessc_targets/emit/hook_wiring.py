"""What a bundle asks of the hook runtime, and the events that its harness must register for that.

The loop calls `wire` and writes each `Registration` by the target's table. A shim instead starts
`[*INTERPRETER, <entry_path(plan)>, registration.neutral]` itself. Link then adds the runtime.
"""

import math
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from harnessc_ir import Agent
from harnessc_runtime.lib.events import TOOL_EVENTS, Verdict
from harnessc_targets.emit import permissions
from harnessc_targets.emit.hook_manifest import manifest
from harnessc_targets.emit.hook_tools import dialect_of, native_tools
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import present
from harnessc_targets.spec.hooks import HookFile, HookSupport
from harnessc_targets.spec.outputs import Emitting

# Isolated from the project's and the user's Python settings, with no site packages to load, in UTF-8 in any locale.
INTERPRETER = ("python3", "-I", "-S", "-X", "utf8")
ENTRY = "hook.py"

_DID_NOT_RUN = "harnessc hooks did not run: see harnessc doctor"
_UNCHECKED = "The permission rules cannot be checked, since harnessc hooks did not run: see harnessc doctor"
_BUILT_IN_SECONDS = 10
_FOREIGN_SECONDS = 600  # Claude Code's default.
_MARGIN_SECONDS = 5  # So that the dispatcher outlives a slow hook and still delivers what the others said.


@dataclass(frozen=True, kw_only=True)
class Registration:
    event: str  # The harness's own name for it.
    command: str
    timeout: int  # Seconds.
    matcher: str = ""  # Empty for every tool.
    neutral: str = ""  # The argument of the entry script.
    tools: tuple[str, ...] = ()  # The harness's own tool names that `matcher` stands for.


Wiring = Sequence[Registration]


def wire(plan: Plan, policies: Sequence[Agent] = ()) -> Emitting[Wiring]:
    """`policies` are the agents whose tool lists the dispatcher must enforce."""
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
            command=dispatcher_command(plan, neutral),
            timeout=min(_seconds(entries), support.longest.get(neutral, 999)),  # Qwen reads 1000 as milliseconds.
            matcher=support.matcher(tools) if tools else "",
            neutral=neutral,
            tools=tools,
        )
        registrations.append(registration)
    return registrations


def hook_entries(plan: Plan, file: HookFile, wiring: Wiring) -> dict[str, list[dict[str, Any]]]:
    """By the harness's event."""
    entries: dict[str, list[dict[str, Any]]] = {}
    for each in wiring:
        timeout = file.timeout_unit.count(each.timeout * 1_000)
        values = {"command": each.command, "matcher": each.matcher, "timeout": timeout}
        handler = {
            key.name: values[key.attribute] if key.attribute else key.constant.format(pack=plan.pack.name)
            for key in file.keys
        }
        entry = {"matcher": each.matcher, "hooks": [handler]} if file.grouped else handler
        entries.setdefault(each.event, []).append(present(entry))
    return entries


def entry_path(plan: Plan) -> str:
    return f"{plan.layout.support}/{ENTRY}"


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


def refusal(plan: Plan, event: str) -> str:
    """Why a call is denied when the dispatcher cannot run, if it is. The source's own harness still has its rules."""
    has_them = plan.target.is_source_harness and plan.layout.in_place
    return _UNCHECKED if event == "PreToolUse" and not has_them and permissions.held(plan) else ""


def dispatcher_command(plan: Plan, event: str) -> str:
    root = plan.layout.root  # It may hold anything that expands inside double quotes.
    script = f"{root}/{entry_path(plan)}" if root else entry_path(plan)
    command = f'{" ".join(INTERPRETER)} "{script}" {event}'
    # With no Python the exit code is 127, and with no script 2. Some harness takes each of those, and 1, for a denial.
    notice, _ = dialect_of(plan).encode(event, Verdict(refusal(plan, event), notice=_DID_NOT_RUN), {})
    return f"{command} || echo {shlex.quote(notice)}" if notice else f"{command} || exit 0"
