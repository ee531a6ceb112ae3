"""An install that the first release made is updated and uninstalled by this one."""

import json
import os
import subprocess
import sys
from itertools import pairwise

import pytest

from harnessc.write import ledger
from harnessc.write.paths import LEDGER
from harnessc_ir import Location
from tests.compiler.upgrade.stored import restore, state_of, stored_files

FOLDERS = {"project": "project", "user": "home"}
WITH_COMMAND_HOOKS = ("claude", "codex", "gemini")


def users_own(machine, scope):
    return state_of(restore(machine.root / "own", stored_files(f"before/{FOLDERS[scope]}")))


@pytest.mark.parametrize("scope", FOLDERS)
def test_an_old_install_is_healthy_and_uninstalls_to_the_users_own_bytes(stored, scope):
    machine = stored(f"installed/{FOLDERS[scope]}")
    machine.assert_guarded(scope, WITH_COMMAND_HOOKS)
    assert "0 errors" in machine.run("doctor", "--scope", scope)
    machine.run("uninstall", "--scope", scope)
    assert state_of(machine.base(scope)) == users_own(machine, scope)


@pytest.mark.parametrize("scope", FOLDERS)
def test_an_old_install_updates_to_what_a_new_one_would_be(stored, scope):
    machine = stored(f"installed/{FOLDERS[scope]}")
    base, install = machine.base(scope), ("install", machine.pack, "--scope", scope)
    registered = json.loads((base / ".codex/hooks.json").read_bytes())["hooks"]
    machine.run(*install, "--check", code=1)
    machine.run(*install)
    machine.run(*install, "--check")
    assert "0 errors" in machine.run("doctor", "--scope", scope)
    # Or Codex would ask for trust again. It must for the event at which scoped rules are now delivered.
    registered.pop("PostToolUse", None)
    assert json.loads((base / ".codex/hooks.json").read_bytes())["hooks"].items() >= registered.items() != set()
    if scope == "project":
        roots = ("AGENTS.md", "GEMINI.md")
        now, own = state_of(base), state_of(restore(machine.root / "roots", stored_files("before/project")))
        assert [now.get(path) for path in roots] == [own.get(path) for path in roots]
    assert json.loads((base / ".codex/harnessc/kit/ecc/setup.json").read_text()) == {"hooks": {"profile": "strict"}}
    machine.assert_guarded(scope, WITH_COMMAND_HOOKS)
    launchers = list(base.rglob("harnessc-runtime.py"))
    for launcher in launchers:
        subprocess.run([sys.executable, "-IS", launcher, "memory", "search"], env=machine.env, check=True)
    assert launchers

    updated = state_of(base)
    machine.run("uninstall", "--scope", scope)
    assert state_of(base) == users_own(machine, scope)
    machine.run(*install, "--target", "claude,codex,gemini,pi", "--hook-profile", "strict")
    assert state_of(base).keys() == updated.keys()


def states_during(action, folder, look, monkeypatch):
    """Every state of the folder that a kill could leave. `look` is called while the folder is in that state."""
    states = [state_of(folder)]

    def observe():
        if (state := state_of(folder)) != states[-1]:
            states.append(state)
            look()

    def observed(call):
        def step(*args, **options):
            observe()
            call(*args, **options)
            observe()

        return step

    with monkeypatch.context() as patch:
        for name in ("replace", "rename", "unlink", "remove", "rmdir", "mkdir"):
            patch.setattr(os, name, observed(getattr(os, name)))
        action()
    return states


def rewind(folder, now, then):
    for path in sorted(now.keys() - then.keys(), reverse=True):
        (folder / path).unlink() if now[path] else (folder / path).rmdir()
    restore(folder, dict(then.items() - now.items()))


def files_of(state):
    return {(path, file) for path, file in state.items() if file and not path.endswith(".lock")}


@pytest.mark.parametrize(("scope", "targets"), [("project", ("claude", "codex")), ("user", ("codex",))])
def test_the_guards_hold_at_every_kill_point_of_the_update_and_the_same_command_finishes(
    stored, monkeypatch, scope, targets
):
    machine = stored(f"guarded/{FOLDERS[scope]}")
    base = machine.base(scope)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)

    def update():
        machine.run("install", machine.pack, "--scope", scope)

    states = states_during(update, base, lambda: machine.assert_guarded(scope, targets), monkeypatch)
    assert len(states) > 50
    for earlier, later in pairwise(states):  # So no step went unseen.
        assert len(files_of(later) - files_of(earlier)) <= 1
    for step, state in enumerate(states):
        rewind(base, states[-1], state)
        update()
        assert state_of(base) == states[-1], step


@pytest.mark.parametrize("layer", ["installed/project", "guarded/project"])
def test_an_old_ledger_says_all_the_same_in_the_new_format(stored, layer):
    file = stored(layer).project / LEDGER
    written = json.loads(file.read_text())
    old = ledger.load(file, Location(LEDGER), lambda path, follow: path)
    assert written["version"] == 1 and len(old.claims) == len(written["entries"]) + sum(
        map(len, written["files"].values())
    )
    file.write_bytes(ledger.serialised(old))
    assert json.loads(file.read_text())["version"] == 2
    assert ledger.load(file, Location(LEDGER), lambda path, follow: path) == old
