"""An install says that it records, and an uninstall what remains."""

import json
import subprocess

import pytest

from tests.compiler.install.machine import HOOKED, PLAIN, hooks, snapshot

RECORDING = PLAIN | {"hooks/hooks.json": hooks("harnessc-hook observe")}
NOTICE = "Recording is on"


def test_an_install_says_when_its_hooks_record(machine):
    assert NOTICE not in machine.install(machine.pack(HOOKED, "quiet"), "codex")
    output = machine.install(machine.pack(RECORDING), "claude")
    assert NOTICE in output and "HARNESSC_RECORDING=off" in output
    assert NOTICE not in machine.install(machine.pack(RECORDING), "claude", "--hook-profile", "minimal")


def holders(machine, text):
    return [path for path, (content, _) in snapshot(machine.root).items() if text in str(content)]


@pytest.mark.parametrize("scope", ["project", "user"])
def test_uninstall_names_what_remains_and_purge_removes_only_the_recordings(machine, scope):
    machine.install(machine.pack(RECORDING), "claude", "--scope", scope)
    base = (machine.project if scope == "project" else machine.home) / ".claude"
    command = machine.data(base / "settings.json")["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    call = {
        "session_id": "s",
        "cwd": str(machine.project),
        "tool_name": "Bash",
        "tool_input": {"command": "make traced"},
    }
    env = machine.env | {"CLAUDE_PROJECT_DIR": str(machine.project)}
    subprocess.run(["/bin/sh", "-c", command], input=json.dumps(call).encode(), env=env, check=True)
    (log,) = holders(machine, "make traced")
    instinct = (machine.root / log).parent / "instincts/personal/own.yaml"
    memory = machine.project / ".ecc/memory/project/notes/own.md"
    for file in (instinct, memory, base / "agents/helper.md"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("Mine.")
    output = machine.run("uninstall", "--scope", scope, "--force")
    assert all(word in output for word in (log, "instincts: ", "memories: ", "backups of", "uninstall --purge"))
    before = snapshot(machine.root)
    assert "Would remove what" in machine.run("uninstall", "--scope", scope, "--purge", "--dry-run")
    assert snapshot(machine.root) == before
    removed, _, left = machine.run("uninstall", "--scope", scope, "--purge").partition("These remain:")
    assert log in removed and log not in left
    assert holders(machine, "make traced") == [] and len(holders(machine, "Mine.")) == 3
