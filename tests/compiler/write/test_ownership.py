import json
import os
import subprocess
from hashlib import sha256

import pytest

from tests.support import contents, document, make_pack, run

PACK = {
    "agents/a.md": document(),
    "agents/b.md": document("Use for something else."),
    "skills/s/SKILL.md": document(name="s"),
    "skills/s/scripts/go.sh": b"#!/bin/sh\r\n\xff",
}


@pytest.fixture
def pack(tmp_path):
    return make_pack(tmp_path / "demo", PACK)


@pytest.fixture
def bundle(tmp_path):
    return tmp_path / "out" / "claude"


@pytest.fixture
def build(pack, bundle):
    def build(*flags):
        return run("build", pack, "--out", bundle.parent, "--target", "claude", *flags)

    assert build().exit_code == 0
    return build


def identities(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def test_the_lock_lists_every_file_with_its_hash_and_source(build, bundle):
    lock, files = json.loads((bundle / "harnessc.lock.json").read_text()), contents(bundle)
    del files["harnessc.lock.json"]
    assert {path: entry["sha256"] for path, entry in lock["files"].items()} == {
        path: sha256(content).hexdigest() for path, content in files.items()
    }
    assert list(lock["files"]) == sorted(files)
    assert (lock["format"], lock["files"]["agents/a.md"]["source"]) == (1, "agents/a.md")


def test_an_edit_rewrites_only_its_own_output_and_the_lock(build, pack, bundle):
    before = identities(bundle)
    (pack / "agents/a.md").write_text(document(body="New.\n"))
    build()
    changed = {path.name for path, identity in identities(bundle).items() if identity != before[path]}
    assert changed == {"a.md", "harnessc.lock.json"}


def test_a_file_beside_a_skill_keeps_its_bytes_and_follows_its_exec_bit(build, pack, bundle):
    script = bundle / "skills/s/scripts/go.sh"
    assert script.read_bytes() == PACK["skills/s/scripts/go.sh"] and not os.access(script, os.X_OK)
    (pack / "skills/s/scripts/go.sh").chmod(0o755)
    assert "go.sh" in build("--check").stderr
    build()
    assert os.access(script, os.X_OK)


def test_a_users_empty_file_at_one_of_our_paths_is_not_taken_for_a_half_written_one(build, pack, bundle):
    (bundle / "agents/a.md").write_bytes(b"")
    assert build().exit_code == 1 and (bundle / "agents/a.md").read_bytes() == b""


def test_missing_files_come_back_and_stale_ones_go_with_their_folders(build, pack, bundle):
    (bundle / "agents/a.md").unlink()
    (pack / "skills/s/scripts/go.sh").unlink()
    assert build().exit_code == 0
    assert (bundle / "agents/a.md").exists() and not (bundle / "skills/s/scripts").exists()


def test_a_folder_may_become_a_file_and_back(build, pack, bundle):
    (pack / "skills/s/scripts/go.sh").unlink()
    (pack / "skills/s/scripts").rmdir()
    (pack / "skills/s/scripts").write_text("file")
    assert build().exit_code == 0 and (bundle / "skills/s/scripts").is_file()
    (pack / "skills/s/scripts").unlink()
    make_pack(pack, PACK)
    assert build().exit_code == 0 and (bundle / "skills/s/scripts/go.sh").is_file()


@pytest.mark.parametrize(
    "damage",
    [
        {"out/claude/agents/a.md": "edited"},
        {"out/claude/agents/new.md": "theirs", "demo/agents/new.md": document("Use when it is new.")},
        {"out/claude/harnessc.lock.json": "<<<<<<< HEAD"},
        {"out/claude/harnessc.lock.json": '{"format": 2, "pack": "demo", "files": {}}'},
    ],
    ids=["edited", "someone else's", "unreadable lock", "newer lock"],
)
def test_what_is_not_ours_stops_the_build_until_it_is_forced(build, tmp_path, bundle, damage):
    make_pack(tmp_path, damage | {"demo/agents/b.md": document(body="Changed.\n"), "out/claude/notes.txt": "mine"})
    before = contents(bundle)
    refused = build()
    assert (refused.exit_code, contents(bundle)) == (1, before)
    assert "--force" in refused.stderr
    assert build("--force").exit_code == 0 and build("--check").exit_code == 0
    assert (bundle / "notes.txt").read_text() == "mine"


def test_an_edited_file_is_not_removed_as_stale(build, pack, bundle):
    (bundle / "agents/a.md").write_text("edited")
    (pack / "agents/a.md").unlink()
    assert build().exit_code == 1 and (bundle / "agents/a.md").read_text() == "edited"


def test_a_file_equal_to_the_output_is_ours_without_a_lock(build, bundle):
    (bundle / "harnessc.lock.json").unlink()
    assert build().exit_code == 0 and (bundle / "harnessc.lock.json").exists()


def test_a_lock_cannot_lead_a_deletion_out_of_the_bundle(build, tmp_path, bundle):
    victim = make_pack(tmp_path / "elsewhere", {"file": "keep"}) / "file"
    (bundle / "link").symlink_to(victim.parent)
    for path in ("../../elsewhere/file", str(victim), "link/file"):
        entry = {"sha256": sha256(b"keep").hexdigest()}
        (bundle / "harnessc.lock.json").write_text(json.dumps({"format": 1, "pack": "demo", "files": {path: entry}}))
        assert build("--force").exit_code == 0
        assert victim.read_text() == "keep"


def test_no_write_follows_a_symlink(build, tmp_path, bundle):
    elsewhere = make_pack(tmp_path / "elsewhere", {"file": "keep"})
    (bundle / "agents/a.md").unlink()
    (bundle / "agents/a.md").symlink_to(elsewhere / "file")
    assert (build().exit_code, build("--force").exit_code) == (1, 0)
    (bundle / "skills").rename(tmp_path / "moved")
    (bundle / "skills").symlink_to(elsewhere)
    assert build("--force").exit_code == 1
    assert contents(elsewhere) == {"file": b"keep"}


def test_check_names_each_file_that_differs_and_writes_nothing(build, pack, bundle):
    (pack / "agents/a.md").write_text(document(body="New.\n"))
    (pack / "agents/b.md").unlink()
    (bundle / "skills/s/SKILL.md").unlink()
    before, result = contents(bundle), build("--check", "--format", "json")
    named = {found["path"] for found in json.loads(result.stdout)["diagnostics"] if found["code"] == "output-drift"}
    assert named == {f"{bundle}/{p}" for p in ("agents/a.md", "agents/b.md", "skills/s/SKILL.md", "harnessc.lock.json")}
    assert (result.exit_code, contents(bundle)) == (1, before)


def test_a_bundle_that_the_pack_no_longer_has_goes_unless_targets_are_named(build, pack, bundle):
    (pack / "pack.yaml").write_text("targets: pi")
    run("build", pack, "--out", bundle.parent, "--target", "qwen")
    assert bundle.exists()
    run("build", pack, "--out", bundle.parent)
    assert [path.name for path in bundle.parent.iterdir()] == ["pi"]


def test_locks_of_branches_that_edit_neighbouring_assets_merge(build, pack, bundle, tmp_path):
    locks = {"base": (bundle / "harnessc.lock.json").read_bytes()}
    for name in ("a", "b"):
        make_pack(pack, PACK | {f"agents/{name}.md": document(f"Use for the new {name}.")})
        build()
        locks[name] = (bundle / "harnessc.lock.json").read_bytes()
    make_pack(tmp_path, locks)
    merged = subprocess.run(
        ["git", "merge-file", "-p", "a", "base", "b"], cwd=tmp_path, capture_output=True, check=True
    )
    make_pack(pack, {"agents/a.md": document("Use for the new a.")})
    build()
    assert merged.stdout == (bundle / "harnessc.lock.json").read_bytes()


def marketplace(folder, name, *plugins):
    entries = [{"name": plugin, "source": f"./{plugin}"} for plugin in plugins]
    files = {".claude-plugin/marketplace.json": json.dumps({"name": name, "plugins": entries})}
    return make_pack(folder / name, files | {f"{plugin}/agents/a.md": document() for plugin in plugins})


@pytest.mark.parametrize(("listed", "left"), [("ab", "a b x y"), ("a", "claude x y")])
def test_a_plugin_that_its_marketplace_dropped_is_removed_and_no_other(tmp_path, listed, left):
    def build(name, plugins, *flags):
        return run("build", marketplace(tmp_path, name, *plugins), "--out", tmp_path / "out", "--target=claude", *flags)

    build("other", "xy")
    build("ours", "abc")
    assert build("ours", listed, "--check").exit_code == 1
    assert build("ours", listed).exit_code == 0
    assert sorted(os.listdir(tmp_path / "out")) == left.split()


def test_building_one_plugin_leaves_the_others(tmp_path):
    folder = marketplace(tmp_path, "ours", "a", "b")
    for flags in ((), ("--plugin", "a")):
        assert run("build", folder, "--out", tmp_path / "out", *flags).exit_code == 0
    assert (tmp_path / "out/b/claude/agents/a.md").exists()


def forget_the_marketplace(out):
    """Makes each lock as the first release wrote it."""
    for file in out.glob("*/*/harnessc.lock.json"):
        file.write_text("".join(line for line in file.read_text().splitlines(True) if '"marketplace"' not in line))


@pytest.mark.parametrize(("listed", "left"), [("ab", "a b other"), ("a", "claude other")])
def test_a_plugin_that_was_dropped_before_locks_named_their_marketplace_is_removed(tmp_path, pack, listed, left):
    def build(plugins, *flags):
        return run("build", marketplace(tmp_path, "ours", *plugins), "--out", out, "--target=claude", *flags)

    out = tmp_path / "out"
    build("abc")
    run("build", pack, "--out", out / "other", "--target=claude")  # Its folder is not named for its pack.
    forget_the_marketplace(out)
    assert "c/claude/agents/a.md" in build(listed, "--check").stderr
    assert build(listed).exit_code == 0
    assert sorted(os.listdir(out)) == left.split()


def test_packs_that_were_built_beside_a_marketplace_are_not_taken_for_its_plugins(tmp_path, pack):
    out, folder = tmp_path / "out", marketplace(tmp_path, "ours", "a", "b")
    run("build", pack, "--out", out / "demo", "--target=claude")
    for _ in range(2):
        assert run("build", folder, "--out", out, "--target=claude", "--force").exit_code == 0
        assert run("build", folder, "--out", out, "--target=claude", "--check").exit_code == 0
    assert sorted(os.listdir(out)) == ["a", "b", "demo"]
