import json
import os
import shutil

import pytest

from tests.compiler.install.machine import ALL, HOOKED, OWN_HOOK, PLAIN, USERS_FILES, hooks, snapshot
from tests.support import document, make_pack

LEDGER = ".harnessc/ledger.json"
SETTINGS = ".claude/settings.json"


def test_all_targets_merge_with_the_users_files_and_uninstall_gives_back_every_byte(machine):
    machine.write(USERS_FILES)
    (machine.project / ".mcp.json").chmod(0o600)
    (machine.project / ".github").mkdir()
    before = snapshot(machine.project)
    machine.install(machine.pack(HOOKED), ALL)
    assert machine.text("AGENTS.md") == USERS_FILES["AGENTS.md"]
    assert machine.text(".codex/config.toml").count("Be brief.") == 1
    assert list(machine.data(SETTINGS)) == ["model", "hooks"]
    assert len(machine.data(SETTINGS)["hooks"]["PreToolUse"]) == 2
    assert list(machine.data(".mcp.json")["mcpServers"]) == list(machine.data(".codex/config.toml")["mcp_servers"])
    assert (machine.project / ".mcp.json").stat().st_mode & 0o777 == 0o600
    assert machine.text(".opencode/opencode.json").startswith('{/*mine*/"theme":"x",')
    installed = snapshot(machine.project)
    for path, (content, _) in installed.items():
        assert str(machine.root).encode() not in (content or b""), path
        assert b"hunter2" not in (content or b"") or path == ".mcp.json"
    assert "Changed no file" in machine.install(machine.pack(HOOKED), ALL)
    assert snapshot(machine.project) == installed
    machine.run("uninstall")
    assert snapshot(machine.project) == before
    assert snapshot(machine.home) == {}


def test_a_user_install_follows_each_harnesss_variable_and_leaves_nothing_behind(machine):
    elsewhere = machine.root / "elsewhere"
    machine.env |= {"CLAUDE_CONFIG_DIR": str(elsewhere / "a"), "CODEX_HOME": "~/cx", "XDG_CONFIG_HOME": str(elsewhere)}
    make_pack(machine.home, {".hermes/config.yaml": "model:   x  # why\nhooks: {}\n"})
    elsewhere.mkdir()
    pack = machine.pack(HOOKED)
    before = snapshot(machine.root)
    machine.install(pack, ALL, "--scope", "user")
    for path in ("elsewhere/a/agents/helper.md", "home/cx/hooks.json", "elsewhere/opencode/agents/helper.md"):
        assert (machine.root / path).is_file()
    assert (machine.home / ".pi/agent/skills/tidy/SKILL.md").is_file()
    assert "pre_tool_call" in machine.data(machine.home / ".hermes/config.yaml")["hooks"]
    assert snapshot(machine.project) == {}
    assert "Changed no file" in machine.run("install", "--scope", "user")
    machine.run("uninstall", "--scope", "user")
    assert snapshot(machine.root) == before


def test_moving_the_project_or_checking_it_out_with_crlf_changes_nothing(machine, monkeypatch):
    pack = machine.pack(HOOKED)
    machine.install(pack, "claude,codex")
    (machine.root / "deeper").mkdir()
    machine.project = machine.project.rename(machine.root / "deeper/renamed")
    monkeypatch.chdir(machine.project)
    for file in (path for path in machine.project.rglob("*") if path.is_file() and path.suffix != ".sh"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    before = snapshot(machine.project)
    machine.install(pack, "claude,codex", "--check")
    machine.install(pack, "claude,codex")
    assert snapshot(machine.project) == before
    machine.run("uninstall")
    assert snapshot(machine.project) == {}


def test_an_update_removes_what_the_pack_dropped_and_keeps_the_hooks_position(machine):
    pack = machine.pack(HOOKED)
    machine.install(pack, "claude")
    settings = machine.data(SETTINGS)
    settings["hooks"]["PreToolUse"].append({"hooks": [{"type": "command", "command": "mine"}]})
    machine.write({SETTINGS: json.dumps(settings), ".claude/skills/mine/n.md": "Mine."})
    shutil.rmtree(pack / "skills")
    (pack / ".mcp.json").unlink()
    machine.pack({"hooks/hooks.json": hooks(OWN_HOOK + " --new")})
    machine.run("install", pack)
    first, second = (group["hooks"][0]["command"] for group in machine.data(SETTINGS)["hooks"]["PreToolUse"])
    assert first.endswith("--new") and second == "mine"
    assert os.listdir(machine.project / ".claude/skills") == ["mine"]
    assert not machine.has(".mcp.json")


def test_a_file_of_the_pack_may_become_a_folder_and_back(machine):
    pack = machine.pack(PLAIN | {"skills/tidy/data": "file"})
    machine.install(pack, "claude")
    (pack / "skills/tidy/data").unlink()
    machine.install(machine.pack({"skills/tidy/data/x": "below"}), "claude")
    assert machine.text(".claude/skills/tidy/data/x") == "below"
    shutil.rmtree(pack / "skills/tidy/data")
    machine.install(machine.pack({"skills/tidy/data": "file again"}), "claude")
    assert machine.text(".claude/skills/tidy/data") == "file again"
    machine.run("uninstall")
    assert snapshot(machine.project) == {}


@pytest.mark.parametrize("flags", [(), ("--force",)])
def test_what_the_user_has_at_our_place_stays_theirs(machine, flags):
    machine.write(
        {
            ".claude/agents/helper.md": "Mine.",
            ".claude/skills/tidy/SKILL.md": "Mine.",
            ".mcp.json": '{"mcpServers": {"docs": {"url": "mine"}}}',
            SETTINGS: '{"hooks": "off"}',
        }
    )
    (machine.project / ".claude/commands").mkdir()
    (machine.project / ".claude/commands/ship.md").symlink_to("nowhere")
    before = snapshot(machine.project)
    output = machine.install(machine.pack(HOOKED), "claude", *flags)
    assert output.count("[install-conflict]") == 5
    assert snapshot(machine.project).items() >= before.items()
    assert not machine.has(".claude/skills/tidy/references")
    assert machine.rows("entry") == []
    assert not {row["file"] for row in machine.rows("file")} & {*before}
    machine.run("uninstall", *flags)
    assert snapshot(machine.project) == before


def test_a_users_file_that_equals_ours_is_not_adopted(machine):
    machine.install(machine.pack(), "claude")
    shutil.rmtree(machine.project / ".harnessc")
    before = snapshot(machine.project)
    assert machine.install(machine.pack(), "claude").count("equals the pack's but is not in the ledger") == 1
    machine.run("uninstall")
    assert snapshot(machine.project) == before


def test_scripts_left_by_an_install_without_a_ledger_are_replaced_only_by_force(machine):
    machine.install(machine.pack(HOOKED), "claude")
    shutil.rmtree(machine.project / ".harnessc")
    pack = machine.pack({"scripts/note.sh": "new\n"})
    assert "not in the ledger" in machine.install(pack, "claude", code=1)
    machine.install(pack, "claude", "--force")
    script = ".claude/harnessc/demo/pack/demo/scripts/note.sh"
    assert (machine.text(script), machine.text(f".harnessc/backups/{script}.1")) == ("new\n", HOOKED["scripts/note.sh"])


def test_an_edit_is_kept_until_force_backs_it_up_and_no_backup_is_replaced(machine):
    rule, config = ".claude/rules/.claude-only/demo/common-style.md", ".codex/config.toml"
    machine.install(machine.pack(), "claude,codex")
    machine.write({rule: "First edit."})
    machine.edit(config, "Be brief.", "Be long.")
    pack = machine.pack({"rules/common/style.md": "Be kind.\n"})
    assert machine.install(pack, "claude,codex").count("[edited-file]") == 2
    assert machine.text(rule) == "First edit." and "Be long." in machine.text(config)
    machine.install(pack, "claude,codex", "--check", code=1)
    machine.install(pack, "claude,codex", "--force")
    assert "Be kind." in machine.text(rule) and "Be long." not in machine.text(config)
    machine.write({rule: "Second edit."})
    machine.run("uninstall", "--force")
    assert [machine.text(f".harnessc/backups/{rule}.{n}") for n in (1, 2)] == ["First edit.", "Second edit."]
    assert "Be long." in machine.text(f".harnessc/backups/{config}.1")
    assert machine.text(".harnessc/backups/.gitignore") == "*\n"
    assert os.listdir(machine.project) == [".harnessc"]


def test_uninstall_keeps_what_the_user_changed_since(machine):
    machine.write({".codex/config.toml": "before = 1\n"})
    machine.install(machine.pack(HOOKED), "claude,codex,cursor")
    settings, cursor = machine.data(SETTINGS), machine.data(".cursor/hooks.json")
    settings["hooks"]["PreToolUse"][0]["hooks"].append({"type": "command", "command": "mine"})
    cursor["hooks"]["stop"] = [{"command": "mine"}]
    machine.write(
        {
            SETTINGS: json.dumps(settings),
            ".cursor/hooks.json": json.dumps(cursor),
            ".codex/config.toml": machine.text(".codex/config.toml") + "\n# mine\n[tui]\na = 1\n",
            ".claude/agents/helper.md": "Edited.",
            ".agents/skills/tidy/notes.md": "Added.",
        }
    )
    assert ".claude/agents/helper.md: warning[edited-file]" in machine.run("uninstall")
    assert {path: content.decode() for path, (content, _) in snapshot(machine.project).items() if content} == {
        SETTINGS: hooks("mine"),
        ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "mine"}]}}',
        ".codex/config.toml": "before = 1\n\n# mine\n[tui]\na = 1\n",
        ".claude/agents/helper.md": "Edited.",
        ".agents/skills/tidy/notes.md": "Added.",
    }


def test_an_edited_hook_is_not_added_again_and_does_not_lose_its_script(machine):
    pack = machine.pack(HOOKED)
    machine.install(pack, "claude")
    machine.edit(SETTINGS, '"Bash"', '"Bash|Edit"')
    before = snapshot(machine.project)
    assert "[edited-file]" in machine.install(pack, "claude")
    assert "[still-registered]" in machine.run("uninstall", code=1)
    assert snapshot(machine.project) == before
    machine.run("uninstall", "--force")
    assert not machine.has(".claude")


@pytest.mark.parametrize(("path", "text"), [(".codex/config.toml", "a = "), (SETTINGS, '{"a":')])
def test_a_shared_file_that_does_not_parse_stops_the_run_before_any_write(machine, path, text):
    machine.write({path: text})
    before = snapshot(machine.project)
    assert f"{path}" in machine.install(machine.pack(HOOKED), "claude,codex", code=1)
    assert snapshot(machine.project) == before


def test_a_file_where_a_folder_is_needed_stops_the_run_before_any_write(machine):
    machine.write({".codex": ""})
    assert ".codex: error[unsafe-destination]" in machine.install(machine.pack(), "claude,codex", code=1)
    assert os.listdir(machine.project) == [".codex"]


def test_a_pack_with_an_error_installs_nothing(machine):
    machine.install(machine.pack(PLAIN | {"hooks/hooks.json": "{"}), "claude", code=1)
    assert snapshot(machine.project) == {}


def test_dotfiles_behind_symlinks_are_edited_where_they_are(machine):
    dotfiles = make_pack(machine.root / "dotfiles", {"settings.json": '{"model": "opus"}\n', "skills/.keep": ""})
    (machine.home / ".claude").mkdir()
    for name in ("settings.json", "skills"):
        (machine.home / ".claude" / name).symlink_to(dotfiles / name)
    pack = machine.pack(HOOKED)
    before = snapshot(machine.root)
    machine.install(pack, "claude", "--scope", "user")
    assert (machine.home / SETTINGS).is_symlink() and "hooks" in machine.data(dotfiles / "settings.json")
    assert (dotfiles / "skills/tidy/SKILL.md").is_file()
    machine.run("uninstall", "--scope", "user")
    assert snapshot(machine.root) == before


def test_names_that_a_project_links_together_get_one_copy(machine):
    machine.write({"CLAUDE.md": "Mine.\n", ".agents/skills/.keep": "", ".claude/.keep": ""})
    for link, to in (("AGENTS.md", "CLAUDE.md"), ("GEMINI.md", "AGENTS.md"), (".claude/skills", "../.agents/skills")):
        (machine.project / link).symlink_to(to)
    before = snapshot(machine.project)
    assert "conflict" not in machine.install(machine.pack(), "claude,codex,gemini")
    assert machine.text("CLAUDE.md") == "Mine.\n"
    machine.run("uninstall", "--target", "claude")
    assert machine.has(".agents/skills/tidy/SKILL.md")
    machine.run("uninstall")
    assert snapshot(machine.project) == before


@pytest.mark.parametrize("link", [".claude", ".mcp.json", ".harnessc", ".harnessc.lock"])
def test_a_project_install_follows_no_symlink_out_of_the_project(machine, link):
    (machine.project / link).symlink_to(machine.home / ("file" if "." in link[1:] else ""))
    assert "[unsafe-destination]" in machine.install(machine.pack(), "claude,codex", code=1)
    assert snapshot(machine.home) == {} and os.listdir(machine.project) == [link]


@pytest.mark.parametrize("path", ["../home/precious", "{home}/precious", "link/precious", ".git/precious"])
def test_a_ledger_cannot_lead_a_removal_out_of_the_project(machine, path):
    machine.install(machine.pack(), "claude")
    make_pack(machine.home, {"precious": "Mine."})
    machine.write({".git/precious": "Mine."})
    (machine.project / "link").symlink_to(machine.home)
    machine.edit(LEDGER, ".claude/agents/helper.md", path.format(home=machine.home))
    before = snapshot(machine.root)
    assert "[unsafe-destination]" in machine.run("uninstall", "--force", code=1)
    assert snapshot(machine.root) == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 2', '"version": 3', "upgrade harnessc"),
        ("{", "<<<<<<< HEAD\n{", "git checkout --ours"),
        ('"rows": [', '"rows": [{"file": 1},', "ledger is unusable"),
        ('"rows": [', '"rows": [{"pack": "other"},', "ledger is unusable"),
        ('"target": "claude"', '"target": "future"', "upgrade harnessc"),
    ],
)
def test_a_ledger_that_cannot_be_used_is_refused(machine, old, new, message):
    machine.install(machine.pack(), "claude")
    machine.edit(LEDGER, old, new)
    before = snapshot(machine.project)
    for command in (["uninstall"], ["repair"], ["doctor"], ["install", machine.pack()]):
        assert message in machine.run(*command, code=1)
    assert snapshot(machine.project) == before


def test_dry_run_shows_the_plan_and_check_tells_whether_it_is_empty(machine):
    machine.write({".codex/config.toml": "mine = 1\n"})
    before, pack = snapshot(machine.project), machine.pack()
    output = machine.install(pack, "codex", "--dry-run")
    assert "create  .codex/agents/helper.toml" in output
    assert "merge   .codex/config.toml" in output and "     mine = 1\n" in output and "    +Be brief.\n" in output
    machine.install(pack, "codex", "--check", code=1)
    assert snapshot(machine.project) == before
    machine.install(pack, "codex")
    machine.install(pack, "codex", "--check")
    installed = snapshot(machine.project)
    assert "remove  .codex/agents/helper.toml" in machine.run("uninstall", "--dry-run")
    machine.pack({"commands/new.md": document()})
    assert ".agents/skills/new/SKILL.md" in machine.install(pack, "codex", "--check", code=1)
    assert snapshot(machine.project) == installed


def test_each_target_keeps_its_choice_and_a_bare_install_repeats_them(machine):
    pack = make_pack(machine.project / "packs/demo", HOOKED)
    machine.install(pack, "gemini", "--without", "agent:*", "--hook-profile", "strict")
    machine.install(pack, "claude")
    make_pack(pack, {"commands/late.md": document(), "agents/late.md": document()})
    machine.run("install")
    assert machine.has(".gemini/commands/late.toml") and machine.has(".claude/agents/late.md")
    assert not machine.has(".gemini/agents")
    for folder in (".gemini/harnessc/demo", ".gemini/harnessc/demo/pack/demo"):
        assert machine.data(f"{folder}/ecc/setup.json") == {"hooks": {"profile": "strict"}}
    assert not machine.has(".claude/harnessc/demo/pack/demo/ecc")


def test_a_bare_install_does_not_follow_the_ledger_out_of_the_project(machine):
    machine.install(machine.pack(), "claude")
    assert "harnessc install ../demo" in machine.run("install", code=2)


def test_with_nothing_to_repeat_the_harnesses_found_are_offered(machine):
    machine.program("codex", "")
    (machine.home / ".gemini").mkdir()
    assert "--target codex --target gemini" in machine.run("install", machine.pack(), code=2)
    assert snapshot(machine.project) == {}


def test_usage_errors_name_the_way_out(machine, monkeypatch):
    assert "did you mean 'codex'" in machine.install(machine.pack(), "codx", code=2)
    assert "harnessc build" in machine.install(machine.pack(), "pi-core", code=2)
    machine.install(machine.pack(), "codex")
    assert "did you mean 'demo'" in machine.run("uninstall", "--pack", "dem", code=2)
    monkeypatch.chdir(machine.home)
    assert "--scope user" in machine.install(machine.pack(), "claude", code=2)


def test_a_user_install_follows_its_pack_to_a_new_place(machine):
    machine.install(machine.pack(), "pi", "--scope", "user")
    moved = shutil.move(machine.root / "demo", machine.home)
    assert "`harnessc install PACK --scope user`" in machine.run("install", "--scope", "user", code=1)
    machine.run("install", moved, "--scope", "user")
    assert "up to date" in machine.run("install", "--scope", "user", "--check")


@pytest.mark.parametrize(("first", "files"), [("claude", {}), ("codex", {}), ("codex", {"CLAUDE.md": "Mine.\n"})])
def test_a_further_target_with_no_pack_does_not_install_the_project_instead(machine, first, files):
    machine.write(files)
    machine.install(machine.pack(), first)
    before = snapshot(machine.project)
    assert "../demo for 'demo'" in machine.run("install", "--target", "gemini", code=2)
    assert snapshot(machine.project) == before


def test_null_in_a_settings_file_means_none_yet(machine):
    machine.write({SETTINGS: '{"hooks": null}\n', ".mcp.json": '{"mcpServers": []}'})
    before = snapshot(machine.project)
    assert "'mcpServers' is not a mapping" in machine.install(machine.pack(HOOKED), "claude")
    assert len(machine.data(SETTINGS)["hooks"]["PreToolUse"]) == 1
    machine.run("uninstall")
    assert snapshot(machine.project) == before


@pytest.mark.parametrize("theirs", ["opencode.json", ".opencode/opencode.jsonc"])
def test_a_server_in_another_settings_file_of_the_harness_is_not_overridden(machine, theirs):
    machine.write({theirs: '{"mcp": {"docs": {"type": "local", "command": ["mine"]}}}'})
    assert f"{theirs}: warning[install-conflict]: 'mcp.docs' is yours" in machine.install(machine.pack(), "opencode")
    assert "mcp" not in machine.data(".opencode/opencode.json")


def test_dry_run_tells_what_is_lost(machine):
    arguments = machine.pack(), "claude", "--scope", "user"
    assert "--dry-run" in machine.install(*arguments)
    assert "dropped: mcp 'docs': Claude Code keeps" in machine.install(*arguments, "--dry-run")


@pytest.mark.parametrize("command", ["doctor", "repair", "uninstall"])
def test_finding_no_install_in_the_project_points_to_the_home(machine, command):
    assert "pass --scope user" in machine.run(command)
