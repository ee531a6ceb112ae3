"""What only Qwen Code needs proved, beyond what `verify` shows of every harness."""

import pytest

from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets.qwen.probe import PROBE
from harnessc_targets.spec.probe import Delegate, Read, Shell, SlashCommand, ToolCall, Write
from tests.support import bundle_of, document
from tests.targets.live import WITH_SERVER, load

pytestmark = pytest.mark.pinned

PING = ToolCall("mcp__my-srv__ping", {})


@pytest.fixture
def box(bin_dir):
    with Sandbox(bin_dir) as sandbox:
        yield sandbox


def made(box):
    return {path.relative_to(box.project).as_posix() for path in box.project.rglob("*.text")}


def test_text_that_qwen_would_misread_or_skip_arrives(box, tmp_path):
    files = {
        "commands/git/go.md": document(body="Fix $ARGUMENTS after !`expr 6 + 36`, stash@{0}, !{ and !`ls $(pwd)`\n"),
        "agents/helper.md": document(body="Print ${HOME} and ${name}.\n", color="magenta"),
        "agents/main.md": document(body="Go.\n"),
        "rules/imports.md": "Always import from @/lib and @types/node here.\n",
    }
    qwen = load(box, PROBE, bundle_of(tmp_path, files, "qwen"))
    played = qwen.play([Delegate("helper"), Delegate("demo-main")], [SlashCommand("git:go", "the bug")])
    assert "Fix the bug after 42" in played.first.news
    assert ", stash@\\{0}, !\\{ and (run `ls $(pwd)` and use its output)" in played.first.news
    assert "Always import from `@/lib` and @types/node here." in played.first.text
    helper, short = (outcome.agent.requests[0].system for outcome in played.outcomes)
    assert "Print ${HOME:-} and ${ name }." in helper and "Go.\n" in short


def test_every_form_of_tool_list_holds_and_a_server_gets_its_secret(box, tmp_path):
    lists = {
        "nothing": {"tools": "[]"},
        "denied": {"disallowedTools": "Bash, Write, Edit, mcp__my-srv"},
        "scoped": {"tools": "Write(specs/**), Bash(git log:*)"},
        "pinger": {"tools": "mcp__my-srv__ping"},
    }
    files = {f"agents/{name}.md": document(body="Do as you are told.\n", **keys) for name, keys in lists.items()}
    qwen = load(box, PROBE, bundle_of(tmp_path, files | WITH_SERVER, "qwen"), SECRET="s3cret", ABSENT="set")
    box.put("note", "a line\n")
    monitor = ToolCall("tool_call", {"name": "monitor", "arguments": {"command": "touch monitored.text"}})
    tries = [Write("written.text", "x\n"), Shell("touch touched.text"), monitor, PING]
    script = [
        Delegate("nothing", tries),
        Delegate("denied", [*tries, Read("note")]),
        Delegate("scoped", [*tries, Write("specs/in.text", "x\n"), Shell("git log")]),
        Delegate("pinger", [PING]),
        Write("control.text", "x\n"),
    ]
    nothing, denied, scoped, pinger = (outcome.agent for outcome in qwen.play(script).outcomes[:4])
    assert made(box) == {"specs/in.text", "control.text"}
    assert not nothing.requests[0].tools
    assert "a line" in denied.outcomes[-1].text and "pong" not in denied.outcomes[-2].text
    assert "pre:agent-policy" in scoped.outcomes[0].text and "Start" in scoped.outcomes[-1].text
    assert "pong set s3cret project" in pinger.outcomes[0].text
