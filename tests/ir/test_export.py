import dataclasses
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import harnessc_ir
from harnessc.read import read
from harnessc_ir import Kind, PartKind, ValueKind
from harnessc_ir.export import SCHEMA
from tests.support import bundle_of, document, make_pack, run

EVERYTHING = Path(__file__).parent.parent / "fixtures/everything"


def exported(*args):
    result = run("ir", *args)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def closed(schema):
    """The published schema lets later versions add keys. This one lets no key go undescribed."""
    for name, definition in [("", schema), *schema["$defs"].items()]:
        if name not in ("asset", "invocable"):
            definition["unevaluatedProperties"] = False
    return Draft202012Validator(schema)


def instances(value):
    if dataclasses.is_dataclass(value):
        yield value
        value = tuple(getattr(value, field.name) for field in dataclasses.fields(value))
    for item in value if isinstance(value, tuple) else ():
        yield from instances(item)


def project(folder):
    """What the fixture pack lacks: all that only a project has, and the rarer header keys."""
    invocable = {"user-invocable": False, "context": "fork", "agent": "a", "paths": "*.py"}
    server = {"command": "${CLAUDE_PROJECT_DIR}/s", "args": ["${CLAUDE_PLUGIN_DATA}"], "env": {"A": "a${B:-c}"}}
    hooks = {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "true"}]}]}
    files = {
        ".claude/agents/a.md": document(maxTurns=3, effort="high", background=True),
        ".claude/commands/c.md": document(subtask=True, **invocable),
        ".claude/commands/d.md": "---\nwhen_to_use: Often.\n---\nText.\n",
        ".claude/rules/r.md": document(alwaysApply=False),
        ".claude/settings.json": json.dumps({"permissions": {"deny": ["Read(.env)"]}, "hooks": hooks}),
        ".mcp.json": json.dumps({"mcpServers": {"s": server}}),
        ".cursor/mcp.json": json.dumps({"mcpServers": {"s": server}}),
        ".cursor/commands/d.md": "Text.\n",
        "pkg/AGENTS.md": "Keep this folder small.\n",
    }
    return make_pack(folder, files)


def plugin(folder):
    """And all that only a published plugin has."""
    options = {"a": {"default": 1}, "b": {"sensitive": True, "required": True}}
    files = {
        ".claude-plugin/marketplace.json": '{"plugins": [{"name": "kit", "source": "./", "category": "tools"}]}',
        ".claude-plugin/plugin.json": json.dumps({"name": "kit", "userConfig": options}),
        ".codex-plugin/plugin.json": '{"interface": {"logo": "./bin/logo.png"}}',
        "hooks/hooks.json": '{"modules": ["./a.ts"], "hooks": {"Stop": [{"matcher": "", "hooks": []}]}}',
        "agents/review/sec.md": document(),
        "bin/logo.png": "",
        "COPYING": "Terms.",
    }
    return bundle_of(folder, files, "codex").plan.pack


def test_the_fixture_pack_uses_every_field_of_the_ir(tmp_path):
    packs = [read(str(folder)).only_source().pack for folder in (EVERYTHING, project(tmp_path))]
    packs.append(plugin(tmp_path))
    extension = make_pack(tmp_path / "extension", {"gemini-extension.json": "{}", "GEMINI.md": "Text.\n"})
    packs.append(read(str(extension)).only_source().pack)
    parts = tuple(part for pack in packs for server in pack.mcp_servers for part in server.parts)
    found = list(instances((*packs, *parts)))
    types = [getattr(harnessc_ir, name) for name in harnessc_ir.__all__]
    unused = [
        f"{type_.__name__}.{field.name}"
        for type_ in types
        if dataclasses.is_dataclass(type_) and type_ not in (harnessc_ir.Diagnostic, harnessc_ir.Loss)
        for field in dataclasses.fields(type_)
        if field.name
        not in {inherited for base in type_.__bases__ for inherited in vars(base).get("__dataclass_fields__", ())}
        and not any(getattr(each, field.name) not in (field.default, {}) for each in found if isinstance(each, type_))
    ]
    assert unused == []
    assert {each.kind for each in found if hasattr(each, "kind")} == {*Kind, *PartKind, *ValueKind} - {Kind.SETTING}


def test_the_export_fits_its_schema():
    schema = exported("--schema")
    Draft202012Validator.check_schema(schema)
    assert schema == json.loads(SCHEMA.read_bytes())
    closed(schema).validate(exported(EVERYTHING))


def test_no_list_and_an_empty_list_stay_distinct():
    tools = {agent["name"]: agent["tools"] for agent in exported(EVERYTHING)["agents"]}
    assert (tools["helper"], tools["thinker"]) == (None, [])
    location = {"path": "agents/reviewer.md", "line": 4, "column": 20}
    assert tools["reviewer"][2] == {"tool": "Bash", "scope": "git log:*", "location": location}


def test_a_body_is_text_and_a_file_is_its_size_and_hash():
    data = exported(EVERYTHING)
    assert (data["format"], data["agents"][0]["body"]) == (1, "Help.\n")
    release = data["skills"][1]
    assert "".join(part["text"] for part in release["parts"]) == release["body"]
    digest = hashlib.sha256(b"\0\xff\r\n").hexdigest()
    assert release["resources"][0] == {"path": "logo.bin", "size": 4, "sha256": digest, "executable": False}


def test_a_project_is_exported_with_its_permissions_and_each_nodes_pack(tmp_path):
    data = exported(project(tmp_path / "shop"))
    closed(exported("--schema")).validate(data)
    (permission,) = data["permissions"]
    assert (permission["effect"], permission["grant"]["tool"], permission["grant"]["scope"]) == ("deny", "Read", ".env")
    kinds = ("agents", "commands", "rules", "mcp_servers", "permissions")
    assert [{node["pack"] for node in data[kind]} for kind in kinds] == [{"shop"}] * len(kinds)
    assert {hook["pack"] for hook in exported(EVERYTHING)["hooks"]} == {"everything"}


def test_a_servers_parts_give_its_strings_back_and_hold_no_credential(tmp_path):
    env = {"API_KEY": "${API_KEY:-hunter2hunter2}", "DB_PASSWORD": "hunter2hunter2", "MODE": "a${MODE:-b}"}
    servers = {"s": {"command": "${CLAUDE_PLUGIN_ROOT}/bin/s", "env": env}}
    data = exported(make_pack(tmp_path, {".mcp.json": json.dumps({"mcpServers": servers})}))
    (server,) = data["mcp_servers"]
    assert "hunter2" not in json.dumps(data)
    assert {key: "".join(p["text"] for p in parts) for key, parts in server["parts"]["env"].items()} == server["env"]
    assert server["parts"]["env"]["MODE"][1] == {
        "kind": "variable",
        "text": "${MODE:-b}",
        "name": "MODE",
        "default": "b",
    }
    assert server["pack_paths"] == ["bin/s"]


def test_the_export_does_not_depend_on_where_the_pack_lies(tmp_path):
    assert exported(shutil.copytree(EVERYTHING, tmp_path / "elsewhere")) == exported(EVERYTHING)


def test_a_marketplace_needs_a_plugin_and_a_config_applies(tmp_path):
    plugins = {"plugins": [{"name": name, "source": f"./{name}"} for name in "ab"]}
    files = {"a/agents/x.md": document(), "b/agents/y.md": document(), "mine.yaml": "version: 9.0.0"}
    make_pack(tmp_path, files | {".claude-plugin/marketplace.json": json.dumps(plugins)})
    assert run("ir", tmp_path).exit_code == 2
    data = exported(tmp_path, "--plugin", "b", "--config", tmp_path / "mine.yaml")
    assert (data["name"], data["version"], data["agents"][0]["name"]) == ("b", "9.0.0", "y")


def test_a_pack_that_cannot_be_read_whole_is_not_exported(tmp_path):
    result = run("ir", make_pack(tmp_path, {"agents/a.md": document(tools="Bash(git")}))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "agents/a.md:3:1: error[unreadable-tools]" in result.stderr


@pytest.mark.pinned
def test_the_corpus_is_exported_whole(corpus):
    data = exported(corpus)
    closed(exported("--schema")).validate(data)
    assert [len(data[kind]) for kind in ("agents", "skills", "commands", "rules", "hooks")] == [64, 197, 84, 103, 28]
