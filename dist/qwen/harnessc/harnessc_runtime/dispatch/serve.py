"""One hook process: read the harness's payload, dispatch it, and write the answer in the harness's dialect."""

from __future__ import annotations

import gc
import json
import os
import sys
from collections.abc import Mapping

from harnessc_runtime.dispatch import dialects, expiry, manifest, run
from harnessc_runtime.dispatch.flags import Flags
from harnessc_runtime.lib import Any, crashes, state
from harnessc_runtime.lib.call import Call, project_root
from harnessc_runtime.lib.events import Event, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from harnessc_runtime.dispatch.dialects import Dialect

DIALECT_MODULE = "harnessc_dialect"
# These also run the hooks in Claude Code's settings, and must not be given what was typed there.
_GUESTS = {"CURSOR_PROJECT_DIR": "cursor", "COPILOT_PROJECT_DIR": "copilot"}
_CANNOT_ASK = "This needs the user's approval, which a hook cannot ask for here."
_UNREAD = "This call could not be read, so it cannot be checked against the permission rules: see harnessc doctor"
_CUT = "\n[cut to fit this harness's limit on hook context]"


def main(root: str, argv: list[str]) -> NoReturn:
    """`root` is the folder of the manifest. The runtime may lie elsewhere. The dialect must be importable."""
    gc.disable()  # The process is over before it has garbage worth collecting.
    # One stray line before the JSON makes a harness ignore a denial, so nothing else gets the real stdout.
    stdout = os.dup(1)
    os.dup2(2, 1)
    name = argv[0] if argv else ""
    try:
        text, code = answer(name, sys.stdin.buffer.read(), __import__(DIALECT_MODULE), root, os.environ)
    except Exception as error:
        crashes.log(Call(os.environ, "", root=root), name, error)
        text, code = "", 1  # The registered command then tells the user that the hooks did not run.
    with open(stdout, "wb") as file:
        file.write(text.encode("utf-8", "replace"))
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)  # Taking the interpreter apart would add a tenth to the time.


def answer(name: str, raw: bytes, dialect: Dialect, root: str, env: Mapping[str, str]) -> tuple[str, int]:
    """The reply to one delivery. An unreadable payload is logged, and passes unless there are permission rules."""
    call = Call(env, "", manifest=manifest.load(root), root=root, observer_command=getattr(dialect, "OBSERVER", ()))
    try:
        payload = _parse(raw)
        events = dialect.decode(name, payload)
    except Exception as error:
        crashes.log(call, name, error)
        is_guarded = name == "PreToolUse" and "permissions" in call.manifest
        return dialect.encode(name, Verdict(_UNREAD if is_guarded else "", _rules(name, call)), {})
    if not events:
        return dialect.encode(name, Verdict(), payload)
    call = situate(events, call)
    is_new_session = not expiry.mark_used(call)
    reply = dialect.encode(events[0].name, _verdict(events, call, dialect), payload)
    if is_new_session:
        expiry.sweep(call)
    return reply


def _verdict(events: list[Event], call: Call, dialect: Dialect) -> Verdict:
    flags = Flags(call.env, call.path("setup"))
    results = run.run(events, call, flags, dialect.OWN_VARIABLES)
    verdict = run.combine(results)
    is_guest = events[0].harness != call.manifest["harness"]
    if verdict.ask and (is_guest or events[0].unattended or dialects.ASKS not in dialects.abilities(dialect)):
        verdict = Verdict(dialects.joined(f"{_CANNOT_ASK} {verdict.ask}", verdict.context), notice=verdict.notice)
    if any("command" in result.hook for result in results):
        from harnessc_runtime.dispatch import foreign

        foreign.adapt(verdict, events[0], call, dialects.abilities(dialect))
    verdict.context = fit(_rules(events[0].name, call), verdict.context, dialect.CONTEXT_CAP)
    for problem in flags.problems:
        print(problem, file=sys.stderr)
    verdict.notice = "\n".join(filter(None, [*call.unreported(flags.problems), verdict.notice]))
    return verdict


def situate(events: list[Event], call: Call) -> Call:
    """Complete the events as handlers expect them, and give the call its project and session."""
    cwd = events[0].cwd or call.env.get("CLAUDE_PROJECT_DIR") or os.getcwd()
    for event in events:
        event.harness = _harness(call)
        event.cwd = event.cwd or cwd
        event.agent_as_given = event.agent
        event.agent = event.agent.removeprefix(call.plugin + ":")
        path = event.input.get("file_path")
        if path and isinstance(path, str) and not event.tool.startswith("mcp__"):
            absolute = os.path.join(event.cwd, state.expand_home(path, call.env))
            event.input = {**event.input, "file_path": os.path.abspath(absolute)}
    project = call.path("project") or call.env.get("CLAUDE_PROJECT_DIR") or project_root(cwd)
    call.project, call.session = project, events[0].session
    return call


def _harness(call: Call) -> str:
    named = str(call.manifest["harness"])
    return next((guest for variable, guest in _GUESTS.items() if named == "claude" and variable in call.env), named)


def fit(rules: str, context: str, cap: int) -> str:
    """The rules, whole, and then as much of the other context as the harness has room for."""
    room = cap - (_length(rules) + 2 if rules else 0)
    if _length(context) > room:
        keep = max(room - len(_CUT), 0)
        context = context.encode("utf-16-le", "replace")[: keep * 2].decode("utf-16-le", "ignore")
        context += _CUT if context else ""
    return dialects.joined(rules, context)


def _length(text: str) -> int:
    """Length as JavaScript counts it, which is what most harnesses compare with their cap."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def _parse(raw: bytes) -> dict[str, Any]:
    try:
        payload = json.loads(raw.decode("utf-8", "replace").removeprefix("\ufeff"), strict=False)
    except ValueError as error:
        raise ValueError(f"the harness's payload is not JSON ({error})") from None
    if not isinstance(payload, dict):
        raise ValueError("the harness's payload is not a JSON object")
    return payload


def _rules(name: str, call: Call) -> str:
    if name not in ("SessionStart", "SubagentStart") or not call.path("context"):
        return ""
    try:
        return state.read_text(call.path("context")).strip()
    except (OSError, ValueError) as error:
        crashes.log(call, name, error)
        return ""
