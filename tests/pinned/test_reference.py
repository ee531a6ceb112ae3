"""The Claude bundle is held to what Claude Code makes of the unbuilt source."""

import json
import shutil

import pytest

from tests.pinned.support import proved
from tests.support import document, make_pack

pytestmark = pytest.mark.pinned

MANIFEST, MARKETPLACE, HOOKS = ".claude-plugin/plugin.json", ".claude-plugin/marketplace.json", "hooks/hooks.json"
GUARD = {"type": "command", "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/guard.sh", "${user_config.branch}"]}
LANGUAGE = {"go": {"command": "gopls", "args": ["serve"], "extensionToLanguage": {".go": "go"}}}


def asset(name, body="", /, **header):
    return document(f"Use when {name} is wanted.", f"These are the steps of {name} alone.\n{body}", **header)


def as_files(files):
    return {path: data if isinstance(data, str) else json.dumps(data) for path, data in files.items()}


def hooks(*handlers, matcher="Bash"):
    return {"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": handlers}]}}


def option(**more):
    return {"type": "string", "title": "A value", "description": "A value.", **more}


PLUGIN = {
    MANIFEST: {
        "name": "kit",
        "commands": ["./commands/ship.md"],
        "dependencies": ["base"],
        "userConfig": {"branch": option(default="main"), "token": option(required=True, sensitive=True)},
    },
    "agents/review/sec.md": asset("sec", name="sec", tools="Read, mcp__plugin_kit_my_cal__list", model="haiku"),
    "commands/ship.md": asset("ship"),
    "commands/draft.md": asset("draft"),
    "skills/lint/SKILL.md": asset("lint", 'Set ROOT=${CLAUDE_PLUGIN_ROOT} and run "$ROOT/scripts/lint.sh".\n'),
    "skills/quiet/SKILL.md": asset("quiet", user_invocable="false"),
    "output-styles/terse.md": asset("terse", name="Terse"),
    HOOKS: hooks(GUARD),
    ".mcp.json": {"mcpServers": {"my cal": {"command": "cal", "env": {"TOKEN": "${user_config.token}"}}}},
    ".lsp.json": LANGUAGE,
    "bin/kit-tool": "#!/bin/sh\n",
    "guard.sh": "exit 2\n",
    "scripts/lint.sh": "exit 0\n",
}


@pytest.fixture
def plugin(tmp_path):
    pack = make_pack(tmp_path / "kit", as_files(PLUGIN))
    (pack / "bin/kit-tool").chmod(0o755)
    return pack


def matched(proof, status):
    return {(found.kind, found.asset) for found in proof.findings if (found.check, found.status) == ("matched", status)}


def test_a_plugin_is_the_same_from_its_source_and_from_its_bundle(plugin, bin_dir):
    proof = proved(plugin, "claude", bin_dir)
    assert proof.misses == [] and matched(proof, "explained") == set()
    assert matched(proof, "passed") == {
        ("plugin", "kit"),
        ("option", "branch"),
        ("option", "token"),
        ("setting", "dependencies"),
        ("agent", "review:sec"),
        ("command", "ship"),
        ("skill", "lint"),
        ("skill", "quiet"),
        ("style", "Terse"),
        ("hook", "PreToolUse Bash"),
        ("mcp", "my cal"),
        ("lsp", "go"),
        ("program", "kit-tool"),
        ("file", "guard.sh"),
        ("file", "scripts/lint.sh"),
    }


def removed(path):
    return lambda folder: (folder / path).unlink()


def changed(path, old, new):
    def change(folder):
        text = (folder / path).read_text()
        assert old in text
        (folder / path).write_text(text.replace(old, new))

    return change


def with_keys(**keys):
    def change(folder):
        manifest = json.loads((folder / MANIFEST).read_text()) | keys
        (folder / MANIFEST).write_text(json.dumps({key: value for key, value in manifest.items() if value is not None}))

    return change


def written(files):
    return lambda folder: make_pack(folder, as_files(files))


def moved(path, to):
    return lambda folder: (folder / path).rename(folder / to)


AGENT = "agents/review/sec.md"
# Each fault, and for each of its misses a part of the message. Starts are slow, so unrelated faults share a bundle.
FAULTS = {
    "dropped": [
        (removed("bin/kit-tool"), {"kit-tool": "the bundle does not"}),
        (removed(".lsp.json"), {"go": "the bundle does not"}),
        (removed("output-styles/terse.md"), {"Terse": "the bundle does not"}),
        (removed("scripts/lint.sh"), {"scripts/lint.sh": "the bundle lacks it"}),
        (with_keys(dependencies=None), {"dependencies": "the bundle does not"}),
        (
            with_keys(userConfig=None),
            {"branch": "does not", "token": "does not", "my cal": "${user_config.token}", "PreToolUse Bash": "call: "},
        ),
        (changed(AGENT, "haiku", "opus"), {"review:sec": "model: "}),
    ],
    "rewritten": [
        (with_keys(version="0.0.0"), {"kit": "none in the source, and '0.0.0'"}),
        (
            written({HOOKS: hooks({"type": "command", "command": " ".join(["sh", *GUARD["args"]])})}),
            {"PreToolUse Bash": "handler: "},
        ),
        (changed(".lsp.json", "serve", "stop"), {"go": "gopls stop"}),
        (changed(AGENT, "my_cal", "my cal"), {"review:sec": "tools: "}),
        (changed("skills/quiet/SKILL.md", "is wanted", "is due"), {"quiet": "description: "}),
    ],
    "misplaced": [
        (with_keys(commands=None), {}),
        (written({"commands/draft.md": asset("draft")}), {"draft": "only the bundle"}),
        (moved(AGENT, "agents/sec.md"), {"review:sec": "does not", "sec": "only the bundle"}),
        (changed(HOOKS, '"Bash"', '"Edit"'), {"PreToolUse Bash": "does not", "PreToolUse Edit": "only the bundle"}),
        (moved("guard.sh", "hooks/guard.sh"), {"guard.sh": "the bundle lacks it"}),
    ],
}


@pytest.mark.parametrize("faults", FAULTS.values(), ids=FAULTS)
def test_each_fault_in_a_bundle_is_a_miss(plugin, bin_dir, faults):
    proof = proved(plugin, "claude", bin_dir, lambda folder: [tamper(folder) for tamper, _ in faults])
    misses = [found for found in proof.misses if found.check == "matched"]
    wanted = {name: text for _, expected in faults for name, text in expected.items()}
    assert {found.asset for found in misses} == wanted.keys()
    assert {found.asset for found in misses if wanted[found.asset] in found.message} == wanted.keys()


def test_a_marketplaces_plugin_is_loaded_through_its_entry(tmp_path, bin_dir):
    entry = {"name": "kit", "source": "./kit", "version": "2.0.0", "strict": False, "lspServers": LANGUAGE}
    files = {
        MARKETPLACE: {"name": "claude-plugins-official", "owner": {"name": "o"}, "plugins": [entry]},
        "kit/skills/lint/SKILL.md": asset("lint"),
    }
    pack = make_pack(tmp_path / "shop", as_files(files))
    assert matched(proved(pack, "claude", bin_dir), "passed") == {("plugin", "kit"), ("skill", "lint"), ("lsp", "go")}
    damaged = proved(pack, "claude", bin_dir, with_keys(lspServers=None, version="1.0.0"))
    assert matched(damaged, "missed") == {("plugin", "kit"), ("lsp", "go")}


@pytest.mark.parametrize("folder", ["", "kit/"])
def test_an_entry_beside_a_manifest_gives_its_version_and_no_servers(tmp_path, bin_dir, folder):
    entry = {"name": "kit", "source": f"./{folder}", "version": "2.0.0", "lspServers": LANGUAGE}
    files = {
        MARKETPLACE: {
            "name": "shop",
            "owner": {"name": "o"},
            "plugins": [entry | {"mcpServers": {"e": {"command": "e"}}}],
        },
        folder + MANIFEST: {
            "name": "kit",
            "mcpServers": {"web": {"type": "streamable-http", "url": "http://localhost"}},
        },
        folder + HOOKS: hooks(GUARD | {"args": ["${CLAUDE_PLUGIN_ROOT}/guard.sh"]}),
        folder + "guard.sh": "",
        folder + "commands/meta/skill.md": asset("meta"),
        folder + "commands/meta/hidden.md": asset("hidden"),
    }
    proof = proved(make_pack(tmp_path / "shop", as_files(files)), "claude", bin_dir)
    assert proof.misses == [] and matched(proof, "explained") == set()
    assert {name for _, name in matched(proof, "passed")} == {"kit", "web", "PreToolUse Bash", "guard.sh", "meta"}


def test_what_the_build_completes_or_mends_is_explained(tmp_path, bin_dir):
    files = {
        "package.json": {"name": "other", "version": "1.2.3"},
        "agents/a.md": asset("a", name="a", allowed_tools="Read"),
        "skills/low/skill.md": asset("low"),
        ".mcp.json": {"mcpServers": {"web": {"url": "http://localhost"}}},
    }
    proof = proved(make_pack(tmp_path / "kit", as_files(files)), "claude", bin_dir)
    assert proof.misses == [] and {kind for kind, _ in matched(proof, "explained")} == {
        "plugin",
        "agent",
        "skill",
        "mcp",
    }


def test_a_project_is_compared_without_the_prefix(tmp_path, bin_dir):
    files = {
        ".claude/agents/sec.md": asset("sec", name="sec", tools="Read, mcp__cal__list"),
        ".claude/commands/git/sync.md": asset("sync"),
        ".claude/skills/debug/SKILL.md": asset("debug"),
        ".claude/settings.json": hooks({"type": "command", "command": "sh .claude/hooks/guard.sh"}),
        ".claude/hooks/guard.sh": "exit 0\n",
        ".mcp.json": {"mcpServers": {"cal": {"command": "cal"}}},
    }
    pack = make_pack(tmp_path / "app", as_files(files))
    proof = proved(pack, "claude", bin_dir)
    assert proof.misses == []
    assert {name for _, name in matched(proof, "passed")} == {"sec", "git:sync", "debug", "PreToolUse Bash", "cal"}
    damaged = proved(pack, "claude", bin_dir, lambda folder: shutil.rmtree(folder / "skills"))
    assert matched(damaged, "missed") == {("skill", "debug")}


def test_what_was_asked_for_or_reported_is_explained(tmp_path, bin_dir):
    files = {
        "pack.yaml": "name: kit\nversion: 1.0.0\noverrides:\n  agent:tuned:\n    model: opus\n",
        "agents/tuned.md": asset("tuned", name="tuned", model="haiku"),
        "agents/mended.md": document('"never closed', name="mended", tools="Read"),
        "agents/README.md": "About the agents.\n",
        "skills/unwanted/SKILL.md": asset("unwanted"),
        "rules/web/style.md": "---\npaths: '**/*.css'\n---\nPrefer small sheets.\n",
        HOOKS: hooks({"type": "command", "command": "harnessc-hook block-no-verify"}),
    }
    proof = proved(make_pack(tmp_path / "source", as_files(files)), "claude", bin_dir, exclude=("skill:unwanted",))
    assert proof.misses == []
    reasons = {found.asset: found.message for found in proof.findings if found.status == "explained"}
    wanted = {"source": "pack.yaml", "tuned": "overrides", "mended": "repaired", "README": "README"}
    wanted |= {"unwanted": "selection", "rules-web": "rules", "PreToolUse Bash": "built-in", "hook_profile": "built-in"}
    assert {name: word for name, word in wanted.items() if word in reasons[name]} == wanted


def test_a_source_that_claude_code_cannot_load_is_not_observable(tmp_path, bin_dir):
    files = {MANIFEST: {"name": "kit", "agents": "./agents"}, "agents/sec.md": asset("sec", name="sec")}
    proof = proved(make_pack(tmp_path / "kit", as_files(files)), "claude", bin_dir)
    (found,) = [found for found in proof.findings if found.check == "matched"]
    assert found.status == "not observable" and "cannot load the source" in found.message and "agents" in found.message
