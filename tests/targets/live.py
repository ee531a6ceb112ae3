"""What the tests that run Codex and Copilot CLI have in common."""

import json
from pathlib import Path

from harnessc.build.budget import context_cost
from harnessc.build.out_folder import write
from tests.support import bundle_of, document

# An MCP server whose one tool tells what it was started with.
SERVER = """import json, os, sys
said = " ".join(["pong", *sys.argv[1:], os.environ.get("KEY", "unset"), os.path.basename(os.getcwd())])
for line in sys.stdin:
    message = json.loads(line)
    version = message.get("params", {}).get("protocolVersion")
    about = {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
    results = {
        "initialize": about,
        "tools/list": {"tools": [{"name": "ping", "description": "Ping", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": said}]},
    }
    result = results.get(message.get("method"))
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
"""
_STARTED = {
    "command": "python3",
    "args": ["${CLAUDE_PLUGIN_ROOT}/lib/server.py", "${ABSENT:-default}"],
    "env": {"KEY": "${SECRET}"},
}
WITH_SERVER = {"lib/server.py": SERVER, ".mcp.json": json.dumps({"mcpServers": {"my-srv": _STARTED}})}

_REWRITER = """import json, sys
given = json.load(sys.stdin)["tool_input"]
if "before" in given["command"]:
    given["command"] = given["command"].replace("before", "after")
    specific = {"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": given}
    print(json.dumps({"hookSpecificOutput": specific}))
"""
_REWRITING = {"matcher": "Bash", "hooks": [{"type": "command", "command": 'python3 "${CLAUDE_PLUGIN_ROOT}/hook.py"'}]}
WITH_REWRITER = {"hook.py": _REWRITER, "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [_REWRITING]}})}


def agent(tools, more=""):
    return f"---\ndescription: Helps. Use when asked.\ntools: {tools}\n{more}---\nHelp.\n"


def load(box, probe, bundle, **env):
    """A session of the harness with the bundle loaded."""
    out = box.root / "dist"
    write([bundle], str(out))
    return box.session(probe, Path(out, bundle.folder), bundle.plan.pack.name, env=env)


def filled_to(share, tmp_path, target):
    """A bundle whose skills take this share of what the budget says that the harness will list."""

    def of(count):
        names = (f"skill-number-{number:04}" for number in range(count))
        files = {f"skills/{name}/SKILL.md": document(f"Use when {name} is wanted. " * 4) for name in names}
        return bundle_of(tmp_path, files, target)

    one = context_cost(of(1))
    return of(round(share * one.limit / one.listing))
