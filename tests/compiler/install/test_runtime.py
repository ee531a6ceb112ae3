"""The one runtime of a project, with its hooks and launchers really run."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial

import pytest

from harnessc.link import runtime, runtime_modules
from harnessc_runtime.entry import find_runtime
from tests.compiler.install.machine import ALL, hooks, snapshot
from tests.support import document, git

GUARDED = {"hooks/hooks.json": hooks("harnessc-hook block-no-verify")}
RECALLING = {"skills/recall/SKILL.md": document(name="recall", body="Run `scripts/harnessc-runtime.py memory`.\n")}
HOOK = ".codex/harnessc/demo/hook.py"
LAUNCHER = ".agents/skills/recall/scripts/harnessc-runtime.py"


def python(machine, script, *arguments, stdin=""):
    command = [sys.executable, "-I", "-S", machine.project / script, *arguments]
    return subprocess.run(command, input=stdin, env=machine.env, cwd=machine.project, text=True, capture_output=True)


def denies(machine, hook=HOOK):
    call = json.dumps({"tool_name": "Bash", "tool_input": {"command": "git commit -n"}})
    return '"deny"' in python(machine, hook, "PreToolUse", stdin=call).stdout


def recalls(machine, launcher=LAUNCHER):
    return python(machine, launcher, "memory", "search").returncode == 0


def runtimes(folder):
    return sorted(path.parent.relative_to(folder) for path in folder.rglob("harnessc_runtime"))


def test_all_harnesses_and_packs_of_a_project_share_one_runtime(machine):
    machine.install(machine.pack(GUARDED | RECALLING), ALL)
    machine.install(machine.pack(GUARDED, "other"), "claude")
    (folder,) = runtimes(machine.project)
    assert folder.parts[:2] == (".harnessc", "runtime")
    assert sorted(os.listdir(machine.project / ".codex/harnessc/demo")) == [
        ".gitattributes",
        "hook.py",
        "manifest.json",
    ]
    assert denies(machine) and denies(machine, ".claude/harnessc/other/hook.py") and recalls(machine)


def test_uninstalling_a_pack_leaves_exactly_what_the_others_use(machine):
    machine.install(machine.pack(GUARDED), "codex")
    alone = snapshot(machine.project / ".harnessc/runtime")
    machine.install(machine.pack(GUARDED | RECALLING, "other"), "claude,codex")
    assert len(snapshot(machine.project / ".harnessc/runtime")) > len(alone)
    machine.run("uninstall", "--pack", "other")
    assert snapshot(machine.project / ".harnessc/runtime") == alone and denies(machine)


def test_a_pack_keeps_its_version_of_the_runtime_until_it_is_updated(machine, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(runtime, "_version", lambda: "earlier")
        machine.install(machine.pack(GUARDED), "codex")
    machine.install(machine.pack(GUARDED, "other"), "codex")
    assert len(runtimes(machine.project)) == 2 and denies(machine)
    machine.install(machine.pack(GUARDED), "codex")
    assert not machine.has(".harnessc/runtime/earlier") and denies(machine)


@pytest.mark.parametrize("scope", ["project", "user"])
@pytest.mark.parametrize("name, works", [("hook.py", denies), ("harnessc-runtime.py", recalls)])
def test_an_update_does_not_take_its_runtime_from_an_edited_script(machine, monkeypatch, scope, name, works):
    install = partial(machine.install, machine.pack(GUARDED | RECALLING), "codex", "--scope", scope)
    root = machine.project if scope == "project" else machine.home
    with monkeypatch.context() as earlier:
        earlier.setattr(runtime, "_version", lambda: "earlier")
        install()
        (script,) = root.rglob(name)
        script.write_text(script.read_text() + "# Mine.\n")
        assert "[edited-file]" in install()
    before = snapshot(root)
    assert re.search(rf"{name}: error\[still-registered\].*\n.*--force", install(code=1))
    assert snapshot(root) == before and works(machine, script)
    install("--force")
    assert not list(root.glob("**/earlier/**/*.py")) and works(machine, script)


def test_an_edited_script_that_was_pointed_at_the_new_runtime_does_not_stop_the_update(machine, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(runtime, "_version", lambda: "earlier")
        machine.install(machine.pack(GUARDED), "codex")
    machine.edit(HOOK, '/earlier", "codex"', f'/{runtime._version()}", "codex"  # Mine.')
    assert "[edited-file]" in machine.install(machine.pack(GUARDED), "codex")
    assert not machine.has(".harnessc/runtime/earlier") and denies(machine)


def test_the_version_follows_the_source_and_not_its_line_ends(tmp_path, monkeypatch):
    def version():
        runtime_modules.text.cache_clear()
        return runtime._version.__wrapped__()

    ours = runtime._version()
    copy = shutil.copytree(runtime_modules._BASE / "harnessc_runtime", tmp_path / "harnessc_runtime")
    for file in copy.rglob("*.py"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setattr(runtime_modules, "_BASE", tmp_path)
    try:
        assert version() == ours
        (copy / "cli.py").write_text("")
        assert version() != ours
    finally:
        runtime_modules.text.cache_clear()


def move_to_a_clone(machine):
    for words in ("add -A", "commit -m Install", "clone -c core.autocrlf=true . ../clone"):
        git(machine.project, *words.split())
    shutil.rmtree(machine.project)
    machine.project = machine.root / "clone"


def start_repository(machine, ignored):
    machine.env["PATH"] += os.pathsep + os.defpath
    machine.write({".gitignore": ignored})
    git(machine.project, "init")


@pytest.mark.parametrize(
    "ignored", ["lib/\nmemory/\n", ".harnessc/\nlib/\n", "/.harnessc/*\n!ledger.json\n", "runtime/"]
)
def test_a_clone_has_the_whole_runtime_whatever_the_project_ignores(machine, ignored):
    start_repository(machine, ignored)
    machine.install(machine.pack(GUARDED | RECALLING), "codex")
    move_to_a_clone(machine)
    assert denies(machine) and recalls(machine)


@pytest.mark.parametrize("is_tracked", [True, False])
def test_a_runtime_that_is_ignored_later_is_reported_and_then_moved(machine, is_tracked):
    start_repository(machine, "")
    machine.install(machine.pack({"hooks/hooks.json": hooks("harnessc-hook doc-file-warning")}), "cursor")
    if is_tracked:
        git(machine.project, "add", "-A")
    machine.write({".gitignore": ".harnessc/\n"})
    assert "ignored-runtime" in machine.run("doctor", code=1)
    machine.install(machine.pack(GUARDED), "cursor,codex")
    machine.run("doctor", "--target", "cursor")
    move_to_a_clone(machine)
    assert denies(machine)


def test_an_install_that_git_ignores_whole_shares_its_runtime(machine):
    start_repository(machine, ".harnessc/\n.codex/\n.gemini/\n")
    machine.install(machine.pack(GUARDED), "codex,gemini")
    assert [folder.parts[0] for folder in runtimes(machine.project)] == [".harnessc"]


def test_a_shared_skill_keeps_the_runtime_of_a_harness_that_is_uninstalled(machine):
    start_repository(machine, ".harnessc/\n")
    machine.install(machine.pack(GUARDED | RECALLING), "codex,gemini")
    machine.run("uninstall", "--target", "codex")
    assert recalls(machine)


def test_a_clone_has_the_packs_programs_but_not_what_only_carry_lets_in(machine):
    start_repository(machine, "lib/\nnode_modules/\n\\[*\n*.log\n")
    programs = ["scripts/lib/check.sh", "scripts/[a]/b.py", "skills/s/scripts/lib/a.py"]
    left_out = ["node_modules/x/index.js", "scripts/lib/run.log"]
    files = dict.fromkeys(["scripts/guard.sh", *programs, *left_out], "true\n") | {
        "hooks/hooks.json": hooks("sh ${CLAUDE_PLUGIN_ROOT}/scripts/guard.sh"),
        "skills/s/SKILL.md": document(name="s"),
        "pack.yaml": "name: demo\ncarry: [scripts, node_modules]\n",
    }
    machine.install(machine.pack(files), "codex")
    assert all(any(machine.project.rglob(os.path.basename(path))) for path in left_out)
    move_to_a_clone(machine)
    names = {path.name for path in machine.project.rglob("*")}
    assert {"check.sh", "b.py", "a.py"} <= names and names.isdisjoint(["index.js", "run.log"])


@pytest.mark.parametrize("is_linked_first", [True, False])
@pytest.mark.parametrize("place", ["flat", "tools/of/the/team"])
def test_the_runtime_is_found_from_behind_a_symlink_of_any_depth(machine, place, is_linked_first):
    if not is_linked_first:
        machine.install(machine.pack(GUARDED | RECALLING), "codex")
    for link in (machine.project / ".codex/harnessc", machine.project / ".agents/skills"):
        real = machine.project / f"{place}-{link.name}"
        for folder in (link, real.parent):
            folder.mkdir(parents=True, exist_ok=True)
        link.rename(real)
        link.symlink_to(os.path.relpath(real, link.parent))
    if is_linked_first:
        machine.install(machine.pack(GUARDED | RECALLING), "codex")
    assert denies(machine) and denies(machine, f"{place}-harnessc/demo/hook.py")
    assert recalls(machine) and recalls(machine, f"{place}-skills/recall/scripts/harnessc-runtime.py")


def test_a_user_install_is_self_contained_and_its_skills_may_be_dotfiles(machine):
    for folder in ("dotfiles/all/skills", ".claude"):
        (machine.home / folder).mkdir(parents=True)
    (machine.home / ".claude/skills").symlink_to("../dotfiles/all/skills")
    machine.install(machine.pack(GUARDED | RECALLING), "claude", "--scope", "user")
    (folder,) = runtimes(machine.home)
    assert folder.is_relative_to(".claude/harnessc/demo")
    assert denies(machine, machine.home / ".claude/harnessc/demo/hook.py")
    assert recalls(machine, machine.home / ".claude/skills/recall/scripts/harnessc-runtime.py")


def test_a_missing_runtime_is_named_by_the_hook_and_by_doctor_and_repair_restores_it(machine):
    machine.install(machine.pack(GUARDED), "claude,codex")
    whole = snapshot(machine.project)
    shutil.rmtree(machine.project / ".harnessc/runtime")
    done = python(machine, HOOK, "PreToolUse")
    assert done.returncode == 1 and "harnessc doctor" in done.stderr and "Traceback" not in done.stderr
    assert re.search(r"\.harnessc/runtime/.*error\[missing-file\]", machine.run("doctor", code=1))
    machine.run("repair", "--target", "codex")
    assert denies(machine)
    machine.run("repair")
    assert snapshot(machine.project) == whole


def test_another_users_runtime_in_a_folder_that_all_may_write_to_is_not_run(tmp_path, monkeypatch):
    def stat(path, **options):
        found = real_stat(path, **options)
        return os.stat_result((*found[:4], found.st_uid + (path == script), *found[5:]))

    (tmp_path / "way/harnessc_runtime").mkdir(parents=True)
    (tmp_path / "hook.py").touch()
    script, real_stat = str(tmp_path / "hook.py"), os.stat
    tmp_path.chmod(0o1700)
    assert find_runtime(script, "way") == str(tmp_path / "way")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(os, "stat", stat)
        find_runtime(script, "way")
