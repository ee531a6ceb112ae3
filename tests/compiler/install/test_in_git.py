"""An install that a team commits: clones, merges, and folders that are a product too."""

import json
import subprocess

import pytest

from tests.compiler.install.machine import ALL, PLAIN, hooks, snapshot
from tests.support import document

LEDGER = ".harnessc/ledger.json"
TEAM = {
    "CLAUDE.md": "# Team\n\nFirst of all.\n\nIn between.\n\nLast of all.\n",
    ".claude/rules/a.md": "Rule A.\n",
    ".claude/rules/b.md": "Rule B.\n",
    ".claude/rules/c.md": "---\npaths: ['*.c']\n---\nRule C.\n",
    ".claude/rules/d.md": "---\npaths: ['*.d']\n---\nRule D.\n",
    ".claude/skills/tidy/SKILL.md": document(name="tidy", body="One.\n\nTwo.\n\nThree.\n"),
    ".claude/agents/helper.md": document(name="helper", body="You help.\n"),
    ".claude/settings.json": hooks("true"),
}


def installed(machine, more=None, targets=ALL):
    machine.commit(TEAM | (more or {}))
    output = machine.install(".", targets)
    machine.commit()
    return output


def branches(machine, one, other):
    for name, files in (("one", one), ("other", other)):
        machine.git("switch", "--create", name, "main")
        machine.write(files)
        machine.run("install")
        machine.commit()


@pytest.mark.parametrize("flags", [(), ("--config", "core.autocrlf=true")])
def test_check_passes_in_a_clone_of_another_name(repository, flags):
    installed(repository, {".cursor/cli.json": json.dumps({"permissions": {"deny": ["Shell(rm)"]}})})
    repository.clone("elsewhere", *flags)
    repository.run("install", "--check")
    repository.run("install", ".", "--check")
    repository.run("install")
    assert repository.status == ""


def test_the_applications_version_and_name_are_no_part_of_the_install(repository):
    installed(repository, {"package.json": '{"name": "app", "version": "1.0.0"}'})
    repository.commit({"package.json": '{"name": "renamed", "version": "2.0.0"}'})
    repository.run("install", "--check")
    repository.run("install")
    assert repository.status == ""


def test_what_git_ignores_is_told_at_install_and_not_missed_in_a_clone(repository):
    output = installed(repository, {".gitignore": ".gemini/\n*.toml\n"})
    assert ".gemini: warning[ignored-file]: git ignores this, so teammates will not get" in output
    assert ".codex/config.toml: warning[ignored-file]" in output
    repository.clone("elsewhere")
    assert not repository.has(".gemini")
    repository.run("install", "--check")
    repository.run("install")
    assert repository.has(".gemini/settings.json") and repository.status == ""


def test_an_install_that_git_ignores_whole_is_still_checked(repository):
    assert "git ignores the ledger" in installed(repository, {".gitignore": ".harnessc\n.codex\n"}, "codex")
    (repository.project / ".codex/agents/helper.toml").unlink()
    assert "this file is missing" in repository.run("install", "--check", code=1)


def test_check_names_each_file_with_its_reason(repository):
    installed(repository, targets="codex")
    repository.write({".claude/skills/new/SKILL.md": document(name="new"), ".claude/rules/a.md": "Changed.\n"})
    repository.edit(".claude/skills/tidy/SKILL.md", "One.", "Changed.")
    (repository.project / ".claude/agents/helper.md").unlink()
    found = json.loads(repository.run("install", "--check", "--format", "json", code=1))["diagnostics"]
    reasons = {each["path"]: each["message"] for each in found if each["code"] == "out-of-date"}
    assert "is not installed" in reasons.pop(".agents/skills/new/SKILL.md")
    assert "differs from what .claude/skills/tidy/SKILL.md gives" in reasons.pop(".agents/skills/tidy/SKILL.md")
    assert "no longer gives" in reasons.pop(".codex/agents/helper.toml")
    assert "developer_instructions" in reasons.pop(".codex/config.toml")


def skill(name):
    return {f".claude/skills/{name}/SKILL.md": document(name=name)}


def instructions(old):
    return {"CLAUDE.md": TEAM["CLAUDE.md"].replace(old, "Changed.\n\nAnd added.")}


def scoped(name):
    return {f".claude/rules/{name}.md": TEAM[f".claude/rules/{name}.md"] + "More.\n"}


CHANGES = {
    "always-on rules": ({".claude/rules/a.md": "New A.\n\nMore.\n"}, {".claude/rules/b.md": "New B.\n"}),
    "scoped rules": (scoped("c"), scoped("d")),
    "paragraphs of the instructions": (instructions("First of all."), instructions("Last of all.")),
    "skills far apart": (skill("alpha"), skill("zulu")),
    "neighbouring skills": (skill("new-a"), skill("new-b")),
}


@pytest.mark.parametrize(
    ("change", "has_attributes"), [(name, name.startswith(("neighbouring", "skills"))) for name in CHANGES]
)
def test_two_branches_merge_to_what_an_install_would_write(repository, change, has_attributes):
    """A hosting service may merge without the attributes, so changed rules must not need them."""
    installed(repository)
    branches(repository, *CHANGES[change])
    repository.write({} if has_attributes else {".git/info/attributes": "ledger.json merge=text\n"})
    repository.git("merge", "one")
    repository.run("install", "--check")
    assert "edited-file" not in repository.run("doctor") + repository.run("uninstall")
    assert {path.split("/")[0] for path in snapshot(repository.project)} == {".git", ".claude", "CLAUDE.md"}


def test_check_passes_when_both_branches_changed_one_skill(repository):
    installed(repository, targets="codex")
    path = ".claude/skills/tidy/SKILL.md"
    branches(repository, *({path: TEAM[path].replace(word, "Changed.")} for word in ("One.", "Three.")))
    repository.git("merge", "one")
    repository.run("install", "--check")
    repository.run("install")
    assert "edited-file" not in repository.run("doctor")


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_an_install_resolves_conflict_markers_in_the_ledger(repository, style):
    installed(repository, targets="codex")
    branches(repository, *CHANGES["neighbouring skills"])
    repository.write({".git/info/attributes": "ledger.json merge=text\n"})
    with pytest.raises(subprocess.CalledProcessError):
        repository.git("-c", f"merge.conflictStyle={style}", "merge", "one")
    for command in (["install", "--check"], ["doctor"]):
        output = repository.run(*command, code=1)
        assert "conflict markers" in output and "run `harnessc install`" in output
    assert "install-conflict" not in repository.run("install")
    repository.run("install", "--check")
    assert {f".agents/skills/new-{x}/SKILL.md" for x in "ab"} <= {row["file"] for row in repository.rows("file")}


def test_force_settles_two_always_on_rules_that_were_added_at_one_place(repository):
    installed(repository, targets="codex,pi")
    branches(repository, {".claude/rules/new-a.md": "New A.\n"}, {".claude/rules/new-b.md": "New B.\n"})
    with pytest.raises(subprocess.CalledProcessError):
        repository.git("merge", "one")
    joined = repository.git("diff", "--name-only", "--diff-filter=U").split()
    assert joined == [".codex/agents/helper.toml", ".codex/config.toml", ".pi/harnessc/project/context.md"]
    repository.git("checkout", "--ours", *joined)
    repository.run("install", "--force")
    repository.run("install", "--check")
    assert all("New A.\n\nNew B." in repository.text(path) for path in joined)


def test_a_file_added_for_a_harness_that_another_branch_removed_goes(repository):
    installed(repository, targets="codex,hermes")
    repository.git("switch", "--create", "one")
    repository.run("uninstall", "--target", "hermes")
    repository.commit()
    repository.git("switch", "main")
    repository.write(skill("alpha"))
    repository.run("install")
    repository.commit()
    repository.git("merge", "one")
    repository.run("install")
    assert not repository.has(".hermes/skills/alpha") and repository.has(".agents/skills/alpha")


def test_an_edit_to_joined_rules_is_still_noticed(repository):
    installed(repository, targets="codex,pi")
    for path in (".codex/config.toml", ".pi/harnessc/project/context.md"):
        repository.edit(path, "Rule A.", "Mine.")
    assert repository.run("install").count("[edited-file]") == 2


PRODUCT = {".claude-plugin/plugin.json": '{"name": "kit"}', "skills/sold/SKILL.md": document(name="sold")}
MARKETPLACE = {
    ".claude-plugin/marketplace.json": json.dumps(
        {"name": "shop", "owner": {"name": "Shop"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    ),
    "kit/skills/sold/SKILL.md": document(name="sold"),
}


@pytest.mark.parametrize("product", [PRODUCT, MARKETPLACE, {"skills/sold/SKILL.md": document(name="sold")}])
def test_a_folder_that_is_both_is_installed_as_the_project(machine, product):
    machine.write(product | skill("ours"))
    assert "harnessc install . --as product" in machine.install(".", "codex")
    machine.run("install")
    assert machine.has(".agents/skills/ours") and not machine.has(".agents/skills/sold")


@pytest.mark.parametrize("product", [PRODUCT, MARKETPLACE])
def test_an_earlier_install_of_the_product_keeps_updating_as_that(machine, product):
    machine.write(product | skill("ours"))
    machine.install(".", "codex", "--as", "product")
    assert "harnessc install . --as project" in machine.install(".", "codex")
    machine.run("install")
    assert machine.has(".agents/skills/sold") and not machine.has(".agents/skills/ours")
    machine.install(".", "codex", "--as", "project")
    machine.run("install", "--check")
    assert machine.has(".agents/skills/sold") and machine.has(".agents/skills/ours")


def test_a_product_whose_project_has_nothing_to_install_is_the_product(machine):
    machine.write(PRODUCT | {".claude/settings.json": "{}"})
    machine.install(".", "codex")
    assert machine.has(".agents/skills/sold")


def test_a_project_without_a_claude_folder_updates(machine):
    machine.write({"AGENTS.md": "Old.\n"})
    machine.install(".", "gemini")
    machine.write({"AGENTS.md": "New.\n"})
    machine.run("install")
    machine.run("install", "--check")


def test_an_update_remembers_the_config(machine):
    pack = machine.pack(PLAIN | {"agents/helper.md": document(name="helper", model="opus", body="You help.\n")})
    machine.write({"mine.yaml": "models: {codex: {opus: gpt-mine}}\n"})
    machine.install(pack, "codex", "--config", "mine.yaml")
    for flags in (["--target", "codex"], ["--target", "pi"], []):
        machine.run("install", pack, *flags)
        assert "gpt-mine" in machine.text(".codex/agents/helper.toml")
    (machine.project / "mine.yaml").unlink()
    assert "--config mine.yaml, which is gone" in machine.run("install", pack, code=2)


def test_leaving_out_what_a_shared_folder_still_gives_is_not_done(machine):
    machine.install(machine.pack(), "codex,gemini")
    output = machine.install(machine.pack(), "codex", "--without", "skill:tidy", "--without", "agent:helper")
    assert ".agents/skills/tidy/SKILL.md: warning[not-left-out]: Codex" in output
    assert "not done: leaving out skill 'tidy'\n" in output and not machine.has(".codex/agents/helper.toml")
    assert "not done" not in machine.install(machine.pack(), "codex,gemini", "--without", "skill:tidy")


def test_leaving_out_a_source_that_the_harness_reads_itself_is_not_done(machine):
    machine.write(TEAM)
    data = json.loads(machine.install(".", "codex,opencode", "--without", "skill:tidy", "--format", "json"))
    assert data["undone"] == [{"pack": "project", "target": "opencode", "what": "leaving out skill 'tidy'"}]


def test_rules_added_on_two_branches_all_hold_after_taking_one_side(repository):
    def denying(*programs):
        rules = [f"Bash({program}:*)" for program in programs]
        return {".claude/settings.json": json.dumps({"permissions": {"deny": rules}}, indent=2)}

    installed(repository, denying("b", "c", "d", "e"), "qwen")
    branches(repository, denying("a", "b", "c", "d", "e"), denying("b", "c", "d", "e", "f"))
    with pytest.raises(subprocess.CalledProcessError):
        repository.git("merge", "one")
    assert "a merge left conflict markers in it" in repository.run("install", code=1)
    repository.git("checkout", "--ours", ".qwen/settings.json")
    repository.run("install")
    assert sorted(repository.data(".qwen/settings.json")["permissions"]["deny"]) == [f"Bash({x} *)" for x in "abcdef"]
