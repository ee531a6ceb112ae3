"""`harnessc context`."""

import json
import re
from pathlib import Path

import pytest

from tests.compiler.install.machine import ALL, snapshot
from tests.support import make_pack

PROJECT = {
    "AGENTS.md": "Run the tests before each commit.\n",
    "CLAUDE.md": "@AGENTS.md\n@docs/style.md\n\nNever push to the main branch.\n",
    "docs/style.md": "Indent with tabs.\n",
    "pkg/api/CLAUDE.md": "Every handler checks its input.\n",
    ".git/HEAD": "",
}
PAGE = Path(__file__).parents[3] / "docs/context.md"


def account(machine, target, *args):
    (found,) = json.loads(machine.run("context", *args, "--target", target, "--format", "json"))["targets"]
    return found


def paths(items):
    return [each["path"] for each in items]


def test_the_manual_shows_the_real_summary_and_nothing_is_written(machine):
    machine.write(PROJECT)
    before = snapshot(machine.root)
    assert machine.run("context").replace(str(machine.project), "/srv/shop") in PAGE.read_text()
    assert snapshot(machine.root) == before


def test_the_command_that_it_names_leaves_no_harness_lacking(machine):
    machine.write(PROJECT)
    assert paths(account(machine, "codex")["lacks"]) == ["CLAUDE.md", "docs/style.md", "pkg/api/CLAUDE.md"]
    machine.run(*re.search(r"harnessc (install .*)", machine.run("context"))[1].split())
    assert [account(machine, name)["lacks"] for name in ALL.split(",")] == [[]] * 9
    assert "harnessc install" not in machine.run("context")


def test_it_says_what_comes_twice_and_what_is_cut(machine):
    machine.write(PROJECT)
    assert "through CLAUDE.md; all of it comes twice" in machine.run("context", "--target", "copilot")
    machine.write({".codex/config.toml": "project_doc_max_bytes = 10\n"})
    (source,) = account(machine, "codex")["at_start"]
    assert (source["bytes"], source["cut"]) == (10, len(PROJECT["AGENTS.md"]) - 10)


def test_in_a_sub_folder_its_file_is_loaded_at_the_start(machine, monkeypatch):
    machine.write(PROJECT)
    assert paths(account(machine, "pi", "pkg/api")["at_start"]) == ["AGENTS.md", "pkg/api/CLAUDE.md"]
    monkeypatch.chdir("pkg/api")
    assert paths(account(machine, "hermes")["at_start"]) == ["pkg/api/CLAUDE.md"]
    assert "cd ../.. && harnessc install ." in machine.run("context")
    assert "reaches gemini, pi only when started in" in machine.run("context")


def test_personal_files_count_but_no_other_harness_lacks_them(machine):
    machine.write({"AGENTS.md": "Say one.\n", "CLAUDE.local.md": "Mine.\n"})
    make_pack(machine.home, {".claude/CLAUDE.md": "Also mine.\n"})
    claude = account(machine, "claude")
    assert {each["path"]: each["owner"] for each in claude["at_start"]} == {
        "~/.claude/CLAUDE.md": "personal",
        "CLAUDE.local.md": "personal",
    }
    assert (paths(claude["lacks"]), account(machine, "codex")["lacks"]) == (["AGENTS.md"], [])


def test_settings_change_what_is_loaded(machine):
    config = 'developer_instructions = "Be brief."\nproject_doc_fallback_filenames = ["CLAUDE.md"]\n'
    machine.write({"CLAUDE.md": "Say one.\n", ".codex/config.toml": config, ".pi/APPEND_SYSTEM.md": "Pi.\n"})
    machine.write({".gemini/settings.json": '// Ours.\n{"context": {"fileName": ["CLAUDE.md"]}}'})
    assert paths(account(machine, "codex")["at_start"]) == [".codex/config.toml", "CLAUDE.md"]
    assert paths(account(machine, "pi")["at_start"]) == ["CLAUDE.md", ".pi/APPEND_SYSTEM.md"]
    assert (paths((gemini := account(machine, "gemini"))["at_start"]), gemini["lacks"]) == (["CLAUDE.md"], [])


def test_text_is_shown_without_what_would_steer_the_terminal(machine):
    machine.write({"AGENTS.md": "Say \x1b[2Jone.\n"})
    assert machine.run("context", "--target", "codex", "--text") == "==> codex: AGENTS.md <==\nSay \\x1b[2Jone.\n"


def test_an_empty_project_is_told_where_to_begin(machine):
    assert "Write them in AGENTS.md" in machine.run("context")


@pytest.mark.parametrize("content", [b"{", b"\0\xff", b'{"context": 1, "instructions": [1, "\\u0000", "/"]}', b"[]"])
def test_broken_settings_and_a_broken_ledger_do_not_stop_it(machine, content):
    broken = (".gemini/settings.json", "opencode.json", ".codex/config.toml", ".harnessc/ledger.json")
    machine.write(
        {"AGENTS.md": "Say one.\n", ".codex/harnessc/a/manifest.json": content} | dict.fromkeys(broken, content)
    )
    assert paths(account(machine, "codex")["at_start"]) == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("args", "message"), [(["x"], "not a folder"), (["--target", "codx"], "codex"), (["--text"], "--target")]
)
def test_a_wrong_request_is_explained(machine, args, message):
    assert message in machine.run("context", *args, code=2)


def test_a_project_with_only_cursors_rules_is_told_who_lacks_them(machine):
    machine.write(
        {
            ".cursor/rules/all.mdc": "---\nalwaysApply: true\n---\nSay one.\n",
            ".cursor/rules/asked.mdc": "---\ndescription: When asked\n---\nSay two.\n",
            "docs/.cursor/rules/pages.mdc": "---\nglobs: *.mdx\n---\nSay three.\n",
        }
    )
    assert [each["globs"] for each in account(machine, "cursor")["on_touch"]] == [["docs/*.mdx"]]
    assert paths(account(machine, "codex")["lacks"]) == [".cursor/rules/all.mdc", "docs/.cursor/rules/pages.mdc"]
    assert paths(account(machine, "hermes")["lacks"]) == ["docs/.cursor/rules/pages.mdc"]
    machine.install(".", "codex")
    codex = account(machine, "codex")
    assert ([each["globs"] for each in codex["on_touch"]], codex["lacks"]) == ([["docs/*.mdx"]], [])


def test_a_rule_that_comes_on_touch_is_not_lacking_though_claude_code_ignores_its_globs(machine):
    machine.write({".claude/rules/api.md": "---\nglobs: api/**\n---\nSay one.\n"})
    assert paths(account(machine, "codex")["lacks"]) == [".claude/rules/api.md"]
    machine.install(".", "codex")
    assert account(machine, "codex")["lacks"] == []


@pytest.mark.parametrize("pointer", ["@AGENTS.md\n", "AGENTS.md\n", "# Title\n"])
def test_a_file_that_says_nothing_itself_does_not_come_twice(machine, pointer):
    machine.write(
        {"AGENTS.md": "Say one.\n", "a/AGENTS.md": "Say two.\n", "CLAUDE.md": pointer, "a/CLAUDE.md": pointer}
    )
    claude = account(machine, "claude")
    assert not any(each["repeated"] for each in claude["at_start"] + claude["on_touch"])
