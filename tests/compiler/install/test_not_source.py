"""What was installed is never source."""

import json
import shutil

import pytest

import harnessc
from tests.compiler.install.machine import ALL, HOOKED, PLAIN, hooks, snapshot
from tests.support import contents, document, make_pack

SETTINGS = ".claude/settings.json"
OWN = {
    "CLAUDE.md": "Use tabs.\n",
    ".claude/commands/own.md": document(),
    SETTINGS: hooks('sh "$CLAUDE_PROJECT_DIR/.claude/hooks/own.sh"'),
    ".claude/hooks/own.sh": "true\n",
    ".mcp.json": '{"mcpServers": {"own": {"command": "own-server"}}}',
}
ASKING = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "Is all of the work done?"}]}]}})
OWN_PLUGIN = {"commands/own.md": document(), "hooks/hooks.json": hooks("true"), "AGENTS.md": "Mine.\n"}


def built(machine, name):
    machine.run("build", ".", "--out", machine.root / name, "--target", "claude,codex")
    return contents(machine.root / name)


@pytest.mark.parametrize("own", [OWN, OWN_PLUGIN, {".claude/commands/own.md": document()}])
def test_every_command_reads_a_project_as_it_did_before_an_install(machine, own):
    machine.write(own)
    commands = [("ir", "."), ("list", "."), ("check", ".", "--format", "json", "--target", "codex")]
    before = built(machine, "before"), [machine.run(*command) for command in commands]
    machine.install(machine.pack(HOOKED), ALL)
    machine.install(machine.pack({"hooks/hooks.json": ASKING}, "asking"), "claude")
    assert (built(machine, "after"), [machine.run(*command) for command in commands]) == before


def test_a_project_that_holds_only_installs_has_nothing_to_build(machine):
    machine.install(machine.pack(HOOKED), ALL)
    assert "nothing to build" in machine.run("check", ".", code=1)


def test_the_homes_own_pack_does_not_take_up_another_packs_hooks(machine):
    source = make_pack(machine.home, OWN) / ".claude"
    machine.install(source, "codex", "--scope", "user")
    machine.install(machine.pack(HOOKED), "claude", "--scope", "user")
    assert "Changed no file" in machine.run("install", "--scope", "user")
    assert "Changed no file" in machine.install(source, "codex", "--scope", "user")
    pack = harnessc.load(machine.home)
    assert [asset.name for asset in pack.assets] == ["own", "common/claude-md"] and len(pack.hooks) == 1


def test_what_is_installed_behind_a_symlink_is_not_source(machine):
    machine.write({"AGENTS.md": "Mine.\n", ".agents/skills/own/SKILL.md": document(name="own"), SETTINGS: "{}"})
    (machine.project / "CLAUDE.md").symlink_to("AGENTS.md")
    (machine.project / ".claude/skills").symlink_to("../.agents/skills")
    before = harnessc.load(machine.project)
    machine.install(machine.pack(), "codex")
    assert "Be brief." in machine.text(".codex/config.toml") and machine.has(".claude/skills/tidy")
    assert harnessc.load(machine.project) == before


def test_the_users_handlers_in_and_after_an_edited_group_of_ours_are_source_at_their_own_lines(machine):
    machine.install(machine.pack(HOOKED), "claude")
    settings = machine.data(SETTINGS)
    groups = settings["hooks"]["PreToolUse"]
    groups[0]["hooks"][0]["command"] += " --edited"
    groups[:] = [dict(groups[0]), groups[0], {"hooks": [{"command": "after", "type": "command"}]}]
    groups[1]["hooks"] = [*groups[1]["hooks"], {"command": "within", "type": "command"}]
    machine.write({SETTINGS: json.dumps(settings, indent=2)})
    handlers = [handler for hook in harnessc.load(machine.project).hooks for handler in hook.handlers]
    assert [handler.command for handler in handlers] == ["within", "after"]
    for handler in handlers:
        assert handler.command in machine.text(SETTINGS).splitlines()[handler.location.line]


def test_an_unusable_ledger_stops_a_build(machine):
    machine.write(OWN | {".harnessc/ledger.json": "<<<<<<< HEAD\n"})
    assert "invalid-ledger" in machine.run("check", ".", code=1)


def list_plugins(market, *names):
    plugins = [{"name": name, "source": f"./{name}"} for name in names]
    make_pack(market, {".claude-plugin/marketplace.json": json.dumps({"name": "m", "plugins": plugins})})


@pytest.fixture
def market(machine):
    market = machine.project / "market"
    make_pack(market / "a", PLAIN | {".claude-plugin/plugin.json": '{"name": "renamed"}'})
    make_pack(market / "b", {"hooks/hooks.json": hooks("echo b")})
    list_plugins(market, "a", "b")
    return market


@pytest.mark.parametrize("again", [(), ("market",), ("market", "--target", "claude")])
@pytest.mark.parametrize("one_by_one", [False, True])
def test_a_plugin_that_its_marketplace_dropped_is_uninstalled(machine, market, again, one_by_one):
    for flags in (("--plugin", "a"), ("--plugin", "b")) if one_by_one else ((),):
        machine.install(market, "claude,codex", *flags)
    list_plugins(market, "a")
    machine.run("install", *again, "--check", code=1)
    assert "Removed b, which" in machine.run("install", *again)
    assert not machine.has(SETTINGS) and not machine.has(".codex/hooks.json")
    assert len(machine.rows("source")) == 1 and machine.has(".claude/agents/helper.md")
    list_plugins(market)
    machine.run("install", *again)
    shutil.rmtree(market)
    assert snapshot(machine.project) == {}


def test_a_plugin_stays_if_another_is_named_or_the_marketplace_cannot_be_read(machine, market):
    machine.install(market, "claude")
    list_plugins(market, "a")
    machine.install(market, "claude", "--plugin", "a")
    make_pack(market, {".claude-plugin/marketplace.json": "{"})
    machine.run("install", code=1)
    assert "echo b" in machine.text(SETTINGS)
