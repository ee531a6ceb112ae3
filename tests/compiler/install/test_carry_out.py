"""A run is stopped at each change to the disk, with no chance to clean up, as by SIGKILL."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from time import sleep

import pytest

from harnessc import install as installer
from harnessc.build.request import Request
from harnessc.install import carry_out, goals
from harnessc.write import apply
from harnessc.write.shared_files import SharedFile
from tests.compiler.install.machine import HOOKED, OWN_HOOK, USERS_FILES, hooks, snapshot
from tests.support import document

KILLED = 9
TARGETS = ("claude", "codex")
FIRST = {path: HOOKED[path] for path in ("hooks/hooks.json", "scripts/note.sh", "rules/common/style.md", ".mcp.json")}
FIRST["skills/tidy/SKILL.md"] = document(name="tidy")
SECOND = {
    "hooks/hooks.json": hooks(OWN_HOOK.replace("note", "other")),
    "scripts/other.sh": "true\n",
    "rules/common/style.md": "Be kind.\n",
    ".mcp.json": '{"mcpServers": {"web": {"command": "web-server"}}}',
    "agents/helper.md": document(name="helper"),
}


def killed_at(step, action):
    """Whether the action was still running at that step."""
    if pid := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert code in (0, KILLED)
        return code == KILLED
    steps = count()

    def mortal(call, is_only_step):
        def stopped(*args, **options):
            if not is_only_step and next(steps) == step:  # With the temporary file written, and not yet renamed.
                os._exit(KILLED)
            call(*args, **options)
            if next(steps) == step:
                os._exit(KILLED)

        return stopped

    try:
        for name in ("replace", "unlink", "rmdir", "mkdir"):
            setattr(os, name, mortal(getattr(os, name), name != "replace"))
        os._exit(0 if action().ok else 1)
    finally:
        os._exit(1)


@pytest.fixture
def quick(monkeypatch):
    """Compiles each pack once and links only the entry script, as every further module is one more of the same step."""
    compiled, cache = goals.compiled, {}

    def once(job, place):
        if job.request.pack not in cache:
            cache[job.request.pack] = compiled(job, place)
        return cache[job.request.pack]

    monkeypatch.setattr("harnessc.link.runtime.closure", lambda modules: [])
    monkeypatch.setattr(goals, "compiled", once)
    monkeypatch.setattr(installer, "broken_programs", lambda place, records: ())
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return all(item in whole for item in part) if isinstance(part, list) else whole == part


def assert_nothing_is_lost(machine, users):
    for path, text in users.items():
        assert holds(machine.data(path), SharedFile(path, text.encode()).data)
        assert machine.text(path).startswith(text[:15])
    for file in (path for path in (".claude/settings.json", ".codex/hooks.json") if machine.has(path)):
        text = machine.text(file)
        scripts = re.findall(r"\.codex/harnessc/demo/hook\.py", text)
        scripts += [f".claude/harnessc/demo/pack/demo/{name}" for name in re.findall(r"scripts/\w+\.sh", text)]
        assert all(map(machine.has, scripts))
    if machine.has(".codex/hooks.json"):
        named = re.findall(r"scripts/\w+\.sh", machine.text(".codex/harnessc/demo/manifest.json"))
        assert named and all(machine.has(f".codex/harnessc/demo/pack/demo/{name}") for name in named)


def assert_quiet(outcome):
    """The versions of the pack lie in two folders, so the second is said to replace the first."""
    others = [found for found in outcome.diagnostics if "replaces the pack" not in found.message]
    assert outcome.ok and [found for found in others if found.code != "shared-folder"] == []


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("command", ["install", "update", "uninstall"])
def test_a_kill_at_any_write_loses_nothing_and_the_next_run_finishes(machine, quick, command):
    users = {path: USERS_FILES[path] for path in ("AGENTS.md", ".claude/settings.json", ".codex/config.toml")}
    machine.write(users)
    place, untouched = machine.place(), snapshot(machine.project)
    first, second = (Request(str(machine.pack(files, f"{n}/demo")), TARGETS) for n, files in enumerate((FIRST, SECOND)))
    actions = {
        "install": lambda: installer.install(first, place),
        "update": lambda: installer.install(second, place),
        "uninstall": lambda: installer.uninstall(place),
    }
    if command != "install":
        actions["install"]()
    start = shutil.copytree(machine.project, machine.root / "start")
    actions[command]()
    finished = snapshot(machine.project)
    for step in count():
        machine.project.rename(machine.root / f"before-{step}")
        shutil.copytree(start, machine.project)
        if not killed_at(step, actions[command]):
            break
        assert_nothing_is_lost(machine, users)
        if command != "uninstall" and step % 3 == 0:  # The user may as well change their mind.
            other = shutil.copytree(machine.project, machine.root / f"stopped-{step}")
            assert_quiet(installer.uninstall(replace(place, project=other)))
            assert snapshot(other) == untouched, step
        assert_quiet(actions[command]())
        assert snapshot(machine.project) == finished, step
    assert step > 20


def test_doctor_tells_of_a_stopped_run(machine, monkeypatch):
    def full_disk(*args):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(apply, "_in_the_way", full_disk)
        assert "No space left" in machine.install(machine.pack(), "claude", code=1)
    assert "[unfinished-run]" in machine.run("doctor", code=1)
    assert "[unfinished-run]" in machine.run("repair", code=1)
    machine.install(machine.pack(), "claude")
    machine.run("doctor")


def test_a_setting_that_a_harness_saves_during_the_run_is_not_overwritten(machine, monkeypatch):
    in_the_way = apply._in_the_way
    machine.write({".mcp.json": "{}"})
    with monkeypatch.context() as patch:
        patch.setattr(apply, "_in_the_way", lambda plan: machine.write({".mcp.json": '{"a": 1}'}) or in_the_way(plan))
        assert "another program changed" in machine.install(machine.pack(), "claude", code=1)
    machine.install(machine.pack(), "claude")
    assert list(machine.data(".mcp.json")) == ["a", "mcpServers"]


def test_installs_at_once_do_not_interleave(machine):
    names = ["a", "b", "c"]
    packs = [machine.pack({"rules/r.md": f"Rule {name}.\n", "hooks/hooks.json": hooks("true")}, name) for name in names]
    command = [sys.executable, "-c", "from harnessc.cli import main; main()", "install", "--target", "codex"]
    runs = [subprocess.Popen([*command, pack], env=machine.env, stdout=subprocess.DEVNULL) for pack in packs]
    assert [run.wait() for run in runs] == [0, 0, 0]
    blocks = machine.data(".codex/config.toml")["developer_instructions:blocks"]
    assert sorted(blocks) == [row["pack"] for row in machine.rows("source")] == names
    assert len(machine.data(".codex/hooks.json")["hooks"]["PreToolUse"]) == 3
    machine.run("uninstall")
    assert snapshot(machine.project) == {}


def test_the_lock_excludes_others_though_each_holder_deletes_it(machine):
    inside, most = [], []

    def hold(_):
        with carry_out.locked(machine.place()):
            inside.append(1)
            sleep(0.02)
            most.append(len(inside))
            inside.pop()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(hold, range(20)))
    assert set(most) == {1} and snapshot(machine.project) == {}
