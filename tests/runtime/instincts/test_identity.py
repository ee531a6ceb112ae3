import json
import os
import subprocess
from pathlib import Path

import pytest

from harnessc_runtime.instincts import identity, places, registry


def git(folder, *argv):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-C", folder, *argv]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def set_origin(repo, url):
    (repo.root / ".git/config").write_text(f'[remote "fork"]\n\turl = x\n[Remote "origin"]\n\tURL = {url} # ours\n')


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("git@github.com:Acme/Widget.git", "8ac5bc08a417"),
        ("https://u:p@GitHub.com/acme/widget/", "8ac5bc08a417"),
        ("ssh://git@example.com:2222/a/b.git", "9e86977cc1ea"),
        ("file:///srv/Git/App.git", "2e17944f7e1e"),
    ],
)
def test_ids_are_those_of_ecc(repo, remote, expected):
    set_origin(repo, remote)
    assert repo.project.id == expected


def test_worktrees_share_an_id_and_the_remote_is_the_one_that_git_reports(repo, home, tmp_path):
    git(repo.root, "init")
    git(repo.root, "commit", "--allow-empty", "-m", "first")
    git(repo.root, "worktree", "add", tmp_path / "side")
    assert identity.identify(str(tmp_path / "side"), os.environ).id == identity.short_hash(str(repo.root))
    home.mkdir()
    git(repo.root, "config", "--global", "url.https://example.com/.insteadOf", "ex:")
    git(repo.root, "remote", "add", "origin", "ex:a/b#1.git")
    project = identity.identify(str(tmp_path / "side"), os.environ)
    assert project.remote == git(repo.root, "remote", "get-url", "origin") == "https://example.com/a/b#1.git"


def test_a_folder_under_the_older_hash_is_taken_over(repo):
    older = Path(repo.project.base, "projects", identity.short_hash("git@example.com:a/b.git"), "instincts/personal")
    older.mkdir(parents=True)
    (older / "a.yaml").write_text(repo.block("kept"))
    set_origin(repo, "git@example.com:a/b.git")
    assert list(repo.instincts) == ["kept"]


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({"CLV2_HOMUNCULUS_DIR": "/c", "XDG_DATA_HOME": "/x"}, "/c"),
        ({"CLV2_HOMUNCULUS_DIR": "c", "XDG_DATA_HOME": "/x"}, "/x/ecc-homunculus"),
        ({"XDG_DATA_HOME": "x"}, "/h/.local/share/ecc-homunculus"),
    ],
)
def test_a_relative_location_is_ignored(env, expected):
    assert places.base({"HOME": "/h", **env}) == expected


def test_the_registry_keeps_no_password_and_survives_damage(repo, other):
    set_origin(repo, "https://me:hunter2@example.com/a.git")
    registry.register(repo.project)
    path = Path(repo.project.base, "projects.json")
    path.write_text('{"cut')
    registry.register(other.project)
    records = json.loads(path.read_text())
    assert {record["name"]: record["remote"] for record in records.values()} == {
        "shop": "https://example.com/a.git",
        "blog": "",
    }


def test_what_is_learned_outside_a_repository_does_not_become_global(repo, other):
    (repo.root / ".git").rmdir()
    assert "global (global)" in repo("status")
    repo.work(*["say: Never force-push."] * 3)
    assert "force-push" in repo.start()
    assert "force-push" in repo("status")
    assert other.start() == ""
