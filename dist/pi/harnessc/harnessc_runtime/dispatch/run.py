"""Run the hooks that apply to some events, and combine what they say."""

from __future__ import annotations

import sys
import time

from harnessc_runtime.dispatch import catalogue, matchers
from harnessc_runtime.dispatch.deliveries import Delivery
from harnessc_runtime.lib import crashes, state
from harnessc_runtime.lib.events import Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from harnessc_runtime.dispatch.flags import Flags
    from harnessc_runtime.lib.call import Call
    from harnessc_runtime.lib.events import Event

    Hook = dict[str, Any]

_GATES = ("PreToolUse", "UserPromptSubmit")


class HookResult:
    """What became of one hook for one event. `note` says why it did not run, or how it failed."""

    def __init__(self, hook: Hook, index: int, event: Event) -> None:
        self.hook = hook
        self.event = event
        self.key = state.digest(f"{hook['id']} {hook.get('builtin') or [hook['command'], hook.get('args')]} {index}")
        self.status = "pending"  # Then: ran, replayed, started (async), failed, off, or skipped.
        self.verdict: Verdict | None = None
        self.note = ""
        self.seconds = 0.0


def run(events: list[Event], call: Call, flags: Flags, own_variables: tuple[str, ...] = ()) -> list[HookResult]:
    """An outcome for each hook and each event that it matches, in the hooks' order."""
    outcomes = [
        HookResult(hook, index, event)
        for hook in call.manifest["hooks"].get(events[0].name, ())
        for index, event in enumerate(events)
        if matchers.applies(hook, event, call)
    ]
    for outcome in outcomes:
        if reason := flags.why_off(outcome.hook):
            outcome.status, outcome.note = "off", reason
            if reason == flags.DRY_RUN:
                print(f"[DryRun] {outcome.hook['id']} would run", file=sys.stderr)
    if wanted := [outcome for outcome in outcomes if outcome.status == "pending"]:
        with Delivery(events, call) as answered:
            for outcome in wanted:
                if outcome.key in answered:
                    said = answered[outcome.key]
                    outcome.status, outcome.verdict = "replayed", Verdict(**said) if said else None
            _execute(wanted, call, flags.profile, own_variables)
            for outcome in wanted:
                if not (outcome.verdict and _is_private(outcome.verdict.rewrite)):
                    answered[outcome.key] = outcome.verdict and vars(outcome.verdict)
    return outcomes


def _is_private(rewrite: dict[str, Any] | None) -> bool:
    """A rewritten input cannot be replayed in part. If it holds a secret or a file's text, its hook runs again."""
    if rewrite is None:
        return False
    from harnessc_runtime.shell.bodies import without_bodies

    command = rewrite.get("command")
    return not isinstance(command, str) or without_bodies(command) != command or state.redacted(rewrite) != rewrite


def _execute(outcomes: list[HookResult], call: Call, profile: str, own_variables: tuple[str, ...]) -> None:
    running = None
    if others := [outcome for outcome in outcomes if outcome.status == "pending" and "command" in outcome.hook]:
        from harnessc_runtime.dispatch import foreign

        running = foreign.start(others, call, own_variables)
    denier = None
    for outcome in (outcome for outcome in outcomes if "builtin" in outcome.hook):
        # The hook that denied still sees the other files of a patch, so that one retry answers for them all.
        if outcome.status == "pending" and denier not in (None, outcome.hook):
            outcome.status, outcome.note = "skipped", "an earlier hook denied the call"
        elif outcome.status == "pending":
            _run_built_in(outcome, call.for_hook(outcome.hook["id"], profile))
        if outcome.verdict and outcome.verdict.deny and outcome.event.name in _GATES:
            denier = outcome.hook
    if running:
        running.shutdown()


def _run_built_in(outcome: HookResult, call: Call) -> None:
    started = time.perf_counter()
    try:
        module, function = catalogue.locate(catalogue.entry(outcome.hook["builtin"]))
        outcome.verdict = getattr(__import__(module, fromlist=[function]), function)(outcome.event, call)
        outcome.status = "ran"
    except (Exception, SystemExit) as error:
        outcome.status, outcome.note = "failed", crashes.log(call, outcome.event.name, error)
    outcome.seconds = time.perf_counter() - started


def combine(outcomes: list[HookResult]) -> Verdict:
    """One verdict for the harness. Deny beats context, and context beats silence."""
    said = [(outcome, outcome.verdict) for outcome in outcomes if outcome.verdict]
    notices = [verdict.notice for _, verdict in said]
    context = _join(verdict.context for _, verdict in said)
    if denial := _join(_signed(verdict, outcome.hook["id"]) for outcome, verdict in said if verdict.deny):
        # After a call or a turn there is nothing left to stop, and what the other hooks found still holds.
        return Verdict(denial, "" if outcomes[0].event.name in _GATES else context, _join(notices))
    rewrite = None
    for outcome, verdict in said:
        if verdict.rewrite is not None and outcome.event.from_patch:
            notices.append(f"Hook {outcome.hook['id']} wanted to change an edit, but a patch cannot be rewritten.")
        elif verdict.rewrite is not None:
            rewrite = verdict.rewrite
    return Verdict(context=context, notice=_join(notices), rewrite=rewrite)


def _signed(verdict: Verdict, hook_id: str) -> str:
    switch = verdict.off_switch or f"ECC_DISABLED_HOOKS={hook_id}"
    return f"{verdict.deny.strip()}\n(Hook {hook_id}. The user can switch it off with {switch})"


def _join(texts: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, texts)))
