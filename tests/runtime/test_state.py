import json
import os
import stat
import subprocess
import sys

import pytest

from harnessc_runtime import state

WRITER = """
import sys
sys.path.insert(0, sys.argv[1])
from harnessc_runtime import state
for _ in range(int(sys.argv[3])):
    with state.Update(sys.argv[2] + "/a/b/count.json") as data:
        data.update(n=data.get("n", 0) + 1, padding="x" * 20_000)
    state.append(sys.argv[2] + "/a/log", {"y": "y" * 20_000})
    print(flush=True)
"""


def writer(folder, rounds):
    base = os.path.dirname(os.path.dirname(state.__file__))
    return subprocess.Popen([sys.executable, "-S", "-c", WRITER, base, folder, str(rounds)], stdout=subprocess.PIPE)


def test_twenty_writers_lose_nothing_and_keep_it_private(tmp_path):
    for process in [writer(tmp_path, 3) for _ in range(20)]:
        process.communicate()
        assert process.returncode == 0
    assert state.read_json(str(tmp_path / "a/b/count.json"))["n"] == 60
    assert (tmp_path / "a/log").read_text().splitlines() == [json.dumps({"y": "y" * 20_000})] * 60
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")} == {0o600, 0o700}


def test_a_killed_writer_leaves_a_whole_file_and_no_lock(tmp_path):
    for done in range(1, 6):
        with writer(tmp_path, 10_000) as process:
            process.stdout.readline()
            process.kill()
        with state.Update(str(tmp_path / "a/b/count.json")) as data:
            assert data["n"] >= done


def test_a_line_after_half_a_line_is_whole(tmp_path):
    (tmp_path / "log").write_text('{"half')
    state.append(str(tmp_path / "log"), {})
    assert (tmp_path / "log").read_text() == '{"half\n{}\n'


def test_a_newer_file_is_refused_and_kept(tmp_path):
    (tmp_path / "a.json").write_text('{"version": 2}')
    with pytest.raises(state.NewerFormat, match="format 2"), state.Update(str(tmp_path / "a.json")) as data:
        data["x"] = 1
    assert json.loads((tmp_path / "a.json").read_text()) == {"version": 2}


def test_a_held_lock_times_out(tmp_path):
    with state.Lock(str(tmp_path / "a")), pytest.raises(TimeoutError), state.Lock(str(tmp_path / "a"), wait=0.01):
        pass


def test_digest_is_sha256():
    assert state.digest("abc").startswith("ba7816bf8f01cfea")
