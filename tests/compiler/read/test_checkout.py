import os
import random
import subprocess

import pytest

from harnessc.read.tree import Tree
from tests.support import git, make_pack

NAMES = ["a", "b", "a.key2", "b.txt", "x y", "#h", "!n"]
PIECES = ["a", "b", "*", "**", "*.txt", "a.*", "[ab]", "?", "x y", "\\#h", "\\!n", "[z-a]"]


def seen(folder):
    return set(Tree(str(folder)).walk("", lambda path: not path.endswith(".gitignore")))


def some_pattern(chance):
    middle = "/".join(chance.choices(PIECES, k=chance.choice([1, 1, 2, 3])))
    return chance.choice(["", "", "!", "!/", "/"]) + middle + chance.choice(["", "", "/", " "])


@pytest.mark.parametrize("seed", range(40))
def test_a_pack_holds_just_the_files_that_git_would_add(tmp_path, seed):
    chance = random.Random(seed)
    files = {"/".join([*chance.choices("ab", k=chance.randrange(4)), chance.choice(NAMES[2:])]): "" for _ in range(30)}
    files |= {
        f"{folder}.gitignore": "\r\n".join(some_pattern(chance) for _ in range(4)) for folder in ("", "a/", "a/b/")
    }
    git(make_pack(tmp_path, files), "init")
    listed = git(tmp_path, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
    assert seen(tmp_path) == {path for path in listed if not path.endswith(".gitignore")}


def test_a_tracked_file_counts_although_a_pattern_matches_it(tmp_path):
    git(make_pack(tmp_path, {".gitignore": "out/\n", "out/kept": "", "out/left": ""}), "init")
    git(tmp_path, "add", "--force", "out/kept")
    assert seen(tmp_path) == {"out/kept"}


def test_without_the_git_program_nothing_ignored_is_seen(tmp_path, monkeypatch):
    git(make_pack(tmp_path, {".gitignore": "left\n", "kept": "", "left": ""}), "init")
    monkeypatch.setenv("PATH", "")
    assert seen(tmp_path) == {"kept"}


def test_the_rules_above_a_pack_and_the_clones_own_count_and_the_users_do_not(tmp_path, monkeypatch):
    files = {".gitignore": "*.log\n", "xdg/git/ignore": "global\n"}
    git(make_pack(tmp_path, files | dict.fromkeys(["p/a.log", "p/mine", "p/global"], "")), "init")
    make_pack(tmp_path, {".git/info/exclude": "mine\n"})
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg"))
    assert seen(tmp_path / "p") == {"global"}


def test_a_worktree_follows_the_same_rules(tmp_path):
    git(make_pack(tmp_path / "main", {"kept": ""}), "init")
    git(tmp_path / "main", "add", ".")
    git(tmp_path / "main", "commit", "-m", "Start")
    make_pack(tmp_path / "main", {".git/info/exclude": "mine\n"})
    git(tmp_path / "main", "worktree", "add", "../other")
    assert seen(make_pack(tmp_path / "other", {"mine": ""})) == {"kept"}


def test_a_pack_that_its_repository_ignores_whole_is_read_whole(tmp_path):
    git(make_pack(tmp_path, {".gitignore": "vendor/\n", "vendor/p/agents/a.md": ""}), "init")
    assert seen(tmp_path / "vendor/p") == {"agents/a.md"}


def test_asking_git_starts_no_program_that_the_repository_names(tmp_path):
    git(make_pack(tmp_path, {".gitignore": "left\n", "left": "", "kept": ""}), "init")
    git(tmp_path, "add", "kept")
    git(tmp_path, "config", "core.fsmonitor", "touch ran #")
    assert seen(tmp_path) == {"kept"} and not (tmp_path / "ran").exists()
    subprocess.run(["git", "ls-files"], cwd=tmp_path, env={"PATH": os.environ["PATH"]}, capture_output=True)
    assert (tmp_path / "ran").exists()
