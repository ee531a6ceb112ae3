"""Hooks in Claude Code: built-in ones go through the dispatcher, and the pack's own stay native."""

from collections.abc import Iterator

from harnessc_runtime.events import EVENTS
from harnessc_targets.hooks import HookSupport, wire
from harnessc_targets.outputs import Output
from harnessc_targets.plan import Plan

HOOKS = HookSupport(events={event: event for event in EVENTS})


def hooks(plan: Plan) -> Iterator[Output]:
    yield from wire(plan)
