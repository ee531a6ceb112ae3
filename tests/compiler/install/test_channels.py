"""Rules go where only their harness reads them, beside what the user has there."""

import json
import subprocess
import tomllib

import pytest

from tests.compiler.install.machine import snapshot

RULES = {"rules/common/a.md": "Always so.\n", "rules/py/a.md": "---\npaths: ['*.py']\n---\nPython so.\n"}
EVERY = "claude,codex,gemini,opencode,pi,copilot,qwen,cursor,hermes"


def test_two_packs_and_the_user_share_a_channel_and_the_bytes_come_back(machine):
    own = {
        "AGENTS.md": "Ours.\n",
        ".codex/config.toml": "developer_instructions = 'Mine.' # Why.\n\n[tui]\nanimations = false\n",
        ".gemini/settings.json": '{\n  "context": {\n    "fileName": "AGENTS.md"\n  }\n}\n',
        ".opencode/opencode.json": '{"instructions": ["OWN.md"]}\n',
    }
    machine.write(own)
    before = snapshot(machine.project)
    for name in ("one", "two"):
        assert "shared-folder" not in machine.install(machine.pack(RULES, name), EVERY)
    assert [path.name for path in machine.project.glob("*.md")] == ["AGENTS.md"]
    assert machine.text("AGENTS.md") == "Ours.\n"
    machine.run("uninstall", "--pack", "one")
    told = tomllib.loads(machine.text(".codex/config.toml"))["developer_instructions"]
    assert (told.startswith("Mine.\n"), told.count("Always so.")) == (True, 1)
    names = machine.data(".gemini/settings.json")["context"]["fileName"]
    assert names == ["AGENTS.md", "GEMINI.md", ".gemini/harnessc/two/context.md"]
    assert machine.data(".opencode/opencode.json")["instructions"] == ["OWN.md", ".opencode/harnessc/two/context.md"]
    machine.run("uninstall")
    assert snapshot(machine.project) == before


def test_the_index_leads_to_the_file_that_the_hook_delivers(machine):
    machine.install(machine.pack(RULES), "codex")
    path = ".codex/harnessc/demo/rules/py-a.md"
    assert f"- Read `{path}` before working on `*.py`." in machine.text(".codex/config.toml")
    machine.write({"deep/down/a.py": ""})
    payload = {"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "cat deep/down/a.py"}}
    command = ["python3", ".codex/harnessc/demo/hook.py", "PostToolUse"]
    done = subprocess.run(command, input=json.dumps(payload), env=machine.env, capture_output=True, text=True)
    assert json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] == machine.text(path).strip()
    assert "Python so." in machine.text(path)


@pytest.mark.parametrize("target", ["codex", "gemini", "opencode", "pi"])
def test_always_on_rules_alone_need_no_hook(machine, target):
    machine.install(machine.pack({"rules/a.md": "Always so.\n"}), target)
    assert not machine.has(".harnessc/runtime")
    assert not machine.has(".opencode/plugins")


@pytest.mark.parametrize(
    ("target", "path", "text", "step"),
    [
        ("codex", ".codex/config.toml", 'developer_instructions = "Mine."\n', "move the text of"),
        ("gemini", ".gemini/settings.json", '{"context": {"fileName": "MINE.md"}}', "add MINE.md to"),
    ],
)
def test_a_setting_of_the_user_that_ours_would_replace_is_reported(machine, target, path, text, step):
    assert step not in machine.install(machine.pack(RULES), target)
    (machine.home / path).parent.mkdir()
    (machine.home / path).write_text(text)
    assert step in machine.run("doctor")


def test_a_projects_own_rules_are_outside_the_budget_unless_it_sets_one(machine):
    machine.write({".claude/rules/long.md": "".join(f"Sentence {number} of a rule.\n" for number in range(1_000))})
    machine.install(".", "codex")
    assert "Sentence 999 of" in machine.text(".codex/config.toml")
    machine.write({"pack.yaml": "name: project\nbudgets: {rules: 100}\n"})
    machine.install(".", "codex")
    assert "Sentence 999 of" not in machine.text(".codex/config.toml")


def test_instructions_are_outside_the_budget_and_what_passes_the_harnesss_limit_is_a_warning(machine):
    machine.write({".cursorrules": "".join(f"Sentence {number} of a long file.\n" for number in range(5_000))})
    assert "only on demand" not in machine.install(".", "codex")
    assert "Sentence 4999 of" in machine.text(".codex/config.toml")
    machine.write({"AGENTS.md": "Hermes reads this instead.\n"})
    assert "Hermes takes at most 100,000 bytes of always-on text here" in machine.install(".", "hermes")
