"""Whatever type a value has in another harness's file, a project is still read and built."""

import json
import random

import pytest
import tomlkit

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request
from tests.support import document, make_pack

VALUES = [
    True,
    False,
    0,
    -3,
    1.5,
    "",
    "x",
    "a, b",
    "*",
    "{a",
    [],
    ["a", 1],
    [["a"]],
    {},
    {"a": "deny"},
    {"a": {"b": 1}},
]
HEADER_KEYS = """name description tools disallowedTools model readonly permission permissionMode agent subtask steps
color max_turns sandbox_mode globs applyTo alwaysApply paths mode skills is_background argument-hint
reasoning-effort""".split()
SERVER_KEYS = """type command args env environment url httpUrl headers timeout tool_timeout_sec env_vars oauth cwd
enabled bearer_token_env_var env_http_headers tools description""".split()
ASSETS = """.gemini/agents/a.md .opencode/agents/b.md .cursor/agents/c.md .github/agents/d.agent.md .qwen/agents/e.md
.opencode/commands/f.md .github/prompts/g.prompt.md .cursor/rules/h.mdc
.github/instructions/i.instructions.md""".split()
SERVERS = {
    ".cursor/mcp.json": "mcpServers",
    ".qwen/settings.json": "mcpServers",
    ".vscode/mcp.json": "servers",
    "opencode.json": "mcp",
    ".codex/config.toml": "mcp_servers",
}


@pytest.mark.parametrize("seed", range(12))
def test_no_value_refuses_a_project(tmp_path, seed):
    chance = random.Random(seed)

    def some(keys):
        return {key: chance.choice(VALUES) for key in chance.sample(keys, 2)}

    files = {path: document(**{key: json.dumps(value) for key, value in some(HEADER_KEYS).items()}) for path in ASSETS}
    files[".codex/agents/j.toml"] = tomlkit.dumps({"developer_instructions": "Look."} | some(HEADER_KEYS))
    for path, container in SERVERS.items():
        data = {container: {f"{path[1:3]}{n}": {"command": "x"} | some(SERVER_KEYS) for n in range(4)}}
        files[path] = tomlkit.dumps(data) if path.endswith(".toml") else json.dumps(data)
    compilation = compile_pack(Request(str(make_pack(tmp_path, files | {".agents/skills/s/SKILL.md": document()}))))
    assert [each for each in compilation.diagnostics if each.severity == "error"] == []
