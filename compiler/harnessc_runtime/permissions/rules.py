"""Hold every tool call to the source's `deny` and `ask` rules."""

from __future__ import annotations

import os

from harnessc_runtime.lib import Any
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict
from harnessc_runtime.permissions.attempts import Attempt

_NO_DETOUR = "Do not look for another way to do the same. If it is needed, tell the user."


def handle(event: Event, call: Call) -> Verdict | None:
    rules, attempt = call.manifest["permissions"], Attempt(event, call)
    try:
        if rule := next(attempt.caught_by(rules.get("deny", ())), None):
            return Verdict(deny=f"This call is denied by {_named(rule)}. {_NO_DETOUR}")
        asking = list(attempt.caught_by(rules.get("ask", ())))
    except ValueError as error:
        return Verdict(deny=f"This call cannot be checked against the permission rules: {error}.")
    if not asking:
        return None
    own = _asked_by_the_harness(asking, event, call)
    if any(map(attempt.plainly_starts_with, own)):
        return None  # The harness has the rule too, and unlike its hooks, that can ask.
    hint = f" Run '{own[0]} ...' as a plain command by itself, and the user is asked." if own else ""
    return Verdict(ask=f"This call needs approval under {_named(asking[0])}.{hint}")


def _asked_by_the_harness(rules: list[dict[str, Any]], event: Event, call: Call) -> list[str]:
    """The first words of each command for which a rule of the harness's own is in force."""
    if (file := call.path("native_rules")) and not os.path.isfile(file):
        return []
    return [] if event.skips_own_rules else [rule["asked_as"] for rule in rules if "asked_as" in rule]


def _named(rule: dict[str, Any]) -> str:
    return f"the rule {rule['rule']} in {rule['file']}"
