"""What the JavaScript shims carry out in the real OpenCode and Pi, beyond what `verify` looks at."""

import json
from contextlib import contextmanager
from importlib import import_module

import pytest

from harnessc.build.out_folder import write
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets.spec.probe import Delegate, Read, Shell, SlashCommand, ToolCall, Write
from tests.support import bundle_of

pytestmark = [pytest.mark.pinned, pytest.mark.parametrize("harness", ["opencode", "pi"])]

HOOK = """import json, sys
payload = json.load(sys.stdin)
event, command = payload["hook_event_name"], payload.get("tool_input", {}).get("command", "")
with open("events.log", "a") as log:
    print(event, file=log)
if "forbidden" in payload.get("prompt", "") or (event == "Stop" and not payload["stop_hook_active"]):
    sys.exit(print(f"objection-at-{event}", file=sys.stderr) or 2)
answer = {"hookEventName": event, "additionalContext": f"context-at-{event}."}
if (event, command) == ("PreToolUse", "touch asked"):
    answer["updatedInput"] = {"command": "touch rewritten"}
print(json.dumps({"hookSpecificOutput": answer}))
"""
SERVER = """import json, os, sys
for line in sys.stdin:
    request = json.loads(line)
    seen = [*sys.argv[1:], *(os.environ.get(name) for name in ("SECRET", "LITERAL", "DEFAULTED"))]
    results = {
        "initialize": {
            "protocolVersion": "2025-03-26", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}
        },
        "tools/list": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("look-up", "drop")]},
        "tools/call": {"content": [{"type": "text", "text": "|".join(map(str, seen))}]},
    }
    if "id" in request:
        answer = {"jsonrpc": "2.0", "id": request["id"], "result": results.get(request["method"], {})}
        print(json.dumps(answer), flush=True)
"""
LOOK_UP = {"opencode": "my-srv_look-up", "pi": "mcp__my_srv__look_up"}


def agent(name, header):
    return {f"agents/{name}.md": f"---\nname: {name}\ndescription: An agent.\n{header}\n---\nYou are {name}.\n"}


def hooks(*events):
    group = {"hooks": [{"type": "command", "command": 'python3 "${CLAUDE_PLUGIN_ROOT}/hook.py"'}]}
    return {"hooks/hooks.json": json.dumps({"hooks": {event: [group] for event in events}}), "hook.py": HOOK}


@pytest.fixture
def loaded(harness, bin_dir, tmp_path):
    probe = import_module(f"harnessc_targets.{harness}.probe").PROBE

    @contextmanager
    def load(files, env=None):
        write([bundle_of(tmp_path, files, harness)], tmp_path / "out")
        with Sandbox(bin_dir) as box:
            yield box.session(probe, tmp_path / "out" / harness, "with a space", env=env)

    return load


def files_in(project):
    found = (path.relative_to(project) for path in project.rglob("*") if path.is_file())
    return {path.as_posix() for path in found if path.parts[0] != ".git"}


def test_an_agent_stays_within_its_scopes(loaded):
    pack = agent("speccer", "tools: Write(specs/**), Bash(git log:*)") | agent("wary", "disallowedTools: Edit(kept/**)")
    with loaded(pack | agent("mute", "tools: []")) as session:
        writes = [Write(path, "x") for path in ("specs/in.md", "out.md", "specs/../up.md")]
        shells = [Shell("git log > redirected"), Shell("git log && touch chained"), Shell("git log --format=%s")]
        script = [
            Delegate("speccer", writes + shells),
            Delegate("wary", [Write("kept/a", "x"), Write("free", "x")]),
            Delegate("mute"),
            Write("kept/control", "x"),
        ]
        speccer, _, mute, _ = session.play(script).outcomes
        assert files_in(session.site.project) == {"specs/in.md", "free", "kept/control"}
        assert "Start" in speccer.agent.outcomes[-1].text
        assert "You are mute." in mute.agent.requests[0].system and not mute.agent.requests[0].tools


def test_hooks_add_context_rewrite_a_call_and_hear_of_the_end(loaded):
    events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionEnd")
    with loaded(hooks(*events)) as session:
        played = session.play([Shell("touch asked"), Shell("exit 3")])
        rewritten, failed = (outcome.text for outcome in played.outcomes)
        assert [played.first.text.count(f"context-at-{event}.") for event in events[:2]] == [1, 1]
        assert "context-at-PreToolUse." in rewritten and "context-at-PostToolUse." in rewritten
        assert "context-at-PostToolUseFailure." in failed
        assert files_in(session.site.project) == {"events.log", "rewritten"}
        heard = (session.site.project / "events.log").read_text().split()
        assert heard == [*events[:4], "PreToolUse", *events[4:]]


def test_a_denied_prompt_never_reaches_the_model_and_an_objection_at_stop_does(loaded):
    with loaded(hooks("UserPromptSubmit", "Stop")) as session:
        played = session.play(prompts=["A forbidden wish.", "Begin.", "Again."])
        sent = "".join(request.text for request in played.requests)
        assert "forbidden" not in sent and "objection-at-Stop" in sent


def test_a_stop_hook_can_read_the_transcript(loaded):
    copy = 'import json, shutil, sys; shutil.copy(json.load(sys.stdin)["transcript_path"], "copy")'
    with loaded(hooks("Stop") | {"hook.py": copy}) as session:
        session.play([Shell("touch marker")], ["A wish."])
        messages = [json.loads(line).get("message", {}) for line in (session.site.project / "copy").open()]
        assert "A wish." in str([each for each in messages if each.get("role") == "user"])
        assert "touch marker" in str([each for each in messages if each.get("role") == "assistant"])
        assert not list((session.box.root / "tmp").glob("harnessc-*"))


def test_a_lost_dispatcher_locks_nobody_out(loaded):
    with loaded(hooks("PreToolUse")) as session:
        (session.site.bundle / "harnessc/hook.py").unlink()
        session.play([Shell("touch asked")])
        assert files_in(session.site.project) == {"asked"}


def test_a_server_gets_its_variables_as_in_claude_code_and_an_agent_only_its_own_tool(loaded, harness):
    server = {
        "command": "python3",
        "args": ["${CLAUDE_PLUGIN_ROOT}/mcp/serve.py", "${TOKEN}", "${UNSET:-fallback}"],
        "env": {"SECRET": "${TOKEN}", "LITERAL": "!echo $HOME", "DEFAULTED": "${UNSET:-other}"},
    }
    pack = {".mcp.json": json.dumps({"mcpServers": {"my-srv": server}}), "mcp/serve.py": SERVER}
    with loaded(pack | agent("looker", "tools: mcp__my-srv__look-up"), {"TOKEN": "t0ken"}) as session:
        called, looker = session.play([ToolCall(LOOK_UP[harness], {}), Delegate("looker")]).outcomes
        assert "t0ken|fallback|t0ken|!echo $HOME|other" in called.text
        assert list(looker.agent.requests[0].tools) == [LOOK_UP[harness]]


def test_a_command_expands_its_placeholders_and_nothing_else(loaded):
    body = 'From $0 to $1 for $100.\n\nUse `println!` touch ran `echo`.\n\n```sh\necho "$2" !`touch fenced`\n```\n'
    with loaded({"commands/go.md": f"---\ndescription: Use when: going\n---\n{body}"}) as session:
        sent = session.play(prompts=[SlashCommand("go", "here there")]).first.news
        assert "From here to there for $ 100." in sent and 'echo "${2}"' in sent and "touch ran" in sent
        assert files_in(session.site.project) == set()


def test_a_restricted_agent_reads_the_files_beside_a_skill(loaded):
    pack = {"skills/s/SKILL.md": "---\ndescription: A skill.\n---\nWork.\n", "skills/s/notes.md": "beside-the-skill\n"}
    with loaded(pack | agent("reader", "tools: Read")) as session:
        [reader] = session.play([Delegate("reader", [Read(f"{session.site.bundle}/skills/s/notes.md")])]).outcomes
        assert "beside-the-skill" in reader.agent.outcomes[0].text
