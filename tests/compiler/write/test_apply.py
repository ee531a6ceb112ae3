import os

from harnessc.write.apply import Change, ChangeSet, apply
from tests.support import contents, make_pack


def test_a_runtime_is_the_first_to_come_and_the_last_to_go(tmp_path, monkeypatch):
    in_order = [
        Change(".harnessc/runtime/new/a.py", b"", is_new=True),
        Change(".codex/new.sh", b"", is_new=True),
        Change(".codex/hook.py", b""),
        Change(".codex/manifest.json", b""),
        Change(".codex/hooks.json", b""),
        Change(".codex/old.sh", None),
        Change(".harnessc/runtime/old/a.py", None),
    ]
    journal, touched = Change("journal", b""), []
    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, lambda *paths: touched.append(os.path.relpath(paths[-1], tmp_path)))
    changes, registrations = in_order[::-1], [".codex/hooks.json"]
    apply(ChangeSet(root=str(tmp_path), journal=[journal], changes=changes, closing=[], registrations=registrations))
    assert touched == [change.path for change in (journal, *in_order)]


def test_a_file_with_the_longest_name_can_be_replaced(tmp_path):
    name = "é" * 127
    make_pack(tmp_path, {name: "old"})
    apply(ChangeSet(root=str(tmp_path), journal=[], changes=[Change(name, b"new")], closing=[]))
    assert contents(tmp_path) == {name: b"new"}
