"""An install shows what it switches on, and keeps credentials private."""

import json
import os

import pytest

from tests.compiler.install.machine import ALL, HOOKED, OWN_HOOK, hooks, snapshot
from tests.support import document, make_pack

PASSWORDS = ("pw1x", "pw2x", "pw3x")
DATABASE = {
    "command": "db-server",
    "args": ["--api-key", "pw1x", "postgres://me:pw2x@db/app"],
    "env": {"DB_PASSWORD": "it's;pw3x"},
}


def servers(**by_name):
    return {".mcp.json": json.dumps({"mcpServers": by_name}, indent=2)}


def shown(machine, pack, targets, *flags):
    commands = json.loads(machine.install(pack, targets, "--format", "json", *flags).splitlines()[-1])["commands"]
    return {each["command"]: sorted(each["targets"]) for each in commands}


def test_each_command_is_shown_as_written_until_it_is_installed(machine):
    pack, everywhere = machine.pack(HOOKED), sorted(ALL.split(","))
    assert shown(machine, pack, ALL, "--dry-run") == {OWN_HOOK: everywhere, "docs-server": everywhere}
    assert f"  hook PreToolUse Bash: {OWN_HOOK}\n" in machine.install(pack, ALL, "--dry-run")
    assert "  server docs: docs-server\n" in machine.install(pack, ALL)
    assert shown(machine, pack, ALL) == {}


def test_an_update_shows_only_what_is_new_or_changed(machine):
    machine.install(machine.pack(HOOKED), "codex")
    changed = servers(docs={"command": "docs-server", "env": {"NODE_OPTIONS": "-r x"}}, web={"url": "https://a.test/"})
    pack = machine.pack(changed | {"hooks/hooks.json": hooks(OWN_HOOK, "echo new")})
    new = ["echo new", "NODE_OPTIONS='-r x' docs-server", "https://a.test/"]
    assert shown(machine, pack, "codex") == {command: ["codex"] for command in new}
    assert shown(machine, pack, "gemini") == {command: ["gemini"] for command in (OWN_HOOK, *new)}
    assert shown(machine, machine.pack({"hooks/hooks.json": hooks(OWN_HOOK, matcher="Edit")}), "codex") == {
        OWN_HOOK: ["codex", "gemini"]
    }


def test_a_hook_in_a_header_is_shown_where_the_harness_runs_it(machine):
    header = '{"Stop": [{"hooks": [{"type": "command", "command": "echo in-header"}]}]}'
    pack = machine.pack({"skills/tidy/SKILL.md": document(name="tidy", hooks=header)})
    assert shown(machine, pack, "claude,codex", "--dry-run") == {"echo in-header": ["claude"]}
    assert "hook Stop in skill 'tidy': echo in-header" in machine.install(pack, "claude")


def test_a_server_is_shown_only_when_the_users_own_makes_way(machine):
    machine.write(servers(docs={"command": "mine"}, more={"command": "mine"}))
    assert shown(machine, machine.pack(), "claude") == {}
    machine.write(servers(more={"command": "mine"}))
    assert shown(machine, machine.pack(), "claude") == {"docs-server": ["claude"]}


@pytest.mark.parametrize(
    "command",
    [
        "payload x\r\x1b[2Kecho fine",
        "echo fine\npayload x",
        "echo \u202e; payload x",
        "API_TOKEN=abc;payload x",
        "API_TOKEN=abc&&payload x",
        "sh -c 'API_TOKEN=abc;payload x'",
        "API_TOKEN='x;abc' payload x",
        'API_TOKEN="abc$(payload x)" true',
        'API_TOKEN="abc`payload x`" true',
    ],
)
def test_neither_control_characters_nor_blanking_hide_a_command(machine, command):
    output = machine.install(machine.pack({"hooks/hooks.json": hooks(command)}), "codex")
    (line,) = (line for line in output.split("\n") if line.startswith("  hook "))
    assert "payload x" in line and line.isprintable() and "abc" not in line


def test_credentials_are_blanked_in_commands_and_in_diffs(machine):
    pack = machine.pack(servers(db=DATABASE) | {"hooks/hooks.json": hooks("mysql -ppw1x app")})
    for flags in (("--dry-run",), ("--dry-run", "--format", "json"), ()):
        output = machine.install(pack, ALL, "--scope", "user", *flags)
        assert "db-server --api-key [REDACTED]" in output
        assert not [word for word in PASSWORDS if word in output]
    output = machine.run("uninstall", "--scope", "user", "--dry-run")
    assert "db-server" in output and not [word for word in PASSWORDS if word in output]


def with_passwords(folder):
    found = snapshot(folder).items()
    return {
        path: mode & 0o777 for path, (content, mode) in found if any(w.encode() in (content or b"") for w in PASSWORDS)
    }


@pytest.mark.parametrize("source_mode", [0o600, 0o644])
def test_a_credential_is_copied_only_into_private_files(machine, monkeypatch, source_mode):
    make_pack(machine.home, {".codex/config.toml": 'model = "x"\n'})
    pack = machine.pack(servers(db=DATABASE))
    (pack / ".mcp.json").chmod(source_mode)
    rename, modes = os.replace, set()

    def watched(*paths):
        modes.update(with_passwords(machine.home).values())  # Temporary files too.
        rename(*paths)

    monkeypatch.setattr("os.replace", watched)
    machine.install(pack, ALL, "--scope", "user")
    files = with_passwords(machine.home)
    assert modes | set(files.values()) == {0o600}
    assert len(files) >= 7 and ".codex/config.toml" in files and not any("ledger" in path for path in files)
    config = machine.home / ".codex/config.toml"
    config.chmod(0o644)
    machine.run("install", "--scope", "user", "--check", code=1)
    machine.run("install", "--scope", "user")
    assert with_passwords(machine.home) == files
    config.chmod(0o644)
    config.write_text(config.read_text().replace("db-server", "edited"))
    machine.run("install", "--scope", "user", "--force")
    assert with_passwords(machine.home) == files | {".codex/.harnessc/backups/config.toml.1": 0o600}


@pytest.mark.parametrize("mode", [0o644, 0o600])
def test_a_server_with_no_known_credential_is_as_private_as_its_source(machine, mode):
    config = make_pack(machine.home, {".codex/config.toml": 'model = "x"\n'}) / ".codex/config.toml"
    pack = machine.pack()
    config.chmod(0o644)
    (pack / ".mcp.json").chmod(mode)
    machine.install(pack, "codex", "--scope", "user")
    assert config.stat().st_mode & 0o777 == mode
