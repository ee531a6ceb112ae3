"""An exercise is one thing to try in a harness. Starts are slow, so many exercises share a conversation."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from harnessc.verify.findings import Aspect, Finding, missed
from harnessc.verify.mock_model.script import ActionResult
from harnessc.verify.sandbox.workspace import OPENING, Played, Session
from harnessc_ir import Node
from harnessc_targets.spec.probe import Action, SlashCommand

# A harness that gets nowhere this many times in a row will not do better with the rest.
FRUITLESS_STARTS = 3
OLD, NEW = "harnessc_before = 1", "harnessc_after = 2"  # A line before and after an edit.


@dataclass(frozen=True)
class Exercise:
    """It has a script or a command."""

    nodes: Sequence[Node]  # What is missed if the harness does not get through it.
    judge: Callable[[Sequence[ActionResult], Played], Iterable[Finding]]
    script: Sequence[Action] = ()
    command: SlashCommand | None = None
    files: Mapping[str, str] = field(default_factory=dict)  # Put in the project first, unless they are there.
    characters: int = 0  # How much text it adds to the conversation.
    check: Aspect = Aspect.INVOKED


def run_exercises(session: Session, exercises: Sequence[Exercise]) -> Iterator[Finding]:
    yield from _in_batches(session, deque(exercise for exercise in exercises if exercise.command))
    yield from _in_batches(session, deque(exercise for exercise in exercises if not exercise.command))


def _in_batches(session: Session, waiting: deque[Exercise]) -> Iterator[Finding]:
    fruitless = 0
    while waiting:
        batch = _take(waiting, session.probe.batch, session.probe.batch_characters)
        played = _play(session, batch)
        remaining = iter(played.outcomes)
        outcomes = [list(islice(remaining, len(exercise.script))) for exercise in batch]
        done = _how_many_ended(batch, outcomes, played)
        for exercise, own in zip(batch[:done], outcomes, strict=False):
            yield from exercise.judge(own, played)
        # The exercise at which the harness stopped is missed. Those behind it were never tried, and get another start.
        waiting.extendleft(reversed(batch[done + 1 :]))
        fruitless = 0 if done else fruitless + 1
        failed = batch[done : done + 1]
        if fruitless == FRUITLESS_STARTS:
            failed += waiting
            waiting.clear()
        reason = played.error or "the harness stopped before it came back to the model"
        yield from (missed(node, exercise.check, reason) for exercise in failed for node in exercise.nodes)


def _take(waiting: deque[Exercise], calls: int, characters: int) -> list[Exercise]:
    batch: list[Exercise] = []
    while waiting:
        calls, characters = calls - max(len(waiting[0].script), 1), characters - waiting[0].characters
        if batch and min(calls, characters) < 0:
            break
        batch.append(waiting.popleft())
    return batch


def _play(session: Session, batch: Sequence[Exercise]) -> Played:
    for exercise in batch:
        for path, text in exercise.files.items():
            if not (session.box.project / path).exists():
                session.box.put(path, text)
    script = [action for exercise in batch for action in exercise.script]
    return session.attempt(script, [exercise.command for exercise in batch if exercise.command] or [OPENING])


def _how_many_ended(batch: Sequence[Exercise], outcomes: Sequence[Sequence[ActionResult]], played: Played) -> int:
    if not batch[0].command:
        return sum(own[-1].reached for own in outcomes)
    if not played.error:
        return len(batch)
    heard = "\n".join(request.news for request in played.requests)
    return max((n for n, each in enumerate(batch, 1) if each.command and _is_heard(each.command, heard)), default=0)


def _is_heard(command: SlashCommand, text: str) -> bool:
    return any(argument in text for argument in command.arguments.split())
