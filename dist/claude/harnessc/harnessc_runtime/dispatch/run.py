"""Run the hooks that apply to some events, and combine what they say."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable
from functools import partial

from harnessc_runtime.dispatch import catalogue, matchers
from harnessc_runtime.dispatch.deliveries import Delivery
from harnessc_runtime.dispatch.flags import Flags
from harnessc_runtime.lib import Any, crashes, secrets, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict

Hook = dict[str, Any]

TYPE_CHECKING = False
if TYPE_CHECKING:
    Handler = Callable[[Event, Call], Verdict | None]

_GATES = ("PreToolUse", "UserPromptSubmit")
_SAME_HANDLER = ("command", "args", "if")
_FOREIGN_AT_ONCE = 32


class HookResult:
    """What became of one hook for one event. `note` says why it did not run, or how it failed."""

    def __init__(self, hook: Hook, index: int, event: Event) -> None:
        self.hook = hook
        self.event = event
        identity = f"{hook['id']} {hook.get('builtin') or [hook['command'], hook.get('args')]} {index}"
        self.key = "h" + state.digest(identity)[:12]  # Shaped like a field's name, which is stored without a scan.
        self.status = "pending"  # Then: ran, replayed, started (async), failed, off, or skipped.
        self.verdict: Verdict | None = None
        self.note = ""
        self.seconds = 0.0


def run(events: list[Event], call: Call, flags: Flags, own_variables: tuple[str, ...] = ()) -> list[HookResult]:
    """A result for each hook and each event that it matches, in the hooks' order."""
    results = [
        HookResult(hook, index, event)
        for hook in call.manifest["hooks"].get(events[0].name, ())
        for index, event in enumerate(events)
        if matchers.applies(hook, event, call)
    ]
    for result in results:
        if reason := flags.why_off(result.hook):
            result.status, result.note = "off", reason
            if reason == flags.DRY_RUN:
                print(f"[DryRun] {result.hook['id']} would run", file=sys.stderr)
    _skip_copies(results)
    if wanted := [result for result in results if result.status == "pending"]:
        with Delivery(events, call) as answered:
            for result in wanted:
                if result.key in answered:
                    said = answered[result.key]
                    result.status, result.verdict = "replayed", Verdict(**said) if said else None
            _execute(wanted, call, flags.profile, own_variables)
            for result in wanted:
                if not (result.verdict and (result.verdict.output or _is_private(result.verdict.rewrite))):
                    answered[result.key] = result.verdict and result.verdict.parts()
    return results + _rechecked(results, call, flags.profile)


def _rechecked(results: list[HookResult], call: Call, profile: str) -> list[HookResult]:
    """The permission rules also hold for the input that a hook puts in place of the model's."""
    guards = [result.hook for result in results if result.hook.get("builtin") == catalogue.PERMISSIONS]
    rewriters = [result for result in results if result.verdict and result.verdict.rewrite is not None]
    if not (guards and rewriters and (verdict := rewriters[-1].verdict)):
        return []
    again = HookResult(guards[0], 0, Event(**{**vars(rewriters[-1].event), "input": verdict.rewrite}))
    _settle(again, partial(_run_built_in, catalogue.PERMISSIONS), call, profile)
    return [again]


def _skip_copies(results: list[HookResult]) -> None:
    """A command that several matchers lead to runs once."""
    first: dict[tuple[int, str], HookResult] = {}
    for result in (result for result in results if result.status == "pending" and "command" in result.hook):
        handler = repr([result.hook.get(key) for key in _SAME_HANDLER])
        if first.setdefault((id(result.event), handler), result) is not result:
            result.status, result.note = "skipped", "an earlier hook has the same command"


def _is_private(rewrite: dict[str, Any] | None) -> bool:
    """A rewritten input cannot be replayed in part. If it holds a secret or a file's text, its hook runs again."""
    if rewrite is None:
        return False
    from harnessc_runtime.lib.stored_commands import without_bodies

    command = rewrite.get("command")
    return not isinstance(command, str) or without_bodies(command) != command or secrets.redacted(rewrite) != rewrite


def _execute(results: list[HookResult], call: Call, profile: str, own_variables: tuple[str, ...]) -> None:
    """Foreign hooks all run at once, as in Claude Code. Meanwhile the built-in ones run in their order."""
    pool = None
    if others := [result for result in results if result.status == "pending" and "command" in result.hook]:
        from concurrent.futures import ThreadPoolExecutor

        from harnessc_runtime.dispatch import foreign

        pool, env = ThreadPoolExecutor(_FOREIGN_AT_ONCE), foreign.environment(call, own_variables)
        for result in others:
            pool.submit(_settle, result, partial(foreign.run_hook, result.hook, env), call, profile)
    denier = None
    for result in (result for result in results if "builtin" in result.hook):
        # The hook that denied still sees the other files of a patch, so that one retry answers for them all.
        if result.status == "pending" and denier not in (None, result.hook):
            result.status, result.note = "skipped", "an earlier hook denied the call"
        elif result.status == "pending":
            _settle(result, partial(_run_built_in, result.hook["builtin"]), call, profile)
        if result.verdict and result.verdict.deny and result.event.name in _GATES:
            denier = result.hook
    if pool:
        pool.shutdown()


def _run_built_in(name: str, event: Event, call: Call) -> Verdict | None:
    module, function = catalogue.locate(catalogue.entry(name))
    handler: Handler = getattr(__import__(module, fromlist=[function]), function)
    return handler(event, call)


def _settle(result: HookResult, handler: Handler, call: Call, profile: str) -> None:
    started, call = time.perf_counter(), call.for_hook(result.hook["id"], profile)
    try:
        result.verdict = handler(result.event, call)
        result.status = "started" if result.hook.get("async") else "ran"
    except (Exception, SystemExit) as error:
        result.status, result.note = "failed", crashes.log(call, result.event.name, error)
        if result.hook.get("onFailure") == "block":
            result.verdict = Verdict(deny=f"The hook failed, and is set to block when it does: {result.note}")
    result.seconds = time.perf_counter() - started


def combine(results: list[HookResult]) -> Verdict:
    """One verdict for the harness. Deny beats ask, ask goes with any context, and context beats silence."""
    said = [(result, result.verdict) for result in results if result.verdict]
    notices = [verdict.notice for _, verdict in said]
    context = _join(verdict.context for _, verdict in said)
    output = next((verdict.output for _, verdict in reversed(said) if verdict.output), "")
    if any(verdict.halts for _, verdict in said):
        return Verdict(notice=_join(notices))
    if denial := _join(_signed(verdict.deny, verdict, result.hook) for result, verdict in said if verdict.deny):
        # After a call or a turn there is nothing left to stop, and what the other hooks found still holds.
        if results[0].event.name not in _GATES:
            return Verdict(denial, context, _join(notices), output=output)
        # Claude Code gives the model a foreign hook's context even with a denied call.
        kept = (v.context for result, v in said if "command" in result.hook and result.event.name == "PreToolUse")
        return Verdict(_join([denial, *kept]), notice=_join(notices))
    rewrite = None
    for result, verdict in said:
        if verdict.rewrite is not None and result.event.from_patch:
            notices.append(f"Hook {result.hook['id']} wanted to change an edit, but a patch cannot be rewritten.")
        elif verdict.rewrite is not None:
            rewrite = verdict.rewrite
    question = _join(_signed(verdict.ask, verdict, result.hook) for result, verdict in said if verdict.ask)
    return Verdict(context=context, notice=_join(notices), rewrite=rewrite, output=output, ask=question)


def _signed(reason: str, verdict: Verdict, hook: Hook) -> str:
    if hook.get("builtin") == catalogue.PERMISSIONS:  # It names its rule, and has no switch.
        return reason
    hook_id = hook["id"]
    switch = verdict.off_switch or f"ECC_DISABLED_HOOKS={hook_id}"
    return f"{reason.strip()}\n(Hook {hook_id}. The user can switch it off with {switch})"


def _join(texts: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, texts)))
