"""payloads.jsonl is what Copilot CLI 1.0.102 sent to a recording hook, with the folders renamed.

It holds two sessions. The second names a GPT model, which edits by patch.
"""

import json
from pathlib import Path

import pytest

from harnessc_runtime.lib.events import Verdict
from harnessc_targets.copilot import HOOKS, dialect

RECORDED = [json.loads(line) for line in Path(__file__).with_name("payloads.jsonl").read_text("utf-8").splitlines()]
# Both events after a call are registered with one command.
DECODED = [event for each in RECORDED for event in dialect.decode(HOOKS.events[each["event"]], each["payload"])]


def events(name, **wanted):
    return [e for e in DECODED if e.name == name and all(getattr(e, key) == value for key, value in wanted.items())]


def answer(name, verdict, payload=None):
    text, code = dialect.encode(name, verdict, payload or {})
    assert code == 0
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Bash", {"command": "echo hi", "description": "Verify"}),
        ("Read", {"file_path": "/project/a.txt"}),
        ("Edit", {"file_path": "/project/a.txt", "old_string": "hi", "new_string": "ho"}),
        ("Write", {"file_path": "/project/b.txt", "content": "b\n"}),
        ("Grep", {"pattern": "ho", "path": "/project/src"}),
        ("Glob", {"pattern": "*.txt"}),
        ("Skill", {"skill": "demo"}),
    ],
)
def test_a_call_gets_claude_codes_fields(tool, given):
    assert events("PreToolUse", tool=tool)[0].input == given


def test_a_search_of_several_paths_is_an_event_for_each():
    assert [event.input["path"] for event in events("PreToolUse", tool="Grep")][1:3] == ["src", "a.txt"]


def test_a_patch_arrives_as_edit_and_is_one_event_for_each_file():
    assert [(event.tool, event.input) for event in events("PreToolUse", from_patch=True)] == [
        ("Edit", {"file_path": "a.txt", "old_string": "ho", "new_string": "hu"}),
        ("Write", {"file_path": "e.txt", "content": "e\n"}),
    ]


def test_an_edit_that_only_quotes_a_patch_is_not_one():
    given = {"path": "notes.md", "old_str": "x", "new_str": "*** Begin Patch\n*** Add File: y\n"}
    [event] = dialect.decode("PreToolUse", {"tool_name": "Edit", "tool_input": given})
    assert (event.from_patch, event.input["file_path"]) == (False, "notes.md")


def test_an_error_and_a_command_that_exits_badly_are_both_failures():
    command, read = events("PostToolUseFailure")
    assert (command.input["command"], read.output) == ("false", "Path does not exist")
    [passed] = events("PostToolUse", tool="Bash")
    assert passed.outcome_known and passed.output.startswith("hi\n")


def test_a_command_that_is_still_running_has_no_known_outcome():
    payload = {"tool_name": "Bash", "tool_result": {"text_result_for_llm": "<command started in background>"}}
    [event] = dialect.decode("PostToolUse", payload)
    assert (event.name, event.outcome_known) == ("PostToolUse", False)


def test_a_servers_tool_is_read_at_every_hyphen():
    [event] = events("PostToolUse", output="pong")
    assert {event.tool, *event.aliases} == {"mcp__my__srv-ping", "mcp__my-srv__ping"}


def test_a_subagents_calls_carry_its_name_and_belong_to_the_parents_session():
    [write] = events("PreToolUse", agent="reader")
    assert (write.tool, write.session) == ("Write", DECODED[0].session)
    assert events("SubagentStart")[0].session == DECODED[0].session
    assert events("PreToolUse", tool="Agent")[0].input["subagent_type"] == "reader"


def test_a_subagents_task_and_end_are_not_the_users_prompt_and_the_end_of_the_turn():
    assert [event.prompt for event in events("UserPromptSubmit")] == ["Begin.", "Begin."]
    assert [event.agent for event in events("Stop") + events("SubagentStop")] == ["", "", "reader", "reader"]


def test_a_new_session_is_a_startup():
    assert [event.source for event in events("SessionStart")] == ["startup", "startup"]


@pytest.mark.parametrize(
    ("name", "verdict", "expected"),
    [
        ("PreToolUse", Verdict(), []),
        ("PreToolUse", Verdict(deny="No."), [{"permissionDecision": "deny", "permissionDecisionReason": "No."}]),
        ("SessionStart", Verdict(context="Note."), [{"additionalContext": "Note."}]),
        ("PostToolUse", Verdict(deny="Bad.", context="Note."), [{"additionalContext": "Bad.\n\nNote."}]),
        ("Stop", Verdict(deny="Go on."), [{"decision": "block", "reason": "Go on."}]),
        ("Stop", Verdict(notice="Done."), [{"type": "progress", "message": "Done."}]),
    ],
)
def test_answers_are_flat_and_never_allow(name, verdict, expected):
    assert answer(name, verdict) == expected


def test_a_rewrite_has_copilots_own_fields():
    rewrite = Verdict(rewrite={"file_path": "a", "content": "b"})
    assert answer("PreToolUse", rewrite, {"tool_name": "Write"}) == [{"modifiedArgs": {"path": "a", "file_text": "b"}}]
