"""Text tells of each cause once, and its counts are true."""

import json
import time

import pytest

from harnessc.build import driver
from harnessc.cli.installing import print_place_diagnostics
from harnessc.diagnostics.install_codes import EDITED_FILE, INSTALL_CONFLICT
from harnessc_ir import Location
from tests.compiler.checks.cases import rule
from tests.support import document, make_pack, run

WIDENED = "warning[widened-permission]"
CURSOR = ("--target", "cursor")


@pytest.fixture
def here(tmp_path, monkeypatch):
    (tmp_path / "demo").mkdir()
    monkeypatch.chdir(tmp_path / "demo")
    return tmp_path / "demo"


def agents(count, folder="", **header):
    header = {"tools": "Read, Edit, Write"} | header
    return {f"{folder}agents/a{n}.md": document(f"Use for {n}.", **header) for n in range(count)}


def accepting(where="*"):
    return {"pack.yaml": f"accept: [{{code: widened-tools, target: cursor, where: '{where}', reason: Known.}}]"}


@pytest.mark.parametrize("command", [("build",), ("build", "--strict"), ("check",), ("install", "--dry-run")])
def test_a_limit_is_one_warning_with_a_count_and_examples(here, command):
    result = run(*command, make_pack(here.parent / "pack", agents(6)), *CURSOR)
    assert result.stderr.count(WIDENED) == 1
    assert "  and 5 more, such as:\n    agents/a1.md:3: agent 'a1'\n    agents/a2.md:3: agent 'a2'\n" in result.stderr


def test_a_cached_result_is_folded_as_the_first_was(here, monkeypatch):
    make_pack(here, agents(6))
    time.sleep(0.015)  # Nothing is remembered of a file that changed within the clock's last tick.
    first = run("build", *CURSOR)
    monkeypatch.delattr(driver, "run_build")
    again = run("build", *CURSOR)
    assert again.stderr == first.stderr
    assert "1 warning in 6 places." in again.stdout


def test_the_plugins_of_a_marketplace_share_one_warning(here):
    plugins = [{"name": name, "source": f"./{name}"} for name in "pq"]
    market = {".claude-plugin/marketplace.json": json.dumps({"name": "shop", "plugins": plugins})}
    make_pack(here, agents(2, "p/") | agents(2, "q/") | market)
    assert run("check", *CURSOR).stdout == "0 errors, 1 warning in 4 places.\n"


def test_every_limit_and_every_way_that_it_bites_is_shown(here):
    last = {"agents/y.md": document("Use for y.", tools="Read"), "agents/z.md": document("Use for z.", maxTurns=3)}
    make_pack(here, agents(6) | last)
    text = run("build", *CURSOR, "--target", "hermes").stderr
    assert text.count(WIDENED) == 4
    assert "'readonly'" in text and "  3 | maxTurns: 3" in text


def test_json_the_lock_and_check_all_keep_each_place(here):
    make_pack(here, agents(6))
    result = json.loads(run("build", *CURSOR, "--format", "json").stdout)
    lock = json.loads((here / "dist/cursor/harnessc.lock.json").read_text())
    assert len(result["diagnostics"]) == sum(loss["grade"] == "widened" for loss in lock["losses"]) == 6
    assert run("check", *CURSOR, "--all").stderr.count(WIDENED) == 6


def test_strict_fails_until_each_place_is_accepted(here):
    make_pack(here, agents(6) | accepting("agents/a[0-4].md"))
    result = run("check", *CURSOR, "--strict")
    assert result.exit_code == 1 and result.stderr.startswith("agents/a5.md")
    make_pack(here, accepting())
    assert run("check", *CURSOR, "--strict").exit_code == 0


def test_a_flood_of_one_fault_is_folded_and_another_of_its_code_is_not_hidden(here):
    skills = {f"skills/s{n}/SKILL.md": document(f"Use for {n}.", name=f"other{n}") for n in range(11)}
    make_pack(here, skills | {"skills/z/SKILL.md": document(compatibility="x" * 501)})
    assert run("check", "--target", "claude").stdout == "0 errors, 2 warnings in 12 places.\n"


def test_errors_are_never_folded(here):
    make_pack(here, {f"agents/a{n}.md": "---\ntools: Read\n" for n in range(12)})
    assert run("build", *CURSOR).stderr.count("error[") == 12


@pytest.mark.parametrize(("code", "told"), [(INSTALL_CONFLICT, 1), (EDITED_FILE, 12)])
def test_an_install_folds_a_folder_of_conflicts_and_names_each_edited_file(capsys, code, told):
    print_place_diagnostics(code.at(Location(f"a{n}.md"), "this file is yours", "move it") for n in range(12))
    text = capsys.readouterr().err
    assert text.count("warning[") == told
    assert ("11 more files and entries, such as a1.md and a2.md" in text) == (told == 1)


def hook_count(target):
    (bundle,) = json.loads(run("build", "--target", target, "--format", "json").stdout)["bundles"]
    return bundle["assets"]["hook"]


@pytest.mark.parametrize(("target", "count"), [("claude", 4), ("codex", 3)])
def test_the_summary_counts_each_handler_that_the_bundle_has(here, target, count):
    commands = [{"type": "command", "command": each} for each in ("true", "false", "harnessc-hook hookify")]
    group = {"hooks": [*commands, {"type": "prompt", "prompt": "Is it safe?"}]}
    make_pack(here, {"hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [group]}})})
    assert hook_count(target) == count


def test_the_summary_counts_the_hooks_that_rules_bring(here):
    make_pack(here, rule("rm -rf"))
    assert hook_count("claude") == 4


def test_accepted_losses_are_not_called_nothing(here):
    make_pack(here, agents(2) | accepting())
    assert run("build", *CURSOR).stdout.splitlines()[1].endswith("  2 accepted")


def test_a_limit_that_several_harnesses_share_is_told_once_and_names_them_all(tmp_path):
    files = {".claude/settings.json": '{"sandbox": {"enabled": true}}', ".claude/commands/go.md": document()}
    arguments = "check", make_pack(tmp_path, files), "--target", "codex,copilot,qwen"
    brief = run(*arguments).output
    assert brief.count("warning[widened-permission]") == 1
    assert "for the target codex" in brief and "the same holds for copilot, qwen\n" in brief
    assert run(*arguments, "--all").output.count("warning[widened-permission]") == 3
