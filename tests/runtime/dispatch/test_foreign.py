import json
import os
import subprocess
import sys
import time

import pytest

from harnessc_runtime.dispatch.foreign_protocol import quote_placeholders, verdict
from harnessc_runtime.lib import crashes
from harnessc_runtime.lib.crashes import HookFailed


def specific(**fields):
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}})


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_hook_gets_claude_codes_payload_and_environment(bundle):
    bundle.register({"command": "cat > stdin.json; env > env.txt", "matcher": "Write"})
    (bundle.project / ".git").mkdir()
    given = {"path": "a.txt", "content": "é"}
    below = bundle.project / "sub"
    bundle.send(tool_name="create", tool_input=given, tool_use_id="c", cwd=str(below), env={"ACME_X": "1", "MINE": "2"})
    assert json.loads((bundle.project / "stdin.json").read_bytes()) == {
        "session_id": "s",
        "transcript_path": "",
        "cwd": str(below),
        "permission_mode": "default",
        "hook_event_name": "PreToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": str(below / "a.txt"), "content": "é"},
        "tool_use_id": "c",
    }
    env = dict(line.split("=", 1) for line in (bundle.project / "env.txt").read_text().splitlines())
    assert (env["CLAUDE_PLUGIN_ROOT"], env["CLAUDE_PROJECT_DIR"]) == (str(bundle.root / "pack"), str(bundle.project))
    assert os.path.isdir(env["CLAUDE_PLUGIN_DATA"]) and env["MINE"] == "2" and "ACME_X" not in env


def test_a_script_blocks_one_file_of_a_patch_from_a_path_with_spaces(bundle):
    (bundle.root / "pack/guard.sh").write_text("grep -q secret && { echo keep out >&2; exit 2; }; exit 0")
    for hook in (
        {"command": "sh ${CLAUDE_PLUGIN_ROOT}/guard.sh"},
        {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/guard.sh"]},
    ):
        bundle.register({**hook, "matcher": "Edit|Write"})
        assert bundle.patch("*** Add File: a", "*** Delete File: secret")["deny"].startswith("keep out\n(Hook foreign0")
        assert bundle.patch("*** Add File: a") == {}


def test_hooks_run_in_parallel(bundle):
    meet = "touch {0}; until [ -e {1} ]; do sleep 0.02; done; echo {0}"
    hooks = [{"command": meet.format(*pair), "timeout": 20} for pair in ("ab", "ba")]
    bundle.register(*hooks, event="SessionStart")
    assert bundle.send("SessionStart") == {"context": "a\n\nb"}


def test_a_slow_or_missing_hook_passes_and_is_logged(bundle):
    missing = ({"command": f"{runner} missing"} for runner in (f"'{sys.executable}'", "sh", "no-such-interpreter"))
    bundle.register({"command": "sleep 100; exit 2", "timeout": 0.2}, *missing, {"command": "nothing", "args": []})
    assert bundle.shell() == {}
    errors = {record["hook"]: record["error"] for record in crashes.read(bundle.env)}
    assert len(errors) == 5 and errors["foreign0"] == "no answer within 0.2 s"


def test_a_hook_may_ask_to_block_when_it_fails(bundle):
    bundle.register({"command": "echo broken >&2; exit 1", "onFailure": "block"})
    assert "exit code 1: broken" in bundle.shell()["deny"]


def test_a_hook_that_ignores_a_large_stdin_still_blocks(bundle):
    bundle.register({"command": "exit 2"})
    assert "gave no reason" in bundle.send(tool_name="create", tool_input={"content": "x" * 10**6})["deny"]


def test_an_async_hook_neither_delays_nor_blocks(bundle):
    bundle.register(
        {"command": "until [ -e go ]; do sleep 0.02; done; cat > t; mv t seen; exit 2", "async": True, "timeout": 30}
    )
    assert bundle.shell("ls -l") == {}
    (bundle.project / "go").touch()
    wait_for((bundle.project / "seen").exists)
    assert json.loads((bundle.project / "seen").read_text())["tool_input"] == {"command": "ls -l"}


def test_if_filters_on_any_command_of_the_line(bundle):
    bundle.register({"command": "exit 2", "if": "Bash(git push *)"})
    assert "deny" in bundle.shell("cd x && GIT_TRACE=1 git push origin")
    assert bundle.shell("echo git push origin") == {}


def test_a_rewrite_passes_on_but_not_for_a_patch(bundle):
    bundle.register({"command": "echo '{}'".format(specific(updatedInput={"command": "ls -a"}))})
    assert bundle.shell() == {"rewrite": {"command": "ls -a"}}
    assert list(bundle.patch("*** Add File: a")) == ["notice"]


@pytest.mark.parametrize(
    ("event", "code", "stdout", "stderr", "expected"),
    [
        ("PreToolUse", 2, specific(permissionDecision="allow"), "why\n", {"deny": "why"}),
        ("PreToolUse", 1, specific(permissionDecision="deny", permissionDecisionReason="R"), "", {"deny": "R"}),
        ("PreToolUse", 0, specific(permissionDecision="deny"), "", {"deny": "The hook gave no reason."}),
        ("PreToolUse", 0, '{"decision": "block", "reason": "R"}', "", {"deny": "R"}),
        ("PreToolUse", 0, specific(permissionDecision="allow"), "", {}),
        ("PreToolUse", 0, specific(additionalContext="C"), "", {"context": "C"}),
        ("PreToolUse", 0, "plain", "noise", {}),
        ("UserPromptSubmit", 0, "plain\n", "", {"context": "plain"}),
        ("UserPromptSubmit", 0, '{"prompt": "its own input, echoed"}', "", {}),
        ("SessionStart", 2, "", "why", {"notice": "why"}),
        ("Stop", 0, '{"decision": "block", "reason": "R", "systemMessage": "N"}', "", {"deny": "R", "notice": "N"}),
        ("Stop", 0, '{"continue": false, "decision": "block", "stopReason": "S"}', "", {"notice": "S", "halts": True}),
        ("PreToolUse", 2, specific(permissionDecision="deny", permissionDecisionReason="R"), "why", {"deny": "R"}),
        ("PreToolUse", 2, '{"decision": "deny"}', "why", {"deny": "why"}),
        ("PreToolUse", 1, specific(additionalContext="C"), "", {"context": "C"}),
        ("SessionStart", 0, '{"async": true}\nlater', "", {}),
        ("Stop", 0, specific(hookEventName="Stop", additionalContext="C"), "", {"deny": "C"}),
        ("PreCompact", 2, "", "why", {"deny": "why"}),
    ],
)
def test_answers_are_translated(event, code, stdout, stderr, expected):
    said = verdict(event, code, stdout, stderr)
    assert {key: value for key, value in (vars(said) if said else {}).items() if value} == expected


@pytest.mark.parametrize(
    "stdout",
    [
        '{"hookSpecificOutput": {"permissionDecision": "deny"}}',
        '{"decision": "block", "systemMessage": null}',
        specific(permissionDecision=["deny"]),
        specific(updatedInput="ls"),
    ],
)
def test_an_answer_that_claude_code_refuses_is_a_failure(stdout):
    with pytest.raises(HookFailed, match="would not accept"):
        verdict("PreToolUse", 0, stdout, "")


def test_a_deferred_call_does_not_run():
    assert "put this call off" in verdict("PreToolUse", 0, specific(permissionDecision="defer"), "").deny


def test_asking_is_a_question_and_a_crash_is_no_answer():
    assert "approval" in verdict("PreToolUse", 0, specific(permissionDecision="ask"), "").ask
    with pytest.raises(HookFailed):
        verdict("PreToolUse", 1, "", "Traceback")


@pytest.mark.parametrize("word", ["{}/x", '"{}/x"', '"{}"/x', '"$(printf %s "{}")/x"'])
def test_a_placeholder_is_one_word_and_stays_text(word):
    root = "/a b/$(echo no)/'\""
    command = quote_placeholders("printf '[%s]' " + word.format("${CLAUDE_PLUGIN_ROOT}"))
    done = subprocess.run(["/bin/sh", "-c", command], env={"CLAUDE_PLUGIN_ROOT": root}, capture_output=True, text=True)
    assert done.stdout == f"[{root}/x]"
