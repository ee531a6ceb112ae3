"""What only Gemini CLI needs proved, beyond what `verify` shows of every harness."""

import pytest

from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets.gemini.probe import PROBE
from harnessc_targets.spec.probe import Delegate, Read, Shell, SlashCommand, ToolCall
from tests.support import bundle_of, document
from tests.targets.emitted import hooks
from tests.targets.live import WITH_REWRITER, WITH_SERVER, load

pytestmark = pytest.mark.pinned

PING = ToolCall("mcp_my-srv_ping", {})


@pytest.fixture
def box(bin_dir):
    with Sandbox(bin_dir) as sandbox:
        yield sandbox


def test_text_that_gemini_would_misread_arrives_and_a_start_hook_does_not_hide_a_command(box, tmp_path):
    files = {
        "commands/git/go.md": document(body="Fix $ARGUMENTS after !`echo ran-$((6*7))`, stash@{0} and !{ open\n"),
        "agents/helper.md": document(body="Print ${HOME} and ${name}.\n", tools="[]", color="red"),
        "rules/java.md": "Always add @Override here.\n",
        **hooks("SessionStart", command="echo said-at-the-start"),
    }
    gemini = load(box, PROBE, bundle_of(tmp_path, files, "gemini"))
    played = gemini.play([Delegate("helper")], [SlashCommand("git:go", "the bug")])
    assert "Fix the bug after ran-42" in played.first.news and ", stash@\\{0} and !\\{ open" in played.first.news
    assert played.first.text.count("said-at-the-start") == 1
    assert "Always add `@Override` here." in played.first.text
    request = played.outcomes[0].agent.requests[0]
    assert "Print ${HOME:-} and ${ name }." in request.system and set(request.tools) == {"complete_task"}


def test_a_server_gets_its_secret_a_hook_rewrites_a_call_and_a_link_is_refused_as_reported(box, tmp_path):
    files = {"agents/pinger.md": document(tools="mcp__my-srv", body="See [it](../lib/server.py).\n")}
    bundle = bundle_of(tmp_path, files | WITH_SERVER | WITH_REWRITER, "gemini")
    linked = box.home / ".gemini/extensions/demo" / bundle.plan.destination("lib/server.py")
    script = [Delegate("pinger", [PING]), Shell("touch before"), Read(str(linked))]
    delegated, _, read = load(box, PROBE, bundle, SECRET="s3cret").play(script).outcomes
    assert "pong default s3cret project" in delegated.agent.outcomes[0].text
    assert {path.name for path in box.project.iterdir()} == {".git", "after"}
    assert linked.exists() and "Path not in workspace" in read.text
    assert "approximated-link" in {loss.code for loss in bundle.losses}


def test_only_a_real_stop_reaches_the_hooks_and_a_lost_runtime_blocks_nothing(box, tmp_path):
    files = hooks("PreCompact", "Stop", "PreToolUse", command='cat >> "$CLAUDE_PROJECT_DIR/heard"')
    gemini = load(box, PROBE, bundle_of(tmp_path, files, "gemini"))
    gemini.play([Shell("true")])
    heard = (box.project / "heard").read_text()
    assert [heard.count(f'"{event}"') for event in ("PreToolUse", "Stop", "PreCompact")] == [1, 1, 0]
    (box.home / ".gemini/extensions/demo/harnessc/hook.py").unlink()
    gemini.play([Shell("touch control")])
    assert (box.project / "control").exists()
