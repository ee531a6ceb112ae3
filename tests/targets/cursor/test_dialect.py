"""Cursor was never run. These payloads are made up from the fields that its documentation names."""

import json

import pytest

from harnessc_runtime.lib.events import Verdict
from harnessc_targets.cursor import dialect

COMMON = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "3.17.8", "workspace_roots": ["/project"]}


def decode(name, **fields):
    return dialect.decode(name, COMMON | fields)


def answer(name, verdict, **payload):
    text, code = dialect.encode(name, verdict, payload)
    assert code == 0
    return json.loads(text)


@pytest.mark.parametrize(
    ("native", "given", "tool", "neutral"),
    [
        ("Shell", {"command": "ls"}, "Bash", {"command": "ls"}),
        ("Read", {"path": "a"}, "Read", {"file_path": "a"}),
        ("Write", {"file_path": "a", "content": "x"}, "Write", {"file_path": "a", "content": "x"}),
        ("Write", {"path": "a", "contents": "x"}, "Write", {"file_path": "a", "content": "x"}),
        ("Write", {"path": "a", "old_string": "x"}, "Edit", {"file_path": "a", "old_string": "x"}),
        ("Delete", {"path": "a"}, "Edit", {"file_path": "a", "deleted": True}),
        ("Task", {"subagent_type": "planner"}, "Agent", {"subagent_type": "planner"}),
        ("MCP:ping", {}, "mcp__cursor__ping", {}),
    ],
)
def test_a_call_gets_claude_codes_names(native, given, tool, neutral):
    [event] = decode("PreToolUse", tool_name=native, tool_input=given, tool_use_id="t1")
    assert (event.tool, event.input) == (tool, neutral)
    assert (event.session, event.turn_id, event.call_id) == ("c1", "g1", "t1")


def test_a_write_may_be_an_edit_so_hooks_on_either_see_it():
    [event] = decode("PreToolUse", tool_name="Write", tool_input={"file_path": "a", "content": "x"})
    assert event.aliases == ("Edit",)


@pytest.mark.parametrize(
    ("fields", "cwd"),
    [
        ({"cwd": ""}, "/project"),
        ({"cwd": "/project/a"}, "/project/a"),
        ({"cwd": "/project/a", "tool_input": {"command": "ls", "working_directory": "/project/b"}}, "/project/b"),
    ],
)
def test_the_folder_is_the_calls_then_the_payloads_then_the_workspaces(fields, cwd):
    assert decode("PreToolUse", tool_name="Shell", **fields)[0].cwd == cwd


def test_results_and_errors_are_the_events_output():
    [result] = decode("PostToolUse", tool_name="Shell", tool_output='{"exitCode": 1}')
    [error] = decode("PostToolUseFailure", tool_name="Read", error_message="Not found")
    assert (result.output, result.outcome_known, error.output) == ('{"exitCode": 1}', False, "Not found")


def test_a_follow_up_turn_is_marked_so_that_a_stop_hook_cannot_loop():
    first, again = (decode("Stop", status="completed", loop_count=count)[0] for count in (0, 1))
    assert (first.stop_hook_active, again.stop_hook_active) == (False, True)


@pytest.mark.parametrize("status", ["aborted", "error"])
def test_no_hook_restarts_a_turn_that_did_not_end_by_itself(status):
    assert decode("Stop", status=status) == []


@pytest.mark.parametrize(
    ("name", "verdict", "expected"),
    [
        ("PreToolUse", Verdict(), {"permission": "allow"}),
        ("PreToolUse", Verdict(deny="No."), {"permission": "deny", "agent_message": "No.", "user_message": "No."}),
        ("UserPromptSubmit", Verdict(), {"continue": True}),
        ("UserPromptSubmit", Verdict(deny="No."), {"continue": False, "user_message": "No."}),
        ("SessionStart", Verdict(context="Note."), {"additional_context": "Note."}),
        ("PostToolUse", Verdict(deny="Bad.", context="Note."), {"additional_context": "Bad.\n\nNote."}),
        ("Stop", Verdict(deny="Go on."), {"followup_message": "Go on."}),
        ("Stop", Verdict(), {}),
        ("PreCompact", Verdict(notice="Saved."), {"user_message": "Saved."}),
        ("SessionEnd", Verdict(notice="Bye."), {}),
    ],
)
def test_every_answer_is_one_json_object(name, verdict, expected):
    assert answer(name, verdict) == expected


@pytest.mark.parametrize("given", [{"path": "a", "contents": "x"}, {"file_path": "a", "content": "x"}])
def test_a_rewrite_has_the_keys_that_the_call_had(given):
    rewrite = Verdict(rewrite={"file_path": "a", "content": "x"})
    assert answer("PreToolUse", rewrite, tool_name="Write", tool_input=given)["updated_input"] == given
