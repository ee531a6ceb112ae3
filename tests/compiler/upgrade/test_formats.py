"""Each file that the first release stored opens whole."""

import json
import time

from tests.compiler.upgrade.stored import restore, state_of, stored_files, stored_json
from tests.support import git


def test_every_key_of_the_old_pack_file_still_counts(stored):
    machine = stored("before")
    report = machine.run("build", machine.pack, "--out", "dist", "--strict")
    old, new = stored_files("dist"), state_of(machine.project / "dist")
    assert {path.partition("/")[0] for path in new} == {path.partition("/")[0] for path in old}, report
    about = "claude/.claude-plugin/plugin.json"
    assert json.loads(new[about][0]).items() >= json.loads(old[about][0]).items()
    assert "claude/skills/tidy/SKILL.md" in new and "claude/skills/draft" not in new
    assert "pi-core/skills/tidy/SKILL.md" in new and "pi-core/skills/recall" not in new
    assert "claude/data/list.txt" in new and "codex/harnessc/pack/kit/data/list.txt" in new
    assert set(json.loads(new["claude/.mcp.json"][0])["mcpServers"]) == {"docs", "search"}
    assert b"color: blue" in new["claude/agents/helper.md"][0]
    assert any(b"example/large" in file[0] for path, file in new.items() if file and path.startswith("opencode/"))


def test_a_build_over_the_old_bundles_needs_no_force_and_leaves_nothing_stale(stored):
    machine = stored("before")
    old = restore(machine.root / "old", stored_files("dist"))
    for out in (old, machine.root / "new"):
        machine.run("build", machine.pack, "--out", out)
    assert state_of(old) == state_of(machine.root / "new")
    machine.run("build", machine.pack, "--out", old, "--check")


def letters(parts):
    """What a body says and to whom, however it is cut. Text may have become a part of a later kind."""
    return [
        (letter, part["only"], (part["kind"], part["value"]) if part["kind"] != "text" else None)
        for part in parts
        for letter in part["text"]
    ]


def assert_kept(old, new, place):
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{place}.{key}"
            assert_kept(value, new[key], f"{place}.{key}")
    elif isinstance(old, list) and place.endswith(".parts") and len(old) < len(new):
        for was, now in zip(letters(old), letters(new), strict=True):
            assert was[:2] == now[:2] and was[2] in (None, now[2]), place
    elif isinstance(old, list):
        for index, (was, now) in enumerate(zip(old, new, strict=True)):
            assert_kept(was, now, f"{place}[{index}]")
    else:
        assert old == new, place


def test_the_export_has_every_old_key_with_its_value(stored):
    machine = stored("before")
    assert_kept(stored_json("ir.json"), json.loads(machine.run("ir", machine.pack)), "ir")


def test_old_memories_are_found_and_read(stored):
    machine = stored("installed/project", "used")
    for scope in ("project", "team", "user"):
        (found,) = json.loads(machine.run("memory", "search", "--scope", scope, "--json"))["results"]
        read = json.loads(machine.run("memory", "read", found["memory"]["id"], "--scope", scope, "--json"))
        assert (read["memory"]["title"], read["memory"]["body"]) == (scope, f"Of the {scope}.")


def test_old_instincts_are_listed_and_old_observations_are_learned_from(stored):
    machine = stored("installed/project", "used")
    git(machine.project, "init")
    git(machine.project, "remote", "add", "origin", "https://example.com/team/app.git")
    exported = machine.run("instinct", "export")
    assert "id: small-commits" in exported and "Keep each commit small." in exported and "tabs" not in exported
    machine.run("instinct", "learn")
    assert "use tabs" in machine.run("instinct", "export")


def test_a_session_that_began_before_the_update_is_not_asked_the_same_again(stored):
    machine = stored("installed/project", "used")
    file = machine.home / ".local/state/harnessc/sessions/gated/state-gated.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"last_active": int(time.time() * 1000)}))  # Not expired.
    machine.run("install", machine.pack)
    assert machine.answer("project", "codex", "rm -rf build", "gated", state="") == ""
    assert '"deny"' in machine.answer("project", "codex", "rm -rf other", "gated", state="")
    assert "hook-crash" not in machine.run("doctor")
