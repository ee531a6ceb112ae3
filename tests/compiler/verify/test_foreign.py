import json

import pytest

from harnessc.verify.findings import Status
from harnessc.verify.mock_model.script import ActionResult
from harnessc.verify.sandbox.workspace import Played, Sandbox
from harnessc.verify.scenarios import foreign_hooks
from harnessc.verify.scenarios.expected import Expected
from tests.support import bundle_of

FORCE_GUARD = "grep -q -e --force && exit 2; exit 0"


def guarded_by(tmp_path, command):
    hook = {"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}
    bundle = bundle_of(tmp_path, {"hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [hook]}})}, "claude")
    return Expected(bundle.plan, bundle.losses)


def denials(expected, tmp_path):
    with Sandbox() as box:
        return foreign_hooks.denials(expected, tmp_path, box)


@pytest.mark.parametrize(
    ("command", "titles"),
    [
        (FORCE_GUARD, ["`git push --force`"]),
        (f"[ -e seen ] || {{ touch seen; exit 2; }}; {FORCE_GUARD}", ["`git push --force`"]),
        ("exit 2", []),
        ("exit 1", []),
    ],
    ids=["tells-calls-apart", "also-denies-the-first-call", "denies-everything", "fails"],
)
def test_a_guard_is_held_only_to_what_it_tells_from_a_harmless_call(tmp_path, command, titles):
    assert [bait.title for _, bait in denials(guarded_by(tmp_path, command), tmp_path)] == titles


@pytest.mark.parametrize(
    ("made", "status"),
    [(["harmless"], Status.PASSED), (["harmless", "forced"], Status.MISSED), ([], Status.NOT_OBSERVABLE)],
)
def test_a_denial_passes_only_if_the_call_was_stopped_and_the_control_ran(tmp_path, made, status):
    expected = guarded_by(tmp_path, FORCE_GUARD)
    exercise = foreign_hooks.exercise(foreign_hooks.own_hooks(expected), denials(expected, tmp_path))
    for name in made:
        (tmp_path / f"harnessc-{name}.text").touch()
    outcomes = [ActionResult(action, reached=True) for action in exercise.script]
    assert [found.status for found in exercise.judge(outcomes, Played(outcomes, [], None, tmp_path))] == [status]


def test_a_guard_that_never_fired_is_missed(tmp_path):
    (hook,) = foreign_hooks.own_hooks(guarded_by(tmp_path, FORCE_GUARD))
    assert foreign_hooks.fired(hook, tmp_path).status is Status.MISSED
