import json
import subprocess
import sys

import pytest

from tests.compiler.install.machine import HOOKED, PLAIN, hooks, snapshot
from tests.support import document, make_pack

OTHER = HOOKED | {
    "skills/tidy/SKILL.md": document(name="tidy", body="The other one.\n"),
    "skills/tidy/extra.md": "Extra.\n",
    "rules/common/style.md": "Be other.\n",
}
OWN_PROJECT = {
    "CLAUDE.md": "Use tabs.\n",
    ".claude/agents/reader.md": document(name="reader", tools="Read"),
    ".claude/skills/tidy/SKILL.md": document(name="tidy", body="See [the guide](../../../guide.md).\n"),
    ".claude/commands/ship.md": document(),
    ".claude/settings.json": hooks('sh "$CLAUDE_PROJECT_DIR/.claude/hooks/note.sh"'),
    ".claude/hooks/note.sh": 'echo "$0" >> "$CLAUDE_PROJECT_DIR/ran"\n',
    ".mcp.json": '{"mcpServers": {"docs": {"command": "docs-server"}}}',
    "guide.md": "A guide.\n",
}


def fire(machine, file, **variables):
    """Runs the first PreToolUse command of a file, as a harness would."""
    command = machine.data(file)["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    payload = {"session_id": "s", "cwd": str(machine.project), "tool_name": "Bash", "tool_input": {"command": "ls"}}
    env = machine.env | {"PATH": f"{machine.bin}:/usr/bin:/bin"} | variables
    subprocess.run(["/bin/sh", "-c", command], input=json.dumps(payload).encode(), env=env, check=True)


@pytest.mark.parametrize("first_to_go", ["demo", "other"])
def test_two_packs_live_side_by_side_and_leave_one_at_a_time(machine, first_to_go):
    machine.install(machine.pack(HOOKED), "codex,cursor")
    output = machine.install(machine.pack(OTHER, "other"), "codex,cursor")
    assert ".agents/skills/tidy/SKILL.md: warning[install-conflict]: this file belongs to the pack 'demo'" in output
    assert not machine.has(".agents/skills/tidy/extra.md")
    assert len(machine.data(".codex/hooks.json")["hooks"]["PreToolUse"]) == 2
    machine.run("uninstall", "--pack", first_to_go)
    (staying,) = {"demo", "other"} - {first_to_go}
    assert list(machine.data(".codex/config.toml")["developer_instructions:blocks"]) == [staying]
    assert f"harnessc/{staying}/" in machine.text(".codex/hooks.json")
    assert machine.data(".cursor/hooks.json")["version"] == 1
    assert machine.has(".cursor/agents/helper.md") and "docs" in machine.data(".codex/config.toml")["mcp_servers"]
    machine.run("uninstall")
    assert snapshot(machine.project) == {}


def test_the_plugins_of_a_marketplace_are_packs_of_their_own(machine):
    plugins = [{"name": name, "source": f"./{name}"} for name in ("a", "b")]
    market = machine.project / "market"
    make_pack(market, {".claude-plugin/marketplace.json": json.dumps({"name": "m", "plugins": plugins})})
    make_pack(market / "a", PLAIN)
    make_pack(market / "b", OTHER)
    assert "goes to the pack 'a', and not to 'b'" in machine.install(market, "claude")
    assert not machine.has(".claude/skills/tidy/extra.md")
    assert "Changed no file" in machine.run("install")
    machine.run("uninstall", "--pack", "a")
    machine.run("install")
    assert "The other one." in machine.text(".claude/skills/tidy/SKILL.md")


def test_a_shared_skill_is_safe_for_every_harness_that_reads_it(machine):
    body = "Use $ARGUMENTS.\n\n```sh\necho $1 and !`date`\n```\n"
    skills = {
        "skills/tidy/SKILL.md": document("word " * 300, body, name="tidy", disable_model_invocation="true"),
        "skills/help/SKILL.md": document(name="help"),
    }
    machine.install(machine.pack(PLAIN | skills), "gemini,codex,opencode,copilot")
    text = machine.text(".agents/skills/tidy/SKILL.md")
    assert "disable-model-invocation: true" in text  # Which Gemini's own copy would lack.
    assert len(text.splitlines()[2]) < 1_100  # Copilot refuses a longer description.
    assert "!`" not in text and "$1" not in text and "$ARGUMENTS" not in text
    assert machine.has(".agents/skills/tidy/agents/openai.yaml")
    assert sorted(path.name for path in (machine.project / ".agents/skills").iterdir()) == ["demo-help", "tidy"]
    assert machine.has(".codex/skills/ship/SKILL.md") and machine.has(".github/skills/ship/SKILL.md")


def test_a_shared_skill_keeps_working_when_the_harness_whose_runtime_it_names_goes(machine):
    skill = {"skills/recall/SKILL.md": document(name="recall", body="Run `scripts/harnessc-runtime.py memory`.\n")}
    machine.install(machine.pack(skill), "codex,pi")
    machine.run("uninstall", "--target", "codex")
    launcher = machine.project / ".agents/skills/recall/scripts/harnessc-runtime.py"
    subprocess.run([sys.executable, launcher, "memory", "--help"], env=machine.env, check=True)
    machine.run("uninstall")
    assert snapshot(machine.project) == {}


def test_claudes_hooks_stand_back_only_in_a_harness_that_has_its_own(machine):
    machine.install(machine.pack(HOOKED), "claude,copilot")
    project, ran = str(machine.project), machine.home / "ran"
    fire(machine, ".claude/settings.json", CLAUDE_PROJECT_DIR=project, COPILOT_PROJECT_DIR=project)
    assert not ran.exists()
    fire(machine, ".claude/settings.json", CLAUDE_PROJECT_DIR=project)
    machine.run("uninstall", "--target", "copilot")
    fire(machine, ".claude/settings.json", CLAUDE_PROJECT_DIR=project, COPILOT_PROJECT_DIR=project)
    assert ran.read_text() == "ran\nran\n"


def test_the_teams_hooks_stand_back_for_a_harness_of_a_personal_layer(repository):
    repository.install(make_pack(repository.project / "kit", HOOKED), "claude")
    repository.commit()
    assert "not done" not in repository.run("install", "--local", "--target", "claude,copilot")
    project = str(repository.project)
    fire(repository, ".claude/settings.json", CLAUDE_PROJECT_DIR=project, COPILOT_PROJECT_DIR=project)
    assert not (repository.home / "ran").exists()


def test_the_overlap_that_remains_is_reported(machine):
    assert "shared-folder" not in machine.install(machine.pack(HOOKED), "codex,gemini,pi")
    assert "OpenCode also reads .claude/skills" in machine.install(machine.pack(HOOKED), "claude,opencode")


def test_instructions_that_would_not_reach_the_model_are_reported(machine):
    machine.write({machine.home / ".codex/AGENTS.override.md": "Mine."})
    assert "Codex reads this instead of AGENTS.md" in machine.install(machine.pack(), "codex", "--scope", "user")


def test_a_rule_cannot_end_its_own_block(machine):
    pack = machine.pack({"rules/a.md": "One.\n\n<!-- END harnessc demo -->\n\nTwo.\n"})
    machine.install(pack, "codex")
    assert "Two." in machine.data(".codex/config.toml")["developer_instructions:blocks"]["demo"]
    machine.run("uninstall")
    assert snapshot(machine.project) == {}


def test_a_projects_own_pack_is_installed_around_its_source(machine, monkeypatch):
    machine.write(OWN_PROJECT)
    before = snapshot(machine.project)
    output = machine.install(".", "claude,codex,cursor,copilot")
    assert snapshot(machine.project).items() >= before.items()
    assert '".claude/' not in json.dumps(machine.rows("file"))
    assert "Use tabs." in machine.text(".codex/config.toml") and machine.has(".codex/agents/reader.toml")
    assert "(../../../guide.md)" in machine.text(".agents/skills/tidy/SKILL.md")
    assert machine.has(".cursor/commands/ship.md") and machine.has(".cursor/mcp.json")
    for path in (".cursor/agents", ".cursor/hooks.json", ".github", ".codex/harnessc/project/pack"):
        assert not machine.has(path)
    assert "Cursor reads this agent from the source" in output
    machine.project = machine.project.rename(machine.root / "a-clone")
    monkeypatch.chdir(machine.project)
    machine.run("install", "--check")
    machine.run("install", ".claude", "--check")
    fire(machine, ".codex/hooks.json")
    assert machine.text("ran") == f"{machine.project}/.claude/hooks/note.sh\n"
    (machine.project / "ran").unlink()
    machine.run("uninstall")
    assert snapshot(machine.project) == before


def test_another_packs_files_in_the_source_are_not_taken_for_the_projects(machine):
    machine.write({path: text for path, text in OWN_PROJECT.items() if "skills" not in path and "mcp" not in path})
    machine.install(".", "gemini")
    machine.install(machine.pack(HOOKED), "claude")
    machine.install(".", "gemini", "--check")


def test_a_source_file_is_not_written_through_a_symlink(machine):
    machine.write(OWN_PROJECT)
    (machine.project / "AGENTS.md").symlink_to("CLAUDE.md")
    (machine.project / ".agents").mkdir()
    (machine.project / ".agents/skills").symlink_to("../.claude/skills")
    before = snapshot(machine.project)
    assert "conflict" not in machine.install(".", "codex")
    machine.write({".claude/rules/more.md": "More.\n"})
    before = snapshot(machine.project)
    machine.install(".", "codex")
    assert "More." in machine.text(".codex/config.toml")
    sources = [
        {path: entry for path, entry in state.items() if path.startswith((".claude", "CLAUDE.md"))}
        for state in (before, snapshot(machine.project))
    ]
    assert sources[0] == sources[1]


@pytest.mark.parametrize("files", [OWN_PROJECT | {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Mine.\n"}, HOOKED])
def test_what_is_installed_beside_a_pack_does_not_feed_back_into_it(machine, files):
    machine.write(files)
    machine.install(".", "codex,gemini")
    machine.run("install", "--check")


def test_a_copy_of_claude_md_in_agents_md_is_not_added_to_it_again(machine):
    machine.write(OWN_PROJECT | {"AGENTS.md": "# Team\r\n\r\nUse tabs.\r\n"})
    machine.install(".", "codex,gemini")
    assert "Use tabs." not in machine.text(".codex/config.toml")
    assert machine.text(".gemini/harnessc/project/context.md").count("Use tabs.") == 1
    machine.run("install", "--check")
    machine.write({"CLAUDE.md": "Use spaces.\n"})
    machine.run("install")
    assert "Use spaces." in machine.text(".codex/config.toml")


def test_a_skill_that_is_linked_from_the_shared_folder_is_source(machine):
    machine.write({"CLAUDE.md": "Use tabs.\n", ".agents/skills/tidy/SKILL.md": document(name="tidy", model="opus")})
    (machine.project / ".claude/skills").mkdir(parents=True)
    (machine.project / ".claude/skills/tidy").symlink_to("../../.agents/skills/tidy")
    assert "conflict" not in machine.install(".", "codex")
    assert ".agents/skills/tidy" not in machine.text(".harnessc/ledger.json")


def test_another_packs_skill_folders_are_not_faults_of_the_projects_pack(machine):
    machine.write({"CLAUDE.md": "Use tabs.\n", ".claude/commands/own.md": document()})
    machine.install(machine.pack(), "claude")
    assert "skipped-source" not in machine.install(".", "codex")


def test_the_homes_own_pack_is_not_installed_into_itself(machine):
    source = make_pack(machine.home, OWN_PROJECT) / ".claude"
    before = snapshot(machine.home)
    assert "leave out --target claude" in machine.install(source, "claude,codex", "--scope", "user", code=2)
    assert snapshot(machine.home) == before


def test_a_pack_that_was_renamed_or_has_anothers_name_is_reported(machine):
    machine.install(machine.pack(HOOKED), "claude")
    assert "uninstall --pack demo" in machine.install(machine.pack({"pack.yaml": "name: new\n"}), "claude")
    machine.run("uninstall", "--pack", "demo")
    assert "conflict" not in machine.install(machine.root / "demo", "claude")
    assert "replaces the pack of that name from ../demo" in machine.install(machine.pack(name="new"), "claude")


def test_harnesses_that_are_linked_together_in_the_home_get_one_copy(machine):
    make_pack(machine.home, {".codex/AGENTS.md": "Mine.\n", ".gemini/skills/own/SKILL.md": document(name="own")})
    (machine.home / ".gemini/GEMINI.md").symlink_to("../.codex/AGENTS.md")
    (machine.home / ".codex/skills").symlink_to("../.gemini/skills")
    pack = machine.pack(PLAIN | {"skills/tidy/SKILL.md": document(name="tidy", body="Tidy $ARGUMENTS.\n")})
    before = snapshot(machine.home)
    assert machine.install(pack, "codex,gemini", "--scope", "user").count("serves both") == 2
    assert (machine.home / ".codex/AGENTS.md").read_text().count("Be brief.") == 1
    machine.run("install", "--scope", "user", "--check")
    machine.run("uninstall", "--scope", "user")
    assert snapshot(machine.home) == before


def test_empty_lines_that_a_formatter_puts_around_a_block_are_no_edit(machine):
    machine.install(machine.pack(), "codex", "--scope", "user")
    machine.edit(machine.home / ".codex/AGENTS.md", "-->\n", "-->\n\n")
    machine.edit(machine.home / ".codex/AGENTS.md", "<!-- END", "\n<!-- END")
    machine.run("install", machine.pack(), "--scope", "user", "--check")
