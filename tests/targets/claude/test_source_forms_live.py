"""What the reader assumes of Claude Code, held against Claude Code on the unbuilt source."""

import json

import pytest

from harnessc import load
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets.claude.probe import PROBE
from tests.compiler.read.claude import forms
from tests.support import make_pack

pytestmark = pytest.mark.pinned


def loaded(bin_dir, tmp_path, files):
    """What Claude Code says when it starts, what it parsed, and the files that hooks and servers made."""
    with Sandbox(bin_dir) as box:
        records = box.session(PROBE, bundle=make_pack(tmp_path, files), pack="kit").play().output.records
        made = {path.name for path in box.project.glob("ran-*")}
    started = next(record for record in records if record.get("subtype") == "init")
    parsed = next(record for record in records if record.get("type") == "control_response")["response"]["response"]
    return started, parsed, made


@pytest.mark.parametrize(
    ("assets", "manifest", "more"),
    [(forms.IN_DEFAULT_PLACES, {}, forms.BESIDE_A_COMMAND), (forms.IN_DECLARED_PLACES, forms.DECLARED, {})],
)
def test_claude_code_calls_each_asset_what_the_reader_says(bin_dir, tmp_path, assets, manifest, more):
    started, _, _ = loaded(bin_dir, tmp_path, forms.plugin(assets, **manifest) | more)
    names = {name for name in (*started["agents"], *started["slash_commands"]) if name.startswith("kit:")}
    assert names == {f"kit:{called}" for _, _, called in assets.values()}


def test_claude_code_reads_the_same_from_exactly_the_headers_that_are_kept(bin_dir, tmp_path):
    files = {f"agents/a{number}.md": forms.with_header(lines) for number, lines in enumerate(forms.HEADERS)}
    _, parsed, _ = loaded(bin_dir, tmp_path, forms.plugin({}) | files)
    theirs = {agent["name"]: (agent["description"], agent.get("model")) for agent in parsed["agents"]}
    ours = {agent.name: (agent.description, agent.model.written) for agent in load(tmp_path).agents}
    same = [theirs[f"kit:a{number}"] == ours[f"a{number}"] for number in range(len(files))]
    assert dict(zip(forms.HEADERS, same, strict=True)) == forms.HEADERS


@pytest.mark.parametrize(("event", "made"), [("SessionStart", {"ran-hook", "ran-manifest"}), ("PreToolUse", set())])
def test_only_a_malformed_guard_keeps_claude_code_from_loading_the_rest(bin_dir, tmp_path, event, made):
    groups = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran-hook"}]}]}
    groups.setdefault(event, []).append({"hooks": [{"type": "command", "command": "true", "timeout": "5"}]})
    servers = {"a": {"command": "touch", "args": ["ran-file"]}, "blank": {"type": "http", "url": ""}, "bad": {}}
    files = forms.plugin({}, mcpServers={"a": {"command": "touch", "args": ["ran-manifest"]}})
    files |= {"hooks/hooks.json": json.dumps({"hooks": groups}), ".mcp.json": json.dumps({"mcpServers": servers})}
    assert loaded(bin_dir, tmp_path, files)[2] == made
