"""The logs in `format_1` were written by the hooks of the first release. All that must go from them says PRIVATE."""

import calendar
import json
import os
import re
import time
from pathlib import Path

import pytest

from harnessc_runtime.hooks import housekeeping
from harnessc_runtime.instincts import history, learn, retention
from harnessc_runtime.lib import state

FORMAT_1 = Path(__file__).with_name("format_1")
ECC = b'{"timestamp":"2020-01-01T00:00:00Z", "event":"tool_complete","tool":"Read","output":"token=theirs12345"}\r\n'


@pytest.fixture
def logs(repo):
    """An archive and a live log of today, each with a line of ECC's and a torn one of ours."""
    paths = [repo.folder / "observations.archive/observations-1.jsonl", repo.folder / "observations.jsonl"]
    paths[0].parent.mkdir(parents=True)
    for path, name in zip(paths, ("archive.jsonl", "live.jsonl")):  # noqa: B905  (Python 3.9)
        text = re.sub(r"\d{4}-\d\d-\d\dT[\d:]+Z", state.timestamp(), (FORMAT_1 / name).read_text())
        torn = re.search(r"(?m)^.*?PRIVATE", text)[0]
        path.write_bytes(ECC + (text + torn).encode())
    return paths


def steps(repo):
    found = history.steps(state.lines_of(*history.recent_files(repo.project)))
    return [(step.tool, step.input, step.failed, step.harness) for step in found]


def test_a_session_in_any_project_takes_the_contents_out_and_keeps_what_is_learned(repo, other, logs):
    os.utime(logs[0], (time.time() - 1000,) * 2)
    before, age = steps(repo), logs[0].stat().st_mtime
    other.start()
    for path in logs:
        assert b"PRIVATE" not in path.read_bytes()
        assert path.read_bytes().startswith(ECC)
        assert path.stat().st_mode & 0o777 == 0o600
    assert (steps(repo), logs[0].stat().st_mtime) == (before, pytest.approx(age))
    assert ("user_correction", "Never use tabs.", None, "claude") in before
    assert "[project 70%] Run `./checks` instead of `run-the-checks`" in repo.start()


def test_large_logs_are_swept_in_the_background(other, logs, monkeypatch):
    monkeypatch.setattr(housekeeping, "INLINE_BYTES", 0)
    monkeypatch.setattr(retention, "sweep", None)
    other.start()
    deadline = time.monotonic() + 30
    while retention.due(os.environ, time.time()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(b"PRIVATE" in path.read_bytes() for path in logs)


def test_our_records_expire_from_the_live_log_and_what_they_taught_stays(repo, logs):
    learn.learn(repo.project, time.time())
    written = calendar.timegm(
        time.strptime(json.loads(logs[1].read_bytes().split(b"\n")[1])["timestamp"], state.TIME_FORMAT)
    )
    retention.sweep(os.environ, written + 29 * state.DAY)
    swept = logs[1].read_bytes()
    assert swept.count(b"\n") == 22
    retention.sweep(os.environ, written + 31 * state.DAY)
    assert [path.read_bytes() for path in logs] == [ECC, ECC]
    assert "./checks" in repo.start()


def test_older_journals_and_crash_logs_are_cleaned_too(repo, home):
    folder = Path(state.home(os.environ))
    journal, crashes = folder / "sessions/s/gateguard-turn.jsonl", folder / "crashes.jsonl"
    journal.parent.mkdir(parents=True)
    journal.write_text(json.dumps({"v": 1, "input": {"command": "cat <<E\nPRIVATE\nE"}}) + "\n")
    crashes.write_text(json.dumps({"version": 1, "error": "password=PRIVATE123"}) + "\n")
    repo.start()
    assert json.loads(journal.read_text())["input"] == {"command": "cat <<E\nE"}
    assert json.loads(crashes.read_text())["error"] == "password=[REDACTED]"
