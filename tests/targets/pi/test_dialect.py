"""payloads.jsonl is what the extension sent in one session of Pi 1.10.0, with the folders renamed."""

import json
from pathlib import Path

import pytest

from harnessc_runtime.lib.events import EVENTS, Verdict
from harnessc_targets.pi import dialect

RECORDED = [json.loads(line) for line in Path(__file__).with_name("payloads.jsonl").read_text("utf-8").splitlines()]
DECODED = [event for record in RECORDED for event in dialect.decode(record["event"], record["payload"])]


def events(call_id, *names):
    return [event for event in DECODED if event.call_id == call_id and event.name in (names or ["PreToolUse"])]


def test_the_recording_holds_every_event():
    assert {event.name for event in DECODED} == set(EVENTS)
    assert all(event.session and event.cwd == "/project" for event in DECODED)


@pytest.mark.parametrize(
    ("call_id", "tool", "given"),
    [
        ("call_1", "Bash", {"command": "echo hi"}),
        ("call_3", "Read", {"file_path": "/project/missing.txt"}),
        ("call_4", "Write", {"file_path": "notes.txt", "content": "x\n"}),
        ("call_6", "Edit", {"file_path": "/project/notes.txt", "old_string": "x", "new_string": "y"}),
        ("call_7", "Grep", {"pattern": "a =", "path": "src", "glob": "*.py", "-i": True}),
        ("call_8", "mcp__my_srv__look_up", {}),
        ("call_9", "Agent", {"subagent_type": "reader", "prompt": "Do harnessc-task-1."}),
    ],
)
def test_a_call_gets_claude_codes_names(call_id, tool, given):
    assert [(event.tool, event.input, event.from_patch) for event in events(call_id)] == [(tool, given, False)]


def test_several_edits_in_one_call_are_an_event_each_and_cannot_be_rewritten():
    seen = [(event.input["file_path"], event.input["old_string"], event.from_patch) for event in events("call_5")]
    assert seen == [("src/app.py", "a = 1", True), ("src/app.py", "b = 2", True)]


def test_an_error_makes_a_failure():
    ended = [events(f"call_{number}", "PostToolUse", "PostToolUseFailure")[0] for number in (1, 2, 3)]
    assert [event.name for event in ended] == ["PostToolUse", "PostToolUseFailure", "PostToolUseFailure"]
    assert ended[0].output == "hi\n"


def test_a_childs_call_names_the_agent_and_keeps_the_parents_session():
    [parent], [child] = events("call_9"), events("call_10")
    assert (parent.agent, child.agent, child.session) == ("", "reader", parent.session)


def test_a_compaction_is_followed_by_a_session_start():
    seen = [(event.name, event.source) for event in DECODED if event.name in ("SessionStart", "PreCompact")]
    assert seen == [("SessionStart", "startup"), ("PreCompact", "manual"), ("SessionStart", "compact")]


@pytest.mark.parametrize(
    ("written", "reached"),
    [
        ("@ruff.toml", "ruff.toml"),
        ("file:///project/ruff%2Etoml", "/project/ruff.toml"),
        ("@file:///project/ruff.toml", "/project/ruff.toml"),
        ("my\u00a0notes.md", "my notes.md"),
        ("mail@home.md", "mail@home.md"),
    ],
)
def test_a_guard_sees_the_path_that_pi_will_open(written, reached):
    [event] = dialect.decode("PreToolUse", {"tool_name": "write", "tool_input": {"path": written}})
    assert event.input == {"file_path": reached}


def test_silence_is_no_output_and_a_denial_carries_its_reason():
    assert dialect.encode("PreToolUse", Verdict(), {}) == ("", 0)
    assert dialect.encode("PreToolUse", Verdict(deny="no"), {}) == ('{"deny": "no"}', 0)


def test_a_rewritten_edit_is_a_list_of_edits_again():
    verdict = Verdict(rewrite={"file_path": "a", "old_string": "b", "new_string": "c"})
    text, _ = dialect.encode("PreToolUse", verdict, {"tool_name": "edit"})
    assert json.loads(text) == {"rewrite": {"path": "a", "edits": [{"oldText": "b", "newText": "c"}]}}


@pytest.mark.parametrize("name", EVENTS)
@pytest.mark.parametrize(
    "payload", [{}, {"tool_name": "edit", "tool_input": "x"}, {"tool_name": "edit", "tool_input": {"edits": [1]}}]
)
def test_a_malformed_payload_is_an_empty_event(name, payload):
    assert [(event.name, event.input) for event in dialect.decode(name, payload)] == [(name, {})]
