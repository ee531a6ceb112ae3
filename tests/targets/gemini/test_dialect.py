"""payloads.jsonl is what Gemini CLI 0.72.0 sent in one session, with the folders renamed."""

import json

import pytest

from harnessc_runtime.lib.events import EVENTS, Verdict
from harnessc_targets.gemini import dialect
from tests.targets.emitted import recorded

RECORDED = recorded(__file__)
DECODED = [event for name, payload in RECORDED for event in dialect.decode(name, payload)]
START, PROMPT = (payload for _, payload in RECORDED[:2])


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESSC_STATE_DIR", str(tmp_path / "state"))


def answer(name, payload=None, **verdict):
    text, code = dialect.encode(name, Verdict(**verdict), payload or {})
    assert code == 0
    return json.loads(text or "{}")


def context(text):
    return {"hookSpecificOutput": {"additionalContext": text}}


def test_the_recording_holds_every_event_but_a_compaction():
    assert {event.name for event in DECODED} == set(EVENTS) - {"PreCompact"}
    assert {event.session for event in DECODED} == {START["session_id"]}
    assert [event.last_message for event in DECODED if event.name == "Stop"] == ["done"]


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Bash", {"command": "echo hi"}),
        ("Read", {"file_path": "/project/missing.txt"}),
        ("Write", {"file_path": "/project/notes.txt", "content": "x\n"}),
        ("Edit", {"file_path": "/project/notes.txt", "old_string": "x", "new_string": "y"}),
        ("Grep", {"pattern": "a =", "path": "src", "glob": "*.py"}),
        ("Glob", {"pattern": "*.py", "path": "src"}),
        ("Skill", {"skill": "audit"}),
        ("Agent", {"subagent_type": "code-reader"}),
        ("mcp__my-srv__ping", {}),
    ],
)
def test_a_call_gets_claude_codes_names(tool, given):
    event = next(event for event in DECODED if event.tool == tool)
    assert event.name == "PreToolUse" and event.input.items() >= given.items()


def test_a_command_fails_by_its_status_and_not_by_what_it_prints():
    ended = [(e.name, e.output, e.cwd) for e in DECODED if e.tool == "Bash" and e.name != "PreToolUse"]
    assert ended == [
        ("PostToolUse", "hi", "/project"),
        ("PostToolUseFailure", "oops\nExit Code: 3", "/project"),
        ("PostToolUse", "Exit Code: 3", "/project/src"),
    ]


def test_another_tool_fails_by_its_error():
    assert [event.name for event in DECODED if event.tool == "Read"][1::2] == ["PostToolUseFailure", "PostToolUse"]


@pytest.mark.parametrize(("trigger", "names"), [("auto", []), ("manual", ["PreCompact"])])
def test_the_check_before_every_request_is_no_compaction(trigger, names):
    payload = START | {"hook_event_name": "PreCompress", "trigger": trigger}
    assert [event.name for event in dialect.decode("PreCompact", payload)] == names


def test_what_another_hook_said_is_not_part_of_the_prompt():
    (event,) = dialect.decode("UserPromptSubmit", PROMPT | {"prompt": "<hook_context>Said.</hook_context>\n\nGo."})
    assert event.prompt == "Go."


@pytest.mark.parametrize("name", ["PreToolUse", "UserPromptSubmit", "Stop"])
def test_a_denial_is_a_decision_and_silence_allows_nothing(name):
    assert (answer(name, deny="No."), answer(name)) == ({"decision": "deny", "reason": "No."}, {})


def test_context_before_a_call_goes_to_the_person_and_an_objection_after_it_to_the_model():
    assert answer("PreToolUse", context="Mind.") == {"systemMessage": "Mind."}
    assert answer("PostToolUse", deny="Redo.") == context("Redo.")


def test_a_rewritten_call_gets_geminis_names_back():
    rewritten = answer("PreToolUse", {"tool_name": "grep_search"}, rewrite={"pattern": "a", "path": "lib"})
    assert rewritten == {"hookSpecificOutput": {"tool_input": {"pattern": "a", "dir_path": "lib"}}}


def test_the_context_of_a_start_comes_once_with_that_sessions_next_prompt():
    assert answer("SessionStart", START, context="Recall.", notice="Hello.") == {"systemMessage": "Hello."}
    assert answer("UserPromptSubmit", PROMPT | {"session_id": "another"}) == {}
    assert "hookSpecificOutput" not in answer("UserPromptSubmit", PROMPT, deny="No.")
    assert answer("UserPromptSubmit", PROMPT, context="Also.") == context("Recall.\n\nAlso.")
    assert answer("UserPromptSubmit", PROMPT) == {}


def test_the_starts_own_command_delivers_it_without_starting_again():
    answer("SessionStart", START, context="Recall.")
    assert dialect.decode("SessionStart", PROMPT) == []
    assert answer("SessionStart", PROMPT) == context("Recall.")


def test_context_that_cannot_be_held_is_given_at_once(tmp_path):
    (tmp_path / "state").write_text("a file where the folder should be")
    assert answer("SessionStart", START, context="Recall.") == context("Recall.")


def test_packs_that_share_the_dialect_each_hold_their_own_context(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESSC_STATE_DIR", str(tmp_path))

    def answer(pack, event, context):
        monkeypatch.setattr("sys.argv", [f"{pack}/hook.py"])
        return dialect.encode("SessionStart", Verdict(context=context), {"session_id": "s", "hook_event_name": event})

    for pack in ("first", "second"):
        answer(pack, "SessionStart", f"From the {pack}.")
    assert all(f"From the {pack}." in answer(pack, "BeforeAgent", "")[0] for pack in ("first", "second"))
