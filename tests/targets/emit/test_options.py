import json
import subprocess

import pytest

from harnessc_targets import TARGETS
from tests.support import bundle_of, document
from tests.targets.emitted import data

OTHERS = [name for name in TARGETS if name not in ("claude", "pi-core")]
OPTIONS = {"port": {"default": 8080}, "token": {"sensitive": True, "required": True, "default": "hidden-default"}}


def plugin(options=OPTIONS, **keys):
    return {".claude-plugin/plugin.json": json.dumps({"name": "demo", "userConfig": options} | keys)}


@pytest.mark.parametrize("target", OTHERS)
def test_an_option_has_its_default_or_comes_from_the_environment(tmp_path, target):
    server = {"command": "serve", "args": ["--port=${user_config.port}"], "env": {"TOKEN": "${user_config.token}"}}
    agent = {"agents/a.md": document(body="Call port ${user_config.port} with ${user_config.token}.\n")}
    bundle = bundle_of(tmp_path, plugin(mcpServers={"srv": server}) | agent, target)
    written = b"".join(file.content for path, file in bundle.files.items() if "harnessc_runtime" not in path).decode()
    assert "--port=8080" in written and "CLAUDE_PLUGIN_OPTION_TOKEN" in written
    assert "Call port 8080 with <the user's value for token>." in written
    assert "${user_config" not in written and "hidden-default" not in written
    assert sorted(loss.kind for loss in bundle.losses if loss.field == "option") == ["agent", "agent", "mcp", "mcp"]


@pytest.mark.parametrize("chosen", [None, "a b; $(id) '"])
def test_an_installed_hook_gets_an_option_as_one_argument(tmp_path, chosen):
    default = 'it\'s "$HOME" `id`'
    handler = {"type": "command", "command": "printf", "args": ["[%s]", "x'${user_config.mode}", "${user_config.no}"]}
    files = plugin({"mode": {"default": default}}, hooks={"PreToolUse": [{"hooks": [handler]}]})
    bundle = bundle_of(tmp_path, files, "claude", "project")
    command = data(bundle, ".claude/settings.json")["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    environment = {"CLAUDE_PLUGIN_OPTION_MODE": chosen} if chosen else {}
    printed = subprocess.run(["/bin/sh", "-c", command], env=environment, capture_output=True, text=True).stdout
    assert printed == f"[x'{chosen or default}][${{user_config.no}}]"
    assert [loss.code for loss in bundle.losses] == ["widened-option"]
