import json
import os
from contextlib import suppress
from hashlib import sha256
from itertools import count

import pytest

import harnessc
from tests.compiler.write.test_ownership import forget_the_marketplace, marketplace
from tests.support import contents, document, make_pack

VERSIONS = [
    {"agents/a.md": document(body="One.\n"), "skills/s/SKILL.md": document(), "skills/s/data/x": "x"},
    {"agents/a.md": document(body="Two.\n"), "skills/s/SKILL.md": document(), "skills/s/data": "now a file"},
    {"agents/a.md": document(body="Three.\n"), "commands/c.md": document()},
]


class Killed(BaseException):
    pass


def build(tmp_path, version, out):
    pack = make_pack(tmp_path / str(version) / "demo", VERSIONS[version])
    harnessc.build(pack, out, targets="claude")


def dies_before_step(monkeypatch, last):
    steps = count()

    def mortal(function):
        def call(*args, **kwargs):
            if next(steps) >= last:
                raise Killed
            return function(*args, **kwargs)

        return call

    for name in ("write", "replace", "unlink", "rmdir"):
        monkeypatch.setattr(os, name, mortal(getattr(os, name)))


@pytest.mark.parametrize(("before", "after"), [(None, 1), (None, 2), (0, 0), (0, 1), (0, 2)])
def test_after_a_kill_at_any_step_the_next_build_is_clean(tmp_path, before, after):
    build(tmp_path, after, tmp_path / "clean")
    for step in count():
        out = make_pack(tmp_path / f"out{step}", {"claude/agents/mine.txt": "mine"})
        if before is not None:
            build(tmp_path, before, out)
        with pytest.MonkeyPatch.context() as monkeypatch:
            dies_before_step(monkeypatch, step)
            try:
                build(tmp_path, 1, out)
                break
            except Killed:
                pass
        build(tmp_path, after, out)
        assert contents(out) == contents(tmp_path / "clean") | {"claude/agents/mine.txt": b"mine"}
    assert step > 8


def test_a_file_put_at_an_intended_path_after_a_kill_is_still_the_users(tmp_path):
    with pytest.MonkeyPatch.context() as monkeypatch, pytest.raises(Killed):
        dies_before_step(monkeypatch, 3)
        build(tmp_path, 0, tmp_path / "out")
    make_pack(tmp_path / "out", {"claude/agents/a.md": "mine"})
    with pytest.raises(ValueError, match="not from a build"):
        build(tmp_path, 0, tmp_path / "out")


def test_what_a_killed_build_of_the_first_release_left_is_cleared(tmp_path):
    build(tmp_path, 0, tmp_path / "clean")
    files = contents(tmp_path / "clean/claude")
    hashes = {path: [sha256(content).hexdigest()] for path, content in files.items() if path.endswith(".md")}
    intent = json.dumps({"format": 1, "pack": "demo", "files": hashes})
    left = {".harnessc-intent.json": intent, ".harnessc-writing": "half", "agents/a.md": files["agents/a.md"][:9]}
    make_pack(tmp_path / "out/claude", left)
    build(tmp_path, 0, tmp_path / "out")
    assert contents(tmp_path / "out") == contents(tmp_path / "clean")


def test_a_temporary_file_does_not_keep_its_folder_from_becoming_a_file(tmp_path):
    build(tmp_path, 0, tmp_path / "out")
    with pytest.MonkeyPatch.context() as monkeypatch, pytest.raises(Killed):
        pack = make_pack(tmp_path / "0/demo", {"skills/s/data/x": "changed"})
        dies_before_step(monkeypatch, 3)
        harnessc.build(pack, tmp_path / "out", targets="claude")
    assert len(os.listdir(tmp_path / "out/claude/skills/s/data")) == 2
    build(tmp_path, 1, tmp_path / "out")
    assert (tmp_path / "out/claude/skills/s/data").is_file()


@pytest.mark.parametrize("names_it", [True, False])
def test_a_dropped_plugin_goes_wherever_its_removal_is_killed(tmp_path, names_it):
    for step in count():
        out = tmp_path / f"out{step}"
        harnessc.build(marketplace(tmp_path, "ours", *"abc"), out, targets="claude")
        if not names_it:
            forget_the_marketplace(out)
        folder = marketplace(tmp_path, "ours", *"ab")
        with pytest.MonkeyPatch.context() as monkeypatch, suppress(Killed):
            dies_before_step(monkeypatch, step)
            harnessc.build(folder, out, targets="claude")
            break
        harnessc.build(folder, out, targets="claude")
        assert {path.partition("/")[0] for path in contents(out)} == {"a", "b"}, step
    assert step > 5
