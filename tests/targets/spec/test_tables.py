"""The tables say all that is needed to parse a harness's own files: here they are read backwards, on our output."""

import json
import re
import tomllib

import pytest
from ruamel.yaml import YAML

from harnessc.build.bundle import merge_data
from harnessc_ir import Kind, ValueKind
from harnessc_ir.nodes.values import respelt
from harnessc_targets import TARGETS, load_target
from harnessc_targets.spec.assets import FileFormat
from harnessc_targets.spec.keys import TimeUnit
from harnessc_targets.spec.layout import Scope
from tests.support import bundle_of, document
from tests.targets.emitted import codes, data, hooks, text

LAYOUTS = [(name, scope) for name in TARGETS for scope in Scope if not load_target(name).curated]
INVOCABLE = {"argument-hint": "x", "disable-model-invocation": True, "context": "fork", "agent": "helper"}
ASSETS = {
    "agents/helper.md": document(
        tools="Read, Bash", maxTurns=7, effort="high", color="blue", background=True, skills="ship"
    ),
    "skills/ship/SKILL.md": document(license="MIT", **INVOCABLE),
    "commands/go.md": document(**INVOCABLE),
    "rules/sql.md": document(paths="a/*.sql, b/*.sql"),
}
SERVERS = {
    "local": {"command": "run", "args": ["-q", "a b"], "env": {"MODE": "x"}, "cwd": "work", "timeout": 3_000},
    "remote": {"type": "http", "url": "https://example.com/mcp", "headers": {"X-Team": "a"}},
    "stream": {"type": "sse", "url": "https://example.com/sse"},
}
PLACEHOLDERS = {"command": "run", "args": ["${CLAUDE_PLUGIN_ROOT}/s.py", "-t=${TOKEN}", "${MODE:-read}"]}


def backwards(keys, written):
    """By attribute, with the keys that no row of the table explains."""
    meant, unexplained = {}, dict(written)
    for key in (key for key in keys if key.name in written):
        value = unexplained.pop(key.name)
        if key.values:
            value = next(source for source, native in key.values.items() if native == value)
        if key.attribute:
            meant[key.attribute] = tuple(value.split(",")) if key.comma_separated else value
    return meant, unexplained


def parsed(file, content):
    if file.format is FileFormat.TOML:
        written = tomllib.loads(content)
        return written, written.pop(file.body_key)
    head, _, body = content.partition("\n---\n")
    return YAML(typ="safe").load(head), body


@pytest.mark.parametrize(("name", "scope"), LAYOUTS)
def test_each_assets_header_reads_back_as_the_source_or_has_a_loss(tmp_path, name, scope):
    # The Claude Code bundle of a plugin does not go by the table, but that of a project does.
    bundle = bundle_of(tmp_path, {f".claude/{path}": each for path, each in ASSETS.items()}, name, scope=scope)
    plan, target = bundle.plan, bundle.plan.target
    tools = {native: tool for tool, natives in reversed(target.tools.items()) for native in natives}
    native = [asset for asset in plan.pack.assets if plan.placement(asset).form is asset.kind]
    native = [asset for asset in native if not plan.placement(asset).on_touch]  # Its file is for our hook.
    assert native
    for asset in native:
        file = target.files[asset.kind]
        written, body = parsed(file, text(bundle, plan.placement(asset).path))
        meant, unexplained = backwards(file.keys, written)
        assert body.startswith("Text.\n")
        assert unexplained.keys() <= file.kept_by_name.keys()
        for key, value in unexplained.items():
            assert str(value) == str(asset.get(key)), key
        if "tools" in meant:
            assert [tools.get(each, each) for each in meant.pop("tools")] == ["Read", "Bash"]
        if "skills" in meant:
            assert [each.removeprefix(plan.layout.prefix) for each in meant.pop("skills")] == ["ship"]
        for attribute, value in meant.items():
            assert (tuple(value) if isinstance(value, list) else value) == getattr(asset, attribute), attribute
        lost = {loss.field for loss in bundle.losses if (loss.kind, loss.asset) == (asset.kind, asset.name)}
        for key, attribute in {
            "maxTurns": "max_turns",
            "effort": "effort",
            "color": "color",
            "context": "context",
        }.items():
            assert not asset.field(key) or (attribute in meant or key in unexplained) != (key in lost), key


def entries(bundle):
    layout = bundle.plan.layout
    fragments = [fragment.content for fragment in bundle.fragments if fragment.path == layout.mcp]
    written = merge_data(fragments) if fragments else data(bundle, layout.mcp)
    return written[bundle.plan.target.mcp.files[layout.scope].container]


def read_entry(table, entry):
    """Each reading that the table allows. Where a harness does not tell two transports apart, there are two."""
    for transport, keys in table.entries.items():
        stated = {k.name: k.values[transport] if k.values else transport for k in keys if k.attribute == "transport"}
        meant, unexplained = backwards(keys, entry)
        if "argv" in meant:
            meant["command"], *meant["args"] = meant.pop("argv")
        if "timeout" in meant and table.timeout_unit is not TimeUnit.MILLISECONDS:
            meant["timeout"] *= 1_000
        is_complete = ("command" if transport == "stdio" else "url") in meant
        if is_complete and not unexplained and all(entry.get(key) == value for key, value in stated.items()):
            yield {key: value for key, value in meant.items() if key != "transport"} | {"type": transport}


@pytest.mark.parametrize(("name", "scope"), [each for each in LAYOUTS if load_target(each[0]).layouts[each[1]].mcp])
def test_each_server_reads_back_as_the_source_or_has_a_loss(tmp_path, name, scope):
    bundle = bundle_of(tmp_path, {".mcp.json": json.dumps({"mcpServers": SERVERS})}, name, scope=scope)
    found = entries(bundle)
    for server, source in SERVERS.items():
        lost = {loss.field for loss in bundle.losses if loss.asset == server}
        assert (server in found) != ("kind" in lost)
        if bundle.plan.layout.mirrors:
            assert found[server] == {"type": "stdio"} | source
        elif server in found:
            expected = {"type": "stdio"} | {key: value for key, value in source.items() if key not in lost}
            assert expected in list(read_entry(bundle.plan.target.mcp, found[server]))


@pytest.mark.parametrize(
    ("name", "scope"),
    # Codex has no spelling for a variable: such a server starts through a shell.
    [(name, scope) for name, scope in LAYOUTS if load_target(name).layouts[scope].mcp and name != "codex"],
)
def test_a_servers_placeholders_read_back(tmp_path, name, scope):
    files = {".mcp.json": json.dumps({"mcpServers": {"s": PLACEHOLDERS}}), "s.py": ""}
    bundle = bundle_of(tmp_path, files, name, scope=scope)
    plan, table = bundle.plan, bundle.plan.target.mcp
    file = table.files[scope]
    root = f"{file.base}/{plan.carried}".replace("{pack}", plan.pack.name)
    variable = re.escape(file.variable % {"name": "NAME"}).replace("NAME", r"(\w+)")
    (server,) = read_entry(table, entries(bundle)["s"])
    args = [re.sub(variable, r"${\1}", arg.replace(root, "${CLAUDE_PLUGIN_ROOT}")) for arg in server["args"]]
    expected = PLACEHOLDERS["args"]
    if "default" not in file.with_default:
        assert "approximated-variable" in codes(bundle)
        expected = [
            respelt(arg, lambda p: f"${{{p.name}}}" if p.kind is ValueKind.VARIABLE else p.text) for arg in expected
        ]
    assert args == expected


@pytest.mark.parametrize("name", [name for name in TARGETS if (h := load_target(name).hooks) and h.file])
def test_a_registered_hook_reads_back(tmp_path, name):
    bundle = bundle_of(tmp_path, hooks("PreToolUse", command="harnessc-hook block-no-verify", timeout=20), name)
    support = bundle.plan.target.hooks
    (entry,) = data(bundle, bundle.plan.layout.hooks)["hooks"][support.events["PreToolUse"]]
    meant, unexplained = backwards(support.file.keys, entry["hooks"][0] if support.file.grouped else entry)
    assert (unexplained, meant["timeout"]) == ({}, support.file.timeout_unit.count(25_000))
    assert 'hook.py" PreToolUse' in meant["command"]


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_has_a_table_for_each_folder_and_file_of_its_layouts(name):
    target = load_target(name)
    for scope, layout in target.layouts.items():
        folders = {Kind.AGENT: layout.agents, Kind.COMMAND: layout.commands, Kind.RULE: layout.rules, Kind.SKILL: True}
        assert {kind for kind, folder in folders.items() if folder} <= target.files.keys()
        assert not layout.mcp or scope in target.mcp.files
