"""What a foreign hook counts on Claude Code for, besides reading its answer."""

import json
import subprocess

import pytest

from harnessc_runtime.dispatch.foreign_payload import payload
from harnessc_runtime.lib import crashes
from harnessc_runtime.lib.events import Event

LEVEL = "CLAUDE_PLUGIN_OPTION_LEVEL"
SHOW = {"command": "sh", "args": ["-c", f'printf "[%s]" "$@" "${LEVEL}"', "sh", "-${user_config.level}-"]}
EXPORT = {"command": 'echo \'export A="x $HOME"; echo noise\' >> "$CLAUDE_ENV_FILE"'}


def answering(event, **fields):
    return {"command": "echo '{}'".format(json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}}))}


@pytest.mark.parametrize("given", [None, "", "a b; $(echo no) \\1 '\" ${CLAUDE_PROJECT_DIR}"])
def test_an_option_is_its_variable_or_else_its_default_and_one_argument(bundle, given):
    bundle.register(SHOW, event="SessionStart", options={LEVEL: "usual"})
    env, value = ({}, "usual") if given is None else ({LEVEL: given}, given)
    assert bundle.send("SessionStart", env) == {"context": f"[-{value}-][{value}]"}


def test_a_hook_does_not_start_without_its_option_or_with_one_in_a_shell(bundle):
    bundle.register(SHOW, {"command": "echo '${user_config.other}'"}, event="SessionStart")
    assert bundle.send("SessionStart", {"CLAUDE_PLUGIN_OPTION_OTHER": "x"}) == {}
    errors = {record["hook"]: record["error"] for record in crashes.read(bundle.env)}
    assert f"set {LEVEL}" in errors["foreign0"] and "`args`" in errors["foreign1"]


def test_if_never_holds_without_a_tool_call(bundle):
    bundle.register({"command": "exit 2", "if": "Bash(*)"}, event="Stop")
    assert bundle.send("Stop") == {}


@pytest.mark.parametrize(("command", "runs"), [("git $X", True), ('echo "`a`"', True), ("echo '$X' \\$X", False)])
def test_if_holds_for_words_that_only_the_shell_knows(bundle, command, runs):
    bundle.register({"command": "exit 2", "if": "Bash(git push *)"})
    assert ("deny" in bundle.shell(command)) == runs


def test_a_command_that_two_matchers_lead_to_runs_once(bundle):
    bundle.register(*({"command": "echo x >> runs", "matcher": matcher} for matcher in ("Bash", "^B")))
    bundle.shell()
    assert (bundle.project / "runs").read_text() == "x\n"


def test_what_a_hook_leaves_running_is_not_waited_for(bundle):
    bundle.register({"command": "(until [ -e go ]; do sleep 0.05; done) & echo why >&2; exit 2"})
    try:
        assert bundle.shell()["deny"].startswith("why\n")
    finally:
        (bundle.project / "go").touch()


def test_a_hook_that_is_slow_to_read_gets_all_of_a_large_payload(bundle):
    bundle.register({"command": "sleep 0.6; cat > seen"})
    bundle.shell("x" * 10**6)
    assert len(json.loads((bundle.project / "seen").read_text())["tool_input"]["command"]) == 10**6


def test_variables_go_to_a_harness_that_can_set_them(bundle):
    bundle.register(EXPORT, {"command": 'echo "export B=2" > "$CLAUDE_ENV_FILE"'}, event="SessionStart")
    answer = bundle.send("SessionStart", {"ABILITIES": "SETS_VARIABLES"})
    assert answer == {"variables": {"A": f"x {bundle.home}", "B": "2"}}


def test_elsewhere_the_model_is_told_how_to_load_them(bundle):
    bundle.register(EXPORT, event="SessionStart")
    start = bundle.send("SessionStart")["context"].rpartition(": ")[2]
    done = subprocess.run(["sh", "-c", f'{start} echo "$A"'], env={"HOME": "h"}, capture_output=True, text=True)
    assert done.stdout.endswith("x h\n")


def test_stop_hooks_send_the_model_back_eight_times_in_a_row(bundle):
    bundle.register({"command": "exit 2"}, event="Stop")
    answers = [bundle.send("Stop", stop_hook_active=again) for again in (False, *[True] * 8, False)]
    assert ["deny" in answer for answer in answers] == [*[True] * 8, False, True]


def test_a_hook_that_ends_the_turn_overrules_one_that_blocks(bundle):
    bundle.register({"command": "exit 2"}, {"command": "echo '{\"continue\": false}'"}, event="Stop")
    assert bundle.send("Stop") == {}


def test_compaction_is_blocked_or_the_user_is_told(bundle):
    bundle.register({"command": "exit 2", "matcher": "auto"}, event="PreCompact")
    assert list(bundle.send("PreCompact", {"ABILITIES": "CANCELS_COMPACTION"})) == ["deny"]
    assert list(bundle.send("PreCompact")) == ["notice"]


def test_a_result_is_replaced_and_never_stored(bundle):
    bundle.register(answering("PostToolUse", updatedToolOutput={"stdout": "new-text"}), event="PostToolUse")
    assert bundle.shell(event="PostToolUse", env={"ABILITIES": "REPLACES_OUTPUT"}) == {"output": "new-text"}
    assert list(bundle.shell(event="PostToolUse")) == ["notice"]
    assert not any(b"new-text" in path.read_bytes() for path in bundle.state.rglob("*.jsonl"))


@pytest.mark.parametrize(
    ("given", "mode"), [("plan", "plan"), ("auto_edit", "acceptEdits"), ("yolo", "bypassPermissions"), ("", "default")]
)
def test_the_permission_mode_is_the_harnesss_own(bundle, given, mode):
    bundle.register({"command": "cat > seen"})
    bundle.shell(permission_mode=given)
    assert f'"permission_mode":"{mode}"' in (bundle.project / "seen").read_text()


def test_the_packs_agents_and_servers_have_claude_codes_names():
    names = {"agents": {"review-sec": "kit:review:sec"}, "servers": {"mcp__my_db__": "mcp__plugin_kit_my-db__"}}
    sent = payload(Event("PreToolUse", agent="review-sec", tool="mcp__my_db__look-up"), names)
    assert (sent["agent_type"], sent["tool_name"]) == ("kit:review:sec", "mcp__plugin_kit_my-db__look-up")
