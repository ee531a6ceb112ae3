"""`--local`: one person's layer, which git never sees."""

import os

import pytest

from tests.compiler.install.machine import ALL, HOOKED, PLAIN, snapshot
from tests.compiler.install.test_in_git import TEAM, installed, skill
from tests.compiler.upgrade.test_installs import rewind, states_during
from tests.support import document

LOCAL = ".harnessc/ledger.local.json"
MINE = {path.replace("tidy", "mine"): text.replace("tidy", "mine") for path, text in HOOKED.items()}


def everything(machine):
    """Without what git changes whenever it is asked."""
    return {path: each for path, each in snapshot(machine.project).items() if path != ".git/index"}


def test_a_harness_of_ones_own_gets_the_teams_setup_and_leaves_no_trace(repository):
    installed(repository, targets="codex")
    repository.write({".git/info/exclude": "mine\r\nno line end"})
    before = everything(repository)
    output = repository.run("install", "--local", "--target", "gemini,pi")
    assert "not done" not in output and repository.status == ""
    assert repository.has(".gemini/agents/helper.md") and "Rule A." in repository.text(
        ".pi/harnessc/project/context.md"
    )
    assert not [row for row in repository.rows("file", LOCAL) if row["file"].startswith((".agents/", ".harnessc/"))]
    repository.run("install", "--check")
    repository.run("install", "--local", "--check")
    assert "Changed no file" in repository.run("install") and repository.status == ""
    repository.run("uninstall", "--local")
    assert everything(repository) == before


def test_a_pack_of_ones_own_for_every_harness_changes_no_tracked_file(repository):
    installed(repository, {".mcp.json": '{"mcpServers": {"teams": {"command": "x"}}}'})
    before = everything(repository)
    output = repository.install(repository.pack(MINE), ALL, "--local")
    assert repository.status == "" and repository.has(".claude/skills/mine/SKILL.md")
    assert repository.data(".claude/settings.local.json")["hooks"]["PreToolUse"]
    assert ".codex/hooks.json: warning[not-personal]: this is part of the team's install" in output
    claude = output.partition("for Claude Code: ")[2].splitlines()
    assert "mcp" not in claude[0] and claude[1].startswith("  not done:") and ".mcp.json" in claude[1]
    assert not [line for line in output.splitlines() if "now runs in" in line and "codex" in line]
    repository.run("install", "--check")
    repository.run("install", "--local", "--check")
    assert "[skipped-source]" not in repository.run("install") and repository.status == ""
    repository.run("uninstall", "--local")
    assert everything(repository) == before


def test_a_skill_is_switched_off_where_a_switch_can_be_personal(repository):
    installed(repository, targets="claude,codex,gemini,opencode,pi")
    output = repository.run("install", "--local", "--without", "skill:tidy")
    assert repository.status == ""
    assert repository.data(".claude/settings.local.json") == {"skillOverrides": {"tidy": "off"}}
    assert repository.data(".opencode/opencode.jsonc") == {"permission": {"skill": {"tidy": "deny"}}}
    assert output.count("switched off: skill 'tidy'") == 3 and output.count("not done: leaving out skill") == 2
    assert "its switch is in .gemini/settings.json, which is part of the team's install" in output
    assert "not-personal" not in output
    repository.run("install", "--local", "--check")
    repository.run("install", ".", "--local", "--target", "claude")
    assert not repository.has(".claude/settings.local.json") and repository.has(".pi/settings.json")


def test_a_choice_of_models_holds_for_ones_own_harness_and_is_refused_for_the_teams(repository):
    agent = {".claude/agents/helper.md": document(name="helper", model="opus", body="You help.\n")}
    installed(repository, agent | {".claude/pack.yaml": "name: team\n"}, "gemini")
    config = repository.home / "models.yaml"
    config.write_text("models: {codex: {opus: gpt-mine}, gemini: {opus: gemini-mine}}\n")
    output = repository.run("install", "--local", "--target", "codex,gemini", "--config", config)
    assert "not done: what belongs in .gemini/agents/helper.md\n" in output
    repository.run("install", "--local")
    assert "gpt-mine" in repository.text(".codex/agents/helper.toml") and repository.status == ""


def test_a_choice_of_models_for_agents_that_are_read_from_the_source_needs_a_setting(repository):
    installed(repository, {".claude/agents/helper.md": document(name="helper", model="opus", body="You help.\n")})
    config = repository.home / "models.yaml"
    config.write_text("models: {claude: {opus: claude-mine}, cursor: {opus: other}}\n")
    output = repository.run("install", "--local", "--config", config)
    assert repository.data(".claude/settings.local.json") == {"env": {"ANTHROPIC_DEFAULT_OPUS_MODEL": "claude-mine"}}
    assert output.count("not done: the model of agent 'helper'") == 1 and repository.status == ""


def test_what_git_ignores_is_source_for_the_personal_layer_alone(repository):
    installed(repository, skill("secret") | {".gitignore": "/.claude/skills/secret\n"}, "codex")
    assert not repository.has(".agents/skills/secret")
    repository.run("install", "--local", "--target", "codex")
    assert repository.has(".agents/skills/secret/SKILL.md") and repository.status == ""
    repository.run("install", "--check")


def test_ones_own_instructions_reach_ones_own_harness_and_never_the_teams(repository):
    installed(repository, {".gitignore": "CLAUDE.local.md\n", "CLAUDE.local.md": "Call me Captain.\n"}, "codex")
    repository.run("install", "--local", "--target", "claude,pi")
    told = {path for path, (content, _) in snapshot(repository.project).items() if b"Captain" in (content or b"")}
    assert told == {"CLAUDE.local.md", ".pi/harnessc/project/context.md"} and repository.status == ""


def test_the_personal_layer_is_never_source(repository):
    installed(repository, targets="codex")
    repository.install(repository.pack(MINE), "claude", "--local")
    repository.install(".", "gemini", "--local")
    assert not repository.has(".agents/skills/mine") and not repository.has(".gemini/commands/ship.toml")


def test_it_gives_way_when_the_team_takes_up_the_harness(repository):
    installed(repository, targets="codex")
    repository.run("install", "--local", "--target", "gemini", "--without", "skill:tidy")
    output = repository.install(".", "gemini")
    assert "warning" not in output and "harnessc install --local" in output
    assert "skills" not in repository.data(".gemini/settings.json")
    repository.commit()
    repository.run("install", "--local")
    assert repository.status == ""
    repository.clone("elsewhere")
    assert repository.has(".gemini/agents/helper.md")
    repository.run("install", "--check")


def test_a_file_that_a_pull_overwrote_is_the_teams(repository):
    installed(repository, targets="codex")
    origin = repository.project
    repository.clone("mine")
    repository.run("install", "--local", "--target", "gemini")
    repository.install(repository.pack(MINE), "claude", "--local")
    mine = repository.project
    repository.enter(origin)
    repository.write(skill("mine"))
    repository.install(".", "gemini")
    repository.commit()
    repository.enter(mine)
    repository.git("pull")
    repository.run("install", "--check")
    repository.run("install", "--local")
    repository.run("doctor")
    repository.run("uninstall", "--local", "--force")
    assert repository.status == "" and repository.git("status", "--porcelain", "--ignored") == ""


def test_each_worktree_and_each_project_of_a_repository_has_its_own_lines(repository):
    repository.commit({"apps/[a] b/README.md": "An application.\n"})
    exclude = repository.text(".git/info/exclude")
    top, pack = repository.project, repository.pack(HOOKED)
    repository.git("worktree", "add", repository.root / "linked")
    projects = [top, top / "apps/[a] b", repository.root / "linked"]
    for project in projects:
        repository.enter(project)
        repository.install(pack, "claude,codex", "--local")
    for project in projects:
        repository.enter(project)
        assert repository.has(".codex/hooks.json") and repository.status == ""
        repository.run("uninstall", "--local")
    assert (top / ".git/info/exclude").read_text() == exclude


def test_a_file_that_git_would_show_is_not_written(repository):
    repository.commit({".gitignore": "!/.claude/agents/*\n"})
    repository.write({".mcp.json": "{}"})
    output = repository.install(repository.pack(), "claude", "--local")
    assert "cannot be hidden from git" in output and "may yet be committed" in output
    assert repository.status == "?? .mcp.json\n" and repository.text(".mcp.json") == "{}"


def test_doctor_and_repair_see_the_personal_layer(repository):
    repository.install(repository.pack(), "claude", "--local")
    (repository.project / ".claude/agents/helper.md").unlink()
    assert "harnessc repair --local" in repository.run("doctor", code=1)
    assert "helper.md" in repository.run("install", "--local", "--check", code=1)
    repository.run("repair")
    assert "in your personal layer" in repository.run("doctor")
    assert "uninstall --local" in repository.run("uninstall") and repository.has(".claude/agents/helper.md")


def test_a_personal_ledger_that_was_committed_is_refused(repository):
    repository.install(repository.pack(), "claude", "--local")
    repository.git("add", "--force", LOCAL)
    assert "git rm --cached" in repository.run("install", "--local", code=1)


def test_it_needs_no_repository_and_is_not_for_a_home(machine):
    machine.write(TEAM)
    machine.install(".", "codex", "--local")
    machine.run("uninstall", "--local")
    assert not machine.has(".codex") and not machine.has(".harnessc")
    assert "--scope user" in machine.install(".", "codex", "--local", "--scope", "user", code=2)


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_git_sees_nothing_at_any_kill_point_and_the_same_command_finishes(repository, monkeypatch, command):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    install = ("install", repository.pack(PLAIN), "--target", "claude", "--local")
    arguments = install if command == "install" else ("uninstall", "--local")
    if command == "uninstall":
        repository.run(*install)

    def look():
        assert not [line for line in repository.status.splitlines() if not line.endswith(("-tmp", ".lock"))]

    states = states_during(lambda: repository.run(*arguments), repository.project, look, monkeypatch)
    assert len(states) > 10
    for step, state in enumerate(states):
        rewind(repository.project, states[-1], state)
        repository.run(*arguments)
        assert states_during(lambda: None, repository.project, look, monkeypatch) == states[-1:], step
