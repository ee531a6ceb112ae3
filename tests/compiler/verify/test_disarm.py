import json
from dataclasses import replace

import pytest

from harnessc.build.bundle import make_bundle
from harnessc.verify.sandbox.disarm import disarmed, without_named_programs
from harnessc_targets import TARGETS, load_target
from tests.support import bundle_of, document

HANDLERS = [
    {"type": "command", "command": "own-code in a hook"},
    {"type": "command", "command": "sh", "args": ["own-code"]},
    {"type": "http", "url": "https://own-code.invalid/"},
    {"type": "command", "command": "harnessc-hook block-no-verify"},
]
IN_A_HEADER = "{Stop: [{hooks: [{type: command, command: own-code}]}]}"
PACK = {
    "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": HANDLERS}]}}),
    ".mcp.json": json.dumps({"mcpServers": {"docs": {"command": "own-code"}}}),
    "commands/inline.md": document(body="Status: !`own-code`\n"),
    "commands/fenced.md": document(body="```!\nown-code\n```\n"),
    "skills/hooked/SKILL.md": document(name="hooked", hooks=IN_A_HEADER),
    "agents/served.md": document(name="served", mcpServers="{docs: {command: own-code}}"),
}


def holding(bundle, text):
    """The carried pack is left out: no harness scans it, and only a hook's command would run anything in it."""
    files = (file for file in bundle.files.values() if not file.path.startswith(bundle.plan.carried))
    return [file.path for file in files if text in file.content]


@pytest.mark.parametrize("target", [name for name in TARGETS if not load_target(name).curated])
def test_no_command_of_the_packs_own_is_left_in_a_bundle(tmp_path, target):
    armed = bundle_of(tmp_path, PACK, target)
    bundle = make_bundle(armed.source, disarmed(armed.plan.pack), armed.plan.target, armed.plan.layout)
    assert holding(armed, b"own-code")
    assert holding(bundle, b"own-code") == []
    assert [handler.builtin for handler in bundle.plan.pack.hooks[0].handlers] == ["block-no-verify", ""]


def test_a_header_that_lost_a_key_is_no_longer_passed_on_as_written(tmp_path):
    pack = bundle_of(tmp_path, PACK, "claude").plan.pack.map_assets(lambda asset: replace(asset, written_header="---"))
    kept = {asset.name for asset in disarmed(pack).assets if asset.written_header}
    assert kept == {"inline", "fenced"}


def test_the_authors_own_manifest_brings_only_metadata_and_pictures(tmp_path):
    manifest = json.dumps({"interface": {"logo": "./logo.png", "composerIcon": "./own.json"}, "lspServers": "own-code"})
    files = {".codex-plugin/plugin.json": manifest, "logo.png": "a", "own.json": "{}", "skills/a/SKILL.md": document()}
    bundle = bundle_of(tmp_path, files, "codex")
    assert bundle.files.keys() - without_named_programs(bundle).files.keys() == {"own.json"}
    assert "logo.png" in bundle.files and b"own-code" in bundle.files[".codex-plugin/plugin.json"].content
    assert b"own-code" not in without_named_programs(bundle).files[".codex-plugin/plugin.json"].content
