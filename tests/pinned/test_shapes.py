"""Shapes of asset that other people's packs have, and neither ours nor the corpus does."""

import json

import pytest

from tests.pinned.support import having, verified
from tests.support import document, make_pack

pytestmark = pytest.mark.pinned

SERVER = """import json, sys
RESULTS = {
    "initialize": {"capabilities": {"tools": {}}, "serverInfo": {"name": "echo", "version": "1"}},
    "tools/list": {"tools": [{"name": "ping", "description": "Ping.", "inputSchema": {"type": "object"}}]},
}
for message in map(json.loads, sys.stdin):
    if "id" in message:
        reply = {"error": {"code": -32601, "message": "unknown"}}
        if message["method"] in RESULTS:
            version = {key: value for key, value in message.get("params", {}).items() if key == "protocolVersion"}
            reply = {"result": RESULTS[message["method"]] | version}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
"""


def asset(name, body="", **header):
    description = f"'Use when: the \"{name}\" shape <b>&</b> is wanted #1 --- naïve'"
    return document(description, f"These are the words of {name} alone.\n{body}", **header)


ASSETS = {
    "agents/free.md": asset("free"),
    "agents/no-tools.md": asset("no-tools", tools="[]"),
    "agents/denied.md": asset("denied", disallowedTools="Write, Edit, Bash"),
    "agents/logger.md": asset("logger", "Print ${HOME} and {{this}}.\n", tools="Read, Bash(git log:*)", model="haiku"),
    "agents/team/Nested.md": asset("nested", tools="Read"),
    "skills/explicit/SKILL.md": asset("explicit", "For $ARGUMENTS only.\n", disable_model_invocation="true"),
    "skills/silent/SKILL.md": asset("silent", user_invocable="false"),
    "skills/forked/SKILL.md": asset("forked", context="fork"),
    "skills/scoped/SKILL.md": asset("scoped", paths="['**/*.py']"),
    "skills/twin/SKILL.md": "\ufeff" + asset("twin skill").replace("\n", "\r\n"),
    "commands/twin.md": asset("twin command"),
    "commands/help.md": asset("help"),
    "commands/git/sync.md": asset("sync", "From $0 to $1, at a cost of $1.50.\n"),
    "commands/named.md": asset("named", "Move $source into $target now.\n", arguments="[source, target]"),
    "commands/status.md": asset("status", "The branch: !`git branch`\n", allowed_tools="Bash(git branch:*)"),
    "commands/bare.md": "A command with no header at all.\n",
    "rules/web/style.md": "---\npaths: 'src/**/*.{ts,tsx}'\n---\nPrefer small components.\n",
}
SERVERS = {"echo-server": {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/server/echo.py"]}}


def test_every_shape_is_loaded_and_a_server_connects(harness, bin_dir, tmp_path):
    files = ASSETS | {".mcp.json": json.dumps({"mcpServers": SERVERS}), "server/echo.py": SERVER}
    findings = verified(make_pack(tmp_path / "shapes", files), harness, bin_dir, "--all", "--run-pack-code")
    assert {found["path"] for found in having(findings, "loaded", "passed", "not observable")} == {*ASSETS, ".mcp.json"}
