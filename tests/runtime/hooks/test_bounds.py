"""What the hooks of the core pack keep stops growing. The limits are lowered, so that a short session passes them."""

import json
import os
from pathlib import Path

from harnessc_runtime.dispatch import deliveries
from harnessc_runtime.hooks import accumulator, summaries, usage_logs
from harnessc_runtime.hooks.gateguard import journal
from harnessc_runtime.hooks.gateguard import session as gate
from harnessc_runtime.instincts import observations
from harnessc_runtime.instincts.places import Project
from harnessc_runtime.lib import secrets
from harnessc_runtime.lib.call import Call

LOG_LIMITS = {
    deliveries: "MAX_LOG_BYTES",
    journal: "_MAX_BYTES",
    gate: "_MAX_METRICS_BYTES",
    usage_logs: "_MAX_LOG_BYTES",
}


def test_an_endless_session_stops_growing(session, monkeypatch):
    for module, name in LOG_LIMITS.items():
        monkeypatch.setattr(module, name, 1_000)
    monkeypatch.setattr(gate, "_MAX_CHECKED", 5)
    monkeypatch.setattr(accumulator, "_MAX_FILES", 5)
    session.using("", GATEGUARD_METRICS="1", ECC_SKIP_OBSERVE="1")

    def sizes_after(numbers):
        for number in numbers:
            session.ran("Bash", {"command": f"rg name{number} src"})
            session.ran("Edit", {"file_path": f"src/file{number}.py", "old_string": "a", "new_string": "b"})
            session.ran("Skill", {"skill": "review"})
        return {path: path.stat().st_size for path in session.home.rglob("*") if path.is_file()}

    early, late = sizes_after(range(30)), sizes_after(range(30, 200))
    assert set(late) == set(early)
    assert max(late.values()) < 2_000


def test_a_search_still_counts_once_the_journal_has_turned_over(session, monkeypatch):
    monkeypatch.setattr(journal, "_MAX_BYTES", 2_000)
    session.using("gateguard")
    for number in range(12):
        path = session.file(f"src/module{number}x.py")
        session.ran("Bash", {"command": f"rg module{number}x src"})
        session.ran("Bash", {"command": "ls docs"})
        assert not session.edit(str(path)).deny
    session.send("UserPromptSubmit", prompt="Next.")
    assert [path.read_text() for path in session.home.rglob(journal.FILE + "*")] == ["", "", ""]


def test_remembering_one_more_file_does_not_scan_all_the_others(session, monkeypatch):
    session.using("edit-write:gateguard")
    scanned, redact = [], secrets.redact
    session.edit("first.py")
    monkeypatch.setattr(secrets, "redact", lambda text, *rest: scanned.append(text) or redact(text, *rest))
    session.edit("second.py")
    assert [any(name in text for text in scanned) for name in ("first.py", "second.py")] == [False, True]


def test_summaries_are_limited_in_number_unless_the_user_chose_a_time(session, monkeypatch):
    monkeypatch.setattr(summaries, "MAX_KEPT", 3)
    session.using("")
    for number in range(6):
        session.send("Stop", session=f"s{number}", last_message="Done.")
    folder = session.home / ".claude/session-data"
    summaries.expire(Call({**session.env, "ECC_SESSION_RETENTION_DAYS": "90"}, ""))
    assert len(os.listdir(folder)) == 6
    summaries.expire(Call(session.env, ""))
    assert len(os.listdir(folder)) == 3


def test_surplus_archives_go_unless_ecc_wrote_in_them(tmp_path, monkeypatch):
    ours, theirs = json.dumps({"harness": "acme", "call": "c"}) + "\n", '{"event": "tool_start"}\n'
    monkeypatch.setattr(observations, "KEPT_ARCHIVE_BYTES", 2 * len(ours))
    project = Project(str(tmp_path))
    folder = Path(project.path(observations.ARCHIVE))
    folder.mkdir()
    for age, text in enumerate([ours, ours, ours, ours + theirs, ours]):
        (folder / f"{age}.jsonl").write_text(text)
        os.utime(folder / f"{age}.jsonl", (folder.stat().st_mtime - age,) * 2)
    observations.expire(project)
    assert sorted(os.listdir(folder)) == ["0.jsonl", "1.jsonl", "3.jsonl"]
