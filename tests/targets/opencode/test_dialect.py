"""payloads.jsonl is what the plugin sent in two sessions of OpenCode 1.19.5, with the folders renamed."""

import json
from pathlib import Path

import pytest

from harnessc_runtime.lib.events import EVENTS, Verdict
from harnessc_targets.opencode import dialect

RECORDED = [json.loads(line) for line in Path(__file__).with_name("payloads.jsonl").read_text("utf-8").splitlines()]
DECODED = [event for record in RECORDED for event in dialect.decode(record["event"], record["payload"])]


def events(call_id, *names):
    return [event for event in DECODED if event.call_id == call_id and event.name in (names or ["PreToolUse"])]


def test_the_recording_holds_every_event():
    assert {event.name for event in DECODED} == set(EVENTS)
    assert all(event.session and event.cwd.startswith("/project") for event in DECODED)


@pytest.mark.parametrize(
    ("call_id", "tool", "given"),
    [
        ("call_2", "Bash", {"command": "echo hi", "description": "Verify"}),
        ("call_4", "Read", {"file_path": "/project/missing.txt"}),
        ("call_5", "Write", {"file_path": "notes.txt", "content": "x\n"}),
        ("call_6", "Edit", {"file_path": "/project/notes.txt", "old_string": "x", "new_string": "y"}),
        ("call_7", "Grep", {"pattern": "a =", "path": "src", "glob": "*.py"}),
        ("call_9", "Skill", {"skill": "sk"}),
        ("call_10", "mcp__my-srv__look-up", {}),
        ("call_11", "Agent", {"subagent_type": "reader", "description": "Verify", "prompt": "Do harnessc-task-1."}),
    ],
)
def test_a_call_gets_claude_codes_names(call_id, tool, given):
    assert [(event.tool, event.input) for event in events(call_id)] == [(tool, given)]


@pytest.mark.parametrize(
    ("call_id", "name", "output"),
    [
        ("call_2", "PostToolUse", "hi\n"),
        ("call_3", "PostToolUseFailure", "(no output)"),
        ("call_4", "PostToolUseFailure", "File not found: /project/missing.txt"),
        ("call_5", "PostToolUse", "Wrote file successfully."),
    ],
)
def test_an_exit_code_or_a_throw_makes_a_failure(call_id, name, output):
    [event] = events(call_id, "PostToolUse", "PostToolUseFailure")
    assert (event.name, event.output) == (name, output)


def test_a_shell_call_runs_in_its_workdir():
    assert [event.cwd for event in events("call_2") + events("call_8")] == ["/project", "/project/src"]


def test_a_patch_is_one_event_for_each_file():
    seen = [(event.tool, event.input["file_path"], event.from_patch) for event in events("call_17")]
    assert seen == [("Write", "new.txt", True), ("Edit", "src/app.py", True)]


def test_a_subagents_call_names_the_agent_and_keeps_the_parents_session():
    [parent], [child] = events("call_11"), events("call_12")
    assert (parent.agent, child.agent, child.session) == ("", "reader", parent.session)


def test_each_prompt_starts_a_turn_that_its_calls_share():
    first, second, _ = (event.turn_id for event in DECODED if event.name == "UserPromptSubmit")
    assert first != second and events("call_7")[0].turn_id == first


@pytest.mark.parametrize(
    ("tool", "servers", "neutral"),
    [
        ("git_admin_drop", ["git", "git_admin"], "mcp__git_admin__drop"),
        ("git_log", ["git", "git_admin"], "mcp__git__log"),
        ("a_b_run", ["a.b"], "mcp__a_b__run"),
        ("custom_tool", ["git"], "custom_tool"),
        ("apply_patch", ["apply"], "Edit"),
    ],
)
def test_a_servers_tool_is_told_by_the_longest_server_name(tool, servers, neutral):
    [event] = dialect.decode("PreToolUse", {"tool_name": tool, "tool_input": {}, "servers": servers})
    assert event.tool == neutral


def test_silence_is_no_output_and_a_denial_carries_its_reason():
    assert dialect.encode("PreToolUse", Verdict(), {}) == ("", 0)
    assert dialect.encode("PreToolUse", Verdict(deny="no"), {}) == ('{"deny": "no"}', 0)


def test_a_rewrite_gets_opencodes_keys_back():
    verdict = Verdict(rewrite={"file_path": "a", "old_string": "b", "new_string": "c"})
    text, _ = dialect.encode("PreToolUse", verdict, {"tool_name": "edit"})
    assert json.loads(text) == {"rewrite": {"filePath": "a", "oldString": "b", "newString": "c"}}


@pytest.mark.parametrize("name", EVENTS)
@pytest.mark.parametrize("payload", [{}, {"tool_name": "bash", "tool_input": "x"}, {"tool_name": 1, "cwd": None}])
def test_a_malformed_payload_is_an_empty_event(name, payload):
    assert [(event.name, event.input) for event in dialect.decode(name, payload)] == [(name, {})]
