"""The bundle of a plugin is that plugin."""

import json
import subprocess
import sys

import pytest

from tests.support import bundle_of, document, make_pack
from tests.targets.emitted import codes, data, header, text

MANIFEST = ".claude-plugin/plugin.json"
OPTIONS = {"mode": {"type": "string", "title": "Mode", "description": "How strict.", "default": "it's strict"}}
GUARD = {"type": "command", "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/scripts/guard.sh", "${user_config.mode}"]}
SERVER = {"type": "stdio", "command": "cal", "args": ["${user_config.mode}"], "cwd": "sub", "alwaysLoad": True}
KEYS = {
    "name": "claude-My_Kit",
    "displayName": "Kit",
    "author": {"name": "Team", "email": "team@example.com"},
    "keywords": ["a"],
    "dependencies": ["base"],
    "userConfig": OPTIONS,
    "lspServers": {"go": {"command": "${CLAUDE_PLUGIN_ROOT}/.tools/lsp", "extensionToLanguage": {".go": "go"}}},
    "laterKey": {"x": 1},
}
AS_THEY_ARE = {
    "agents/review/sec.md": "---\ndescription: >-\n  Use it.\ntools: Read, Task\nmodel: gpt-5\nmood: calm\n---\nGo.\n",
    "commands/Ship.md": "`ROOT=${CLAUDE_PLUGIN_ROOT}`: read docs/guide.md and [this](../agents/review/sec.md).\n",
    "skills/a_b/SKILL.md": document(name="Other Name", version="1.10"),
    "skills/_shared/notes.md": "",
    "bin/kit": "#!/bin/sh\n",
    "output-styles/terse.md": document(),
    "monitors/monitors.json": "[]",
    "settings.json": '{"agent": "sec"}',
    "scripts/guard.sh": "exit 2\n",
    "templates/.gitignore": "*.log\n",
    "docs/guide.md": "",
    ".tools/lsp": "",
    "LICENSE.md": "Terms.\n",
    "GUIDE.md": "",
}
LEFT_BEHIND = ["README.md", "docs/other.md", "tests/t.py", ".github/ci.yml", "pack.yaml", "secrets/a", "lib/.env"]


def plugin(tmp_path, files, scope="bundle", selection=None, **keys):
    files = files | {MANIFEST: json.dumps({"name": "demo"} | keys)}
    return bundle_of(tmp_path, files, "claude", scope, **selection or {})


def with_processes(tmp_path, scope="bundle"):
    hooks = {"hooks": {"PreToolUse": [{"matcher": "mcp__plugin_claude-My_Kit_my_cal__.*", "hooks": [GUARD]}]}}
    files = {"hooks/hooks.json": json.dumps(hooks), ".mcp.json": json.dumps({"mcpServers": {"my cal": SERVER}})}
    return plugin(tmp_path, AS_THEY_ARE | files | dict.fromkeys(LEFT_BEHIND, ""), scope, **KEYS), hooks


def test_each_file_keeps_its_path_and_its_bytes_and_nothing_is_lost(tmp_path):
    bundle, hooks = with_processes(tmp_path)
    generated = {MANIFEST, ".claude-plugin/marketplace.json", "hooks/hooks.json", ".mcp.json", ".gitattributes"}
    assert {path: text(bundle, path) for path in bundle.files.keys() - generated} == AS_THEY_ARE
    assert data(bundle, MANIFEST) == KEYS
    assert data(bundle, "hooks/hooks.json") == hooks
    assert data(bundle, ".mcp.json") == {"mcpServers": {"my cal": SERVER}}
    assert not bundle.losses


def test_an_install_reports_what_only_a_plugin_can_have(tmp_path):
    bundle, _ = with_processes(tmp_path, "project")
    lost = "bin output-styles monitors lspServers dependencies settings.json".split()
    assert {f"dropped-{key}" for key in lost} | {"widened-agent", "approximated-option"} <= codes(bundle)
    (group,) = data(bundle, ".claude/settings.json")["hooks"]["PreToolUse"]
    assert group["matcher"] == "mcp__my_cal__.*"


@pytest.mark.parametrize("files", [{}, {"package.json": '{"version": "2.0.0"}'}])
def test_a_plugin_without_a_version_gets_none(tmp_path, files):
    assert "version" not in data(plugin(tmp_path, {"commands/a.md": "A"} | files), MANIFEST)


def test_pack_yaml_has_the_last_word_on_the_manifest(tmp_path):
    files = {"commands/a.md": "A", "pack.yaml": "name: kit\nversion: 2.0.0\nauthor: Team"}
    wanted = {"name": "kit", "version": "2.0.0", "author": {"name": "Team"}}
    assert data(plugin(tmp_path, files, version="1.0.0"), MANIFEST) == wanted


def test_a_plugin_may_have_only_a_language_server(tmp_path):
    assert data(plugin(tmp_path, {}, lspServers=KEYS["lspServers"]), MANIFEST)["lspServers"] == KEYS["lspServers"]


@pytest.mark.parametrize("key", ["commands", "agents"])
def test_a_draft_that_the_manifest_leaves_out_stays_out(tmp_path, key):
    files = dict.fromkeys([f"{key}/a.md", f"{key}/draft.md", "more/b.md"], document(body="${CLAUDE_PLUGIN_ROOT}"))
    listed = {key: [f"./{key}/a.md", "./more/b.md"]}
    bundle = plugin(tmp_path, files, **listed)
    assert f"{key}/draft.md" not in bundle.files and data(bundle, MANIFEST)[key] == listed[key]
    cut = plugin(tmp_path, files, selection={"exclude": ("b",)}, **listed)
    assert "more/b.md" not in cut.files and data(cut, MANIFEST)[key] == [f"./{key}/a.md"]


def test_places_that_claude_code_would_refuse_are_spelt_as_it_wants_them(tmp_path):
    files = dict.fromkeys(["team/a.md", "cmds/b.md"], document())
    manifest = data(plugin(tmp_path, files, agents="./team", commands="cmds", version=1), MANIFEST)
    assert manifest == {"name": "demo", "agents": ["./team/a.md"], "commands": ["./cmds"], "version": "1"}


def test_what_the_selection_leaves_out_does_not_pass_through(tmp_path):
    hooks = json.dumps({"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]})
    files = {"skills/a/SKILL.md": document(body="${CLAUDE_PLUGIN_ROOT}"), "skills/b/SKILL.md": document()}
    files |= {"skills/b/x.sh": "", "hooks/hooks.json": f'{{"hooks": {hooks}}}', ".mcp.json": '{"s": {"command": "s"}}'}
    bundle = plugin(tmp_path, files, selection={"include": ("skill:a",)})
    assert [path for path in bundle.files if not path.startswith(".claude-plugin/")] == ["skills/a/SKILL.md"]


def test_a_list_under_carry_takes_the_place_of_the_other_files(tmp_path):
    files = {"commands/a.md": "A", "pack.yaml": "carry: [data]", "data/x": "", "src/app.js": "", "bin/kit": ""}
    assert {"data/x", "bin/kit", "src/app.js"} & plugin(tmp_path, files).files.keys() == {"data/x", "bin/kit"}


def test_a_header_that_is_rewritten_keeps_its_other_keys_and_its_servers_names(tmp_path):
    tool = "mcp__plugin_demo_my_cal__add"
    files = {"agents/a.md": document(tools=f"{tool}, Write(specs/**)", mood="calm", permissionMode="acceptEdits")}
    found = header(plugin(tmp_path, files, mcpServers={"my cal": {"command": "cal"}}), "agents/a.md")
    assert (found["tools"], found["mood"], "permissionMode" in found) == ([tool, "Write"], "calm", False)


@pytest.mark.parametrize("more", [{}, {"targets": "[claude]"}])
@pytest.mark.parametrize(("path", "key"), [("agents/a.md", "disallowedTools"), ("commands/a.md", "disallowed-tools")])
def test_a_denial_still_holds_for_the_users_own_server_of_that_name(tmp_path, path, key, more):
    bundle = plugin(tmp_path, {path: document(**{key: "mcp__cal__drop"}, **more)}, mcpServers={"cal": SERVER})
    assert header(bundle, path)[key] == ["mcp__cal__drop", "mcp__plugin_demo_cal__drop"]


def test_a_denial_of_the_plugins_own_server_stays_as_it_is(tmp_path):
    files = {"agents/a.md": document(disallowedTools="mcp__plugin_demo_cal__drop")}
    assert text(plugin(tmp_path, files, mcpServers={"cal": SERVER}), "agents/a.md") == files["agents/a.md"]


@pytest.mark.parametrize(
    ("written", "built"),
    [
        ("Edit, mcp__cal__drop", "Edit, mcp__cal__drop|mcp__plugin_demo_cal__drop"),
        ("^mcp__cal__drop.*", "^(?:mcp__cal|mcp__plugin_demo_cal)__drop.*"),
        ("mcp__cal__*", "(?:mcp__cal|mcp__plugin_demo_cal)__*"),
        ("mcp__cal__.*|mcp__plugin_demo_cal__.*", ""),
        ("mcp__cal__drop|mcp__plugin_demo_cal__drop", ""),
        ("mcp__plugin_demo_cal__drop", ""),
    ],
)
def test_a_guard_still_fires_for_the_users_own_server_of_that_name(tmp_path, written, built):
    hooks = {"PreToolUse": [{"matcher": written, "hooks": [{"type": "command", "command": "exit 2"}]}]}
    bundle = plugin(tmp_path, {}, hooks=hooks, mcpServers={"cal": SERVER})
    assert data(bundle, "hooks/hooks.json")["hooks"]["PreToolUse"][0]["matcher"] == (built or written)


def test_the_options_of_built_in_hooks_join_the_plugins_own(tmp_path):
    bundle = plugin(
        tmp_path, {"hooks/rules/a.md": "---\nname: a\nevent: bash\npattern: x\n---\nNo.\n"}, userConfig=OPTIONS
    )
    assert data(bundle, MANIFEST)["userConfig"].keys() == {"mode", "hooks_enabled", "hook_profile"}


def in_a_marketplace(tmp_path, files, source="./kit", **entry):
    listing = {"name": "mk", "plugins": [{"name": "kit", "source": source} | entry]}
    return bundle_of(tmp_path, files | {".claude-plugin/marketplace.json": json.dumps(listing)}, "claude")


def test_the_manifest_wins_over_the_entry_and_the_entry_adds_to_the_default_places(tmp_path):
    files = dict.fromkeys(["kit/commands/a.md", "kit/more/b.md", "kit/skills/c/SKILL.md", "kit/skills/d/SKILL.md"], "A")
    files |= {f"kit/{MANIFEST}": '{"name": "inner", "version": "2.0.0"}', "LICENSE": "Terms.\n"}
    entry = {"version": "1.0.0", "commands": ["./more/b.md"], "skills": ["./skills/c"], "category": "tools"}
    bundle = in_a_marketplace(tmp_path, files, **entry)
    manifest = data(bundle, MANIFEST)
    assert (manifest["name"], manifest["version"]) == ("inner", "2.0.0") and bundle.source.pack.version == "2.0.0"
    assert manifest["commands"] == ["./commands", "./more/b.md"] and "skills/d/SKILL.md" in bundle.files
    assert data(bundle, ".claude-plugin/marketplace.json")["plugins"][0]["category"] == "tools"
    assert text(bundle, "LICENSE") == "Terms.\n"


OF_AN_ENTRY = {
    "mcpServers": {"cal": SERVER},
    "lspServers": KEYS["lspServers"],
    "userConfig": OPTIONS,
    "workflows": "./flows",
    "settings": {"agent": "a"},
}
BESIDE = {"kit/commands/a.md": "A", f"kit/{MANIFEST}": '{"name": "kit"}'}


def said(bundle):
    return [(found.code, found.location.path) for found in bundle.source.tree.diagnostics]


@pytest.mark.parametrize("key", OF_AN_ENTRY)
def test_what_claude_code_ignores_in_an_entry_beside_a_manifest_is_reported_and_not_built(tmp_path, key):
    bundle = in_a_marketplace(tmp_path, BESIDE, **{key: OF_AN_ENTRY[key]})
    assert data(bundle, MANIFEST) == {"name": "kit"} and ".mcp.json" not in bundle.files
    assert said(bundle) == [("ignored-key", ".claude-plugin/marketplace.json")]


def test_an_entry_that_repeats_the_plugins_own_servers_changes_nothing_and_is_not_reported(tmp_path):
    own = {".mcp.json": {"mcpServers": {"cal": {"type": "stdio", "command": "own"}}}, ".lsp.json": KEYS["lspServers"]}
    files = BESIDE | {f"kit/{path}": json.dumps(content) for path, content in own.items()}
    bundle = in_a_marketplace(tmp_path, files, mcpServers={"cal": SERVER}, lspServers=KEYS["lspServers"])
    assert {path: data(bundle, path) for path in own} == own and said(bundle) == []


@pytest.mark.parametrize(("path", "is_loaded"), [("more.json", False), ("hooks/hooks.json", True)])
def test_an_entry_cannot_name_a_file_of_hooks(tmp_path, path, is_loaded):
    hooks = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}})
    bundle = in_a_marketplace(tmp_path, {"kit/commands/a.md": "A", f"kit/{path}": hooks}, hooks=f"./{path}")
    assert ("hooks/hooks.json" in bundle.files, said(bundle) == []) == (is_loaded, is_loaded)


def test_hooks_that_a_manifest_wraps_once_too_often_are_built_and_reported(tmp_path):
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    bundle = plugin(tmp_path, {}, hooks=hooks)
    assert data(bundle, "hooks/hooks.json") == hooks and said(bundle) == [("near-miss", MANIFEST)]


def test_a_plugin_that_shares_the_root_of_its_marketplace_gets_only_its_own_skills(tmp_path):
    files = dict.fromkeys(["skills/a/SKILL.md", "skills/b/SKILL.md", "other/x"], document(body="${CLAUDE_PLUGIN_ROOT}"))
    bundle = in_a_marketplace(tmp_path, files, "./", skills=["./skills/a"])
    assert "skills/a/SKILL.md" in bundle.files and "skills/b/SKILL.md" not in bundle.files


def test_commands_may_be_a_mapping(tmp_path):
    commands = {
        "one": {"source": "./c/x.md", "description": "From the manifest.", "allowedTools": ["Read"]},
        "again": {"source": "./c/x.md"},
        "two": {"content": "---\ndescription: Inline.\n---\nSay $ARGUMENTS.\n"},
    }
    bundle = plugin(tmp_path, {"c/x.md": document("Its own."), "commands/draft.md": "A"}, commands=commands)
    paths = {name: entry["source"][2:] for name, entry in data(bundle, MANIFEST)["commands"].items()}
    assert header(bundle, paths["one"]) == {"description": "From the manifest.", "allowed-tools": ["Read"]}
    assert header(bundle, paths["again"]) == {"description": "Its own."}
    assert text(bundle, paths["two"]) == commands["two"]["content"] and paths["one"] == "c/x.md"
    assert "Say {{args}}." in text(bundle_of(tmp_path, {}, "gemini"), "commands/two.toml")


def test_hook_modules_pass_through_and_are_a_lost_guard_elsewhere(tmp_path):
    files = {"hooks/hooks.json": '{"modules": ["./guard.ts"]}', "hooks/guard.ts": "", "pack.yaml": "carry: []"}
    bundle = plugin(tmp_path, files)
    assert data(bundle, "hooks/hooks.json") == {"modules": ["./guard.ts"]} and "hooks/guard.ts" in bundle.files
    assert "widened-modules" in codes(bundle_of(tmp_path, {}, "codex"))


def test_a_command_that_is_a_folder_keeps_the_files_beside_it(tmp_path):
    files = dict.fromkeys(["commands/ship/SKILL.md", "commands/ship/steps.md"], document(body="Read steps.md."))
    assert files.keys() <= plugin(tmp_path, files).files.keys()


def test_a_scope_is_enforced_under_the_plugins_own_name(tmp_path):
    bundle = plugin(tmp_path, {"agents/spec/writer.md": document(tools="Write(specs/**)")}, name="claude-My_Kit")
    root = make_pack(tmp_path / "out", {path: file.content for path, file in bundle.files.items()})

    def answer(path):
        call = {"tool_name": "Write", "tool_input": {"file_path": path}, "cwd": str(tmp_path)}
        call |= {"agent_id": "1", "agent_type": "claude-My_Kit:spec:writer"}
        command = [sys.executable, "-I", "-S", root / "harnessc/hook.py", "PreToolUse"]
        environment = {"HOME": str(tmp_path / "home")}
        return subprocess.run(command, input=json.dumps(call), env=environment, capture_output=True, text=True).stdout

    assert "deny" in answer("src/a.py") and "deny" not in answer("specs/a.md")


def test_an_entrys_hooks_take_the_place_of_the_plugins_for_that_event(tmp_path):
    def hooks(command, *events):
        return {event: [{"hooks": [{"type": "command", "command": command}]}] for event in events}

    files = {"kit/hooks/hooks.json": json.dumps({"hooks": hooks("own", "Stop", "SessionStart")})}
    bundle = in_a_marketplace(tmp_path, files, hooks=hooks("listed", "Stop"))
    assert data(bundle, "hooks/hooks.json")["hooks"] == hooks("own", "SessionStart") | hooks("listed", "Stop")


def test_an_installed_command_never_has_the_name_that_would_hide_the_users_other_commands(tmp_path):
    files = dict.fromkeys(["commands/skill/SKILL.md", "commands/git/skill/SKILL.md"], document())
    commands = {path for path in plugin(tmp_path, files, "project").files if path.startswith(".claude/commands/")}
    assert commands == {".claude/commands/skill-command.md", ".claude/commands/git/skill-command.md"}
