"""Each name by which a body calls another asset, as the emitted file spells it, must be one that the harness knows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

from harnessc.verify.findings import Aspect, Finding, Status, explained, missed, not_observable, passed
from harnessc.verify.mock_model.script import ActionResult
from harnessc.verify.sandbox.workspace import Played
from harnessc.verify.scenarios.conversations import Exercise
from harnessc.verify.scenarios.invoked import invocations
from harnessc.verify.scenarios.loaded import Loaded
from harnessc_ir import Asset, Part, PartKind, plain_text
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.probe import Delegate, UseSkill

_WORD = re.compile(r"\w++(?:[:./-]++\w++)*+")


@dataclass(frozen=True)
class Calling:
    caller: Asset
    part: Part
    name: str  # As the emitted file spells it.


def emitted_texts(plan: Plan, folder: Path) -> dict[str, str]:
    files = {placement.path: folder / placement.path for placement in plan.placements.values()}
    return {path: file.read_text("utf-8", "replace") for path, file in files.items() if file.is_file()}


def mention_exercises(loaded: Loaded, texts: Mapping[str, str]) -> Iterator[Exercise | Finding]:
    """`texts` are the emitted files by their paths. A name is tried once, however many bodies call it."""
    expected = loaded.expected
    assets = {f"{asset.kind}:{asset.name}": asset for asset in expected.plan.pack.assets}
    prefix = loaded.probe.typed_prefix.format(pack=expected.plan.pack.name)
    calls: defaultdict[tuple[str, str], list[Calling]] = defaultdict(list)
    for caller in assets.values():
        if any(part.kind is PartKind.MENTION and part.value in assets for part in caller.body):
            for part, words in spellings(caller, texts.get(expected.placement(caller).path, "")):
                if part.value in assets:
                    word = _name_among(words, expected.name(assets[part.value]))
                    name = word.removeprefix(prefix) if part.text.startswith("/") else word
                    calls[part.value, name].append(Calling(caller, part, word))
    for number, ((key, name), own) in enumerate(calls.items(), len(assets)):
        yield from _tried(loaded, assets[key], name, own, number)


def spellings(asset: Asset, emitted: str) -> Iterator[tuple[Part, list[str]]]:
    """Each mention with the words that stand in its place, found by lining the emitted text up with the body."""
    lines, written = plain_text(asset.body).split("\n"), emitted.split("\n")
    places: list[tuple[Part, int, int]] = []
    line, before = 0, ""
    for part in asset.body:
        if part.kind is PartKind.MENTION:
            places.append((part, line, len(_WORD.findall(before))))
        line, before = line + part.text.count("\n"), (before + part.text).rpartition("\n")[2]
    for _, first, last, start, end in SequenceMatcher(None, lines, written, autojunk=False).get_opcodes():
        if not (inside := [place for place in places if first <= place[1] < last]):
            continue
        old = [_WORD.findall(text) for text in lines[first:last]]
        new = _WORD.findall("\n".join(written[start:end]))
        flat = [word for words in old for word in words]
        changes = [] if flat == new else SequenceMatcher(None, flat, new, autojunk=False).get_opcodes()
        for part, line, column in inside:
            at = sum(map(len, old[: line - first])) + column
            block = next(((a, b, c, d) for _, a, b, c, d in changes if a <= at < b), (0, len(flat), 0, len(new)))
            words = new[block[2] : block[3]]
            if words := words[at - block[0] :][:1] if len(words) == block[1] - block[0] else words:
                yield part, words


def _name_among(words: Sequence[str], name: str) -> str:
    """A name may have been put into words, such as "the review skill"."""
    return name if name in words else next((word for word in words if word.endswith(name.rpartition(":")[2])), words[0])


def _tried(
    loaded: Loaded, asset: Asset, name: str, calls: Sequence[Calling], number: int
) -> Iterator[Exercise | Finding]:
    expected = loaded.expected
    form = expected.placement(asset).form
    if name == expected.name(asset) and loaded.lists(asset):
        # The harness lists it under this name, and the invocations show that it takes the names that it lists.
        yield from (passed(call.caller, Aspect.CALLED) for call in calls)
        return
    (exercise,) = invocations(loaded, [asset], number)
    if isinstance(exercise, Finding):
        yield from (not_observable(call.caller, Aspect.CALLED, f"{name}: {exercise.message}") for call in calls)
        return

    def judge(outcomes: Sequence[ActionResult], played: Played) -> Iterator[Finding]:
        if isinstance(exercise.script and exercise.script[0], Delegate):
            is_known = bool(outcomes[0].agent and outcomes[0].agent.requests)
        else:
            is_known = all(found.status is not Status.MISSED for found in exercise.judge(outcomes, played))
        yield from map(partial(_verdict, loaded, f"{form} '{name}'", is_known), calls)

    is_own_name = name == expected.name(asset)
    command = exercise.command and replace(exercise.command, name=name)
    script = [
        Delegate(name) if isinstance(first, Delegate) else first if is_own_name else UseSkill(name)
        for first in exercise.script[:1]
    ]
    callers = [call.caller for call in calls]
    yield replace(exercise, nodes=callers, judge=judge, script=script, command=command, check=Aspect.CALLED)


def _verdict(loaded: Loaded, called: str, is_known: bool, call: Calling) -> Finding:
    expected, caller, line = loaded.expected, call.caller, call.part.location.line
    if is_known:
        return passed(caller, Aspect.CALLED)
    is_as_planned = call.name in _WORD.findall(call.part.text)
    if is_as_planned and any(loss.location == call.part.location for loss in expected.losses(caller, PartKind.MENTION)):
        return explained(caller, Aspect.CALLED, "the build reports that a name which it calls is lost")
    if is_as_planned and expected.plan.stays(caller):
        return explained(caller, Aspect.CALLED, "it calls a name that the harness does not know in the source either")
    return missed(caller, Aspect.CALLED, f"line {line} calls the {called}, which the harness does not know")
