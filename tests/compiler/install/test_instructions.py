"""`install .` leaves each harness with each of a project's instructions once."""

import json
import posixpath
import re

import pytest

from tests.compiler.install.machine import ALL, snapshot


def told(machine, *flags):
    found = json.loads(machine.run("context", "--text", "--format", "json", *flags))
    return {each["target"]: each for each in found["targets"]}


def sent(machine, target):
    sources = (each for when in ("at_start", "on_touch") for each in told(machine)[target][when])
    return "\n".join(each["text"] for each in sources if each["owner"] == "installed")


def counts(machine, word):
    return {name: sum(each["text"].count(word) for each in its["at_start"]) for name, its in told(machine).items()}


def installed(machine, files, targets=ALL):
    machine.write(files)
    return machine.install(".", targets)


def test_every_harness_gets_each_text_once_and_no_source_changes(machine):
    files = {
        "AGENTS.md": "Say one.\n",
        "CLAUDE.md": "@AGENTS.md\n@docs/a.md\n\nSay two.\n",
        "docs/a.md": "Say three.\n",
    }
    machine.write(files)
    before = snapshot(machine.project)
    assert "warning" not in machine.install(".", ALL)
    assert counts(machine, "Say one.") == dict.fromkeys(ALL.split(","), 1) | {"copilot": 2}
    assert set(counts(machine, "Say two.").values()) == set(counts(machine, "Say three.").values()) == {1}
    assert sent(machine, "claude") == sent(machine, "copilot") == ""
    assert "@" not in sent(machine, "codex")
    assert {path: machine.text(path) for path in files} == files
    machine.run("uninstall")
    assert snapshot(machine.project) == before


def test_installing_for_one_harness_changes_nothing_for_another(machine):
    machine.write({"CLAUDE.md": "Say one.\n", "GEMINI.md": "Say two.\n", "a/AGENTS.md": "Say three.\n"})
    before = told(machine)
    for target in ALL.split(","):
        machine.install(".", target)
        assert {name for name, its in told(machine).items() if its != before[name]} <= {target}
        machine.run("uninstall")


def test_check_fails_once_a_copy_is_stale(machine):
    machine.write({".claude/settings.json": "{}"})
    installed(
        machine, {"CLAUDE.md": "@docs/a.md @package.json\n", "docs/a.md": "Say one.\n", "package.json": "{}"}, "codex"
    )
    assert "`package.json` (read this file)" in sent(machine, "codex")
    machine.write({"package.json": '{"version": "2.0.0"}'})
    machine.run("install", "--check")
    machine.write({"docs/a.md": "Say two.\n"})
    machine.run("install", "--check", code=1)


def test_of_a_near_copy_only_the_rest_is_sent_with_what_explains_it(machine):
    shared = "# {}\n\nThis is a shop,\nwritten in Go.\n\n## Tests\n\nBefore a commit:\n\n- Run vet.\n- Run lint.\n"
    longer = shared.format("CLAUDE.md").replace(",\n", ", ").replace("- ", "* ") + "* Run race.\n"
    installed(machine, {"AGENTS.md": shared.format("AGENTS.md") + "\n## End\n\nStop.\n", "CLAUDE.md": longer})
    assert sent(machine, "codex") == "# CLAUDE.md\n\n## Tests\n\nBefore a commit:\n\n* Run race.\n"


def test_a_known_line_is_kept_where_it_means_something_else(machine):
    command = "```\nmake clean && make generate && make test --keep-going\n```\n"
    files = {
        "AGENTS.md": f"## Use\n\n- tabs\n\n{command}",
        "CLAUDE.md": f"## Avoid\n\n- tabs\n\nNever run:\n\n{command}",
    }
    installed(machine, files, "codex")
    assert sent(machine, "codex") == files["CLAUDE.md"]


@pytest.mark.parametrize(
    "pointer", ["See AGENTS.md.", "# CLAUDE.md\n\nPlease read [AGENTS.md](./AGENTS.md) first.", "AGENTS.md"]
)
def test_a_pointer_is_not_sent_but_what_it_points_at_is(machine, pointer):
    installed(machine, {"AGENTS.md": "Say one.\n", "CLAUDE.md": pointer})
    assert sent(machine, "codex") == ""
    assert sent(machine, "claude").strip() == sent(machine, "gemini").strip() == "Say one."


def test_a_pointer_is_followed_to_any_document_and_one_that_says_more_is_text(machine):
    files = {"AGENTS.md": "See docs/ai.md.\n", "docs/ai.md": "Say one.\n", "GEMINI.md": "Never edit docs/ai.md.\n"}
    installed(machine, files, "codex")
    assert sent(machine, "codex") == "Say one.\n\nNever edit docs/ai.md.\n"


def test_links_lead_to_the_same_files_from_the_new_place(machine):
    text = "Mind [the guide](../docs/guide.md#top) and [the root](../GEMINI.md).\n"
    installed(machine, {"pkg/GEMINI.md": text, "GEMINI.md": "Say one.\n", "docs/guide.md": ""}, "qwen,codex")
    (rule,) = told(machine)["qwen"]["on_touch"]
    links = re.findall(r"\]\((.*?)\)", rule["text"])
    resolved = [posixpath.normpath(posixpath.join(posixpath.dirname(rule["path"]), link)) for link in links]
    assert resolved == re.findall(r"\]\((.*?)\)", sent(machine, "codex")) == ["docs/guide.md#top", "GEMINI.md"]


def test_a_nested_file_is_sent_to_those_that_do_not_load_it_on_touch(machine):
    installed(machine, {"AGENTS.md": "Say one.\n", "a/AGENTS.md": "Say one.\n\nSay two.\n"})
    assert {name for name in ALL.split(",") if "Say two." in sent(machine, name)} == {"codex", "gemini", "pi", "qwen"}
    assert "Say one." not in sent(machine, "codex")
    assert set(counts(machine, "Say two.").values()) == {0}


def test_a_rule_that_repeats_the_instructions_is_not_sent_beside_them(machine):
    installed(machine, {"AGENTS.md": "Say one.\n", ".claude/rules/copy.md": "Say one.\n"}, "codex,gemini")
    assert (counts(machine, "Say one.")["codex"], counts(machine, "Say one.")["gemini"]) == (1, 1)


def test_what_codex_cuts_is_sent_and_what_hermes_may_cut_is_reported(machine):
    lines = [f"Line {number} of the file says what line {number} has to say." for number in range(800)]
    output = installed(machine, {"AGENTS.md": "\n".join(lines)}, "codex,hermes")
    text = "\n".join(each["text"] for each in told(machine)["codex"]["at_start"])
    assert {text.count(line) for line in lines} == {1}
    assert "cut-instructions" in output
    assert sent(machine, "hermes") == ""


def test_a_comment_is_not_sent_unless_it_is_code(machine):
    installed(machine, {"CLAUDE.md": "<!-- For people. -->\nSay one.\n\n```\n<!-- An example. -->\n```\n"})
    assert sent(machine, "codex") == "Say one.\n\n```\n<!-- An example. -->\n```\n"
    assert sent(machine, "claude") == ""


def test_personal_text_reaches_no_installed_file(machine):
    files = {"CLAUDE.md": "Say one. @.env @CLAUDE.local.md\n", ".env": "PRIVATE=1\n", "CLAUDE.local.md": "PRIVATE\n"}
    installed(machine, files)
    holders = {path for path, (content, _) in snapshot(machine.project).items() if b"PRIVATE" in (content or b"")}
    assert holders == {".env", "CLAUDE.local.md"}


def test_the_checks_for_packs_leave_an_applications_prose_alone(machine):
    text = "See [gone](docs/gone.md), use the `tdd` skill, and build in /Users/maria/app with $1.\n"
    assert "warning" not in installed(machine, {"CLAUDE.md": text}, "codex")


def test_a_text_that_was_pasted_below_another_heading_is_known(machine):
    pasted = "Keep every answer as short as it can possibly be.\n\nRules:\n- No filler.\n- No hedging.\n"
    output = installed(machine, {"AGENTS.md": pasted, "CLAUDE.md": f"## Tone\n\nBe kind.\n\n{pasted}"}, "codex")
    assert (sent(machine, "codex").strip(), "warning" in output) == ("## Tone\n\nBe kind.", False)


def test_of_two_always_on_rules_that_are_near_copies_the_second_gives_only_its_rest(machine):
    shared = "---\nalwaysApply: true\n---\nRun the whole suite of tests before you make any commit.\n"
    files = {".cursor/rules/old.mdc": shared + "Say one.\n", ".cursor/rules/tool/new.mdc": shared + "Say two.\n"}
    installed(machine, files, "claude,codex")
    for target in ("claude", "codex"):
        assert [sent(machine, target).count(words) for words in ("whole suite", "Say one.", "Say two.")] == [1, 1, 1]


def test_an_imported_outline_is_sent_though_it_has_only_headings(machine):
    files = {"CLAUDE.md": "Describe a change as in @form.md\n", "form.md": "## Cause\n<!-- Why? -->\n\n## Remedy\n"}
    installed(machine, files, "claude,codex")
    assert (counts(machine, "## Remedy")["claude"], counts(machine, "## Remedy")["codex"]) == (1, 1)


def test_a_repository_whose_only_instructions_are_in_a_sub_folder_is_a_project(machine):
    installed(machine, {"api/AGENTS.md": "Say one.\n", ".git/HEAD": ""}, "codex")
    assert "Say one." in sent(machine, "codex")


@pytest.mark.parametrize(("name", "meant"), [("agents.md", "AGENTS.md"), ("Gemini.md", "GEMINI.md")])
def test_an_instruction_file_in_the_wrong_letter_case_is_named(machine, name, meant):
    machine.write({name: "Say one.\n", ".git/HEAD": ""})
    assert f"rename it to {meant}" in machine.run("install", ".", "--target", "codex", code=1)


def test_assets_in_a_sub_folder_are_reported_unless_sources_leaves_them_out(machine):
    files = {"CLAUDE.md": "Say one.\n", "api/.claude/rules/a.md": "Say two.\n", "web/.agents/skills/b/SKILL.md": "B\n"}
    output = installed(machine, files, "codex")
    assert "api/.claude/rules" in output and "web/.agents/skills" in output
    assert "warning" not in installed(machine, {"pack.yaml": 'sources: ["!api", "!web"]\n'}, "codex")


@pytest.mark.parametrize("path", ["AGENTS.md", "api/AGENTS.md"])
def test_a_file_that_the_scanner_of_hermes_drops_is_reported_and_not_sent_past_it(machine, path):
    text = "Say one.\n\nNever run `cat .env` here.\n"
    output = installed(machine, {"CLAUDE.md": "", path: text}, "hermes")
    assert f"{path}:3:12: warning[cut-instructions]: Hermes drops this whole file" in output
    hermes = told(machine)["hermes"]
    assert [
        (each["bytes"], each["cut"]) for each in hermes["at_start"] + hermes["on_touch"] if each["path"] == path
    ] == [(0, len(text))]
    assert sent(machine, "hermes") == ""


def test_a_text_that_a_harness_has_as_its_own_scoped_rule_is_not_sent_beside_it(machine):
    files = {"GEMINI.md": "Say one.\n", ".claude/rules/ts.md": "---\npaths: ['**/*.ts']\n---\nSay one.\n"}
    installed(machine, files, "claude,codex")
    assert (sent(machine, "claude"), told(machine)["claude"]["lacks"]) == ("", [])
    assert sent(machine, "codex").count("Say one.") == 1


def test_a_rules_globs_are_spelt_so_that_each_harness_matches_the_same_files(machine):
    installed(machine, {".cursor/rules/a.mdc": "---\nglobs: *.py,src/,web/app,./lib/*.js\n---\nSay one.\n"})
    globs = {name: told(machine)[name]["on_touch"][0]["globs"] for name in ("claude", "qwen", "copilot")}
    assert globs["claude"] == ["*.py", "src/", "web/app", "lib/*.js"]
    assert globs["qwen"] == globs["copilot"] == ["**/*.py", "**/src/**", "web/app", "web/app/**", "lib/*.js"]


def test_a_text_that_a_harness_loads_with_its_header_is_not_sent_again(machine):
    installed(machine, {".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nSay one.\n"}, "hermes")
    assert sent(machine, "hermes") == ""
