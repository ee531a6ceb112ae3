import ast
import json
import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from harnessc_runtime.lib import secrets, state

WRITER = """
import sys
sys.path.insert(0, sys.argv[1])
from harnessc_runtime.lib import state
for _ in range(int(sys.argv[3])):
    with state.Update(sys.argv[2] + "/a/b/count.json") as data:
        data.update(n=data.get("n", 0) + 1, padding="x" * 20_000)
    state.append(sys.argv[2] + "/a/log", {"y": "y" * 20_000})
    print(flush=True)
"""


def writer(folder, rounds):
    base = os.path.dirname(os.path.dirname(os.path.dirname(state.__file__)))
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
    with state.Mutex(str(tmp_path / "a")), pytest.raises(TimeoutError), state.Mutex(str(tmp_path / "a"), wait=0.01):
        pass


def test_digest_is_sha256():
    assert state.digest("abc").startswith("ba7816bf8f01cfea")


def test_values_are_redacted_before_they_are_encoded(tmp_path):
    key = "-----BEGIN PRIVATE KEY-----\nPLANTED\nPLANTED\n"
    record = {"deep": [{"text": key}], "inner": secrets.Encoded({"text": key}), key: 1}
    state.append(str(tmp_path / "log"), record)
    state.write_json(str(tmp_path / "json"), record)
    state.write(str(tmp_path / "text"), key)
    with state.Update(str(tmp_path / "update")) as data:
        data["text"] = key
        data["list"] = [key]
    for name in ("log", "json", "text", "update"):
        assert "[REDACTED]" in (tmp_path / name).read_text() and "PLANTED" not in (tmp_path / name).read_text()


def test_revising_a_log_loses_no_line_of_those_who_append(tmp_path):
    log = str(tmp_path / "a/log")
    state.append(log, {"first": 1})
    processes = [writer(tmp_path, 20) for _ in range(4)]
    while any(process.poll() is None for process in processes):
        state.append(log, {"drop": 1})
        assert state.revise(log, lambda line: b"drop" not in line)
    for process in processes:
        process.communicate()
    assert len((tmp_path / "a/log").read_text().splitlines()) == 81


WAYS_TO_WRITE = re.compile(
    r"\.(?:write|writelines|write_text|write_bytes|write_document|create|open_private|_put|dump|fdopen|copy2|copyfile)$"
    r"|^(?:os\.open|shutil\.copy\w*|tempfile\..*|sqlite3\..*|logging\..*)$"
)
# Each way past the redacting functions of `state`, and why it is no leak.
EXCEPTIONS = {
    "dispatch/env_files.py": {"state.open_private"},  # An empty file, which a foreign hook then fills.
    "lib/supervise.py": {"pipe.write"},  # A command's stdin.
    "dispatch/serve.py": {"open", "file.write"},  # The answer on stdout.
    "dispatch/foreign.py": {"tempfile.TemporaryFile", "file.write"},  # The stdin of a hook, which has no name on disk.
    "dispatch/deliveries.py": {"state.open_private"},  # An empty file, which it only locks.
    # The user's own documents, which hold no recognised secret and must not be reworded.
    "memory/store.py": {"os.open", "state.create"},
    "instincts/store.py": {"state.write_document"},
    "instincts/evolve.py": {"state.write_document"},
    "instincts/subcommands.py": {"state.write_document", "evolution.write"},
    "instincts/upkeep.py": {"shutil.copy2"},
}


def ways_to_write(source):
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        name, keywords = ast.unparse(call.func), {each.arg: ast.unparse(each.value) for each in call.keywords}
        mode = ast.unparse(call.args[1]) if len(call.args) > 1 else keywords.get("mode", "'r'")
        opens = name in ("open", "io.open") and mode not in ("'r'", "'rb'")
        prints = name == "print" and not keywords.get("file", "sys.stdout").startswith("sys.std")
        if opens or prints or (WAYS_TO_WRITE.search(name) and name != "state.write"):
            yield name


def test_no_module_writes_a_file_except_through_the_redacting_writer():
    package = Path(state.__file__).parents[1]
    found = {
        path.relative_to(package).as_posix(): set(ways_to_write(path.read_text("utf-8")))
        for path in package.rglob("*.py")
    }
    del found["lib/state.py"]
    assert {name: ways for name, ways in found.items() if ways} == EXCEPTIONS
