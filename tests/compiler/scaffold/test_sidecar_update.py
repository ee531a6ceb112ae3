import json
import os
import random

import pytest

from harnessc.read.claude.sidecar import fingerprint
from tests.support import contents, make_pack, run

SIDECAR = "hooks/hooks.metadata.json"


def group(command):
    return {"matcher": "Bash", "hooks": [{"type": "command", "command": f"echo {command}"}]}


def as_ecc_writes(data):
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def sidecar(**events):
    """Each word is a command, and the id of the entry that was fingerprinted for it; or `id=command`."""
    entries = {
        event: [
            {
                "id": word.partition("=")[0],
                "description": "é",
                "fingerprint": fingerprint(group(word.rpartition("=")[2])),
            }
            for word in words.split()
        ]
        for event, words in events.items()
    }
    return {"$schema": "../schemas/x.json", "entries": entries}


@pytest.fixture
def pack(tmp_path):
    def pack(recorded, **events):
        hooks = {"hooks": {event: [group(word) for word in words.split()] for event, words in events.items()}}
        return make_pack(tmp_path, {"hooks/hooks.json": as_ecc_writes(hooks), SIDECAR: as_ecc_writes(recorded)})

    return pack


def ids(folder, event="Stop"):
    return [entry["id"] for entry in json.loads((folder / SIDECAR).read_bytes())["entries"][event]]


def test_checking_names_the_entry_and_writes_nothing(pack):
    folder = pack(sidecar(Stop="a b"), Stop="a edited")
    before, result = contents(folder), run("hooks", "fingerprint", folder)
    assert (result.exit_code, contents(folder)) == (1, before)
    assert "error[sidecar-mismatch]: the fingerprint of 'b'" in result.stderr


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ({"Stop": "c a b"}, {"Stop": "c a b"}),
        ({"Stop": "a x c"}, {"Stop": "a b=x c"}),
        ({"Stop": "c x a"}, {"Stop": "c b=x a"}),
        ({"Stop": "a c"}, {"Stop": "a c"}),
        ({"Stop": "b x"}, None),
        ({"Stop": "a c", "SubagentStop": "b"}, {"Stop": "a c", "SubagentStop": "b"}),
        ({"SubagentStop": "a b c"}, {"SubagentStop": "a b c"}),
        ({"Stop": "x y c"}, None),
        ({"Stop": "a x y c"}, None),
        ({"Stop": "b c x"}, None),
    ],
)
def test_an_id_follows_its_hook_or_nothing_is_written(pack, events, expected):
    folder = pack(sidecar(Stop="a b c"), **events)
    before, result = contents(folder), run("hooks", "fingerprint", "--update", folder)
    if expected is None:
        assert (result.exit_code, contents(folder)) == (1, before)
        assert fingerprint(group("x")) in result.stderr
    else:
        assert contents(folder) == before | {SIDECAR: as_ecc_writes(sidecar(**expected)).encode()}
        assert run("hooks", "fingerprint", folder).exit_code == 0


def test_removing_one_of_two_equal_hooks_is_ambiguous(pack):
    result = run("hooks", "fingerprint", "--update", pack(sidecar(Stop="a=x b=x"), Stop="x"))
    assert result.exit_code == 1
    assert "'a', 'b'" in result.stderr


def test_by_position_takes_edits_in_place_and_still_follows_moves(pack):
    folder = pack(sidecar(Stop="a b c d"), Stop="x y d c")
    assert run("hooks", "fingerprint", "--by-position", folder).exit_code == 0
    assert ids(folder) == ["a", "b", "d", "c"]


def test_each_addition_and_removal_is_announced(pack):
    folder = pack(sidecar(Stop="a", SubagentStop="gone"), Stop="new a new")
    said, made = run("hooks", "fingerprint", "--update", folder).stdout, f"stop:{fingerprint(group('new'))}"
    assert ids(folder) == [made, "a", f"{made}-2"]
    assert f"added '{made}'" in said
    assert "removed 'gone'" in said


def test_an_entry_typed_without_a_fingerprint_gets_that_of_its_place(pack):
    recorded = sidecar(Stop="a")
    recorded["entries"]["Stop"] += [{"id": "mine"}, {"id": "also", "fingerprint": "TODO"}]
    folder = pack(recorded, Stop="a x y")
    assert run("hooks", "fingerprint", "--update", folder).exit_code == 0
    assert ids(folder) == ["a", "mine", "also"]


def test_no_shuffle_gives_an_id_to_another_hook(pack):
    chance = random.Random(1)
    for _ in range(30):
        kept = chance.sample("abcdef", chance.randint(1, 6))
        folder = pack(sidecar(Stop="a b c d e f"), Stop=" ".join(kept[:2]), SubagentStop=" ".join(kept[2:]))
        assert run("hooks", "fingerprint", "--update", folder).exit_code == 0
        assert ids(folder) + ids(folder, "SubagentStop") == kept


def test_a_sidecar_that_is_in_line_is_not_rewritten(pack):
    folder = pack(sidecar(Stop="a"), Stop="a")
    (folder / SIDECAR).write_text(json.dumps(sidecar(Stop="a")))
    before = contents(folder)
    assert "up to date" in run("hooks", "fingerprint", "--update", folder).stdout
    assert contents(folder) == before


def test_no_sidecar_is_created_unasked(pack):
    folder = pack({}, Stop="a")
    (folder / SIDECAR).unlink()
    assert "no sidecar" in run("hooks", "fingerprint", "--update", folder).stdout
    assert not (folder / SIDECAR).exists()


@pytest.mark.parametrize("text", ["{", '{"entries": {"Stop": [{}]}}', '{"entries": {"Stop": [], "Stop": []}}'])
def test_a_malformed_sidecar_is_left_alone(pack, text):
    folder = pack({}, Stop="a")
    (folder / SIDECAR).write_text(text)
    assert run("hooks", "fingerprint", "--update", folder).exit_code == 1
    assert (folder / SIDECAR).read_text() == text


def test_a_failed_write_leaves_the_old_file(pack, monkeypatch):
    def full_disk(*paths):
        raise OSError(28, "No space left on device")

    folder = pack(sidecar(Stop="a"), Stop="x")
    before = contents(folder)
    monkeypatch.setattr(os, "replace", full_disk)
    assert (run("hooks", "fingerprint", "--update", folder).exit_code, contents(folder)) == (1, before)
