import json
import os
import sys
import time
from pathlib import Path

import pytest

from harnessc_runtime.instincts import observer, observer_state

HABIT = {"id": "../Build-First", "trigger": "when building", "action": "Run make.\n---\nid: x", "steps": [1, 2, 3, 99]}


def ask(repo, program, seconds=60):
    """A round in which this Python program is the harness. Returns the error that it leaves, if any."""
    observer.observe(repo.project, [sys.executable, "-S", "-c", program], os.environ, 500, seconds)
    return json.loads((repo.folder / "observer.json").read_text())["error"]


def answering(*habits):
    return f"print({'```json' + json.dumps({'instincts': habits}) + '```'!r})"


def switch_on(repo):
    Path(repo.project.base, "config.json").write_text(
        '\ufeff{"version": "2.1", "observer": {"enabled": true}}', "utf-8"
    )


def test_it_is_off_by_default_then_waits_for_twenty_observations_and_five_minutes(repo, other):
    now = time.time()
    repo.work(*["make"] * 10)
    other.work(*["make"] * 9)
    assert not observer_state.claim(repo.project, os.environ, now)
    switch_on(repo)
    assert not observer_state.claim(other.project, os.environ, now)
    assert [observer_state.claim(repo.project, os.environ, now + wait) for wait in (0, 299, 301)] == [True, False, True]
    assert ask(repo, answering()) == ""
    assert not observer_state.claim(repo.project, os.environ, now + 900)


@pytest.mark.parametrize(
    ("argv", "model", "result"),
    [("a --model x -", "y", "a --model y -"), ("a -p", "y", "a -p --model y"), ("a --model x", "", "a --model x")],
)
def test_the_user_may_name_the_model(argv, model, result):
    assert observer_state.with_model(argv.split(), model) == result.split()


def test_only_steps_that_exist_count_and_the_model_sets_no_confidence(repo):
    repo.work(*["make"] * 10)
    rare = {**HABIT, "id": "rare", "steps": [1, 1, 1, 50]}
    leaky = {**HABIT, "id": "leaky", "action": "Use AKIA" + "A" * 16}
    assert ask(repo, answering({**HABIT, "confidence": 1}, rare, leaky)) == ""
    (instinct,) = repo.instincts.values()
    assert (instinct.id, instinct.confidence, instinct.action) == ("build-first", 0.5, "Run make. --- id: x")


def test_the_model_is_shown_no_prompt(repo, tmp_path):
    repo.work("say: Never mention Bluebird.", "make")
    ask(repo, f"import sys; open({str(tmp_path / 'asked')!r}, 'w').write(sys.stdin.read())")
    asked = (tmp_path / "asked").read_text()
    assert "1. Bash: make" in asked and "Bluebird" not in asked


def test_the_harness_gets_the_log_away_from_the_project_with_hooks_off(repo, tmp_path):
    repo.work("! make @all")
    report = "[sys.stdin.read(), os.getcwd(), os.environ['ECC_SKIP_OBSERVE'], os.environ['ECC_HOOKS_ENABLED']]"
    ask(repo, f"import json, os, sys; json.dump({report}, open({str(tmp_path / 'seen')!r}, 'w'))")
    prompt, cwd, *switches = json.loads((tmp_path / "seen").read_text())
    assert "1. Bash (failed): make @ all" in prompt
    assert (os.path.basename(cwd), switches) == ("observer-sessions", ["1", "0"])


@pytest.mark.parametrize(
    ("program", "seconds", "cause"),
    [
        ("raise SystemExit('not logged in')", 60, "exited with 1: not logged in"),
        ("print('Sure!')", 60, "not the JSON"),
        (answering({"id": 1}), 60, "not the JSON"),
        ("import time; time.sleep(60)", 0.1, "no answer"),
    ],
)
def test_after_a_failure_the_observations_are_offered_again(repo, program, seconds, cause):
    repo.work(*["make"] * 10)
    assert cause in ask(repo, program, seconds)
    assert cause in repo("status")
    assert len(observer_state.unread(repo.project)[1]) == 20
    assert ask(repo, answering(HABIT)) == ""
    assert list(repo.instincts) == ["build-first"]
