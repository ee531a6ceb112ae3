import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import harnessc_runtime
from harnessc_runtime.hooks import observe
from harnessc_runtime.instincts import history, observations
from harnessc_runtime.lib import state

SECRET = "ghp_" + "a1" * 18
RUNTIME = str(Path(harnessc_runtime.__file__).parents[1])
HOOK = f"""
import os, sys
sys.path.insert(0, {RUNTIME!r})
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event
from harnessc_runtime.hooks import observe
def record(session, command):
    event = Event("PreToolUse", cwd=os.getcwd(), session=session, tool="Bash", input=dict(command=command))
    observe.handle(event, Call(os.environ, os.getcwd(), session))
"""


def records(repo):
    return [json.loads(line) for line in state.lines_of(*history.recent_files(repo.project))]


def test_a_call_is_two_lines_in_the_format_of_ecc_in_private_files(repo):
    repo.work("! make")
    start, end = records(repo)
    assert (start["event"], start["tool"], start["input"]) == ("tool_start", "Bash", '{"command": "make"}')
    assert (end["event"], end["failed"], end["call"]) == ("tool_complete", True, start["call"])
    assert (end["project_id"], end["project_name"], end["session"]) == (repo.project.id, "shop", "claude")
    modes = {stat.S_IMODE(path.stat().st_mode) for path in Path(repo.project.base).rglob("*")}
    assert modes == {0o600, 0o700}


def test_secrets_are_blanked_after_a_line_end_and_across_the_cut(repo):
    repo.work(f"true\n{SECRET}", "x" * 1985 + " " + SECRET)
    assert "ghp_" not in str(records(repo))
    assert json.loads(records(repo)[0]["input"]) == {"command": "true\n[REDACTED]"}


@pytest.mark.parametrize(
    ("tool", "given", "kept"),
    [
        ("Read", {"file_path": "a"}, {"file_path": "a"}),
        ("Write", {"file_path": "a", "content": "PRIVATE"}, {"file_path": "a"}),
        ("MultiEdit", {"file_path": "a", "edits": [{"new_string": "PRIVATE"}]}, {"file_path": "a"}),
        ("apply_patch", {"command": "+PRIVATE"}, {}),
        ("Agent", {"prompt": "PRIVATE"}, {}),
        ("mcp__db__query", {"sql": "PRIVATE", "path": ["PRIVATE"]}, {}),
        ("Bash", {"command": "cat >a <<E\nPRIVATE\nE", "description": "PRIVATE"}, {"command": "cat >a <<E\nE"}),
    ],
)
@pytest.mark.parametrize("end", ["PostToolUse", "PostToolUseFailure"])
def test_only_the_command_or_the_path_of_a_call_is_kept(repo, tool, given, kept, end):
    for name in ("PreToolUse", end):
        repo.fire(observe.handle, name, tool=tool, input=given, output="PRIVATE\nerror: PRIVATE")
    assert json.loads(records(repo)[0]["input"]) == kept
    assert "PRIVATE" not in str(records(repo))


@pytest.mark.parametrize(
    ("output", "result"),
    [
        (
            "Exit code 1\nPRIVATE\nModuleNotFoundError: No module named 'x'",
            "Exit code 1; ModuleNotFoundError; No module named",
        ),
        (json.dumps({"stderr": "PRIVATE\nsh: 1: x: not found\n"}), "not found"),
        ("12 passed", None),
    ],
)
def test_without_an_exit_code_a_failure_is_told_by_its_known_phrases(repo, output, result):
    repo.fire(observe.handle, "PostToolUse", tool="Bash", output=output, outcome_known=False)
    (end,) = records(repo)
    assert (end["failed"], end.get("error")) == (bool(result), result)


def test_of_a_prompt_only_a_correction_is_recorded(repo):
    repo.work("say: Add a login page.", "say: No, that's wrong.", "say: Never use tabs. My salary is 12.")
    assert [record["input"] for record in records(repo)] == ["Never use tabs."]


@pytest.mark.parametrize(
    ("env", "fields"),
    [
        ({"ECC_SKIP_OBSERVE": "1"}, {}),
        ({"ECC_OBSERVE_SKIP_PATHS": "x-y-z, shop"}, {}),
        ({"CLAUDE_CODE_ENTRYPOINT": "sdk-py"}, {}),
        ({}, {"agent_id": "a1"}),
    ],
)
def test_automation_and_subagents_are_not_observed(repo, monkeypatch, env, fields):
    for pair in env.items():
        monkeypatch.setenv(*pair)
    repo.fire(observe.handle, "PreToolUse", tool="Bash", **fields)
    assert records(repo) == []


def test_switching_off_eccs_observer_also_stops_the_hooks_that_ecc_lacks(repo, monkeypatch):
    monkeypatch.setenv("ECC_DISABLED_HOOKS", "pre:observe,post:observe:continuous-learning")
    repo.fire(observe.handle, "PostToolUseFailure", tool="Bash")
    repo.work("say: Never use tabs.")
    assert records(repo) == []


def test_a_file_named_disabled_stops_observing(repo):
    repo.work("make")
    Path(repo.project.base, "disabled").touch()
    repo.work("make")
    assert len(records(repo)) == 2


def test_a_full_file_is_archived_and_old_archives_are_deleted(repo, monkeypatch):
    old = repo.folder / "observations.archive/observations-old.jsonl"
    old.parent.mkdir(parents=True)
    old.write_text("{}\n")
    os.utime(old, (0, 0))
    repo.work("make", "make")
    monkeypatch.setattr(observations, "ROTATE_BYTES", 600)
    repo.work("make")
    assert (old.exists(), len(observations.archives(repo.project)), len(records(repo))) == (False, 1, 6)


def test_twenty_sessions_at_once_lose_no_line_through_rotations_or_after_a_torn_one(repo):
    repo.folder.mkdir(parents=True)
    (repo.folder / "observations.jsonl").write_text('{"timestamp": "cut by a ki')
    script = HOOK + "observe.observations.ROTATE_BYTES = 20_000\nsys.stdin.read()\n"
    script += "for n in range(5): record(sys.argv[1], f'job {sys.argv[1]} {n} ' + 'x' * 900)"
    argv = [sys.executable, "-S", "-c", script]
    writers = [subprocess.Popen([*argv, str(n)], stdin=subprocess.PIPE, cwd=repo.root) for n in range(20)]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 20
    steps = history.steps(state.lines_of(*history.recent_files(repo.project)))
    assert len(steps) == len({step.command for step in steps}) == 100
    assert observations.archives(repo.project)
    assert list(json.loads(Path(repo.project.base, "projects.json").read_text())) == [repo.project.id]


def test_observing_imports_nothing_slow(repo):
    script = HOOK + "record('s', 'ls'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-S", "-c", script], cwd=repo.root, capture_output=True, check=True).stdout
    assert not {b"subprocess", b"dataclasses", b"pathlib", b"typing", b"tempfile", b"datetime"} & set(loaded.split())
