"""payloads.jsonl is what Hermes 0.19.0 sent in one session of two prompts, with the folders renamed."""

import json

import pytest

from harnessc_runtime.lib.events import EVENTS, Verdict
from harnessc_targets.hermes import dialect
from tests.targets.emitted import recorded

RECORDED = recorded(__file__)
DECODED = [event for name, payload in RECORDED for event in dialect.decode(name, payload)]


def calls(number, name="PreToolUse"):
    return [event for event in DECODED if event.call_id.endswith(f" call_{number}") and event.name == name]


def changed(name, **extra):
    payload = next(payload for each, payload in RECORDED if each == name)
    return dialect.decode(name, payload | {"extra": payload["extra"] | extra})


def answer(name, **verdict):
    text, code = dialect.encode(name, Verdict(**verdict), {})
    assert code == 0
    return json.loads(text or "{}")


def test_a_session_starts_once_and_each_turn_stops_once():
    assert {event.name for event in DECODED} == set(EVENTS) - {"PreCompact"}
    turn = ["UserPromptSubmit", "Stop"]
    assert [event.name for event in DECODED if not event.tool] == ["SessionStart", *turn, *turn, "SessionEnd"]
    assert [event.prompt for event in DECODED if event.name == "UserPromptSubmit"] == ["Begin.", "Again."]


@pytest.mark.parametrize(
    ("number", "tool", "given"),
    [
        (1, "Bash", {"command": "echo hi"}),
        (3, "Read", {"file_path": "/project/missing.txt"}),
        (4, "Write", {"file_path": "/project/notes.txt", "content": "x\n"}),
        (5, "Edit", {"file_path": "/project/notes.txt", "old_string": "x", "new_string": "y"}),
        (6, "Grep", {"pattern": "a =", "path": "src", "glob": "*.py"}),
        (7, "Glob", {"pattern": "*.py", "path": "src"}),
        (8, "mcp__my_srv__ping", {}),
        (9, "Skill", {"skill": "audit"}),
    ],
)
def test_a_call_gets_claude_codes_names(number, tool, given):
    (event,) = calls(number)
    assert event.tool == tool and event.input.items() >= given.items()


def test_a_patch_is_an_event_for_each_file_however_its_headers_are_spaced():
    assert {event.input["file_path"] for event in calls(10)} == {"src/app.py", "new.txt", "notes.txt", "moved.txt"}


def test_a_command_is_judged_in_the_folder_that_it_runs_in():
    assert [event.cwd for event in (*calls(1), *calls(11))] == ["/project", "/project/src"]


def test_an_exit_code_or_an_error_makes_a_failure_and_a_blocked_call_nothing():
    assert [event.output for event in (*calls(1, "PostToolUse"), *calls(2, "PostToolUseFailure"))] == ["hi", "oops"]
    assert calls(3, "PostToolUseFailure") and changed("PostToolUse", status="blocked") == []


def test_each_reply_of_the_model_is_a_batch():
    assert len({event.batch_id for event in DECODED if event.tool}) == 11


def test_a_subagent_starts_as_one_and_submits_no_prompt():
    assert [event.name for event in changed("SessionStart", platform="subagent")] == ["SubagentStart"]
    assert changed("UserPromptSubmit", platform="subagent") == []


@pytest.mark.parametrize("name", ["PreToolUse", "Stop"])
def test_a_denial_blocks_and_silence_allows_nothing(name):
    assert (answer(name, deny="No."), answer(name, context="Mind.")) == ({"decision": "block", "reason": "No."}, {})


def test_context_goes_with_a_prompt_and_so_does_an_objection_to_it():
    assert answer("SessionStart", context="Recall.") == {"context": "Recall."}
    assert answer("UserPromptSubmit", deny="No secrets.")["context"].endswith("\nNo secrets.")
    assert answer("PostToolUse", context="Unheard.") == {}
