"""An install in a real clone, with its guard really run."""

import json
import shutil
import subprocess

import pytest

from tests.compiler.install.machine import ALL, PLAIN, hooks, snapshot
from tests.support import document

GIT = shutil.which("git")
GUARD = '#!/bin/sh\nif grep -q "rm -rf"; then\n  echo refused >&2\n  exit 2\nfi\n'
GUARDED = PLAIN | {
    "hooks/hooks.json": hooks('"${CLAUDE_PLUGIN_ROOT}/scripts/guard.sh"'),
    "scripts/guard.sh": GUARD,
    "skills/tidy/scripts/check.sh": GUARD,
}
SCRIPTS = [".claude/harnessc/demo/pack/demo/scripts/guard.sh", ".claude/skills/tidy/scripts/check.sh"]
LEDGER = ".harnessc/ledger.json"


@pytest.fixture
def pack(machine):
    pack = machine.pack(GUARDED)
    for script in pack.rglob("*.sh"):
        script.chmod(0o755)
    return pack


@pytest.fixture
def clone(machine, monkeypatch):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run([GIT, *identity, *words], cwd=machine.project, env=machine.env, check=True, capture_output=True)

    def clone(autocrlf):
        git("init")
        git("add", "-A")
        git("commit", "-m", "Install")
        git("clone", "-c", f"core.autocrlf={autocrlf}", ".", "../another-name")
        machine.project = machine.root / "another-name"
        monkeypatch.chdir(machine.project)

    return clone


def refuses(machine, command):
    payload = {
        "session_id": "s",
        "cwd": str(machine.project),
        "tool_name": "Bash",
        "tool_input": {"command": "rm -rf x"},
    }
    env = machine.env | {"PATH": f"{machine.bin}:/usr/bin:/bin", "CLAUDE_PROJECT_DIR": str(machine.project)}
    done = subprocess.run(
        ["/bin/sh", "-c", command], input=json.dumps(payload), env=env, capture_output=True, text=True
    )
    return "refused" in done.stdout + done.stderr


def guards_hold(machine):
    files = (".claude/settings.json", ".codex/hooks.json")
    commands = [machine.data(file)["hooks"]["PreToolUse"][0]["hooks"][0]["command"] for file in files]
    return [refuses(machine, command) for command in (*commands, SCRIPTS[1], ".agents/skills/tidy/scripts/check.sh")]


@pytest.mark.parametrize("attributes", ["", "* text eol=crlf\n"])
def test_guards_run_in_a_clone_that_converts_line_ends(machine, pack, clone, attributes):
    machine.write({".gitattributes": attributes})
    machine.install(pack, ALL)
    clone("true")
    assert "\r\n" in machine.text(".claude/agents/helper.md") and "\r\n" in machine.text(".claude/settings.json")
    assert all(guards_hold(machine))
    machine.run("install", pack, "--check")
    assert "0 errors" in machine.run("doctor")


def test_a_skills_own_attributes_are_kept(machine, pack, clone):
    machine.install(machine.pack({"skills/tidy/.gitattributes": "*.sh text diff=bash"}), "claude,codex")
    clone("true")
    assert machine.text(".claude/skills/tidy/.gitattributes").startswith("*.sh text diff=bash\n")
    assert all(guards_hold(machine))


@pytest.mark.parametrize("mend", ["repair", "install"])
@pytest.mark.parametrize("fault", ["has CRLF line ends", "is no longer executable"])
def test_a_script_that_cannot_run_is_seen_and_mended(machine, pack, fault, mend):
    machine.install(pack, "claude,codex")
    before = snapshot(machine.project)
    for script in machine.project.rglob("*.sh"):
        script.write_bytes(GUARD.replace("\n", "\r\n").encode()) if "CRLF" in fault else script.chmod(0o644)
    assert not any(guards_hold(machine))
    output = machine.run("doctor", code=1)
    assert all(f"{script}: error[broken-script]: this file {fault}" in output for script in SCRIPTS)
    assert "edited" not in output + machine.run("install", pack, "--check", code=1)
    if mend == "repair":
        shutil.rmtree(pack)
    else:
        (pack / "scripts/guard.sh").chmod(0o644)  # As it would be in the same clone.
    machine.run(*(["repair"] if mend == "repair" else ["install", pack]))
    assert all(guards_hold(machine))
    assert snapshot(machine.project) == before


@pytest.mark.parametrize(
    "files",
    [GUARDED, {".claude/skills/tidy/SKILL.md": document(name="tidy"), ".claude/settings.json": hooks("true")}],
)
def test_a_project_that_is_its_own_pack_is_up_to_date_in_a_clone_of_another_name(machine, clone, files):
    machine.write(files)
    machine.install(".", ALL)
    clone("false")
    machine.run("install", "--check")
    machine.run("install", ".", "--check")


def test_a_converted_script_of_the_projects_own_pack_is_reported_and_left_alone(machine, clone):
    machine.write({".claude/settings.json": hooks("sh .claude/hooks/guard.sh"), ".claude/hooks/guard.sh": GUARD})
    machine.install(".", "codex")
    assert "0 errors" in machine.run("doctor")
    clone("true")
    machine.run("install", "--check")
    assert ".claude/hooks/guard.sh: error[broken-script]" in machine.run("doctor", code=1)
    assert "Changed no file" in machine.run("repair")


def test_a_ledger_without_the_later_keys_is_up_to_date_and_gains_them(machine, pack):
    machine.install(pack, "claude")
    ledger = machine.data(LEDGER)
    machine.write({LEDGER: machine.text(LEDGER).replace('"executable": true, ', "")})
    machine.run("install", pack, "--check")
    machine.run("install", pack)
    assert machine.data(LEDGER) == ledger and {row["file"] for row in machine.rows("executable")} >= set(SCRIPTS)
