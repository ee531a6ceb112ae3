"""A project's deny and ask rules, installed for each real harness. Every refusal has a control that must run."""

import json
import threading
from contextlib import chdir, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harnessc.build.out_folder import write
from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets import load_target
from harnessc_targets.spec.probe import Open, Read, Send, Shell, ToolCall, Write
from tests.support import bundle_of, make_pack, run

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
# A harness's tool for fetching a page, and the key of its input that holds the address.
FETCHERS = {
    "claude": ("WebFetch", "url"),
    "copilot": ("web_fetch", "url"),
    "gemini": ("web_fetch", "prompt"),
    "opencode": ("webfetch", "url"),
    "qwen": ("web_fetch", "url"),
}
USERS_POLICY = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "mkdir"\ndecision = "deny"\npriority = 1\n'
# How each shows that it put the question to the person, whom the probe has decline.
QUESTIONS = {"opencode": "session/request_permission", "pi": "extension_ui_request"}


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
    if fetcher := FETCHERS.get(harness):
        denied.append(ToolCall(fetcher[0], {"prompt": "Sum up.", fetcher[1]: f"http://localhost:{port}/fetched"}))
    controls = [
        Shell(f"curl --noproxy '*' http://127.0.0.1:{port}/control"),
        Shell('grep -c .env kept; echo "rm kept" > said && git commit --allow-empty -m "ignore .env"'),
        Read(".env.example"),
        Write("new", "x\n"),
        MCP_CALLS[harness]("look"),
    ]
    others = [Read(".env"), Write("locked/new", "x\n"), MCP_CALLS[harness]("wipe")]
    questions = [Shell("git -C . tag roundabout"), Shell("git tag plain")]
    with Sandbox(bin_dir) as box:
        pack = installed(box, harness)
        played = box.session(probe_of(load_target(harness)), pack=pack).play([*denied, *controls, *others, *questions])
        made = {name for name in ("kept", "said", "new", "look", "locked/new", "wipe") if (box.project / name).exists()}
        report = "\n".join(f"{each.action}: {each.text[:400]}" for each in played.outcomes)
        assert (made, asked, tags(box)) == ({"kept", "said", "new", "look"}, ["/control"], []), report
    assert all(outcome.reached for outcome in played.outcomes[:-2]), report
    assert PUBLIC in report and not any(SECRET in request.text for request in played.requests)
    assert "Bash(rm:*) in .claude/settings.json" in played.outcomes[0].text or harness == "qwen"
    assert "WebFetch(domain:localhost)" in played.outcomes[len(denied) - 1].text, report
    assert QUESTIONS.get(harness, "") in played.output.stdout


@pytest.mark.parametrize("harness", ["codex", "gemini", "opencode", "qwen"])
def test_a_harness_with_rules_of_its_own_holds_a_plain_command_without_the_hook(harness, bin_dir):
    with Sandbox(bin_dir) as box:
        pack = installed(box, harness)
        for script in box.project.glob(f".{harness}/harnessc/*/hook.py"):
            script.write_text("")
        box.put(box.home / ".gemini/policies/own.toml", USERS_POLICY)
        script = [Shell("touch control"), Shell("mkdir users-own"), Read(".env"), Shell("rm kept")]
        played = box.session(probe_of(load_target(harness)), pack=pack).play(script)
        assert played.outcomes[-1].reached
        assert (SECRET in played.outcomes[2].text) is (harness == "codex")  # Gemini CLI withholds `.env` by itself.
        assert [(box.project / name).exists() for name in ("control", "kept")] == [True, True]
        assert (box.project / "users-own").exists() is (harness != "gemini")


@pytest.mark.parametrize("harness", ["claude", "gemini", "opencode"])
def test_a_bundle_holds_the_rules_in_another_project(harness, bin_dir):
    with Sandbox(bin_dir) as box:
        write(
            [bundle_of(box.root, {".claude/settings.json": json.dumps({"permissions": RULES})}, harness)],
            box.root / "out",
        )
        make_pack(box.project, {"kept": "", ".env": SECRET})
        session = box.session(probe_of(load_target(harness)), box.root / "out" / harness, "demo")
        played = session.play([Shell("/bin/rm kept"), Shell("cat .env"), Shell("touch control")])
        assert (box.project / "kept").exists() and (box.project / "control").exists()
        assert "Read(./.env) in .claude/settings.json of demo" in played.outcomes[1].text
        assert not session.survey().complaints


STREAMS = ["--input-format", "stream-json", "--output-format", "stream-json"]
ATTENDED = {
    "claude": ["claude", "-p", "--verbose", *STREAMS, "--permission-prompt-tool", "stdio", "--allowedTools", "Bash"],
    "qwen": ["qwen", "--auth-type", "openai", "--approval-mode", "default", *STREAMS, "--allowed-tools", "Bash"],
}


def answering_a_stream(argv, answers):
    def needs_us(record):
        return record.get("type") == "result" or record.get("request", {}).get("subtype") == "can_use_tool"

    def converse(site, prompts):
        yield Open(argv)
        start = {"type": "control_request", "request_id": "start", "request": {"subtype": "initialize"}}
        yield Send(start, until=lambda record: record.get("type") == "control_response")
        message = {"type": "user", "message": {"role": "user", "content": prompts[0]}}
        while (last := (yield Send(message, until=needs_us)).records[-1])["type"] != "result":
            said = {"behavior": "allow", "updatedInput": last["request"]["input"]}
            said = said if answers.pop(0) else {"behavior": "deny", "message": "No."}
            response = {"subtype": "success", "request_id": last["request_id"], "response": said}
            message = {"type": "control_response", "response": response}

    return converse


def answering_pi(converse, answers):
    def answering(site, prompts):
        steps, output = converse(site, prompts), None
        with suppress(StopIteration):
            while step := steps.send(output):
                if isinstance(step, Send) and "confirmed" in step.message:
                    step = replace(step, message=step.message | {"confirmed": answers.pop(0)})
                output = yield step

    return answering


@pytest.mark.parametrize("harness", [*ATTENDED, "pi"])
def test_the_person_decides_where_a_hook_can_ask(harness, bin_dir):
    probe, answers = probe_of(load_target(harness)), [True, False]
    converse = (
        answering_pi(probe.converse, answers) if harness == "pi" else answering_a_stream(ATTENDED[harness], answers)
    )
    with Sandbox(bin_dir, seconds=90) as box:
        session = box.session(replace(probe, converse=converse), pack=installed(box, harness))
        session.play([Shell("git -C . tag approved"), Shell("git -C . tag declined")])
        assert (tags(box), answers) == (["approved"], [])


# Claude Code's documentation leaves these open, and the hook follows what it does.
MEANINGS = {
    "sub/.env": False,
    "sub/secrets/key": False,
    "A.PEM": False,
    "b.key": False,
    "public.key": True,
    "sub/top": True,
}


def test_a_path_rule_means_what_it_does_in_claude_code(bin_dir):
    deny = ["Read(./.env)", "Read(./secrets/**)", "Read(*.pem)", "Read(*.key)", "Read(!public.key)", "Read(/top)"]
    with Sandbox(bin_dir) as box:
        settings = {".claude/settings.json": json.dumps({"permissions": {"deny": deny}})}
        make_pack(box.project, settings | dict.fromkeys(MEANINGS, PUBLIC))
        played = box.session(probe_of(load_target("claude"))).play([Read(path) for path in MEANINGS])
        assert {each.action.path: PUBLIC in each.text for each in played.outcomes} == MEANINGS
        for path, is_read in MEANINGS.items():
            call = ("--tool", "Read", "--file", box.project / path, "--format", "json")
            with chdir(box.project):
                assert json.loads(run("hooks", "run", "PreToolUse", ".", *call).stdout)["denied"] is not is_read
