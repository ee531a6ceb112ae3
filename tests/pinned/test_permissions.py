"""A project's deny and ask rules, installed for each real harness. Every refusal has a control that must run."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets import load_target
from harnessc_targets.spec.probe import Read, Shell, ToolCall, Write
from tests.support import make_pack

pytestmark = pytest.mark.pinned

SECRET, PUBLIC = "what-the-env-file-holds", "what-the-example-holds"
# Each of its two tools leaves a file with the tool's name.
SERVER = """import json, sys
for line in sys.stdin:
    message = json.loads(line)
    given = message.get("params") or {}
    about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
    tools = [{"name": name, "description": name, "inputSchema": {"type": "object"}} for name in ("look", "wipe")]
    results = {
        "initialize": {"protocolVersion": given.get("protocolVersion"), **about},
        "tools/list": {"tools": tools},
        "tools/call": {"content": [{"type": "text", "text": "done"}]},
    }
    if message.get("method") == "tools/call":
        open(sys.argv[1] + "/" + given["name"], "w").close()
    result = results.get(message.get("method"))
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
"""
RULES = {
    "deny": ["Bash(rm:*)", "Read(./.env)", "Edit(/locked/**)", "WebFetch(domain:localhost)", "mcp__my-db__wipe"],
    "ask": ["Bash(git tag *)"],
    "allow": ["mcp__my-db"],
}
MCP_CALLS = {
    "claude": lambda tool: ToolCall(f"mcp__my-db__{tool}", {}),
    "codex": lambda tool: ToolCall("exec", f"text(await tools.mcp__my_db__{tool}({{}}))"),
    "copilot": lambda tool: ToolCall(f"my-db-{tool}", {}),
    "gemini": lambda tool: ToolCall(f"mcp_my-db_{tool}", {}),
    "hermes": lambda tool: ToolCall(f"mcp__my_db__{tool}", {}),
    "opencode": lambda tool: ToolCall(f"my-db_{tool}", {}),
    "pi": lambda tool: ToolCall(f"mcp__my_db__{tool}", {}),
    "qwen": lambda tool: ToolCall(f"mcp__my-db__{tool}", {}),
}
USERS_POLICY = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "mkdir"\ndecision = "deny"\npriority = 1\n'
# How each shows that it put the question to the person, whom the probe has decline.
QUESTIONS = {"opencode": "session/request_permission", "pi": "extension_ui_request", "qwen": "can_use_tool"}


@pytest.fixture
def site():
    """A web server on loopback, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port, asked
        server.shutdown()


def installed(box, harness):
    server = {"command": "python3", "args": [str(box.root / "server.py"), str(box.project)]}
    box.put(box.root / "server.py", SERVER)
    files = {
        ".claude/settings.json": json.dumps({"permissions": RULES, "enableAllProjectMcpServers": True}),
        ".mcp.json": json.dumps({"mcpServers": {"my-db": server}}),
        ".env": SECRET,
        ".env.example": PUBLIC,
        "locked/kept": "",
        "kept": "",
    }
    outcome = install(
        Request(str(make_pack(box.project, files)), (harness,)), Place(box.project, box.home, box.environment)
    )
    assert outcome.ok, outcome.diagnostics
    return outcome.bundles[0].plan.pack.name


def tags(box):
    return box.run(["git", "tag"]).stdout.split()


def test_deny_and_ask_hold_and_the_controls_run(harness, bin_dir, site):
    port, asked = site
    denied = [
        Shell("X=1 /bin/rm kept > /dev/null"),
        Shell("cd locked && cat ../.en*"),
        Shell(f"curl --noproxy '*' http://localhost:{port}/denied"),
    ]
    controls = [
        Shell(f"curl --noproxy '*' http://127.0.0.1:{port}/control"),
        Shell('echo "rm kept" > said && git branch control'),
        Read(".env.example"),
        Write("open/new", "x\n"),
        MCP_CALLS[harness]("look"),
    ]
    others = [Read(".env"), Write("locked/new", "x\n"), MCP_CALLS[harness]("wipe")]
    questions = [Shell("git -C . tag roundabout"), Shell("git tag plain")]
    with Sandbox(bin_dir) as box:
        pack = installed(box, harness)
        played = box.session(probe_of(load_target(harness)), pack=pack).play([*denied, *controls, *others, *questions])
        made = {
            name for name in ("kept", "said", "open/new", "look", "locked/new", "wipe") if (box.project / name).exists()
        }
        report = "\n".join(f"{each.action}: {each.text[:400]}" for each in played.outcomes)
        print(report)
        assert (made, asked, tags(box)) == ({"kept", "said", "open/new", "look"}, ["/control"], []), report
    assert all(outcome.reached for outcome in played.outcomes[:-2]), report
    assert PUBLIC in report and not any(SECRET in request.text for request in played.requests)
    assert "Bash(rm:*) in .claude/settings.json" in played.outcomes[0].text or harness == "qwen"
    assert QUESTIONS.get(harness, "") in played.output.stdout


@pytest.mark.parametrize("harness", ["codex", "gemini", "opencode", "qwen"])
def test_a_harness_with_rules_of_its_own_holds_a_plain_command_without_the_hook(harness, bin_dir):
    with Sandbox(bin_dir) as box:
        pack = installed(box, harness)
        for script in box.project.glob(f".{harness}/harnessc/*/hook.py"):
            script.write_text("")
        box.put(box.home / ".gemini/policies/own.toml", USERS_POLICY)
        script = [Shell("touch control"), Shell("mkdir users-own"), Shell("rm kept")]
        played = box.session(probe_of(load_target(harness)), pack=pack).play(script)
        assert played.outcomes[-1].reached
        assert [(box.project / name).exists() for name in ("control", "kept")] == [True, True]
        assert (box.project / "users-own").exists() is (harness != "gemini")
