import json

import pytest

from harnessc.diagnostics.errors import UsageError
from tests.support import bundle_of, make_pack

ASSET = "---\ndescription: d\n---\nBody.\n"
HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}], "id": "stop"}]}}
SERVERS = json.dumps({"mcpServers": {"db": {"command": "db"}}})


def marketplace(*plugins, **more):
    return {".claude-plugin/marketplace.json": json.dumps({"name": "m", "plugins": plugins, **more})}


def test_a_plugin_has_its_kinds_at_the_root(read_files):
    paths = ["agents/a.md", "skills/s/SKILL.md", "commands/git/c.md", "rules/go/testing.md", "rules/py/testing.md"]
    result = read_files({**dict.fromkeys(paths, ASSET), "hooks/hooks.json": json.dumps(HOOKS), ".mcp.json": SERVERS})
    assert result.names == "agent:a skill:s command:git/c rule:go/testing rule:py/testing hook:stop mcp:db".split()
    assert (result.pack.name, result.pack.version, result.pack.is_project, result.codes) == ("demo", "0.0.0", False, [])


def test_readmes_translations_and_look_alikes_are_not_assets(read_files):
    others = "skills/README.md rules/readme.zh.md agents/.gitkeep docs/zh/skills/s/SKILL.md skills/s/agents/a.md"
    files = dict.fromkeys(["skills/s/SKILL.md", "skills/s/fixtures/t/SKILL.md", *others.split()], ASSET)
    result = read_files(files | {"hooks/hooks-cursor.json": "{", "hooks/memory/hooks.json": '{"events": []}'})
    assert (result.names, result.codes) == (["skill:s"], [])


def test_what_looks_like_an_asset_and_is_not_read_is_reported(read_files):
    paths = ["agents/a.md", "rules/r.mdc", "skills/group/s/SKILL.md", "skills/flat.md"]
    result = read_files(dict.fromkeys(paths, ASSET))
    assert result.found == [("skipped-source", path, 1) for path in ("rules/r.mdc", "skills/flat.md", "skills/group")]


def test_an_agent_is_named_by_its_header_and_a_skill_by_its_folder(read_files):
    text = "---\nname: Hook Guide\ndescription: d\n---\n"
    assert read_files({"agents/a.md": text, "skills/pg/skill.md": text}).names == ["agent:Hook Guide", "skill:pg"]


def test_files_beside_a_skill_keep_their_bytes_and_exec_bit(tmp_path, read_folder):
    beside = {".keep": b"", "fonts/a.ttf": b"\0\xff\r\n", "scripts/__init__.py": b"", "scripts/run": b"#!/bin/sh\r\n"}
    litter = {"__pycache__/x.pyc": b"x", ".DS_Store": b"x"}
    make_pack(tmp_path, {f"skills/s/{path}": data for path, data in (beside | litter | {"SKILL.md": ASSET}).items()})
    (tmp_path / "skills/s/scripts/run").chmod(0o755)
    resources = read_folder(tmp_path).asset.resources
    assert {file.path: file.content for file in resources} == beside
    assert [file.path for file in resources if file.executable] == ["scripts/run"]


def test_hooks_alone_are_a_pack_and_nothing_is_not(read_files):
    assert read_files({"hooks/hooks.json": json.dumps(HOOKS)}).codes == []
    assert read_files({"README.md": "hello"}).codes == ["empty-pack"]


def test_one_run_finds_the_fault_of_every_file(read_files):
    result = read_files({"agents/a.md": b"\0", "agents/b.md": ASSET, ".mcp.json": "{,}", "pack.yaml": "nme: x"})
    assert [path for _, path, _ in result.found] == [".mcp.json", "agents/a.md", "pack.yaml"]
    assert result.names == ["agent:b"]


def test_a_manifest_names_places_and_inline_processes(read_files):
    manifest = {
        "skills": ["./skills/"],
        "agents": "./more/x.md",
        "hooks": HOOKS["hooks"],
        "mcpServers": "./servers.json",
    }
    files = {".claude-plugin/plugin.json": json.dumps(manifest), "servers.json": SERVERS}
    result = read_files(files | dict.fromkeys(["skills/s/SKILL.md", "agents/a.md", "more/x.md"], ASSET))
    assert result.names == ["agent:x", "skill:s", "hook:stop", "mcp:db"]
    assert [(code, path) for code, path, _ in result.found] == [("skipped-source", "agents/a.md")]


@pytest.mark.parametrize("first", range(4))
def test_the_version_comes_from_the_first_file_that_has_one(read_files, first):
    files = {
        "pack.yaml": "version: 0.0.0-0",
        ".claude-plugin/plugin.json": '{"version": "0.0.0-1"}',
        "package.json": '{"version": "0.0.0-2"}',
        "VERSION": "0.0.0-3\n",
    }
    assert read_files(dict(list(files.items())[first:]) | {"rules/r.md": "r"}).pack.version == f"0.0.0-{first}"


def test_an_output_folder_is_never_source(tmp_path, read_folder):
    make_pack(
        tmp_path, {"rules/r.md": "r", "rules/out/x.md": "x", "rules/old/harnessc.lock.json": "", "rules/old/y.md": ""}
    )
    assert read_folder(tmp_path, hidden=[str(tmp_path / "rules/out")]).names == ["rule:r"]


@pytest.mark.parametrize("named", [".", ".claude"])
def test_a_project_is_read_from_its_root_or_its_claude_folder(tmp_path, read_folder, named):
    settings = HOOKS | {"permissions": {"deny": ["Read(.env)"]}, "env": {"TOKEN": "hunter2"}}
    files = {
        ".claude/agents/a.md": ASSET,
        ".claude/settings.json": json.dumps(settings),
        ".claude/settings.local.json": "not read {",
        ".mcp.json": SERVERS,
        "AGENTS.md": "Be brief.\n",
        "commands/main.go": "package main",
        "hooks/useThing.ts": "",
    }
    make_pack(tmp_path / "My Repo", files)
    (tmp_path / "My Repo/CLAUDE.md").symlink_to("AGENTS.md")
    result = read_folder(tmp_path / "My Repo" / named)
    assert (result.names, result.codes) == (
        ["agent:a", "rule:instructions/AGENTS.md", "hook:stop", "mcp:db"],
        ["skipped-source"],
    )
    assert result.diagnostics[0].location.path == ".claude/settings.local.json"
    assert (result.pack.name, result.pack.is_project, result.pack.rules[0].globs) == ("my-repo", True, ())
    assert {field.key: field.value for field in result.pack.settings} == {
        "permissions.deny": ["Read(.env)"],
        "env": True,
    }


def test_a_plugins_own_claude_folder_is_not_part_of_it(read_files):
    assert read_files({"agents/a.md": ASSET, ".claude/agents/dev.md": ASSET, "CLAUDE.md": "x"}).names == ["agent:a"]


TWO_PLUGINS = marketplace(
    {"name": "one", "source": "./plugins/a", "version": "2.0.0"},
    {"name": "Two_B", "source": "./plugins/b"},
    {"name": "far", "source": {"source": "git-subdir", "url": "https://example.com/x.git"}},
) | {"plugins/a/agents/x.md": ASSET, "plugins/b/agents/x.md": "No header."}


def test_each_local_plugin_of_a_marketplace_is_a_source(read_files):
    result = read_files(TWO_PLUGINS)
    assert [(s.pack.name, s.pack.version, s.out_folder) for s in result.sources] == [
        ("one", "2.0.0", "one"),
        ("two-b", "0.0.0", "two-b"),
    ]
    assert result.found == [
        ("skipped-source", ".claude-plugin/marketplace.json", 1),
        ("no-description", "plugins/b/agents/x.md", 1),
    ]


@pytest.mark.parametrize("name", ["Two_B", "two-b"])
def test_one_plugin_can_be_chosen(read_files, name):
    assert [(s.pack.name, s.out_folder) for s in read_files(TWO_PLUGINS, plugin=name).sources] == [("two-b", "")]


def test_an_unknown_plugin_gets_a_suggestion(read_files):
    with pytest.raises(UsageError, match="did you mean 'one'"):
        read_files(TWO_PLUGINS, plugin="onee")


def test_plugins_that_share_a_folder_are_split_by_their_skills(read_files):
    entries = [{"name": name, "source": "./", "strict": False, "skills": [f"./skills/{name}"]} for name in "ab"]
    result = read_files(marketplace(*entries) | {f"skills/{name}/SKILL.md": ASSET for name in "abc"})
    assert [[skill.name for skill in source.pack.skills] for source in result.sources] == [["a"], ["b"]]


def test_a_source_may_be_relative_to_the_plugin_root(read_files):
    files = marketplace({"name": "a", "source": "a"}, metadata={"pluginRoot": "./plugins"})
    assert read_files(files | {"plugins/a/rules/r.md": "r"}).names == ["rule:r"]


@pytest.mark.parametrize(
    ("entries", "code"),
    [
        ([{"name": "a", "source": "../out"}], "outside-pack"),
        ([{"name": "a", "source": "./missing"}], "empty-pack"),
        ([{"name": "a", "source": "./"}, {"name": "A", "source": "./"}], "invalid-value"),
        ([{"source": "./"}], "empty-pack"),
        ([], "empty-pack"),
    ],
)
def test_a_broken_marketplace_is_an_error(read_files, entries, code):
    assert code in read_files(marketplace(*entries) | {"rules/r.md": "r"}).codes


def test_a_skill_at_the_root_is_the_pack_and_leaves_dot_files_behind(tmp_path):
    files = {"SKILL.md": "---\nname: pdf\ndescription: d\n---\n[a](ref/a.md)\n", "ref/a.md": "", ".env": "KEY=1"}
    bundle = bundle_of(tmp_path, files | {"commands/go.md": ASSET}, "cursor")
    assert {path: file.source for path, file in bundle.files.items() if file.source} == {
        "commands/go.md": "commands/go.md",
        "skills/pdf/SKILL.md": "SKILL.md",
        "skills/pdf/ref/a.md": "ref/a.md",
    }
    assert bundle.files["skills/pdf/SKILL.md"].content.endswith(b"[a](ref/a.md)\n")


def test_a_manifest_may_mix_paths_with_inline_hooks_and_servers(read_files):
    manifest = {"hooks": [HOOKS["hooks"]], "mcpServers": ["./more.json", {"web": {"command": "web"}}]}
    result = read_files({".claude-plugin/plugin.json": json.dumps(manifest), "more.json": SERVERS})
    assert (sorted(result.names), result.codes) == (["hook:stop", "mcp:db", "mcp:web"], [])


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({".claude/agents/a.md": ASSET}, "skipped-source"),
        ({".mcp.json": json.dumps({"mcpServers": {}, "db": {"command": "db"}})}, "ignored-key"),
        ({"rules/r.md": "---\npaths: a.py\nglobs: b.py\n---\n"}, "ignored-key"),
    ],
)
def test_what_is_written_but_not_read_is_a_warning(read_files, files, code):
    assert read_files({"commands/notes.md": ASSET} | files).codes == [code]


@pytest.mark.parametrize("path", [".claude/output-styles", "output-styles"])
def test_output_styles_are_known_to_be_left_behind(read_files, path):
    files = {f"{path}/terse.md": "", path.replace("output-styles", "agents/a.md"): ASSET}
    assert [field.key for field in read_files(files).pack.settings] == [path]


def test_braces_that_offer_no_choice_stay_in_a_glob(read_files):
    rule = "---\npaths: ['{{name}}/{id}/*.{c,h}', 'a\\{b\\}']\n---\n"
    assert read_files({"rules/r.md": rule}).pack.rules[0].globs == (
        "{{name}}/{id}/*.c",
        "{{name}}/{id}/*.h",
        "a\\{b\\}",
    )


def test_a_stray_nul_is_a_lost_character_and_many_are_another_encoding(read_files):
    result = read_files({"commands/a.md": "Some text with a \0 in it.", "commands/b.md": "Text".encode("utf-16-le")})
    assert (result.names, sorted(result.codes)) == (["command:a"], ["unreadable-file", "wrong-encoding"])
