"""payloads.jsonl is what Qwen Code 0.24.4 sent in one session of two prompts, with the folders renamed."""

import json

import pytest

from harnessc_runtime.lib.events import EVENTS, Verdict
from harnessc_targets.qwen import dialect
from tests.support import make_pack
from tests.targets.emitted import recorded

RECORDED = recorded(__file__)
DECODED = [event for name, payload in RECORDED for event in dialect.decode(name, payload)]


def answer(name, **verdict):
    text, code = dialect.encode(name, Verdict(**verdict), {})
    assert code == 0
    return json.loads(text or "{}")


def test_the_recording_holds_every_event_of_a_session_that_goes_on():
    wanted = {*EVENTS, "SubagentStart", "SubagentStop"} - {"PreCompact", "SessionEnd"}
    assert {event.name for event in DECODED} == wanted
    assert all(event.session and event.cwd == "/project" for event in DECODED)


def test_a_tools_result_is_not_a_new_prompt():
    assert sum(name == "UserPromptSubmit" for name, _ in RECORDED) > 2
    assert [event.prompt for event in DECODED if event.name == "UserPromptSubmit"] == ["Begin.", "Again."]


@pytest.mark.parametrize(
    ("call_id", "tool", "given"),
    [
        ("call_1", "Bash", {"command": "echo hi"}),
        ("call_3", "Read", {"file_path": "/project/missing.txt"}),
        ("call_4", "Write", {"file_path": "/project/notes.txt", "content": "x\n"}),
        ("call_5", "Edit", {"file_path": "/project/notes.txt", "old_string": "x", "new_string": "y"}),
        ("call_6", "Grep", {"pattern": "a =", "path": "src", "glob": "*.py"}),
        ("call_7", "Glob", {"pattern": "*.py", "path": "src"}),
        ("call_8", "mcp__my-srv__ping", {}),
        ("call_9", "Skill", {"skill": "demo:audit"}),
    ],
)
def test_a_call_gets_claude_codes_names_before_and_after(call_id, tool, given):
    assert [(event.tool, event.input) for event in DECODED if event.call_id == call_id] == [(tool, given)] * 2


def test_an_exit_code_or_an_error_makes_a_failure():
    ended = [event for event in DECODED if event.name.startswith("PostToolUse")][:3]
    assert [event.name for event in ended] == ["PostToolUse", "PostToolUseFailure", "PostToolUseFailure"]
    assert ended[0].output == "hi" and "oops" in ended[1].output


def test_only_the_calls_of_an_agent_carry_its_name():
    assert {(event.call_id, event.agent) for event in DECODED if event.tool and event.agent} == {
        ("call_11", "code-reader")
    }


def test_the_agents_record_is_trusted_over_its_id(tmp_path):
    name, payload = next(each for each in RECORDED if each[0] == "PreToolUse" and each[1].get("agent_id"))
    record = f"subagents/{payload['session_id']}/agent-reader-a-b.meta.json"
    make_pack(tmp_path, {record: '{"agentType": "reader"}'})
    (event,) = dialect.decode(
        name, payload | {"agent_id": "reader-a-b", "transcript_path": f"{tmp_path}/chats/a.jsonl"}
    )
    assert event.agent == "reader"


def test_a_denial_has_its_reason_and_silence_allows_nothing():
    specific = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}
    assert (answer("PreToolUse", deny="No."), answer("PreToolUse")) == ({"hookSpecificOutput": specific}, {})


def test_context_before_a_call_goes_to_the_person_and_a_rewrite_nowhere():
    assert answer("PreToolUse", context="Mind.", rewrite={"command": "ls"}) == {"systemMessage": "Mind."}


@pytest.mark.parametrize(("name", "verdict"), [("SessionStart", "context"), ("PostToolUse", "deny")])
def test_text_for_the_model_is_nested(name, verdict):
    assert answer(name, **{verdict: "Mind."}) == {
        "hookSpecificOutput": {"hookEventName": name, "additionalContext": "Mind."}
    }
