"""Denies the first change to a file once, unless this turn has already searched for what depends on it."""

from __future__ import annotations

import os
import sys

from harnessc_runtime.hooks import inputs
from harnessc_runtime.hooks.gateguard import session
from harnessc_runtime.lib import Any, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harnessc_runtime.hooks.gateguard.edited_file import EditedFile

_NEW_FILE = "denied-new-file"  # A journal entry that is no tool call.


def handle(event: Event, call: Call) -> Verdict | None:
    if session.is_off(call):
        return None
    paths = [path for path in inputs.edited_paths(event, call) if not _is_exempt(path, event, call)]

    def gate(memory: dict[str, Any]) -> Verdict | None:
        verdicts = [verdict for path in paths if (verdict := _judge(path, event, call, memory))]
        if denials := [verdict for verdict in verdicts if verdict.deny]:
            return Verdict("\n\n".join(verdict.deny for verdict in denials), off_switch=denials[0].off_switch)
        return Verdict(context="\n".join(verdict.context for verdict in verdicts)) if verdicts else None

    return session.decide(call, gate) if paths else None


def _is_exempt(path: str, event: Event, call: Call) -> bool:
    listed = call.env.get("GATEGUARD_EXEMPT_GLOBS", "")
    if not listed:
        return False
    from harnessc_runtime.lib import globs

    whole, relative = path.replace(os.sep, "/").lower(), inputs.relative(path, call.project).lower()
    for glob in (item.strip().lower().replace("[", "[[]") for item in listed.split(",")):
        subject = whole if os.path.isabs(glob) else relative
        if glob and os.path.isabs(glob) == os.path.isabs(subject) and globs.matches(glob.removeprefix("./"), subject):
            session.measure(call, event.tool, "pass-exempt")
            return True
    return False


def _judge(path: str, event: Event, call: Call, memory: dict[str, Any]) -> Verdict | None:
    key = state.alias(os.path.normcase(path).replace(os.sep, "/"))
    if key in memory["checked"]:
        session.measure(call, event.tool, "pass-checked")
        return None
    from harnessc_runtime.hooks.gateguard.edited_file import EditedFile

    target = EditedFile(path, call.project)
    if event.agent_id.strip():
        key = session.own_key("subagent", key)  # What a subagent has answered, its parent has not.
        if not target.restriction or key in memory["checked"]:
            session.measure(call, event.tool, "pass-subagent")
            return None
    memory["checked"].append(key)
    decision, words = ("", "") if target.restriction else _leniency(target, event, call, memory)
    counter = {"credit": "fact_force_credited", "sibling": "sibling_allows", "cap": "cap_allows"}.get(decision)
    if not counter:
        return _deny(target, event, call, memory, decision, words)
    session.count(memory, counter)
    session.measure(call, event.tool, decision, **{"class": target.kind})
    return Verdict(context=f"{session.TAG} {inputs.shown(target.relative)} passes: {words}.") if words else None


def _leniency(target: EditedFile, event: Event, call: Call, memory: dict[str, Any]) -> tuple[str, str]:
    """Why the file passes, with a note; or else the reason of the nearest miss, with a sentence about it."""
    from harnessc_runtime.hooks.gateguard import journal

    entries = journal.read(event, call)
    reason = near_miss = ""
    calls = [entry for entry in entries if entry["tool"] != _NEW_FILE]
    if any(target.is_new or target.stem in " ".join(entry["input"].values()).lower() for entry in calls):
        from harnessc_runtime.hooks.gateguard import evidence

        reason, search = evidence.closest(target, calls, event)
        if reason == evidence.CREDIT:
            return "credit", f"{search} has covered it"
        near_miss = f"{search} did not count ({reason}): {evidence.REASONS[reason]}." if reason else ""
    is_visible = not any(segment.startswith(".") for segment in target.relative.split("/"))
    if _creates(target, event) and target.kind in ("code", "test", "prose") and is_visible:
        family = {"class": target.kind, "folder": state.alias(os.path.realpath(os.path.dirname(target.path)))}
        if any(entry["tool"] == _NEW_FILE and entry["input"] == family for entry in entries):
            return "sibling", "the questions were asked of a new file beside it"
        journal.note(event, call, tool=_NEW_FILE, input=family, cwd="", status="")
    if memory.get("fact_force_denials", 0) >= inputs.number(call, "GATEGUARD_FACT_FORCE_MAX_DENIALS", sys.maxsize):
        return "cap", ""
    return reason, near_miss


def _creates(target: EditedFile, event: Event) -> bool:
    # Some harnesses create a file with an edit that replaces nothing.
    return target.is_new and not inputs.text(event.input, "old_string")


def _deny(target: EditedFile, event: Event, call: Call, memory: dict[str, Any], reason: str, near_miss: str) -> Verdict:
    from harnessc_runtime.hooks.gateguard import questions

    number = session.count(memory, "fact_force_denials")
    asked = questions.ids(target, _creates(target, event), inputs.is_on(call, "GATEGUARD_EXTERNAL_CONTRACT_QUESTION"))
    codes = {"class": target.kind, "reason": reason, "questions": asked, "sensitive": bool(target.restriction)}
    session.measure(call, event.tool, "deny", **codes)
    return Verdict(
        deny=questions.denial(target, asked, near_miss, number if session.is_brief(call, number) else 0),
        off_switch=f"GATEGUARD_EXEMPT_GLOBS={inputs.shown(target.relative)}, or with ECC_DISABLED_HOOKS={call.hook_id}",
    )
