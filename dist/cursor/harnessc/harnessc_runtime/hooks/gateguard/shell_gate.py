"""Denies a destructive command once for each exact text. Every other command passes."""

from __future__ import annotations

import re

from harnessc_runtime import shell
from harnessc_runtime.hooks import inputs
from harnessc_runtime.hooks.gateguard import session
from harnessc_runtime.lib import Any
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict
from harnessc_runtime.shell import destructive

_EXTRA = "GATEGUARD_BASH_EXTRA_DESTRUCTIVE"
_FULL = """{tag} This is destructive ({what}), and was not run. First state:
1. What exactly it deletes or overwrites.
2. How that could be undone.
3. Which part of the user's request needs it.
Then run the same command again, and it will pass."""
_BRIEF = "{tag} (destructive command {number}: {what}) Say what is lost and how to undo it, then run it again."


def handle(event: Event, call: Call) -> Verdict | None:
    if session.is_off(call):
        return None
    line = inputs.command_line(event)
    what = destructive.describe(line, powershell=event.tool.lower() == "powershell")
    if not what and (pattern := call.env.get(_EXTRA)):
        try:
            re.compile(pattern, re.IGNORECASE)
        except (re.error, OverflowError) as error:
            return _warn_once(f"GateGuard ignores {_EXTRA}, which is not a valid regex: {error}", call)
        what = _extra(pattern, line)
    if not what:
        return None

    def gate(memory: dict[str, Any]) -> Verdict | None:
        key = session.own_key("destructive", line)
        if key in memory["checked"]:
            return None
        memory["checked"].append(key)
        number = session.count(memory, "destructive_denials")
        session.measure(call, event.tool, "destructive-deny")
        template = _BRIEF if session.is_brief(call, number) else _FULL
        return Verdict(deny=template.format(tag=session.TAG, what=what, number=number))

    return session.decide(call, gate)


def _extra(pattern: str, line: str) -> str:
    from harnessc_runtime.lib import timed_regex

    # Quoted phrases are data: `git commit -m "terraform destroy"` destroys nothing.
    commands = shell.parse(line).commands
    bare = "\n".join(" ".join(word for word in each.prefix + each.argv if " " not in word) for each in commands)
    return f"it matches {_EXTRA}" if timed_regex.search(pattern, bare) is not False else ""


def _warn_once(notice: str, call: Call) -> Verdict | None:
    warning = Verdict(notice=notice)
    return session.decide(call, lambda memory: warning if session.count(memory, "extra_warnings") == 1 else None)
