import os
from itertools import count

import pytest

import harnessc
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
