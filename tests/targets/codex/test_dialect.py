"""payloads.jsonl is what Codex 0.177.3 sent to a recording hook in one session, with the folders renamed."""

import json
from pathlib import Path

import pytest

from harnessc_runtime.lib.events import Verdict
from harnessc_targets.codex import dialect

RECORDED = [json.loads(line) for line in Path(__file__).with_name("payloads.jsonl").read_text("utf-8").splitlines()]
DECODED = [event for record in RECORDED for event in dialect.decode(record["event"], record["payload"])]
SHELL = {"tool_name": "Bash", "tool_input": {"command": "ls"}}


def events(name, **wanted):
    return [e for e in DECODED if e.name == name and all(getattr(e, key) == value for key, value in wanted.items())]


def answer(name, verdict, payload=SHELL):
    text, code = dialect.encode(name, verdict, payload)
    assert code == 0
    return json.loads(text) if text else None


def test_a_whole_session_has_one_id_even_inside_its_roles():
    assert len({event.session for event in DECODED}) == 1
    assert {event.cwd for event in DECODED} == {"/project"}
    assert [event.source for event in events("SessionStart") + events("SessionEnd")] == ["startup", "other"]


def test_the_prompt_its_calls_and_its_end_share_a_turn():
    [prompt], [stop] = events("UserPromptSubmit"), events("Stop")
    assert (prompt.prompt, stop.last_message, stop.stop_hook_active) == ("Begin.", "done", False)
    assert {event.turn_id for event in events("PreToolUse", agent="")} == {prompt.turn_id} == {stop.turn_id} != {""}


def test_a_patch_is_one_event_for_each_file_with_one_call_id():
    changes = events("PreToolUse", from_patch=True)[:3]
    assert [(event.tool, event.input) for event in changes] == [
        ("Edit", {"file_path": "a.txt", "old_string": "hi", "new_string": "ho"}),
        ("Write", {"file_path": "b.txt", "content": "b\n"}),
        ("Edit", {"file_path": "gone.txt", "old_string": "", "new_string": "", "deleted": True}),
    ]
    assert len({event.call_id for event in changes}) == 1


def test_a_patch_typed_into_the_shell_still_arrives_as_a_write():
    assert len(events("PreToolUse", tool="Write", input={"file_path": "c.txt", "content": "c\n"})) == 1


def test_a_failed_command_looks_like_any_other_so_no_outcome_is_claimed():
    passed, failed = events("PostToolUse", tool="Bash", agent="")
    assert (passed.output, failed.input["command"]) == ("hi\n", "exit 3")
    assert not passed.outcome_known and not failed.outcome_known
    assert all(event.outcome_known for event in events("PostToolUse", from_patch=True))


def test_only_a_roles_own_calls_carry_its_name():
    assert [event.tool for event in events("PreToolUse", agent="reader")] == ["Bash", "Write"]
    spawned = events("PreToolUse", tool="Agent")[0]
    assert (spawned.agent, spawned.input["subagent_type"]) == ("", "reader")
    assert spawned.input["prompt"] == "Do harnessc-task-1."
    assert [event.agent for event in events("SubagentStop")] == ["reader", "other"]


def test_a_servers_tool_keeps_its_name_and_its_result():
    [event] = events("PostToolUse", tool="mcp__my_srv__ping")
    assert event.response == {"content": [{"type": "text", "text": "pong"}]}


def test_looking_at_an_image_is_reading():
    [event] = dialect.decode("PreToolUse", {"tool_name": "view_image", "tool_input": {"path": "a.png"}})
    assert (event.tool, event.input) == ("Read", {"file_path": "a.png"})


def test_a_denial_has_only_the_keys_that_codex_knows():
    denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}
    assert answer("PreToolUse", Verdict(deny="No.", rewrite={"command": "pwd"})) == {"hookSpecificOutput": denial}


@pytest.mark.parametrize("name", ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"])
def test_context_is_nested_and_grants_nothing(name):
    specific = {"hookEventName": name, "additionalContext": "Note."}
    assert answer(name, Verdict(context="Note.")) == {"hookSpecificOutput": specific}
    assert answer(name, Verdict()) is None


def test_a_rewrite_comes_with_the_allow_that_codex_demands_and_with_its_own_keys():
    rewrite = Verdict(rewrite={"subagent_type": "reader", "prompt": "Read."})
    specific = answer("PreToolUse", rewrite, {"tool_name": "collaborationspawn_agent"})["hookSpecificOutput"]
    assert specific["permissionDecision"] == "allow"
    assert specific["updatedInput"] == {"agent_type": "reader", "message": "Read."}


def test_stop_can_continue_the_turn_and_the_end_of_a_session_says_nothing():
    assert answer("Stop", Verdict(deny="Go on.")) == {"decision": "block", "reason": "Go on."}
    assert answer("SessionEnd", Verdict(notice="Bye.")) is None
