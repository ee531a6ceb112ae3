import json
import shutil

import pytest

from harnessc_runtime.lib import crashes
from harnessc_runtime.lib.call import Call
from harnessc_targets import load_target
from tests.compiler.install.machine import HOOKED, hooks, snapshot
from tests.support import make_pack

AGENT = ".qwen/agents/helper.md"
SETTINGS = ".qwen/settings.json"


@pytest.fixture
def healthy(machine):
    machine.program("qwen", f"echo 'Qwen {load_target('qwen').proved_with} (build 7)'")
    machine.install(machine.pack(HOOKED), "qwen")
    return machine


def test_a_sound_install_has_no_finding(healthy):
    assert healthy.run("doctor") == "demo 0.0.0 is installed for qwen\n0 errors, 0 warnings\n"


def test_repair_restores_what_is_missing_and_only_by_force_what_is_edited(healthy):
    before = snapshot(healthy.project)
    shutil.rmtree(healthy.project / ".agents")
    (healthy.project / SETTINGS).unlink()
    healthy.write({AGENT: "Edited."})
    output = healthy.run("doctor", code=1)
    assert ".agents/skills/tidy/SKILL.md: error[missing-file]" in output and "`harnessc repair`" in output
    assert "an entry of 'hooks.PreToolUse' is missing" in output and f"{AGENT}: error[edited-file]" in output
    healthy.run("repair")
    assert healthy.text(AGENT) == "Edited."
    healthy.run("repair", "--force")
    assert healthy.text(f".harnessc/backups/{AGENT}.1") == "Edited."
    shutil.rmtree(healthy.project / ".harnessc/backups")
    assert snapshot(healthy.project) == before


def test_repair_does_not_slip_in_a_newer_pack(healthy):
    healthy.pack({"agents/helper.md": "---\ndescription: New.\n---\nA new prompt.\n", "commands/new.md": "New."})
    (healthy.project / AGENT).unlink()
    (healthy.project / ".qwen/commands/ship.md").unlink()
    assert "the pack has changed since" in healthy.run("repair", code=1)
    assert healthy.has(".qwen/commands/ship.md")
    assert not healthy.has(AGENT) and not healthy.has(".qwen/commands/new.md")


def test_only_a_repair_with_work_to_do_needs_the_pack(healthy):
    shutil.rmtree(healthy.root / "demo")
    healthy.run("repair")
    (healthy.project / AGENT).unlink()
    assert "is no longer in" in healthy.run("repair", code=1)
    healthy.run("uninstall")
    assert snapshot(healthy.project) == {}


@pytest.mark.parametrize(("script", "message"), [("exit 49", "does not run"), ("echo 3.8.1", "is Python 3.8.1")])
def test_an_interpreter_that_cannot_run_the_hooks_is_found(healthy, script, message):
    healthy.program("python3", script)
    assert f"error[broken-interpreter]: this {message}" in healthy.run("doctor", code=1)
    assert "warning[broken-interpreter]" in healthy.install(healthy.pack(HOOKED), "qwen")


def test_the_interpreter_of_the_packs_own_hooks_is_looked_for(healthy):
    healthy.install(healthy.pack({"hooks/hooks.json": hooks("cd x && node a.js")}), "qwen")
    assert "'node', which is not on the PATH" in healthy.run("doctor", code=1)


def test_a_hook_that_is_registered_twice_is_found(healthy):
    settings = healthy.data(SETTINGS)
    older = json.dumps(settings["hooks"]["PreToolUse"][0]).replace(" -X utf8", "")
    settings["hooks"]["PreToolUse"].append(json.loads(older))
    healthy.write({SETTINGS: json.dumps(settings)})
    assert "more than once on PreToolUse" in healthy.run("doctor", code=1)


def test_a_pack_in_both_scopes_is_found(healthy):
    healthy.install(healthy.pack(HOOKED), "qwen", "--scope", "user")
    for scope in ("project", "user"):
        assert "both this project and the user" in healthy.run("doctor", "--scope", scope, code=1)


def test_only_this_installs_crashes_are_reported(healthy):
    for root, hook in ((healthy.project / ".qwen/harnessc/demo", "pre:ours"), (healthy.root, "pre:theirs")):
        crashes.log(Call(healthy.env, "", hook_id=hook, root=str(root)), "PreToolUse", "it broke")
    output = healthy.run("doctor")
    assert "'pre:ours'" in output and "it broke" in output and "theirs" not in output


def test_another_version_of_the_harness_is_reported(healthy):
    healthy.program("qwen", "echo 99.1.0")
    assert "this is Qwen Code 99.1.0" in healthy.run("doctor")


def test_a_shared_file_that_no_longer_parses_is_reported(healthy):
    healthy.write({SETTINGS: "{"})
    assert f"{SETTINGS}: error[unmergeable-file]" in healthy.run("doctor", code=1)


@pytest.mark.parametrize(
    ("target", "step", "record", "data"),
    [
        ("claude", "trust the folder", ".claude.json", '{"projects": {"PROJECT": {"hasTrustDialogAccepted": true}}}'),
        ("codex", "trust the project", ".codex/config.toml", '[projects."PROJECT"]\ntrust_level = "trusted"\n'),
        ("gemini", "trust the folder", ".gemini/trustedFolders.json", '{"PROJECT": "TRUST_FOLDER"}'),
        ("pi", "trust the project", ".pi/agent/trust.json", '{"PROJECT": true}'),
        ("copilot", "trust the folder", ".copilot/config.json", '// Managed.\n{"trustedFolders": ["PROJECT"]}'),
    ],
)
def test_consent_is_asked_for_until_the_user_has_given_it(machine, target, step, record, data):
    assert step in machine.install(machine.pack(HOOKED), target)
    assert step in machine.run("doctor")
    assert snapshot(machine.home) == {}
    make_pack(machine.home, {record: data.replace("PROJECT", str(machine.project))})
    assert step not in machine.run("doctor")


def test_hermes_gets_its_fragment_printed_until_it_is_merged(machine):
    assert "external_dirs" in machine.install(machine.pack(HOOKED), "hermes")
    make_pack(machine.home, {".hermes/config.yaml": machine.text(".hermes/harnessc/demo/config.yaml")})
    output = machine.run("doctor")
    assert "merge" not in output and "--accept-hooks" in output
    events = machine.data(machine.home / ".hermes/config.yaml")["hooks"]
    approvals = [{"event": event, "command": hook["command"]} for event in events for hook in events[event]]
    make_pack(machine.home, {".hermes/shell-hooks-allowlist.json": json.dumps({"approvals": approvals})})
    assert "consent-needed" not in machine.run("doctor")


def test_a_deleted_folder_is_one_finding(healthy):
    shutil.rmtree(healthy.project / ".harnessc/runtime")
    output = healthy.run("doctor", code=1)
    assert output.count("missing-file") == 1 and "more files and entries" in output


def test_the_steps_of_consent_come_in_the_order_to_take_them(machine):
    machine.install(machine.pack(HOOKED), "codex")
    output = machine.run("doctor")
    assert output.index("trust the project") < output.index("type /hooks")


def test_a_setting_that_turns_every_hook_off_is_named(machine):
    make_pack(machine.home, {".claude/settings.json": '{"disableAllHooks": true}'})
    assert "remove disableAllHooks" in machine.install(machine.pack(HOOKED), "claude")
    machine.write({".claude/settings.local.json": '{"disableAllHooks": false}'})
    assert "disableAllHooks" not in machine.run("doctor")


@pytest.mark.parametrize(
    ("target", "path", "text", "cause"),
    [
        ("claude", ".claude/settings.json", '{ // mine\n"a": 1,}', "comments and trailing commas"),
        ("claude", ".claude/settings.json", '\ufeff{"a": "http://x,]"}', ""),
        ("codex", ".codex/hooks.json", "\ufeff{}", "a byte order mark"),
        ("qwen", SETTINGS, '{"a": 1, /* mine */ }', "trailing commas"),
        ("gemini", ".gemini/settings.json", "{ /* a, } */ }", ""),
    ],
)
def test_json_that_the_harness_itself_skips_is_reported(machine, target, path, text, cause):
    machine.write({path: text})
    for output in (machine.install(machine.pack(HOOKED), target), machine.run("doctor")):
        assert output.partition("runs no hook, as it has ")[2].partition("\n")[0] == cause
