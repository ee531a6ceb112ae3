import json
import subprocess
import sys

import pytest

from harnessc.read import read
from harnessc.read.native.harnesses import harnesses
from harnessc.read.recognise import MAY_DECLARE_A_PACK
from harnessc_ir import plain_text
from harnessc_targets.spec.backwards import backwards_of
from tests.support import bundle_of, document, make_pack

SKILL = {"skills/s/SKILL.md": document()}


def pack_of(tmp_path, files):
    return read(str(make_pack(tmp_path / "demo", files))).only_source().pack


def test_an_extension_has_its_context_commands_and_servers(tmp_path):
    server = {"command": "node", "args": ["${extensionPath}${/}srv.js"]}
    manifest = {"name": "kit", "version": "2.0.0", "contextFileName": "KIT.md", "mcpServers": {"s": server}}
    files = {"gemini-extension.json": json.dumps(manifest | {"excludeTools": ["x"]}), "srv.js": ""}
    files |= {"KIT.md": "Be kind.\n@./more.md\n", "more.md": "Be brief.\n", "commands/git/go.toml": 'prompt = "Go."'}
    bundle = bundle_of(tmp_path, files, "claude")
    assert (bundle.plan.pack.name, bundle.plan.pack.version, bundle.plan.layout.mirrors) == ("kit", "2.0.0", False)
    assert all(text in bundle.files["harnessc/context.md"].content for text in (b"Be kind.", b"Be brief."))
    assert "commands/git/go.md" in bundle.files
    (script,) = bundle.files[".mcp.json"].data["mcpServers"]["s"]["args"]
    assert script.removeprefix("${CLAUDE_PLUGIN_ROOT}/") in bundle.files
    assert [loss.field for loss in bundle.losses if loss.grade == "widened"] == ["excludeTools"]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        (".cursor-plugin/marketplace.json", "a"),
        (".agents/plugins/marketplace.json", {"source": "local", "path": "./a"}),
    ],
)
def test_a_marketplace_has_its_local_plugins_each_by_its_own_manifest(tmp_path, path, source):
    files = {path: json.dumps({"plugins": [{"name": "a", "source": source}, {"name": "b", "source": "./b"}]})}
    files |= {"a/.codex-plugin/plugin.json": '{"name": "a", "skills": "./own"}', "a/own/s/SKILL.md": document()}
    files |= {"b/.claude-plugin/plugin.json": '{"name": "b"}', "b/agents/x.md": document()}
    packs = [each.pack for each in read(str(make_pack(tmp_path, files))).sources]
    assert [(p.name, p.plugin.harness, len(p.assets)) for p in packs] == [("a", "codex", 1), ("b", "", 1)]


@pytest.mark.parametrize("own", [{".claude-plugin/plugin.json": '{"name": "demo"}'}, {"pack.yaml": "name: demo"}])
def test_a_manifest_of_the_source_format_stays_the_source(tmp_path, own):
    pack = pack_of(tmp_path, SKILL | own | {"gemini-extension.json": '{"name": "other"}', "GEMINI.md": "Text.\n"})
    assert (pack.name, pack.plugin.harness, pack.rules) == ("demo", "", ())


def test_an_agent_plugins_package_names_its_files_from_its_root(tmp_path):
    manifest = {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "kit"}
    server = {"type": "stdio", "command": "./bin/srv", "args": ["${PLUGIN_ROOT}/bin", "${PLUGIN_DATA}"]}
    files = {"plugin.json": json.dumps(manifest), "mcp.json": json.dumps({"mcpServers": {"s": server}}), "bin/srv": ""}
    (server,) = pack_of(tmp_path, SKILL | files).mcp_servers
    assert [server.command, *server.args] == [
        *("${CLAUDE_PLUGIN_ROOT}/bin/srv", "${CLAUDE_PLUGIN_ROOT}/bin", "${CLAUDE_PLUGIN_DATA}")
    ]


@pytest.mark.parametrize("folder", ["skills/.curated/", "skills/group/", ""])
def test_a_bare_folder_of_skills_becomes_a_plugin_that_claude_code_loads(tmp_path, folder):
    bundle = bundle_of(tmp_path, {f"{folder}{name}/SKILL.md": document() for name in "ab"}, "claude")
    assert {"skills/a/SKILL.md", "skills/b/SKILL.md"} <= bundle.files.keys()


def test_a_plugins_rule_in_markdown_is_read_as_cursor_reads_it(tmp_path):
    files = {".cursor-plugin/plugin.json": '{"name": "kit"}', "rules/a.md": "---\nalwaysApply: true\n---\nText.\n"}
    assert [(r.is_always_on, plain_text(r.body)) for r in pack_of(tmp_path, files).rules] == [(True, "Text.\n")]


def test_the_quick_look_at_a_root_misses_no_targets_manifest():
    paths = [p for t in harnesses() for p in (*(each.path for each in t.manifests), *backwards_of(t).manifests)]
    assert paths
    assert [path for path in paths if not MAY_DECLARE_A_PACK.fullmatch(path.partition("/")[0])] == []


@pytest.mark.parametrize("more", [{}, {".claude-plugin/plugin.json": "{}", "package.json": "{}"}])
def test_reading_a_plugin_of_claude_code_loads_no_target(tmp_path, more):
    code = "import sys; from harnessc.read import read; read(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", code, str(make_pack(tmp_path, SKILL | more))]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in modules if name.startswith(("harnessc_targets.codex", "harnessc.read.native"))] == []


def test_a_file_that_a_command_names_in_the_installed_extension_is_carried(tmp_path):
    command = 'prompt = "Copy ~/.gemini/extensions/kit/templates/a.txt."'
    files = {"gemini-extension.json": '{"name": "kit"}', "commands/go.toml": command, "templates/a.txt": "A."}
    bundle = bundle_of(tmp_path, files, "claude")
    assert b"${CLAUDE_PLUGIN_ROOT}/harnessc/pack/kit/templates/a.txt." in bundle.files["commands/go.md"].content
    assert "harnessc/pack/kit/templates/a.txt" in bundle.files


def test_what_an_extension_keeps_in_its_own_harness_is_no_loss_there(tmp_path):
    servers = {"s": {"command": "srv"}}
    manifest = {"name": "kit", "contextFileName": "KIT.md", "mcpServers": servers, "excludeTools": ["x"]}
    bundle = bundle_of(tmp_path, {"gemini-extension.json": json.dumps(manifest), "KIT.md": "Be kind.\n"}, "gemini")
    built = json.loads(bundle.files["gemini-extension.json"].content)
    assert (built["excludeTools"], built["mcpServers"]["s"]["command"]) == (["x"], "srv")
    assert b"Be kind." in bundle.files["GEMINI.md"].content
    assert not bundle.losses
