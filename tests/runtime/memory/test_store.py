import os
import subprocess
import sys
from pathlib import Path

import pytest

import harnessc_runtime
from harnessc_runtime.lib import state

RUNTIME = str(Path(harnessc_runtime.__file__).parents[1])
WRITER = f"""
import os, sys
sys.path.insert(0, {RUNTIME!r})
from harnessc_runtime.memory.vault import Vault
vault = Vault(os.environ, os.getcwd())
"""
# Dies, with no clean-up, just before its Nth call that reaches the file system.
DOOMED = """
left = int(sys.argv[1])
def count(frame, event, function):
    global left
    if event == "c_call" and function.__name__ in ("mkdir", "open", "write", "flush", "fsync", "link", "unlink"):
        left -= 1
        if left < 0:
            os._exit(9)
sys.setprofile(count)
vault.save("Doomed", "x" * 60_000)
"""


def test_twenty_writers_at_once_lose_nothing(memory):
    script = WRITER + "sys.stdin.read()\nfor n in range(3): vault.save(f'{sys.argv[1]}-{n}', 'Body.')"
    writers = [subprocess.Popen([sys.executable, "-S", "-c", script, str(n)], stdin=subprocess.PIPE) for n in range(20)]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 20
    assert sorted(memory.titles("--limit", "100")) == sorted(f"{a}-{b}" for a in range(20) for b in range(3))
    assert memory.json("doctor")["ok"]


def test_a_kill_at_any_step_of_a_write_leaves_a_sound_vault(memory, repo, monkeypatch):
    for step in range(100):
        monkeypatch.setenv("ECC_MEMORY_PROJECT_ROOT", str(repo / str(step)))
        code = subprocess.run([sys.executable, "-S", "-c", WRITER + DOOMED, str(step)]).returncode
        memory.save("Next")
        assert memory.json("doctor")["ok"]
        for result in memory.json("search", "doomed")["results"]:
            assert memory.json("read", result["memory"]["id"])["memory"]["body"] == "x" * 60_000
        if code != 9:
            break
    assert (code, step > 10, memory.titles("doomed")) == (0, True, ["Doomed"])


def test_a_file_is_never_replaced(tmp_path):
    state.create(str(tmp_path / "a.md"), b"first")
    with pytest.raises(FileExistsError):
        state.create(str(tmp_path / "a.md"), b"second")
    assert (os.listdir(tmp_path), (tmp_path / "a.md").read_bytes()) == (["a.md"], b"first")
