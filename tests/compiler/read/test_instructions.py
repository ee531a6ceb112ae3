"""A project's instruction files as rules."""

import subprocess

import pytest

from harnessc_ir import PartKind, plain_text
from tests.support import make_pack


def rules(result):
    return [(rule.directory, rule.location.path) for rule in result.pack.rules if rule.is_instructions]


def paths(result):
    return [path for _, path in rules(result)]


@pytest.mark.parametrize(
    "name",
    [
        *("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", "QWEN.md"),
        *(".github/copilot-instructions.md", ".cursorrules"),
    ],
)
def test_each_file_alone_is_a_source_and_holds_for_its_folder(read_files, name):
    result = read_files({name: "Root.\n", f"pkg/api/{name}": "Nested.\n"})
    assert (rules(result), result.codes) == ([("", name), ("pkg/api", f"pkg/api/{name}")], [])


def test_what_is_not_the_teams_own_is_passed_over(tmp_path, read_folder):
    others = ("ignored", "a/b/c/d/ignored", "node_modules/x", "vendored", ".agents/skills/x", "env", "docs/skill")
    files = {f"{folder}/AGENTS.md": f"Of {folder}.\n" for folder in (*others, "tests/fixtures")}
    files |= {"AGENTS.md": "Root.\n", ".gitignore": "ignored/\nGEMINI.md\n", "GEMINI.md": "Mine.\n"}
    files |= {"vendored/.git": "", "env/pyvenv.cfg": "", "docs/skill/SKILL.md": "", "a/CLAUDE.local.md": "Mine.\n"}
    subprocess.run(["git", "init", "-q", make_pack(tmp_path / "app", files)], check=True)
    assert paths(read_folder(tmp_path / "app")) == ["AGENTS.md", "tests/fixtures/AGENTS.md"]


@pytest.mark.parametrize(
    ("text", "is_followed"),
    [
        *((text, True) for text in ("@a.md", "Use @./a.md.", "**@a.md**", "- @a.md#part", "[@a.md](a.md)")),
        *((text, False) for text in ("`@a.md`", "```\n@a.md\n```", "me@a.md", "(@a.md)", "<!-- @a.md -->", "@x/a.md")),
    ],
)
def test_imports_are_found_as_claude_code_finds_them(read_files, text, is_followed):
    result = read_files({"CLAUDE.md": f"Be brief.\n\n{text}\n", "a.md": "More.\n"})
    assert (paths(result), result.codes) == (["CLAUDE.md"] + ["a.md"] * is_followed, [])


def test_imports_start_at_their_file_and_stop_after_four_hops_or_at_a_circle(read_files):
    chain = {f"docs/{n}.md": f"Text {n}. @{n + 1}.md @../CLAUDE.md\n" for n in range(1, 7)}
    result = read_files({"CLAUDE.md": "@docs/1.md\n", **chain})
    assert paths(result) == ["CLAUDE.md", *list(chain)[:4]]


def test_a_file_that_is_reached_late_and_then_directly_has_its_imports_followed(read_files):
    chain = {f"{n}.md": f"Text {n}. @{n + 1}.md\n" for n in range(1, 6)}
    assert "5.md" in paths(read_files({"CLAUDE.md": "@1.md\n@4.md\n", **chain}))


def test_a_file_that_two_folders_import_holds_for_both(read_files):
    nested = {f"{folder}/CLAUDE.md": "@../docs/go.md\n" for folder in "ab"}
    result = read_files({"AGENTS.md": "Root.\n", "docs/go.md": "Go.\n", **nested})
    assert {("a", "docs/go.md"), ("b", "docs/go.md")} < set(rules(result))
    assert len({rule.name for rule in result.pack.rules}) == len(result.pack.rules)


@pytest.mark.parametrize("written", [".env", "CLAUDE.local.md", "../outside.md", "~/mine.md", "link.md", "key.txt"])
def test_an_import_that_is_not_the_teams_is_reported_and_never_read(tmp_path, read_folder, written):
    files = {"CLAUDE.md": f"Be brief.\n@{written}\n", ".env": "PRIVATE", "CLAUDE.local.md": "PRIVATE"}
    files |= {"../outside.md": "PRIVATE", "key.txt": "-----BEGIN PRIVATE KEY-----\n"}
    (make_pack(tmp_path / "app", files) / "link.md").symlink_to("../outside.md")
    result = read_folder(tmp_path / "app")
    assert paths(result) == ["CLAUDE.md"]
    assert {found.severity for found in result.diagnostics} == {"warning"}
    assert any(f"'{written}'" in found.message for found in result.diagnostics)


def test_links_and_copies_are_one_rule(tmp_path, read_folder):
    files = {"AGENTS.md": "Use tabs,\nalways.\n", "GEMINI.md": "\ufeffUse tabs, always.\r\n"}
    (make_pack(tmp_path / "app", files) / "CLAUDE.md").symlink_to("AGENTS.md")
    (rule,) = read_folder(tmp_path / "app").pack.rules
    assert (rule.location.path, rule.copies) == ("AGENTS.md", ("CLAUDE.md", "GEMINI.md"))


def test_instructions_are_prose(read_files):
    text = "---\nnot closed\nRun $1 with ${CLAUDE_PLUGIN_ROOT}/x, the Read tool and the `tdd` skill.\n"
    result = read_files({"AGENTS.md": text})
    (rule,) = result.pack.rules
    assert (plain_text(rule.body), {part.kind for part in rule.body}, result.codes) == (text, {PartKind.TEXT}, [])


def test_a_block_of_ours_is_no_source_even_without_a_ledger(read_files):
    result = read_files({"AGENTS.md": "Mine.\n\n<!-- BEGIN harnessc kit -->\nOurs.\n<!-- END harnessc kit -->\n"})
    assert plain_text(result.pack.rules[0].body) == "Mine.\n"


def test_an_unreadable_nested_file_does_not_stop_the_rest(read_files):
    result = read_files({"AGENTS.md": "Root.\n", "a/AGENTS.md": b"\0" * 99})
    assert (paths(result), result.codes) == (["AGENTS.md"], ["skipped-source"])


def test_the_files_that_settings_name_are_instructions(read_files):
    files = {"opencode.json": '{"instructions": ["docs/*.md"]}', "docs/a.md": "A.\n", "TEAM.md": "Team.\n"}
    result = read_files(files | {".gemini/settings.json": '{"context": {"fileName": "TEAM.md"}}'})
    assert sorted(paths(result)) == ["TEAM.md", "docs/a.md"]


@pytest.mark.parametrize(
    ("last", "codes"), [("- Use npm.\n- Be brief.\n", []), ("- Use pnpm.\n", ["diverged-instructions"])]
)
def test_near_copies_are_reported_only_where_they_disagree(read_files, last, codes):
    shared = "- Run the tests before each commit.\n- Never push to the main branch.\n"
    assert read_files({"AGENTS.md": shared + "- Use npm.\n", "CLAUDE.md": shared + last}).codes == codes


def test_sources_in_pack_yaml_leaves_a_file_out(read_files):
    files = {"AGENTS.md": "Root.\n", "GEMINI.md": "Old.\n", "vendor/a/AGENTS.md": "Theirs.\n"}
    assert paths(read_files(files | {"pack.yaml": "sources: ['!GEMINI.md', '!vendor']\n"})) == ["AGENTS.md"]
